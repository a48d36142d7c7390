// One risk model on the windows that end with one date: what a backtest fits for a rebalance on the next date.

import { mapValues, once } from 'es-toolkit';
import { allocateMatrix } from '../../linalg/memory.ts';
import { DEFAULT_WINDOWS } from '../../settings/default-windows.ts';
import type { ModelSettings, RiskModelName } from '../../settings/portfolio.ts';
import { getWindowRanges } from '../backtest/estimate.ts';
import { EngineError } from '../errors.ts';
import { detectFrequency, getPeriodsPerYear } from '../panel/calendar.ts';
import type { Panel } from '../panel/panel.ts';
import { gatherReturns, type DateRange } from '../panel/returns.ts';
import { RISK_MODELS } from '../risk/registry.ts';
import type { ModelWindows, RiskModelFit } from '../risk/risk-model.ts';
import { findEligibleAssets, findExclusionCause, type ExclusionCause } from '../windows/eligibility.ts';
import { getEndDates, locateWindow } from '../windows/panel-window.ts';

type DerivedSettings = Required<Pick<ModelSettings, 'window' | 'anchor' | 'halfLife' | 'periodsPerYear'>>;

/** Settings with the panel's own defaults filled in. */
export type ResolvedModelSettings = ModelSettings & DerivedSettings;
export type ModelWindowOptions = Omit<ResolvedModelSettings, 'model'>;

/** What the universe says on one date. Every field is absent without a universe. */
export interface ModelScope {
  /** The indexes of the assets that the snapshot in force admits, ascending. Absent admits every asset. */
  candidates?: Int32Array;
  snapshotDate?: string;
  /** Each of the panel's assets' sector. */
  sectors?: (string | undefined)[];
  /** The sectors of the members that the panel lacks, by ticker. */
  unpricedSectors?: Map<string, string | undefined>;
}

export interface ModelSample {
  /** The windows end before this date index. */
  to: number;
  ranges: Record<keyof ModelWindows, DateRange>;
  /** The assets of the fit, ascending: one for each row of the loadings. */
  assetIndexes: Int32Array;
}

const MIN_ASSET_COUNT = 2;

export function resolveModelSettings<Settings extends Partial<DerivedSettings>>(
  { dates }: Pick<Panel, 'dates'>,
  settings: Settings,
): Settings & DerivedSettings {
  const defaults = DEFAULT_WINDOWS[detectFrequency(dates)];
  return {
    ...settings,
    window: settings.window ?? defaults.window,
    anchor: settings.anchor ?? defaults.anchor,
    halfLife: settings.halfLife ?? defaults.window,
    periodsPerYear: settings.periodsPerYear ?? getPeriodsPerYear(dates),
  };
}

/** Fits `settings.model` through `settings.end`. Call it, and use the fit, inside one `withScratch`. */
export function fitModelThrough(
  panel: Panel,
  scope: ModelScope,
  settings: ResolvedModelSettings,
): ModelSample & { fit: RiskModelFit } {
  const sample = selectModelSample(panel, scope, settings);
  return { ...sample, fit: createModelFitter(panel, sample, settings)(settings.model) };
}

/** The windows through `options.end` and the candidates that are eligible in both. Throws if either is too small. */
export function selectModelSample(panel: Panel, scope: ModelScope, options: ModelWindowOptions): ModelSample {
  const { window, anchor, end, screens } = options;
  const { to } = locateWindow(panel, { window: window + anchor, end });
  const ranges = getWindowRanges(to, window, anchor);
  const assetIndexes = findEligibleAssets(panel, scope.candidates, [ranges.short, ranges.anchor], screens);
  if (assetIndexes.length >= MIN_ASSET_COUNT) return { to, ranges, assetIndexes };
  const counts = { eligible: 0, missing: 0, extreme: 0, frozen: 0 };
  for (const assetIndex of scope.candidates ?? panel.assets.keys())
    counts[
      findSampleExclusionCause(panel, assetIndex, [ranges.short, ranges.anchor], screens) ?? 'eligible'
    ]++;
  throw new EngineError({
    code: 'too-few-securities',
    ...getEndDates(panel, ranges.long),
    minAssetCount: MIN_ASSET_COUNT,
    counts,
  });
}

/** The cause in the first of `ranges` that excludes the asset. */
export function findSampleExclusionCause(
  panel: Panel,
  assetIndex: number,
  ranges: DateRange[],
  screens: boolean,
): ExclusionCause | undefined {
  return ranges.map((range) => findExclusionCause(panel, assetIndex, range, screens)).find(Boolean);
}

/** The function's models share their windows and decompositions. Use it inside the `withScratch` that created it. */
export function createModelFitter(
  panel: Panel,
  { ranges, assetIndexes }: ModelSample,
  options: ModelWindowOptions,
): (model: RiskModelName) => RiskModelFit {
  const getters = mapValues(ranges, (range) =>
    once(() => {
      const output = allocateMatrix(assetIndexes.length, range.to - range.from);
      return { returns: gatherReturns(panel, assetIndexes, range, output), demeaned: false };
    }),
  );
  const windows: ModelWindows = {
    get short() {
      return getters.short();
    },
    get anchor() {
      return getters.anchor();
    },
    get long() {
      return getters.long();
    },
  };
  return (model) => RISK_MODELS[model].fit(windows, options);
}
