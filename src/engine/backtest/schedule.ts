import { ascending, bisectLeft, bisector, range } from 'd3-array';
import { PERIOD_KEY_FUNCTIONS } from '../panel/calendar.ts';
import type { Universe, UniverseMember } from '../panel/market.ts';
import type { Panel } from '../panel/panel.ts';
import { countDatesThrough, getFirstReturnIndex } from '../windows/panel-window.ts';
import type { ResolvedBacktestSettings } from './resolve-settings.ts';

export interface ScheduledRebalance {
  dateIndex: number;
  /** The indexes of the assets that the universe admits, ascending. With no universe, every asset is a candidate. */
  candidates?: Int32Array;
  /** The date of their snapshot; absent if the universe has none that early. */
  snapshotDate?: string;
  /** Under a sector cap: the sector of each of the panel's assets in that snapshot. */
  sectorIndexes?: Int32Array;
}

export type UniverseOptions = Pick<ResolvedBacktestSettings, 'top' | 'commonOnly'>;
type ScheduleOptions = Pick<ResolvedBacktestSettings, 'window' | 'anchor' | 'from' | 'to' | 'rebalance'>;
type PanelCalendar = Pick<Panel, 'dates' | 'kind'>;
type UniverseSnapshot = Universe['snapshots'][number];

/** The first date with the longest short window and the anchor before it. */
export function getFirstTradableIndex({ kind }: PanelCalendar, { window, anchor }: ScheduleOptions): number {
  return Math.max(...window) + anchor + getFirstReturnIndex({ kind });
}

/** One past the last date index of the run. */
export function getEndIndex({ dates }: PanelCalendar, { to }: ScheduleOptions): number {
  return countDatesThrough({ dates }, to);
}

/** The first tradable date, then the first date of each new period. */
export function listRebalanceIndexes(calendar: PanelCalendar, options: ScheduleOptions): number[] {
  const { dates } = calendar;
  const first = Math.max(getFirstTradableIndex(calendar, options), bisectLeft(dates, options.from ?? ''));
  const getPeriodKey = PERIOD_KEY_FUNCTIONS[options.rebalance];
  return range(first, getEndIndex(calendar, options)).filter(
    (dateIndex) =>
      dateIndex === first || getPeriodKey(dates[dateIndex]) !== getPeriodKey(dates[dateIndex - 1]),
  );
}

/** The latest snapshot dated strictly before `date`: one dated that day is not known until its close. */
export function findSnapshotBefore({ snapshots }: Universe, date: string): UniverseSnapshot | undefined {
  return snapshots[bisector((snapshot: UniverseSnapshot) => snapshot.date).left(snapshots, date) - 1];
}

/** The `top` largest members, before they are matched to prices. With no market caps, all of them. */
export function selectLargestMembers(
  { members }: UniverseSnapshot,
  { top, commonOnly }: UniverseOptions,
): UniverseMember[] {
  const admitted = members.filter(({ commonStock }) => commonStock || !commonOnly);
  if (admitted.every(({ marketCap }) => marketCap === null)) return admitted;
  return admitted
    .sort((a, b) => (b.marketCap ?? -1) - (a.marketCap ?? -1) || ascending(a.ticker, b.ticker))
    .slice(0, top);
}

export function selectCandidates(
  snapshot: UniverseSnapshot,
  assetNames: readonly string[],
  options: UniverseOptions,
): Int32Array {
  const tickers = new Set(selectLargestMembers(snapshot, options).map(({ ticker }) => ticker));
  return Int32Array.from(assetNames.keys()).filter((assetIndex) => tickers.has(assetNames[assetIndex]));
}
