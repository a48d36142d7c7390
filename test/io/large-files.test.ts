import { expect, test } from 'vitest';
import { formatCsvText } from '../support/clean-panel.ts';
import { convertToPlainPanel, getRejectionFinding, readContent } from '../support/reading.ts';

// These files span many text chunks, some split by the kernel and some by Papa Parse.

const assets = Array.from({ length: 40 }, (_, i) => String(i + 1).padStart(6, '0'));
const dates = Array.from({ length: 900 }, (_, t) =>
  new Date(Date.UTC(2001, 0, 1 + t)).toISOString().slice(0, 10),
);
const getClose = (i, t) =>
  (i + t) % 97 === 5 ? null : (5000 + 13 * i + ((t * 7) % 101)) / (i % 5 === 0 ? 3 : 100);
const panel = {
  kind: 'prices',
  dates,
  assets,
  series: assets.map((_, i) => dates.map((_, t) => getClose(i, t))),
};
const wide = [
  ['Date', ...assets],
  ...dates.map((date, t) => [date, ...assets.map((_, i) => getClose(i, t) ?? 'NA')]),
];
const long = [
  ['id', 'date', 'close', 'note'],
  ...assets.flatMap((id, i) => dates.map((date, t) => [id, date, getClose(i, t) ?? '', 'é'])),
];

test.for(
  Object.entries({
    wide: formatCsvText(wide),
    'with Windows line ends and no last one': formatCsvText(wide).trimEnd().replaceAll('\n', '\r\n'),
    'with decimal commas': formatCsvText(wide, ';').replaceAll('.', ','),
    'with the header repeated in a later chunk': formatCsvText(wide.toSpliced(800, 0, wide[0])),
    long: formatCsvText(long),
    'with line breaks inside quotes': formatCsvText(
      long.map((row, i) => (i % 3000 < 1500 ? row : row.with(3, '"a\n""b"",c"'))),
    ),
  }),
)('a file of many chunks is read with bitwise identical values: %s', async ([, text]) => {
  expect(convertToPlainPanel((await readContent(text)).market.panel)).toEqual(panel);
});

test('an invalid cell in a later chunk is reported with its row number', async () => {
  const text = formatCsvText(wide.with(850, wide[850].with(7, '12.5x'))).replaceAll('\n', '\r\n');
  expect((await getRejectionFinding(readContent(text))).place).toMatchObject({
    row: 851,
    column: 8,
    security: '000007',
    date: dates[849],
  });
});

test('a repeated header is skipped when its names look like numbers', async () => {
  const header = 'Date;0,25;000000\n';
  const text = `${header}2024-01-02;10,1;20,1\n2024-01-03;11,2;21,2\n2024-01-04;11,5;21,5\n${header}2024-01-05;12,1;22,1\n`;
  expect(convertToPlainPanel((await readContent(text)).market.panel)).toMatchObject({
    assets: ['0,25', '000000'],
    series: [
      [10.1, 11.2, 11.5, 12.1],
      [20.1, 21.2, 21.5, 22.1],
    ],
  });
});
