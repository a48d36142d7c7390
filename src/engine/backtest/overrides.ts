// The settings that name assets and dates, resolved to indexes, and the panel as those settings read it.

import { bisectLeft } from 'd3-array';
import { getSeries, type Panel } from '../panel/panel.ts';
import type { Quality } from '../panel/quality.ts';
import { toggleRepairsInPlace, type Repair } from '../panel/repairs.ts';
import { countDatesThrough } from '../windows/panel-window.ts';
import type { ResolvedBacktestSettings, VariantOptions } from './resolve-settings.ts';

/** Plain data, so that it can be sent to a worker. Records are keyed by asset index. */
export interface Overrides {
  /** Replaces the panel's own. */
  maxMissing?: number;
  /** The repairs that the run reads the other way than the panel does. */
  toggledRepairs: Repair[];
  /** Moves that count as they stand: the jump rule does not apply to them. */
  realMoves: Record<number, MoveSpan[]>;
  /** Every move that the user has decided on, either way. */
  settledMoves: Record<number, MoveSpan[]>;
  haircuts: Record<number, number>;
  /** The date index on which a holding whose close went to zero is written off. */
  writeOffIndexes: Record<number, number>;
  /** The date index from which an asset is not eligible. */
  exclusionIndexes: Record<number, number>;
}

export interface OverrideOptions {
  overrides?: Overrides;
}

/** What a task needs to know about a run. */
export type BacktestOptions = ResolvedBacktestSettings & VariantOptions & { overrides: Overrides };

/** The first and last date index of a move and its reversal, inclusive. */
export type MoveSpan = [first: number, last: number];

export type NameListKey = 'exclude' | 'realMoves' | 'falseMoves' | 'settledJumps' | 'haircuts';

/** An entry of a list setting that matches nothing in the panel. */
export interface UnknownName {
  setting: NameListKey;
  entry: string;
}

const DATED_ENTRY = /^(.+)@(\d{4}-\d\d-\d\d)$/;
/** The current reading of each run and its other reading. */
const MAX_CACHED_VIEWS = 4;

const viewsByPanel = new WeakMap<Panel, Map<string, Panel>>();

/** An entry that is given both as real and as false. */
export function findContradiction(settings: Pick<ResolvedBacktestSettings, NameListKey>): string | undefined {
  const realMoves = new Set(settings.realMoves);
  return [...settings.falseMoves, ...settings.settledJumps].find((entry) => realMoves.has(entry));
}

export function resolveOverrides(
  panel: Panel,
  { repairs, zeroEndings }: Pick<Quality, 'repairs' | 'zeroEndings'>,
  settings: Pick<ResolvedBacktestSettings, NameListKey | 'haircut' | 'settleAfter' | 'to'>,
  maxMissing?: number,
): { overrides: Overrides; unknownNames: UnknownName[] } {
  const assetIndexes = indexAssets(panel);
  const repairsByName = Map.groupBy(repairs, ({ security }) => security);
  const toggled = new Set<Repair>();
  const unknownNames: UnknownName[] = [];
  const overrides: Overrides = {
    maxMissing,
    toggledRepairs: [],
    realMoves: {},
    settledMoves: {},
    haircuts: {},
    writeOffIndexes: {},
    exclusionIndexes: {},
  };
  const settleMove = (assetIndex: number, span: MoveSpan, isReal: boolean): void => {
    (overrides.settledMoves[assetIndex] ??= []).push(span);
    if (isReal) (overrides.realMoves[assetIndex] ??= []).push(span);
  };

  for (const repair of repairs) {
    const assetIndex = assetIndexes.get(repair.security);
    if (repair.status === 'settled' && assetIndex !== undefined)
      settleMove(assetIndex, getRepairSpan(panel, repair), !repair.applied);
  }
  for (const setting of ['realMoves', 'falseMoves', 'settledJumps', 'exclude'] as const) {
    for (const entry of new Set(settings[setting])) {
      const [, security = entry, date] = (assetIndexes.has(entry) ? null : DATED_ENTRY.exec(entry)) ?? [];
      const assetIndex = assetIndexes.get(security);
      const dateIndex = bisectLeft(panel.dates, date ?? '');
      if (assetIndex === undefined || (date && setting !== 'exclude' && panel.dates[dateIndex] !== date)) {
        unknownNames.push({ setting, entry });
        continue;
      }
      if (setting === 'exclude') {
        const { exclusionIndexes } = overrides;
        exclusionIndexes[assetIndex] = Math.min(dateIndex, exclusionIndexes[assetIndex] ?? Infinity);
        continue;
      }
      const isReal = setting === 'realMoves';
      settleMove(assetIndex, [dateIndex, date ? dateIndex : panel.dates.length], isReal);
      if (setting === 'settledJumps') continue;
      const matches = (repairsByName.get(security) ?? []).filter((repair) => !date || repair.date === date);
      if (date && !isReal && matches.length === 0) {
        const repair = createMoveRepair(panel, assetIndex, dateIndex);
        if (repair) matches.push(repair);
        else unknownNames.push({ setting, entry });
      }
      for (const repair of matches) {
        settleMove(assetIndex, getRepairSpan(panel, repair), isReal);
        if (repair.applied === isReal) toggled.add(repair);
      }
    }
  }
  for (const entry of settings.haircuts) {
    const separatorIndex = entry.lastIndexOf('=');
    const assetIndex = assetIndexes.get(entry.slice(0, separatorIndex));
    if (assetIndex === undefined) unknownNames.push({ setting: 'haircuts', entry });
    else overrides.haircuts[assetIndex] = Number(entry.slice(separatorIndex + 1));
  }
  const lastIndex = countDatesThrough(panel, settings.to) - 1;
  for (const { security, date } of zeroEndings) {
    const assetIndex = assetIndexes.get(security);
    if (assetIndex === undefined || (overrides.haircuts[assetIndex] ?? settings.haircut) !== 1) continue;
    // It is settled when a delisting would be, but always within the run, so that the loss is never left out.
    const zeroIndex = bisectLeft(panel.dates, date);
    overrides.writeOffIndexes[assetIndex] = Math.max(
      Math.min(zeroIndex + settings.settleAfter - 1, lastIndex),
      zeroIndex,
    );
  }
  return { overrides: { ...overrides, toggledRepairs: [...toggled] }, unknownNames };
}

/**
 * Calls `compute` with the panel as `overrides` reads it. A panel can take gigabytes, so it is not copied: the
 * affected series are overwritten for the duration of the call, which must be synchronous, and then restored.
 */
export function withOverrides<Result>(
  panel: Panel,
  overrides: Overrides | undefined,
  compute: (view: Panel) => Result,
): Result {
  const { toggledRepairs = [], maxMissing = panel.maxMissing } = overrides ?? {};
  if (toggledRepairs.length === 0 && (maxMissing ?? 0) === (panel.maxMissing ?? 0)) return compute(panel);
  const originals = new Map<number, Float64Array>();
  try {
    const securities = new Set(toggledRepairs.map(({ security }) => security));
    panel.assets.forEach((security, assetIndex) => {
      if (securities.has(security)) originals.set(assetIndex, getSeries(panel, assetIndex).slice());
    });
    toggleRepairsInPlace(panel, toggledRepairs);
    return compute(getView(panel, toggledRepairs, maxMissing));
  } finally {
    for (const [assetIndex, original] of originals) getSeries(panel, assetIndex).set(original);
  }
}

export function indexAssets({ assets }: Panel): Map<string, number> {
  return new Map(assets.map((name, assetIndex) => [name, assetIndex]));
}

export function getRepairSpan({ dates }: Panel, { date, endDate = date }: Repair): MoveSpan {
  return [bisectLeft(dates, date), bisectLeft(dates, endDate)];
}

export function isInSpans(spans: MoveSpan[] | undefined, dateIndex: number): boolean {
  return !!spans?.some(([first, last]) => dateIndex >= first && dateIndex <= last);
}

export function isExcluded({ overrides }: OverrideOptions, assetIndex: number, dateIndex: number): boolean {
  return dateIndex >= (overrides?.exclusionIndexes[assetIndex] ?? Infinity);
}

/** Caches are keyed by a panel's identity, so each reading has its own object, which later tasks reuse. */
function getView(panel: Panel, toggledRepairs: Repair[], maxMissing: number | undefined): Panel {
  const views = viewsByPanel.get(panel) ?? new Map<string, Panel>();
  viewsByPanel.set(panel, views);
  const key = JSON.stringify([maxMissing, toggledRepairs]);
  const view = views.get(key) ?? { ...panel, maxMissing };
  views.delete(key);
  views.set(key, view);
  if (views.size > MAX_CACHED_VIEWS) views.delete(views.keys().next().value as string);
  return view;
}

/** The repair that removes the whole move on `dateIndex`. Undefined if there is no move, or it is a total loss. */
function createMoveRepair(panel: Panel, assetIndex: number, dateIndex: number): Repair | undefined {
  const series = getSeries(panel, assetIndex);
  const previousClose = series.subarray(0, dateIndex).findLast((close) => close > 0) ?? NaN;
  const step = panel.kind === 'returns' ? 1 + series[dateIndex] : series[dateIndex] / previousClose;
  if (!(step > 0)) return undefined;
  const [security, date] = [panel.assets[assetIndex], panel.dates[dateIndex]];
  return { kind: 'jump', security, date, move: step - 1, ratio: 1 / step, applied: false, status: 'settled' };
}
