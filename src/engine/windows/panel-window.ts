// From a panel and a range of dates to a ReturnWindow.

import { bisectLeft, bisectRight } from 'd3-array';
import type { Matrix } from '../../linalg/matrix.ts';
import { allocateMatrix } from '../../linalg/memory.ts';
import { DEFAULT_WINDOWS } from '../../settings/default-windows.ts';
import type { FitSettings, WindowSettings } from '../../settings/diagnosis.ts';
import { EngineError } from '../errors.ts';
import { detectFrequency } from '../panel/calendar.ts';
import type { Market } from '../panel/market.ts';
import type { Panel } from '../panel/panel.ts';
import { gatherReturns, type DateRange } from '../panel/returns.ts';
import { groupByEligibility, type EligibilityGroups } from './eligibility.ts';
import { createReturnWindow, createStandardizedWindow, type ReturnWindow } from './return-window.ts';

export interface PanelWithRiskFree extends Pick<Market, 'panel' | 'riskFree'> {
  /** With `top`: the assets that each of the universe's snapshots admits, in date order. */
  candidateSets?: { date: string; assetIndexes: Int32Array }[];
}

export interface PanelWindow extends ReturnWindow {
  /** The panel's index of the asset in each row of `returns`. */
  assetIndexes: ArrayLike<number>;
}

/**
 * Supplies overlapping windows of one panel, and reuses their Gram matrices: see sliding-gram.ts and banded-gram.ts.
 * Create it inside the `withScratch` that spans its use.
 */
export interface WindowSource {
  /** `assetIndexes` ascend, and have no missing return in `range`. The window is valid until the next call. */
  getWindow(range: DateRange, assetIndexes: Int32Array): PanelWindow;
}

export type Centring = 'uncentred' | 'demeaned' | 'excess' | 'demeaned excess';

const MIN_ASSET_COUNT = 2;

/** The window that `settings` select, in scratch space. */
export function openWindow(
  market: PanelWithRiskFree,
  settings: WindowSettings,
): { range: DateRange; groups: EligibilityGroups; window: PanelWindow } {
  const range = locateWindow(market.panel, settings);
  const groups = groupByEligibility(
    market.panel,
    getCandidates(market, range.to, settings),
    range,
    settings.screens,
  );
  requireAssets(market, range, groups.eligible.length, settings);
  return { range, groups, window: gatherWindow(market, groups.eligible, range, settings) };
}

export function gatherWindow(
  market: PanelWithRiskFree,
  assetIndexes: ArrayLike<number>,
  range: DateRange,
  settings: Pick<FitSettings, 'demean' | 'excess' | 'standardize'>,
): PanelWindow {
  const returns = gatherExcessReturns(market, assetIndexes, range, settings);
  const createWindow = settings.standardize ? createStandardizedWindow : createReturnWindow;
  return { ...createWindow(returns, settings.demean), assetIndexes };
}

export function locateWindow(panel: Panel, settings: Pick<WindowSettings, 'window' | 'end'>): DateRange {
  const windowLength = getWindowLength(panel, settings);
  const to = countDatesThrough(panel, settings.end);
  const returnCount = Math.max(to - getFirstReturnIndex(panel), 0);
  if (windowLength <= returnCount) return { from: to - windowLength, to };
  const end = to < panel.dates.length ? settings.end : undefined;
  throw new EngineError({ code: 'too-few-dates', windowLength, returnCount, end, firstDate: panel.dates[0] });
}

/** The assets that `top` admits to a window that ends before date index `to`; undefined admits all. */
export function getCandidates(
  { panel, candidateSets }: PanelWithRiskFree,
  to: number,
  { top }: Pick<FitSettings, 'top'>,
): Int32Array | undefined {
  if (top === undefined) return undefined;
  const end = panel.dates[to - 1];
  const candidates = candidateSets?.findLast(({ date }) => date <= end);
  if (candidates) return candidates.assetIndexes;
  throw new EngineError({ code: 'no-universe', top, end, firstSnapshotDate: candidateSets?.at(0)?.date });
}

export function getWindowLength(panel: Panel, { window }: Pick<WindowSettings, 'window'>): number {
  return window ?? DEFAULT_WINDOWS[detectFrequency(panel.dates)].window;
}

/** A panel of closes has no return on its first date. */
export function getFirstReturnIndex({ kind }: Pick<Panel, 'kind'>): number {
  return kind === 'prices' ? 1 : 0;
}

/** The number of dates on or before `end`. */
export function countDatesThrough({ dates }: Pick<Panel, 'dates'>, end?: string): number {
  return end === undefined ? dates.length : bisectRight(dates, end);
}

export function getCentring({ demean, excess }: Pick<FitSettings, 'demean' | 'excess'>): Centring {
  if (excess) return demean ? 'demeaned excess' : 'excess';
  return demean ? 'demeaned' : 'uncentred';
}

export function requireAssets(
  market: PanelWithRiskFree,
  range: DateRange,
  eligibleCount: number,
  settings: FitSettings,
): void {
  const { panel } = market;
  if (eligibleCount >= MIN_ASSET_COUNT) return;
  const { missing, extreme, frozen } = groupByEligibility(
    panel,
    getCandidates(market, range.to, settings),
    range,
    settings.screens,
  );
  throw new EngineError({
    code: 'too-few-securities',
    ...getEndDates(panel, range),
    minAssetCount: MIN_ASSET_COUNT,
    counts: {
      eligible: eligibleCount,
      missing: missing.length,
      extreme: extreme.length,
      frozen: frozen.length,
    },
  });
}

export function getEndDates({ dates }: Panel, { from, to }: DateRange): { start: string; end: string } {
  return { start: dates[from], end: dates[to - 1] };
}

/** A row of returns for each asset, less the risk-free rate if `excess`. */
export function gatherExcessReturns(
  market: PanelWithRiskFree,
  assetIndexes: ArrayLike<number>,
  range: DateRange,
  { excess }: Pick<FitSettings, 'excess'>,
  output = allocateMatrix(assetIndexes.length, range.to - range.from),
): Matrix {
  const { panel, riskFree } = market;
  const { rows, columns, stride, data } = gatherReturns(panel, assetIndexes, range, output);
  if (!excess) return output;
  if (!riskFree || !hasRiskFreeRates(market, range))
    throw new EngineError({ code: 'no-risk-free', isLoaded: !!riskFree, ...getEndDates(panel, range) });
  const rates = riskFree.returns.subarray(bisectLeft(riskFree.dates, panel.dates[range.from]));
  for (let offset = 0; offset < rows * stride; offset += stride)
    for (let t = 0; t < columns; t++) data[offset + t] -= rates[t];
  return output;
}

export function hasRiskFreeRates({ panel, riskFree }: PanelWithRiskFree, { from, to }: DateRange): boolean {
  if (!riskFree) return false;
  // Its dates are a subset of the panel's, so if both ends match, so does every date between.
  const first = bisectLeft(riskFree.dates, panel.dates[from]);
  return riskFree.dates[first + to - from - 1] === panel.dates[to - 1];
}
