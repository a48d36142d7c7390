import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatDayNumber } from '../../src/engine/panel/calendar.ts';
import { parseDate } from '../../src/io/cells/date.ts';
import { NumberReader, UNREADABLE } from '../../src/io/cells/number.ts';

describe('NumberReader', () => {
  const [point, comma] = [new NumberReader('point'), new NumberReader('comma')];

  test('parses any decimal to a value bitwise identical to Number(text)', async () => {
    const decimals = fc.tuple(fc.double({ min: -1e9, max: 1e9, noNaN: true }), fc.nat(18));
    await fc.assert(
      fc.property(decimals, ([value, digits]) => {
        for (const text of [value.toFixed(digits), String(value)]) {
          expect(point.read(text) === Number(text)).toBe(true);
          expect(comma.read(text.replace('.', ',')) === Number(text)).toBe(true);
        }
      }),
      { numRuns: 2000 },
    );
  });

  test.for([
    '1,234.5',
    '$1,234.50',
    ' 1 234.5 ',
    "1'234.5",
    'USD 1234.5',
    '+1.2345e3',
    '="1234.5"',
    '１２３４.５',
    '123450%',
  ])('parses %s with a decimal point', (text) => expect(point.read(text)).toBe(1234.5));
  test.for(['1.234,5', '1.234,50 €', '1\u202f234,5 zł', 'R$ 1.234,5'])(
    'parses %s with a decimal comma',
    (text) => expect(comma.read(text)).toBe(1234.5),
  );
  test.for(['-1.5', '−1.5', '(1.5)', '1.5-', '-$1.50', '$-1.5', '($1.50)'])('parses %s as negative', (text) =>
    expect(point.read(text)).toBe(-1.5),
  );
  test.for([
    '',
    ' ',
    'NA',
    'n/a',
    'NaN',
    'null',
    'None',
    '-',
    '.',
    '#N/A N/A',
    '#DIV/0!',
    '#NV',
    'k.A.',
    '<NA>',
  ])('returns NaN for the missing value "%s"', (text) => expect(point.read(text)).toBeNaN());
  test.for(['12,34', '1.2.3', '12abc', '0x10', '1e999', '1 2', '--5', '####', '$'])(
    'returns UNREADABLE for %s',
    (text) => expect(point.read(text)).toBe(UNREADABLE),
  );
});

describe('parseDate', () => {
  test.for([
    ...['2023-02-14', '2023/2/14', '2023.02.14', '20230214', '20230214.0', '2023年2月14日', '2023. 2. 14.'],
    ...['112/02/14', '112年2月14日', 'R5.2.14', '令和5年2月14日'],
    ...[
      '14.02.2023',
      '2/14/2023',
      '14-Feb-23',
      '14FEB2023',
      'Feb 14, 2023',
      'February 14th, 2023',
      '2023-Feb-14',
    ],
    ...[
      'Tue, 14 Feb 2023',
      'Tuesday, February 14, 2023',
      '14. Februar 2023',
      '14 févr. 2023',
      '14 de febrero de 2023',
    ],
    ...[
      '2023-02-14T23:30:00-05:00',
      '2023-02-14 00:00:00+09:00',
      '2023-02-14T00:00:00.000Z',
      '2/14/2023 4:00:00 PM',
    ],
    ...[
      '14FEB2023:00:00:00',
      '2023-02-14 16:00 EST',
      'Tue Feb 14 2023 00:00:00 GMT+0100 (CET)',
      '2023-02-08/2023-02-14',
    ],
    ...['44971', '44971.6667', '1676332800', '1676332800000', '20230214160000', '20230214T160000'],
  ])('parses %s as 2023-02-14', (text) => {
    expect([...new Set(parseDate(text).days.filter(Number.isFinite))].map(formatDayNumber)).toEqual([
      '2023-02-14',
    ]);
  });

  test.for(['202402', '2024-02', '2024M02', '02/2024', 'Feb 2024', 'Feb-24'])(
    'parses the month %s as its last day',
    (text) => expect(formatDayNumber(parseDate(text).days[0])).toBe('2024-02-29'),
  );
  test.for(['2023-02-30', '31/02/2023', '20231301', '2023', '1.234.567', 'MAR', 'Total'])(
    'returns undefined for %s',
    (text) => expect(parseDate(text)).toBeUndefined(),
  );
});
