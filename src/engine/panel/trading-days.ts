import { detectFrequency, isWeekend } from './calendar.ts';
import { findIrregularRowIndexes, listGaps } from './irregular-rows.ts';
import { findPreviousIndex, findValueRange, getSeries, type Panel } from './panel.ts';

export interface NonTradingDay {
  dateIndex: number;
  /**
   * No asset has a value; too few live assets have one; nearly all repeat their previous value; or it is a weekend,
   * and some assets never trade at weekends.
   */
  cause: 'empty' | 'sparse' | 'repeated' | 'weekend';
}

/** The fraction of live assets that must have a value on a trading day. */
export const MIN_PRESENT_FRACTION = 0.5;
const MIN_REPEATED_FRACTION = 0.9;
const MIN_ASSET_COUNT_FOR_REPEATS = 10;
/** An asset must span this many weekend rows to show that it does not trade on them. */
const MIN_WEEKEND_ROW_COUNT = 8;

/** In ascending date order. */
export function findNonTradingDays(panel: Panel): NonTradingDay[] {
  const { live, present } = computeCoverage(panel, listGaps(panel));
  const dateIndexes = [...panel.dates.keys()];
  const isTraded = (t: number): boolean => present[t] >= Math.max(live[t] * MIN_PRESENT_FRACTION, 1);
  const repeatCounts = countRepeats(panel, dateIndexes.filter(isTraded));
  const days = dateIndexes.flatMap((t): NonTradingDay[] => {
    if (!isTraded(t)) return [{ dateIndex: t, cause: present[t] === 0 ? 'empty' : 'sparse' }];
    const isRepeated =
      present[t] >= MIN_ASSET_COUNT_FOR_REPEATS && repeatCounts[t] >= MIN_REPEATED_FRACTION * present[t];
    return isRepeated ? [{ dateIndex: t, cause: 'repeated' }] : [];
  });
  const weekends = findUnsharedWeekends(panel, new Set(days.map(({ dateIndex }) => dateIndex)));
  return [...days, ...weekends].sort((a, b) => a.dateIndex - b.dateIndex);
}

/** Whether the asset has a new value on the date: one that is neither missing nor filled forward. */
export function hasMove(series: Float64Array, kind: Panel['kind'], dateIndex: number): boolean {
  const value = series[dateIndex];
  if (Number.isNaN(value) || (kind === 'returns' && value === 0)) return false;
  return value !== series[findPreviousIndex(series, dateIndex)];
}

/** The weekend rows outside `droppedIndexes`, if some asset moves on most weekdays and on no weekend. */
function findUnsharedWeekends(panel: Panel, droppedIndexes: Set<number>): NonTradingDay[] {
  const { dates, kind } = panel;
  const keptIndexes = [...dates.keys()].filter((t) => !droppedIndexes.has(t));
  const { weekends = [], weekdays = [] } = Object.groupBy(keptIndexes, (t) =>
    isWeekend(dates[t]) ? 'weekends' : 'weekdays',
  );
  if (weekends.length < MIN_WEEKEND_ROW_COUNT || detectFrequency(dates) !== 'daily') return [];
  const isWeekdayAsset = (assetIndex: number): boolean => {
    const series = getSeries(panel, assetIndex);
    const { from, to } = findValueRange(series);
    const isLive = (t: number): boolean => t > from && t < to;
    if (weekends.some((t) => isLive(t) && hasMove(series, kind, t))) return false;
    const liveWeekdays = weekdays.filter(isLive);
    return (
      weekends.filter(isLive).length >= MIN_WEEKEND_ROW_COUNT &&
      2 * liveWeekdays.filter((t) => hasMove(series, kind, t)).length > liveWeekdays.length
    );
  };
  if (!panel.assets.keys().some(isWeekdayAsset)) return [];
  return weekends.map((dateIndex) => ({ dateIndex, cause: 'weekend' }));
}

/** Per date: the number of assets between their first and last value, and the number with a value. */
export function computeCoverage(
  panel: Panel,
  gapsByAsset: Int32Array[],
): { live: Int32Array; present: Int32Array } {
  const dateCount = panel.dates.length;
  const liveCountDeltas = new Int32Array(dateCount + 1);
  const gapCounts = new Int32Array(dateCount);
  for (let assetIndex = 0; assetIndex < panel.assets.length; assetIndex++) {
    const { from, to } = findValueRange(getSeries(panel, assetIndex));
    liveCountDeltas[from]++;
    liveCountDeltas[to]--;
    for (const t of gapsByAsset[assetIndex]) gapCounts[t]++;
  }
  let liveCount = 0;
  const live = liveCountDeltas.slice(0, dateCount).map((delta) => (liveCount += delta));
  return { live, present: live.map((count, t) => count - gapCounts[t]) };
}

/** Compounds the returns of `days` into the next date, in place, so that dropping `days` loses no return. */
export function compoundIntoNextDate(panel: Panel, days: NonTradingDay[]): void {
  for (let assetIndex = 0; assetIndex < panel.assets.length; assetIndex++) {
    const series = getSeries(panel, assetIndex);
    // A forward-filled return must not be compounded twice.
    const filledDays = days.filter(
      ({ dateIndex: t, cause }) =>
        (cause === 'repeated' || cause === 'weekend') && series[t] === series[t - 1],
    );
    for (const { dateIndex } of filledDays) series[dateIndex] = 0;
    const { to } = findValueRange(series);
    for (const { dateIndex: t } of days) {
      if (!series[t] || t + 1 >= to) continue;
      // The next date may be the asset's own holiday.
      let next = t + 1;
      while (Number.isNaN(series[next])) next++;
      series[next] = (1 + series[t]) * (1 + series[next]) - 1;
    }
  }
}

/** For each of `dateIndexes`, the number of assets whose value equals that at the previous one. */
function countRepeats(panel: Panel, dateIndexes: number[]): Int32Array {
  const repeatCounts = new Int32Array(panel.dates.length);
  // In a panel of returns, a repeated close is a zero.
  const unchangedValue = panel.kind === 'returns' ? 0 : NaN;
  const previous = new Int32Array(panel.dates.length).fill(panel.dates.length);
  dateIndexes.forEach((t, i) => (previous[t] = dateIndexes[i - 1] ?? -1));
  const indexesAfterGap = dateIndexes.filter((t) => previous[t] !== t - 1);
  for (let assetIndex = 0; assetIndex < panel.assets.length; assetIndex++) {
    const series = getSeries(panel, assetIndex);
    const countRepeat = (t: number): void => {
      if (series[t] === unchangedValue || (previous[t] >= 0 && series[t] === series[previous[t]]))
        repeatCounts[t]++;
    };
    for (const t of findIrregularRowIndexes(series, panel.kind)) if (previous[t] === t - 1) countRepeat(t);
    for (const t of indexesAfterGap) countRepeat(t);
  }
  return repeatCounts;
}
