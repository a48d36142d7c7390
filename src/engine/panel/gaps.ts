// Decides `maxMissing: auto`, once for a panel.

import { bisectLeft, max, median, range } from 'd3-array';
import { isWeekend } from './calendar.ts';
import { findValueRange, getSeries, type Panel } from './panel.ts';
import { hasMove, type NonTradingDay } from './trading-days.ts';

/** What `auto` allows in a panel where short gaps are common. */
export const BRIDGED_FRACTION = 0.05;
/** The default anchor and short windows together. */
const LONG_WINDOW_LENGTH = 315;
const SHORT_WINDOW_LENGTH = 63;
const MAX_SAMPLED_WINDOW_COUNT = 40;
/** Gaps are common if over this fraction of the assets has some, within the limit, in the median window. */
const MIN_GAPPED_FRACTION = 0.1;
/** The most that an exchange's holidays may take of a short window: a Sunday-to-Thursday week lacks a fifth. */
const MAX_HOLIDAY_FRACTION = 0.3;
/** Fewer shared dates than this may be chance. */
const MIN_HOLIDAY_COUNT = 3;
/** Holidays recur: a calendar has at least this many separate closures per row. */
const MIN_CLOSURE_RATE = 2 / 252;

/** The assets that trade on most of the weekdays that are about to be dropped as holidays. */
export function findHolidayTraders(raw: Panel, days: NonTradingDay[]): Set<string> {
  const holidays = days
    .filter(({ dateIndex, cause }) => cause === 'sparse' && !isWeekend(raw.dates[dateIndex]))
    .map(({ dateIndex }) => dateIndex);
  if (holidays.length < MIN_HOLIDAY_COUNT) return new Set();
  return new Set(
    raw.assets.filter((_, assetIndex) => {
      const series = getSeries(raw, assetIndex);
      const { from, to } = findValueRange(series);
      const liveHolidays = holidays.filter((t) => t > from && t < to);
      const tradedCount = liveHolidays.filter((t) => hasMove(series, raw.kind, t)).length;
      return tradedCount >= MIN_HOLIDAY_COUNT && 3 * tradedCount >= liveHolidays.length;
    }),
  );
}

/**
 * The assets whose gaps are another exchange's holidays: they recur, and either the asset trades on the panel's own
 * holidays, or another asset has the same gaps.
 */
export function findOtherCalendarAssets(
  panel: Panel,
  gapsByAsset: Int32Array[],
  holidayTraders: Set<string>,
): number[] {
  const candidates = range(gapsByAsset.length).filter((assetIndex) => {
    const gaps = gapsByAsset[assetIndex];
    if (gaps.length < MIN_HOLIDAY_COUNT) return false;
    const { from, to } = findValueRange(getSeries(panel, assetIndex));
    const closureCount = gaps.filter((t, i) => gaps[i - 1] !== t - 1).length;
    return (
      closureCount >= Math.max(MIN_HOLIDAY_COUNT, MIN_CLOSURE_RATE * (to - from)) &&
      computePeakGapFraction(gaps) <= MAX_HOLIDAY_FRACTION
    );
  });
  return [...Map.groupBy(candidates, (assetIndex) => gapsByAsset[assetIndex].join()).values()]
    .flatMap((group) =>
      group.length > 1 ? group : group.filter((assetIndex) => holidayTraders.has(panel.assets[assetIndex])),
    )
    .sort((a, b) => a - b);
}

/** The smallest multiple of `BRIDGED_FRACTION` that covers common gaps and other exchanges' holidays. */
export function chooseMaxMissing(panel: Panel, gapsByAsset: Int32Array[], otherCalendar: number[]): number {
  const holidayFraction = max(otherCalendar, (assetIndex) => computePeakGapFraction(gapsByAsset[assetIndex]));
  if (holidayFraction) return Math.ceil(holidayFraction / BRIDGED_FRACTION) / (1 / BRIDGED_FRACTION);
  return computeGappedFraction(panel, gapsByAsset) > MIN_GAPPED_FRACTION ? BRIDGED_FRACTION : 0;
}

/** The largest fraction of a short window that `gaps` take. */
function computePeakGapFraction(gaps: Int32Array): number {
  let peakCount = 0;
  for (let first = 0, last = 0; last < gaps.length; last++) {
    while (gaps[last] - gaps[first] > SHORT_WINDOW_LENGTH) first++;
    peakCount = Math.max(peakCount, last - first + 1);
  }
  return peakCount / SHORT_WINDOW_LENGTH;
}

/** In the median long window, the fraction of the assets priced at both ends that have gaps within the limit. */
function computeGappedFraction({ dates, values }: Panel, gapsByAsset: Int32Array[]): number {
  if (gapsByAsset.every((gaps) => gaps.length === 0)) return 0;
  const length = Math.min(LONG_WINDOW_LENGTH, dates.length - 1);
  const startCount = dates.length - length;
  const starts = range(0, startCount, Math.ceil(startCount / MAX_SAMPLED_WINDOW_COUNT));
  const pricedCounts = new Int32Array(starts.length);
  const gappedCounts = new Int32Array(starts.length);
  gapsByAsset.forEach((gaps, assetIndex) => {
    for (let i = 0; i < starts.length; i++) {
      const offset = assetIndex * dates.length + starts[i];
      if (Number.isNaN(values[offset] + values[offset + length])) continue;
      pricedCounts[i]++;
      if (gaps.length === 0) continue;
      const gapCount = bisectLeft(gaps, starts[i] + length) - bisectLeft(gaps, starts[i]);
      if (gapCount > 0 && gapCount <= BRIDGED_FRACTION * length) gappedCounts[i]++;
    }
  });
  return median(starts, (_, i) => gappedCounts[i] / pricedCounts[i]) ?? 0;
}
