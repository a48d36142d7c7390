// What a table's dates say about their own order, era and century: their validity, spacing and weekdays.

import { max, median, pairs, sort } from 'd3-array';
import { formatDayNumber, parseDayNumber } from '../../engine/panel/calendar.ts';
import { DATE_ORDERS, type DateOrder, type ParsedDate } from '../cells/date.ts';

/** Twelve evenly spaced dates could be days of one month or months of one year. */
export const MIN_SPACING_DATE_COUNT = 13;
/** Day numbers modulo 7. */
export const [FRIDAY, SUNDAY] = [1, 3];
/** The longest step between consecutive trading days, over a weekend and a holiday. */
const MAX_DAILY_STEP = 4;
const MAX_DAMAGED_FRACTION = 0.05;
const FIRST_DAY_OF_2000 = parseDayNumber('2000-01-01');

export function getDay({ days }: ParsedDate, order: DateOrder): number {
  return days[DATE_ORDERS.indexOf(order)];
}

export function getWeekday(day: number): number {
  return ((day % 7) + 7) % 7;
}

export function isOrderDependent({ days }: ParsedDate): boolean {
  return days.some((day) => day !== days[0]);
}

export function listValidDays(dates: ParsedDate[], order: DateOrder): number[] {
  return dates.map((date) => getDay(date, order)).filter((day) => !Number.isNaN(day));
}

export function computeMedianGap(dates: ParsedDate[], order: DateOrder): number {
  return median(listGaps(listValidDays(dates, order))) ?? 1;
}

/** The orders that maximise the number of valid dates. A tie goes to the only regularly spaced one, if any. */
export function findPlausibleOrders(dates: ParsedDate[], hasChineseHeader: boolean): DateOrder[] {
  const candidates = DATE_ORDERS.filter((order) => order !== 'minguo' || mayBeMinguo(dates, hasChineseHeader))
    .map((order) => ({ order, days: listValidDays(dates, order) }))
    .filter(({ days }) => days.length > 0);
  const maxValidCount = max(candidates, ({ days }) => days.length) ?? 0;
  const best = candidates.filter(({ days }) => days.length === maxValidCount);
  if (best.length === 0) return ['year-first'];

  // One mistyped date must not decide the order against the spacing of all the others.
  const minRivalCount = Math.max(Math.floor((1 - MAX_DAMAGED_FRACTION) * maxValidCount), 3);
  const rivals = candidates.filter(
    ({ order, days }) =>
      !isYearFirst(order) &&
      days.length >= minRivalCount &&
      days.length < maxValidCount &&
      isRegularlySpaced(days) &&
      best.every(
        (other) =>
          !isRegularlySpaced(other.days) ||
          computeMedianGap(dates, order) < computeMedianGap(dates, other.order),
      ),
  );
  if (rivals.length === 0 && best.every(({ days }) => days.every((day, i) => day === best[0].days[i])))
    return [best[best.length - 1].order];

  const orders = [...best, ...rivals].map(({ order }) => order);
  const regularOrders = orders.filter((order) => isRegularlySpaced(listValidDays(dates, order)));
  if (regularOrders.length === 1 && rivals.length === 0 && maxValidCount >= MIN_SPACING_DATE_COUNT)
    return regularOrders;
  // A two-digit year rarely comes first, so that order also needs regular spacing.
  const likelyOrders = orders.filter((order) => !isYearFirst(order) || regularOrders.includes(order));
  return likelyOrders.length > 0 ? likelyOrders : orders;
}

/**
 * The index of a date, in row order, at which a table of `order` has a run of dates with day and month swapped;
 * -1 if it has none. In such a table, a date that is valid in both orders cannot be trusted.
 */
export function findOrderSwitch(dates: ParsedDate[], order: DateOrder): number {
  if (isYearFirst(order)) return -1;
  const own = DATE_ORDERS.indexOf(order);
  const swapped = DATE_ORDERS.indexOf(order === 'day-first' ? 'month-first' : 'day-first');
  const isStep = (from: number, to: number): boolean => Math.abs(to - from) <= MAX_DAILY_STEP;
  const isSwitch = (previous: number[], first: number[], next: number[]): boolean =>
    !isStep(previous[own], first[own]) &&
    isStep(previous[own], first[swapped]) &&
    isStep(first[swapped], next[swapped]) &&
    !isStep(first[own], next[own]) &&
    !isStep(previous[own], next[own]);
  const isOnlySwapped = (days: number[]): boolean => Number.isNaN(days[own]) && !Number.isNaN(days[swapped]);
  let switchIndex = -1;
  let dailyStepCount = 0;
  for (let i = 0; i < dates.length - 1; i++) {
    const [current, next] = [dates[i].days, dates[i + 1].days];
    if (isOnlySwapped(current) && isOnlySwapped(next)) return i;
    if (i === 0) continue;
    const previous = dates[i - 1].days;
    if (isStep(previous[own], current[own])) dailyStepCount++;
    if (switchIndex < 0 && (isSwitch(previous, current, next) || isSwitch(next, current, previous)))
      switchIndex = i;
  }
  // Monthly dates with day and month swapped are consecutive days too.
  return dailyStepCount >= dates.length / 3 ? switchIndex : -1;
}

/**
 * Two-digit years parse as 1950 to 2049. Returns the first day of a final run of `days` that belongs a century
 * earlier, because it continues into 1950 or because only then do its six-day weeks skip Sunday; else Infinity.
 */
export function findCenturyPivot(days: number[]): number {
  const sortedDays = sort(new Set(days));
  const maxGap = 2 * (median(listGaps(sortedDays)) ?? 1) + 150;
  const run = sortedDays.slice(sortedDays.findLastIndex((day, i) => !(day - sortedDays[i - 1] <= maxGap)));
  if (run.length < MIN_SPACING_DATE_COUNT || run[0] < FIRST_DAY_OF_2000) return Infinity;
  const earlierRun = run.map(subtractCentury);
  const continuesIntoFirstDate = Math.abs(sortedDays[0] - earlierRun[run.length - 1]) <= maxGap;
  const hasSixDayWeeks =
    countWeekday(run, SUNDAY) >= run.length / 10 &&
    countWeekday(run, FRIDAY) >= run.length / 10 &&
    countWeekday(earlierRun, SUNDAY) === 0 &&
    median(listGaps(run)) === 1;
  return continuesIntoFirstDate || hasSixDayWeeks ? run[0] : Infinity;
}

export function subtractCentury(day: number): number {
  return parseDayNumber(formatDayNumber(day).replace(/^20/, '19'));
}

/** Taiwan's years since 1912: evident from three digits, and possible with a Chinese header or better weekdays. */
function mayBeMinguo(dates: ParsedDate[], hasChineseHeader: boolean): boolean {
  const days = listValidDays(dates, 'minguo');
  if (days.length === 0 || !dates.every(isOrderDependent)) return false;
  const commonEraDays = listValidDays(dates, 'year-first');
  if (days.length > commonEraDays.length) return true;
  const [sundayCount, commonEraSundayCount] = [days, commonEraDays].map((list) => countWeekday(list, SUNDAY));
  const isDaily = days.length >= MIN_SPACING_DATE_COUNT && median(listGaps(days)) === 1;
  if (!isDaily) return hasChineseHeader;
  return sundayCount === 0 && (hasChineseHeader || commonEraSundayCount > 0);
}

function isYearFirst(order: DateOrder): boolean {
  return order === 'year-first' || order === 'minguo';
}

/** Whether the days are spaced like daily, weekly or monthly data. */
function isRegularlySpaced(days: number[]): boolean {
  const gaps = listGaps(days);
  const medianGap = median(gaps) ?? 1;
  return medianGap <= 35 && (max(gaps) ?? 0) <= 2 * medianGap + 10;
}

function listGaps(days: number[]): number[] {
  return pairs(sort(new Set(days)), (previous, next) => next - previous);
}

function countWeekday(days: number[], weekday: number): number {
  return days.filter((day) => getWeekday(day) === weekday).length;
}
