import { bisectLeft, bisectRight } from 'd3-array';
import {
  computeMedianGapDays,
  detectFrequency,
  formatDayNumber,
  getPeriodsPerYear,
  MAX_CLOSURE_DAYS,
  parseDayNumber,
  TRADING_DAYS_PER_YEAR,
} from './calendar.ts';
import type { ReturnSeries } from './market.ts';
import type { Panel } from './panel.ts';

const MAX_DAYS_PER_YEAR = 366;

/** The return over each panel period that `series` covers. It has one asset, no NaN, and no lower frequency. */
export function compoundReturns(panelDates: readonly string[], series: Panel): ReturnSeries {
  const { seriesDays, panelDays } = convertToDayNumbers(panelDates, series.dates);
  const { values, kind } = series;
  const isSameFrequency = detectFrequency(panelDates) === detectFrequency(series.dates);
  // A week or a month may be dated up to a weekend after its last close.
  const toleranceDays = detectFrequency(panelDates.slice(0, 20)) === 'daily' ? 0 : 3;
  const lastDay = seriesDays[seriesDays.length - 1] + toleranceDays;
  const maxGapDays = computeMedianGapDays(series.dates) + MAX_CLOSURE_DAYS;
  const isInGap = (day: number): boolean => {
    const next = bisectLeft(seriesDays, day);
    return seriesDays[next] > day && seriesDays[next] - seriesDays[next - 1] > maxGapDays;
  };
  return buildReturnSeries(series.assets[0], panelDates, (t) => {
    if (panelDays[t] > lastDay || isInGap(panelDays[t]) || isInGap(panelDays[Math.max(t - 1, 0)])) return NaN;
    const to = bisectRight(seriesDays, panelDays[t]);
    const from = t > 0 ? bisectRight(seriesDays, panelDays[t - 1]) : to - 1;
    if (to === 0 || (t === 0 && !(isSameFrequency && seriesDays[from] === panelDays[0]))) return NaN;
    if (kind === 'prices') return from > 0 ? values[to - 1] / values[from - 1] - 1 : NaN;
    if (from === 0 && !isSameFrequency) return NaN;
    if (to - from === 1) return values[from];
    return values.subarray(from, to).reduce((growth, value) => growth * (1 + value), 1) - 1;
  });
}

/** Prorates annual `rates` to the panel's periods. A yield applies ahead of its date; a return, behind it. */
export function accrueRates(
  panelDates: readonly string[],
  rates: Omit<Panel, 'kind'>,
  timing: 'ahead' | 'behind',
): ReturnSeries {
  const rateDates = timing === 'behind' ? getPeriodEndDates(rates.dates) : rates.dates;
  const { seriesDays, panelDays } = convertToDayNumbers(panelDates, rateDates);
  const periodsPerYear = getPeriodsPerYear(panelDates);
  const maxDistanceDays = MAX_DAYS_PER_YEAR / getPeriodsPerYear(rates.dates) + 7;
  return buildReturnSeries(rates.assets[0], panelDates, (t) => {
    const startDay = panelDays[Math.max(t - 1, 0)];
    const i =
      timing === 'ahead' ? bisectRight(seriesDays, startDay) - 1 : bisectLeft(seriesDays, panelDays[t]);
    return Math.abs(seriesDays[i] - startDay) <= maxDistanceDays ? rates.values[i] / periodsPerYear : NaN;
  });
}

/** Daily calendars count as one frequency, however many days their weeks have. */
export function hasLowerFrequency(dates: readonly string[], referenceDates: readonly string[]): boolean {
  return getPeriodsPerYear(dates) < Math.min(getPeriodsPerYear(referenceDates), TRADING_DAYS_PER_YEAR);
}

/** Two monthly series are matched by month, because either may date a month at its start or its end. */
function convertToDayNumbers(
  panelDates: readonly string[],
  seriesDates: readonly string[],
): { seriesDays: number[]; panelDays: number[] } {
  const isMonthly = detectFrequency(panelDates) === 'monthly' && detectFrequency(seriesDates) === 'monthly';
  const parseDay = (date: string): number => parseDayNumber(isMonthly ? `${date.slice(0, 7)}-01` : date);
  return { seriesDays: seriesDates.map(parseDay), panelDays: getPeriodEndDates(panelDates).map(parseDay) };
}

/** Monthly dates that are all the 1st, weekends included, are month labels: their values are month-end. */
function getPeriodEndDates(dates: readonly string[]): readonly string[] {
  if (!dates.every((date) => date.endsWith('-01')) || getPeriodsPerYear(dates) !== 12) return dates;
  return dates.map((date) =>
    formatDayNumber(parseDayNumber(`${formatDayNumber(parseDayNumber(date) + 31).slice(0, 7)}-01`) - 1),
  );
}

/** Omits the dates whose return is not finite. */
function buildReturnSeries(
  name: string,
  panelDates: readonly string[],
  computeReturn: (dateIndex: number) => number,
): ReturnSeries {
  const returns = Float64Array.from(panelDates, (_, t) => computeReturn(t));
  const dates = panelDates.filter((_, t) => Number.isFinite(returns[t]));
  return { name, dates, returns: returns.filter(Number.isFinite) };
}
