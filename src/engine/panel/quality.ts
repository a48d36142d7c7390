import { bisectLeft, sum } from 'd3-array';
import { parseDayNumber } from './calendar.ts';
import { findDuplicateSeries } from './duplicates.ts';
import { findIrregularRowIndexes } from './irregular-rows.ts';
import type { NonStock } from './non-stocks.ts';
import { findPreviousIndex, findValueRange, getSeries, type Panel } from './panel.ts';
import { sortRepairs, type Repair } from './repairs.ts';
import type { SuspectedSplit } from './splits.ts';
import { computeCoverage, type NonTradingDay } from './trading-days.ts';

/** What the screens found and changed. */
interface ScreenResults {
  droppedDays: { date: string; cause: NonTradingDay['cause'] }[];
  /** Per asset: closes of zero or less, or returns below −100%. */
  impossibleValues: AffectedRows[];
  /** Assets whose closes fall to zero on `date` and never recover. The zeros are missing in the panel. */
  zeroEndings: { security: string; date: string }[];
  /** Per asset: the trailing repeats of its last close, or zero returns, that were removed. */
  paddedEndings: AffectedRows[];
  nonStocks: NonStock[];
  /** Assets whose gaps are another exchange's holidays. */
  otherCalendar: string[];
  /** Every large move, repaired or not, by asset and then date. */
  repairs: Repair[];
}

/** The repairs made to a panel, and the defects that remain. The fields are public and persisted. */
export interface Quality extends ScreenResults {
  /** The closes that `repairs` removed or replaced. */
  badTicks: BadTick[];
  /** The splits among `repairs` that are applied. */
  adjustedSplits: SuspectedSplit[];
  /** Per date: the number of assets between their first and last value, and the number with a value. */
  coverage: { live: number[]; present: number[] };
  lateListings: { security: string; date: string }[];
  /** `date` is that of the last value. */
  delistings: { security: string; date: string }[];
  /** Per asset: missing values between its first and last value. */
  gaps: AffectedRows[];
  /** Per asset: the longest run of unchanged prices. */
  frozen: AffectedRows[];
  /** Groups of assets with identical series. */
  identical: string[][];
  /** Groups of assets with different values and the same returns, up to rounding. */
  rescaledCopies: string[][];
  /** The splits among `repairs` that are not applied. */
  suspectedSplits: SuspectedSplit[];
  likelySurvivorship: boolean;
}

/** The date of an asset's first affected row, and the number of affected rows. */
export interface AffectedRows {
  security: string;
  date: string;
  rows: number;
}

export interface BadTick {
  security: string;
  date: string;
  close: number;
  lastGoodClose: number;
}

export const MIN_FROZEN_ROW_COUNT = 10;
/** A series that ends fewer rows than this before the panel does may be stale and not delisted. */
const GRACE_ROW_COUNT = 5;
/** Several percent of stocks delist a year; a tenth of that rate implies that delisted ones were omitted. */
const MIN_ANNUAL_DELISTING_RATE = 0.004;
const MIN_ASSET_YEARS = 50;

export function assessQuality(panel: Panel, gapsByAsset: Int32Array[], results: ScreenResults): Quality {
  const { dates } = panel;
  const { live, present } = computeCoverage(panel, gapsByAsset);
  const histories = panel.assets.map((security, assetIndex) => {
    const series = getSeries(panel, assetIndex);
    return { security, series, ...findValueRange(series) };
  });
  const delistings = histories
    .filter(({ to }) => to + GRACE_ROW_COUNT <= dates.length)
    .map(({ security, to }) => ({ security, date: dates[to - 1] }));
  const assetYears = sum(
    histories,
    ({ from, to }) => (parseDayNumber(dates[to - 1]) - parseDayNumber(dates[from])) / 365.25,
  );
  const gaps: AffectedRows[] = [];
  const frozen: AffectedRows[] = [];
  for (const [assetIndex, { security, series, from }] of histories.entries()) {
    const irregularIndexes = findIrregularRowIndexes(series, panel.kind);
    const gapIndexes = gapsByAsset[assetIndex];
    if (gapIndexes.length > 0) gaps.push({ security, date: dates[gapIndexes[0]], rows: gapIndexes.length });
    const isUnchanged = (t: number): boolean =>
      t > from && series[t] === (panel.kind === 'prices' ? series[t - 1] : 0);
    const { start, length } = findLongestRun(irregularIndexes.filter(isUnchanged));
    if (length >= MIN_FROZEN_ROW_COUNT) frozen.push({ security, date: dates[start], rows: length });
  }
  return {
    ...results,
    badTicks: listBadTicks(panel, results.repairs),
    adjustedSplits: listSplits(results.repairs, true),
    suspectedSplits: listSplits(results.repairs, false),
    coverage: { live: Array.from(live), present: Array.from(present) },
    lateListings: histories
      .filter(({ from }) => from > 0)
      .map(({ security, from }) => ({ security, date: dates[from] })),
    delistings,
    gaps,
    frozen,
    ...findDuplicateSeries(panel),
    likelySurvivorship:
      assetYears >= MIN_ASSET_YEARS && delistings.length < MIN_ANNUAL_DELISTING_RATE * assetYears,
  };
}

/** Fills the fields that a `Quality` stored by version 1 of the record format may lack. */
export function migrateQuality(stored: Quality): Quality {
  if ((stored as Partial<Quality>).repairs) return stored;
  const convertSplit = (split: SuspectedSplit, applied: boolean): Repair => ({
    kind: 'split',
    ...split,
    applied,
    status: applied ? 'settled' : 'ambiguous',
  });
  // The closes of one run share their last good close.
  const runs = Map.groupBy(stored.badTicks, ({ security, lastGoodClose }) => `${security} ${lastGoodClose}`);
  const ticks = [...runs.values()].map((run): Repair => {
    const [{ security, date, close, lastGoodClose }] = run;
    return {
      kind: 'bad-tick',
      security,
      date,
      move: close / lastGoodClose - 1,
      ratio: lastGoodClose / close,
      removed: { lastGoodClose, closes: run.map((tick) => ({ date: tick.date, close: tick.close })) },
      applied: true,
      status: 'ambiguous',
    };
  });
  return {
    ...stored,
    zeroEndings: [],
    paddedEndings: [],
    nonStocks: [],
    otherCalendar: [],
    rescaledCopies: [],
    repairs: sortRepairs([
      ...stored.adjustedSplits.map((split) => convertSplit(split, true)),
      ...stored.suspectedSplits.map((split) => convertSplit(split, false)),
      ...ticks,
    ]),
  };
}

function listSplits(repairs: Repair[], applied: boolean): SuspectedSplit[] {
  return repairs
    .filter((repair) => repair.kind === 'split' && repair.applied === applied)
    .map(({ security, date, ratio, move }) => ({ security, date, ratio, move }));
}

function listBadTicks(panel: Panel, repairs: Repair[]): BadTick[] {
  return repairs.flatMap(({ kind, applied, security, date, move, removed }) => {
    if (kind !== 'bad-tick' || !applied || panel.kind !== 'prices') return [];
    if (removed)
      return removed.closes.map((tick) => ({ security, ...tick, lastGoodClose: removed.lastGoodClose }));
    const series = getSeries(panel, panel.assets.indexOf(security));
    const lastGoodClose = series[findPreviousIndex(series, bisectLeft(panel.dates, date))];
    return [{ security, date, close: lastGoodClose * (1 + move), lastGoodClose }];
  });
}

/** The longest run of consecutive integers in the ascending `indexes`; the first one on a tie. */
function findLongestRun(indexes: Int32Array): { start: number; length: number } {
  let longest = { start: 0, length: 0 };
  for (let i = 0, length = 0; i < indexes.length; i++) {
    length = i > 0 && indexes[i - 1] === indexes[i] - 1 ? length + 1 : 1;
    if (length > longest.length) longest = { start: indexes[i] - length + 1, length };
  }
  return longest;
}
