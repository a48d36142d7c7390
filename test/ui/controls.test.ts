import { expect, test } from 'vitest';
import * as z from 'zod';
import { sortRows } from '../../src/presentation/table.ts';
import { isDeepEqual } from '../../src/ui/state/deep-equal.ts';
import {
  computeSliderStops,
  findSettingError,
  formatControlError,
  formatInputValue,
  parseInputValue,
} from '../../src/ui/state/setting-values.ts';

const numberField = { type: 'number', list: false };

test('a slider stops at round values, and at both of its ends', () => {
  expect(computeSliderStops({ min: 0.05, max: 0.42, step: 0.1 })).toEqual([0.05, 0.1, 0.2, 0.3, 0.4, 0.42]);
  expect(computeSliderStops({ min: 63, max: 250, log: true, integer: true })).toEqual([
    63, 70, 80, 90, 100, 120, 150, 200, 250,
  ]);
  expect(computeSliderStops({ min: 0, max: 3, integer: true })).toEqual([0, 1, 2, 3]);
});

test('percentages are parsed and formatted without floating-point noise', () => {
  expect(formatInputValue([0.07, 0.29], 100)).toBe('7, 29');
  expect(parseInputValue({ ...numberField, list: true }, '7, 1.1', 100)).toEqual([0.07, 0.011]);
});

test('thousands separators are parsed, but a decimal comma is never treated as one', () => {
  expect(parseInputValue(numberField, '50,000', 1)).toBe(50_000);
  expect(parseInputValue(numberField, '0,125', 1)).toBe('0,125');
  expect(parseInputValue(numberField, ' ', 1)).toBeUndefined();
});

test.each([
  [z.number().max(1), 2.5, 100, 'Cap must be at most 100%, not 250%.'],
  [z.number().positive(), -0.07, 100, 'Cap must be above 0%, not -7%.'],
  [z.int().max(100_000), 100_001, 1, 'Cap must be at most 100,000, not 100001.'],
  [z.int(), 1.5, 1, 'Cap must be a whole number, not 1.5.'],
  [z.number(), 'abc', 100, 'Cap must be a number, not "abc".'],
  [z.array(z.number()).min(1), [], 100, 'Cap must be at least 1 value(s).'],
  [z.number().refine((cap) => cap < 1, 'Custom message.'), 2, 1, 'Custom message.'],
])('a validation error uses the label and unit of its control: %#', (field, cap, scale, expected) => {
  expect(formatControlError(findSettingError(z.object({ cap: field }), { cap }), 'Cap', scale)).toBe(
    expected,
  );
});

test('missing values sort last in both directions', () => {
  const sortValues = (descending) => sortRows([2, null, 10, NaN, -1], { value: (row) => row }, descending);
  expect(sortValues(false)).toEqual([-1, 2, 10, null, NaN]);
  expect(sortValues(true)).toEqual([10, 2, -1, null, NaN]);
});

test('plain values compare by content, and typed arrays by identity', () => {
  const values = new Float64Array(2);
  expect(isDeepEqual({ list: [1, NaN], values }, { list: [1, NaN], values })).toBe(true);
  expect(isDeepEqual({ values }, { values: values.slice() })).toBe(false);
  expect(isDeepEqual({ a: undefined }, { b: undefined })).toBe(false);
});
