import * as fc from 'fast-check';
import Papa from 'papaparse';
import { expect, test } from 'vitest';
import { SplitLines } from '../../src/io/tables/table.ts';
import { createCellBuffer, splitCells } from '../../src/linalg/cells.ts';

function parseNumbers(texts, delimiter = ',', mark = '.') {
  const cells = createCellBuffer();
  expect(splitCells(`${texts.join(delimiter)}\n`, delimiter, mark, cells)).toBe(true);
  return [...cells.numbers.subarray(0, texts.length)];
}

const createDigitsArbitrary = (maxLength) =>
  fc.string({ unit: fc.constantFrom(...'0123456789'), maxLength, size: 'max' });
const decimal = fc.tuple(
  fc.constantFrom('', '-'),
  createDigitsArbitrary(20),
  fc.constantFrom('', '.'),
  createDigitsArbitrary(26),
);

test('a decimal of any length is read to the nearest double, or left as text', async () => {
  await fc.assert(
    fc.property(fc.array(decimal, { minLength: 50, maxLength: 50 }), (parts) => {
      const texts = parts.map((part) => part.join('')).filter((text) => /\d/.test(text));
      parseNumbers(texts).forEach((number, i) => {
        if (number !== Infinity || texts[i].length <= 15) expect(number).toBe(Number(texts[i]) + 0);
      });
    }),
  );
});

test('returns and prices at seventeen digits are all read by the kernel', () => {
  const values = Array.from(
    { length: 100_000 },
    (_, i) => (i % 2 ? -1 : 1) * 1.0001 ** (i + 0.5) * 1e-3 * (1 + (i % 7) ** 5),
  );
  expect(parseNumbers(values.map(String))).toEqual(values);
});

test('a number halfway between two doubles is left as text', () => {
  expect(parseNumbers(['562949953421312.0625', '56294995342131.20703125', '56294995342131.2070'])).toEqual([
    Infinity,
    Infinity,
    Number('56294995342131.2070'),
  ]);
});

test('empty cells are NaN; leading spaces, dollar signs and quotes are skipped; the decimal mark is configurable', () => {
  const texts = ['', '""', ' 1.5', '$2', '"3.25"', '-0.0', '-', '.', '1.2.3', '1e5', '1,5', ' ', '5 ', '-$4'];
  expect(parseNumbers(texts, ';')).toEqual([NaN, NaN, 1.5, 2, 3.25, 0, ...Array(8).fill(Infinity)]);
  expect(parseNumbers(['"1,5"', '2', '3.5'], ',', ',')).toEqual([1.5, 2, Infinity]);
});

test('any text that the kernel accepts is split as Papa Parse splits it', async () => {
  const unit = fc.constantFrom(
    '1',
    '25',
    '.',
    '-',
    ',',
    ',',
    '\n',
    ' ',
    '$',
    'a',
    'é',
    '円',
    '😀',
    ',"x,y",',
    '"',
  );
  let acceptedCount = 0;
  await fc.assert(
    fc.property(fc.string({ unit, maxLength: 25, size: 'max' }), (text) => {
      const lines = new SplitLines({ isNumeric: new Uint8Array(), mark: 'point' }, createCellBuffer());
      if (!lines.split(`${text}\n`, ',')) return;
      acceptedCount++;
      const { data, errors } = Papa.parse(`${text}\n`, { delimiter: ',', newline: '\n' });
      expect(errors).toEqual([]);
      expect(Array.from({ length: lines.length }, (_, line) => lines.at(line))).toEqual(data.slice(0, -1));
    }),
    { numRuns: 2000 },
  );
  expect(acceptedCount).toBeGreaterThan(1000);
});
