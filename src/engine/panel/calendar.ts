import { median, pairs } from 'd3-array';

export type Frequency = 'daily' | 'weekly' | 'monthly';

/** Of a five-day week. */
export const TRADING_DAYS_PER_YEAR = 252;
const PERIODS_BY_WEEK_LENGTH: Record<number, number | undefined> = { 6: 313, 7: 365 };

/** Pairs of [maximum median gap in days, periods per year], ascending by gap. */
const PERIODS_BY_MAX_GAP = [
  [4.5, TRADING_DAYS_PER_YEAR],
  [11, 52],
  [19.5, 26],
  [45, 12],
  [75, 6],
  [135, 4],
  [270, 2],
];

/** The longest market closure. A longer gap between dates implies missing rows. */
export const MAX_CLOSURE_DAYS = 12;
const DAY_MS = 86_400_000;

/** Days since 1970-01-01 of a YYYY-MM-DD date. */
export function parseDayNumber(date: string): number {
  return Date.parse(date) / DAY_MS;
}

export function formatDayNumber(day: number): string {
  return new Date(day * DAY_MS).toISOString().slice(0, 10);
}

export function detectFrequency(dates: readonly string[]): Frequency {
  const gap = computeMedianGapDays(dates);
  return gap < 5 ? 'daily' : gap < 20 ? 'weekly' : 'monthly';
}

export function getPeriodsPerYear(dates: readonly string[]): number {
  const gap = computeMedianGapDays(dates);
  const periods = PERIODS_BY_MAX_GAP.find(([maxGap]) => gap <= maxGap)?.[1] ?? 1;
  return (gap === 1 ? PERIODS_BY_WEEK_LENGTH[countTradingWeekdays(dates)] : undefined) ?? periods;
}

export function isWeekend(date: string): boolean {
  return getWeekday(date) >= 5;
}

/** 0 is Monday. Day 0 was a Thursday. */
function getWeekday(date: string): number {
  return (((parseDayNumber(date) + 3) % 7) + 7) % 7;
}

/** The number of weekdays that occur over half as often as the most frequent one. */
function countTradingWeekdays(dates: readonly string[]): number {
  const counts = new Int32Array(7);
  for (const date of dates) counts[getWeekday(date)]++;
  const maxCount = Math.max(...counts);
  return counts.filter((count) => 2 * count > maxCount).length;
}

export function computeMedianGapDays(dates: readonly string[]): number {
  return median(pairs(dates.map(parseDayNumber), (before, after) => after - before)) ?? 1;
}

/** Two dates have equal keys exactly when they are in the same period. */
export const PERIOD_KEY_FUNCTIONS = {
  daily: (date: string): string => date,
  // Day 0 was a Thursday, and weeks start on Monday.
  weekly: (date: string): number => Math.floor((parseDayNumber(date) + 3) / 7),
  monthly: (date: string): string => date.slice(0, 7),
  quarterly: (date: string): string => `${date.slice(0, 4)}Q${Math.ceil(Number(date.slice(5, 7)) / 3)}`,
};
