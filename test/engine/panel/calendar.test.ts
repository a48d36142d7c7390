import { range } from 'd3-array';
import { expect, test } from 'vitest';
import { hasLowerFrequency } from '../../../src/engine/panel/align.ts';
import { formatDayNumber, getPeriodsPerYear } from '../../../src/engine/panel/calendar.ts';

test.for([
  [1, 252],
  [7, 52],
  [14, 26],
  [30, 12],
  [91, 4],
  [365, 1],
])('dates %i days apart give %i periods per year', ([gap, periods]) => {
  expect(getPeriodsPerYear(range(5).map((t) => formatDayNumber(t * gap)))).toBe(periods);
});

test.for([
  ['Monday to Friday', [0, 1, 2, 3, 4], 252],
  ['Sunday to Thursday', [6, 0, 1, 2, 3], 252],
  ['Monday to Saturday', [0, 1, 2, 3, 4, 5], 313],
  ['seven days', [0, 1, 2, 3, 4, 5, 6], 365],
])('weeks of %s give their own periods per year, before 1970 too', ([, weekdays, periods]) => {
  const days = range(-100, 100).filter((day) => weekdays.includes((day + 703) % 7));
  expect(getPeriodsPerYear(days.map(formatDayNumber))).toBe(periods);
});

test('one stray weekend leaves 252 periods per year', () => {
  const days = range(200).filter((day) => (day + 3) % 7 < 5 || day < 7);
  expect(getPeriodsPerYear(days.map(formatDayNumber))).toBe(252);
});

test('a five-day benchmark is not too coarse for a seven-day panel', () => {
  const weekdays = range(100).filter((day) => (day + 3) % 7 < 5);
  expect(hasLowerFrequency(weekdays.map(formatDayNumber), range(100).map(formatDayNumber))).toBe(false);
});
