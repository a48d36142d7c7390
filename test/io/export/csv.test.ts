import { csvParseRows } from 'd3-dsv';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatCsv } from '../../../src/io/export/csv.ts';

test('numbers keep every digit and their sign, and missing ones are empty', () => {
  expect(formatCsv(['a', 'b'], [[-0.1 - 0.2, NaN, null, undefined, true, '-12.50']])).toBe(
    'a,b\n-0.30000000000000004,,,,true,-12.50\n',
  );
});

test('text that a spreadsheet would evaluate as a formula is escaped, in the header too', () => {
  const names = ['=cmd()', '+1+1', '-2+3', '@SUM(A1)', ' =1', 'A;=1'];
  expect(csvParseRows(formatCsv(names, []))[0]).toEqual([
    "'=cmd()",
    "'+1+1",
    "'-2+3",
    "'@SUM(A1)",
    "' =1",
    "A;'=1",
  ]);
});

test('any other text round-trips', async () => {
  await fc.assert(
    fc.property(fc.array(fc.stringMatching(/^[A-Z0-9"][\w ",.\n]*$/), { minLength: 1 }), (row) => {
      expect(csvParseRows(formatCsv(row, [row]))).toEqual([row, row]);
    }),
  );
});
