import { expect, test } from 'vitest';
import * as f from '../../src/common/format.ts';

test('an estimate has no more digits than its standard error supports', () => {
  expect(f.formatEstimate(38.7312, 0.34, f.formatDegrees)).toBe('38.7° ± 0.3°');
  expect(f.formatEstimate(16.9123, 0.114)).toBe('16.91 ± 0.11');
  expect(f.formatEstimate(49.3, 4.2)).toBe('49 ± 4');
  expect(f.formatEstimate(0.88912, 0.004, f.formatPercent)).toBe('88.9% ± 0.4%');
  expect(f.formatEstimate(0.5, null)).toBe('0.50');
});

test('numbers are formatted with minus signs, group separators and units', () => {
  expect(f.formatMoney(-1234567.8)).toBe('−$1,234,568');
  expect(f.formatPercent(-0.0001)).toBe('0.0%');
  expect([1500, 0.012345, 12.345, 1.2e-9].map((value) => f.formatSignificant(value))).toEqual([
    '1,500',
    '0.0123',
    '12.3',
    '1.20e−9',
  ]);
  expect([240, 2400, 240_000].map(f.formatDuration)).toEqual(['240 ms', '2.4 s', '4 min']);
});

test('a missing number is a dash, never NaN', () => {
  for (const format of [f.formatCount, f.formatPercent, f.formatDegrees, f.formatMoney, f.formatSignificant])
    for (const value of [NaN, Infinity, null, undefined]) expect(format(value)).toBe('–');
});
