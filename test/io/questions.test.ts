import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { createWorkbook, createZip } from '../support/archives.ts';
import { CLEAN, CLEAN_PANEL, createWideRows, formatCsvText } from '../support/clean-panel.ts';
import { getFixturePath } from '../support/cli.ts';
import { convertToPlainPanel, getRejectionFinding, readContent } from '../support/reading.ts';

const [header, ...body] = createWideRows();
const cleanCsv = formatCsvText(createWideRows());
const replaceCell = (row, column, cell) =>
  formatCsvText(createWideRows().with(row - 1, createWideRows()[row - 1].with(column - 1, cell)));
const formatDayFirst = (date) => date.split('-').reverse().join('/');

/** Expects the error `code`, then reads again with the suggested fix whose label matches. */
async function readWithSuggestedFix(content, code, label) {
  const finding = await getRejectionFinding(readContent(content));
  expect(finding.code).toBe(code);
  const { settings } = finding.offers.find((offer) => offer.label.match(label));
  return convertToPlainPanel((await readContent(content, settings)).market.panel);
}

describe('an ambiguous file is rejected with suggested fixes that resolve', () => {
  test('day-first or month-first dates', async () => {
    const content = formatCsvText(createWideRows({ date: formatDayFirst }).slice(0, 9));
    expect((await readWithSuggestedFix(content, 'ambiguous-date-order', /Day/)).dates[1]).toBe('2023-01-03');
    expect((await readWithSuggestedFix(content, 'ambiguous-date-order', /Month/)).dates[1]).toBe(
      '2023-03-01',
    );
  });

  test('percent or decimal returns', async () => {
    const content = formatCsvText([
      header,
      ...body.map(([date], t) => [date, ...CLEAN.assets.map((_, i) => (((7 * t + 3 * i) % 11) - 5) / 10)]),
    ]);
    expect((await readWithSuggestedFix(content, 'percent-or-decimal', /Percent/)).series[0][0]).toBe(-0.005);
    expect((await readWithSuggestedFix(content, 'percent-or-decimal', /Decimal/)).series[0][0]).toBe(-0.5);
  });

  test.for([
    ['rounded to hundredths', (signal) => signal / 100],
    ['that would double every year', (signal) => (signal + 2.5) / 321],
    ['beside a more volatile asset', (signal, i) => signal / (i === 4 ? 13 : 321)],
  ])('low-volatility returns in percent, %s', async ([, cell]) => {
    const content = formatCsvText([
      header,
      ...body.map(([date], t) => [date, ...CLEAN.assets.map((_, i) => cell(((7 * t + 3 * i) % 11) - 5, i))]),
    ]);
    expect((await readWithSuggestedFix(content, 'percent-or-decimal', /Percent/)).series[0][0]).toBe(
      cell(-5, 0) / 100,
    );
  });

  test('gross returns or prices near 1', async () => {
    const gross = formatCsvText([
      ['Date', 'A'],
      ...body.map(([date], t) => [date, 1 + (((7 * t) % 11) - 5) / 400]),
    ]);
    expect((await readWithSuggestedFix(gross, 'ambiguous-values', /Gross/)).kind).toBe('returns');
  });

  test('a thousands separator or a decimal mark', async () => {
    const content = 'Date;A\n2023-01-02;1.234\n2023-01-03;1.240\n';
    expect((await readWithSuggestedFix(content, 'ambiguous-decimal-mark', /thousands/)).series).toEqual([
      [1234, 1240],
    ]);
  });

  test('conflicting duplicates, while equal duplicates are accepted', async () => {
    const duplicated = formatCsvText([header, ...body, body[3], body[0].with(1, '18.5')]);
    expect((await getRejectionFinding(readContent(duplicated))).place).toMatchObject({
      row: 43,
      column: 2,
      security: 'ALFA',
      date: '2023-01-02',
    });
    expect(await readWithSuggestedFix(duplicated, 'conflicting-duplicates', /first/)).toEqual(CLEAN_PANEL);
    expect((await readWithSuggestedFix(duplicated, 'conflicting-duplicates', /last/)).series[0][0]).toBe(
      18.5,
    );
  });

  test.for([
    [
      'open, high, low, close and volume',
      ['Buka', 'Tinggi', 'Rendah', 'Tutup', 'Jumlah'],
      (close, t) => [close * 1.003, close * 1.01, close * 0.99, close, 9000 + t],
      'Tutup',
    ],
    ['close and volume', ['Tutup', 'Jumlah'], (close, t) => [close, 5000 + 4000 * (t % 3)], 'Tutup'],
    [
      'open and close',
      ['Buka', 'Tutup'],
      (close, t) => [(body[Math.max(t - 1, 0)][1] * (1 + ((t % 3) - 1) / 300)).toFixed(2), close],
      'Tutup',
    ],
    ['close and change', ['Ubah', 'Tutup'], (close, t) => [((t * 7) % 5) - 2.2, close], 'Tutup'],
  ])('%s in an unknown language', async ([, labels, cells, close]) => {
    const table = formatCsvText([
      ['Tgl', ...labels],
      ...body.map(([date, alfa], t) => [date, ...cells(Number(alfa), t)]),
    ]);
    const { offers } = await getRejectionFinding(readContent(table));
    const { settings } = offers.find(({ label }) => label.includes(close));
    expect(convertToPlainPanel((await readContent(table, settings)).market.panel).series).toEqual([
      CLEAN_PANEL.series[0],
    ]);
  });

  test('two unknown fields under a row of asset names', async () => {
    const table = formatCsvText([
      ['', 'A', 'A', 'B', 'B'],
      ['Tgl', 'Buka', 'Tutup', 'Buka', 'Tutup'],
      ...body.map((row) => row.slice(0, 5)),
    ]);
    expect(await readWithSuggestedFix(table, 'unknown-value-column', /Tutup/)).toMatchObject({
      assets: ['A', 'B'],
      series: [CLEAN_PANEL.series[1], CLEAN_PANEL.series[3]],
    });
  });

  test('several sheets with data', async () => {
    const workbookBytes = createWorkbook({
      Europe: createWideRows({ number: (close) => 2 * close }),
      America: createWideRows(),
    });
    expect(await readWithSuggestedFix(workbookBytes, 'which-sheet', /America/)).toEqual(CLEAN_PANEL);
  });

  test('midnight in an eastern time zone, written in UTC', async () => {
    const tokyo = formatCsvText(
      createWideRows({ date: (date) => new Date(`${date}T00:00+09:00`).toISOString() }),
    );
    expect(await readWithSuggestedFix(tokyo, 'ambiguous-time-zone', /next day/)).toEqual(CLEAN_PANEL);
    expect(convertToPlainPanel((await readContent(tokyo, { timeZone: 'Asia/Tokyo' })).market.panel)).toEqual(
      CLEAN_PANEL,
    );
  });

  test('text that is not UTF-8', async () => {
    const accented = cleanCsv.replace('ALFA', 'Nestlé');
    expect(
      (await readWithSuggestedFix(Buffer.from(accented, 'latin1'), 'not-text', /Western/)).assets[0],
    ).toBe('Nestlé');
    expect(
      (await readWithSuggestedFix(Buffer.from(`\uFEFF${accented}`, 'utf16le'), 'not-text', /Unicode Text/))
        .assets[0],
    ).toBe('Nestlé');
  });
});

test.for([
  ['DDMMYYYY', ([year, month, formatDay]) => formatDay + month + year],
  ['MMDDYYYY', ([year, month, formatDay]) => month + formatDay + year],
  ['DDMMYYYY without its leading zero', ([year, month, formatDay]) => Number(formatDay + month + year)],
])('%s is parsed as a date', async ([, formatValue]) => {
  const content = formatCsvText(createWideRows({ date: (date) => formatValue(date.split('-')) }));
  expect(convertToPlainPanel((await readContent(content)).market.panel)).toEqual(CLEAN_PANEL);
});

test('two share classes of one company are read as two assets', async () => {
  const shareClassRows = body.map(([date, alfa], t) => [date, alfa, (alfa * (1 + (t % 4) / 400)).toFixed(2)]);
  expect(
    (await readContent(formatCsvText(['Date,GOOG,GOOGL', ...shareClassRows]))).market.panel.assets,
  ).toEqual(['GOOG', 'GOOGL']);
});

test('24 first-of-month dates are read as monthly data in either date order', async () => {
  const months = Array.from({ length: 24 }, (_, i) => [2020 + Math.floor(i / 12), (i % 12) + 1]);
  for (const formatValue of [(year, month) => `1/${month}/${year}`, (year, month) => `${month}/1/${year}`]) {
    const { panel } = (
      await readContent(
        formatCsvText(['Date,A', ...months.map((month, i) => [formatValue(...month), 10 + i])]),
      )
    ).market;
    expect(panel.dates.slice(0, 2)).toEqual(['2020-01-01', '2020-02-01']);
  }
});

describe('a parse error reports the location of', () => {
  test.for([
    ['a bad cell', replaceCell(12, 3, '24o.5'), 'bad-cell', { row: 12, column: 3, security: 'BRVO' }],
    [
      'a number with the other decimal mark',
      replaceCell(12, 3, '"240,5"'),
      'bad-cell',
      { row: 12, column: 3 },
    ],
    ['31 February', replaceCell(30, 1, '2023-02-31'), 'bad-date', { row: 30, column: 1 }],
    ['a bad first date', replaceCell(2, 1, '2O23-01-02'), 'bad-date', { row: 2, column: 1 }],
    ['a bad last date', replaceCell(41, 1, '2023-02-30'), 'bad-date', { row: 41, column: 1 }],
    ['a missing date', replaceCell(9, 1, ''), 'bad-date', { row: 9, column: 1 }],
    [
      'a date in the other order',
      formatCsvText(
        createWideRows({ date: (date) => (date === '2023-01-20' ? '01/20/2023' : formatDayFirst(date)) }),
      ),
      'bad-date',
      { row: 16 },
    ],
    ['a thousands comma without quotes', replaceCell(20, 5, '1,300.5'), 'long-row', { row: 20 }],
    [
      'an unquoted thousands comma in every row',
      formatCsvText(createWideRows({ number: (close) => Number(close).toLocaleString('en-US') })),
      'long-row',
      { row: 8 },
    ],
    [
      'a missing cell',
      formatCsvText(createWideRows().with(20, body[19].toSpliced(2, 1))),
      'short-row',
      { row: 21 },
    ],
    ['a truncated last row', cleanCsv.slice(0, -16), 'short-row', { row: 41 }],
    ['an unterminated quote', replaceCell(7, 2, '"18.2'), 'broken-quotes', { row: 7 }],
  ])('%s', async ([, content, code, location]) => {
    const finding = await getRejectionFinding(readContent(content));
    expect(finding).toMatchObject({ code, place: { file: 'prices.csv', ...location } });
    expect(finding.message).toContain(`row ${location.row}`);
  });

  test('a bad cell in a warning when badCells is missing, and the value is NaN', async () => {
    const { market, findings } = await readContent(replaceCell(12, 3, '24o.5'), { badCells: 'missing' });
    expect(convertToPlainPanel(market.panel).series[1]).toEqual(CLEAN_PANEL.series[1].with(10, null));
    expect(findings.find(({ code }) => code === 'bad-cells').message).toContain('row 12, column 3');
  });
});

describe('a file with no line break after its last number', () => {
  const createUnterminatedCsv = (formatValue, last) =>
    formatCsvText(['Date,A', ...body.slice(0, -1).map(([date], t) => [date, formatValue(230 + t / 4)])]) +
    `${body.at(-1)[0]},${last}`;
  const formatFixed = (value) => value.toFixed(2);

  test.for([
    [formatFixed, '239.7'],
    [formatFixed, '239'],
    [String, '239.'],
    [String, '23'],
  ])('%#: is rejected as truncated if the numbers above have more digits', async ([formatValue, last]) => {
    const content = createUnterminatedCsv(formatValue, last);
    expect((await getRejectionFinding(readContent(content))).place).toMatchObject({ row: 41, column: 2 });
    expect((await readWithSuggestedFix(content, 'cut-number', /missing/)).series[0].at(-1)).toBe(239.5);
  });

  test.for([
    [formatFixed, '239.70'],
    [String, '239.7'],
    [String, '240'],
  ])('%#: is accepted if that number has the format of those above', async ([formatValue, last]) => {
    expect((await readContent(createUnterminatedCsv(formatValue, last))).market.panel.values.at(-1)).toBe(
      Number(last),
    );
  });
});

const truncateToHalf = (bytes) => bytes.subarray(0, bytes.length >> 1);
const readFixture = (name) => readFileSync(getFixturePath(`formats/${name}`));

test.for([
  ['an empty file', '', 'empty-file'],
  ['a header alone', formatCsvText([header]), 'no-table'],
  ['prose', 'Dear all,\nthe prices follow.\n', 'no-table'],
  ['no dates', formatCsvText(createWideRows().map((row) => row.slice(1))), 'no-table'],
  ['only empty cells', formatCsvText(createWideRows({ number: () => 'NA' })), 'no-values'],
  ['a universe alone', 'date,ticker,market_cap\n2020-01-31,A,5\n', 'only-universe'],
  ['binary', Uint8Array.from({ length: 999 }, (_, i) => i * i), 'not-text'],
  ['a web page', '<!DOCTYPE html><html>', 'unsupported-format'],
  ['an old workbook', Uint8Array.of(0xd0, 0xcf, 0x11, 0xe0, 0xa1), 'unsupported-format'],
  ['half a gzip file', truncateToHalf(gzipSync(cleanCsv)), 'damaged-file'],
  ['half a zip', truncateToHalf(readFixture('per-ticker.zip')), 'damaged-file'],
  ['half a workbook', truncateToHalf(readFixture('workbook.xlsx')), 'damaged-file'],
  ['half a Parquet file', truncateToHalf(readFixture('pandas-long.parquet')), 'damaged-file'],
  ['an empty zip', createZip({}), 'no-table'],
])('%s is rejected with an error code and a remedy', async ([, content, code]) => {
  expect(await getRejectionFinding(readContent(content))).toMatchObject({ code, remedy: expect.any(String) });
});

describe('a zip', () => {
  const archive = (files) => Buffer.from(createZip(files, { level: 0 }));

  test('with one corrupted digit is rejected as damaged-file', async () => {
    const bytes = archive({ 'a.csv': cleanCsv });
    bytes[bytes.indexOf(body[20][1])] ^= 2;
    expect((await getRejectionFinding(readContent(bytes))).code).toBe('damaged-file');
  });

  test.for([
    [8, 1, /password/],
    [10, 9, /another method/],
  ])('%#: that cannot be extracted is rejected with the cause', async ([offset, value, cause]) => {
    const bytes = archive({ 'a.csv': cleanCsv });
    bytes[bytes.lastIndexOf('PK\x01\x02') + offset] = value;
    expect((await getRejectionFinding(readContent(bytes))).message).toMatch(cause);
  });

  test('with a duplicate entry name uses the last entry of that name', async () => {
    const formatCloses = (i) => formatCsvText(['Date,Close', ...body.map((row) => [row[0], row[i + 1]])]);
    const distinct = archive({
      'A.csv': formatCloses(0),
      'Z.csv': formatCloses(1),
      'B.csv': formatCloses(2),
    });
    const duplicated = Buffer.from(distinct.toString('latin1').replaceAll('Z.csv', 'A.csv'), 'latin1');
    expect(convertToPlainPanel((await readContent(duplicated)).market.panel)).toMatchObject({
      assets: ['A', 'B'],
      series: CLEAN_PANEL.series.slice(1, 3),
    });
  });
});

describe('the size limits', () => {
  test('count a zip’s declared uncompressed size', async () => {
    const archive = Buffer.from(createZip({ 'a.csv': cleanCsv, 'b.csv': cleanCsv }, { level: 0 }));
    const entry = Buffer.from('PK\x01\x02');
    for (const offset of [archive.indexOf(entry), archive.lastIndexOf(entry)])
      archive.writeUInt32LE(2.5e9, offset + 24);
    expect((await getRejectionFinding(readContent(archive))).code).toBe('too-large');
  });

  test('count the empty cells of a sparse long file', async () => {
    const formatDay = (i) => new Date(Date.UTC(1950, 0, 1 + i)).toISOString().slice(0, 10);
    const diagonal = formatCsvText([
      'date,ticker,close',
      ...Array.from({ length: 12_000 }, (_, i) => [formatDay(i), `S${i}`, 5]),
    ]);
    expect((await getRejectionFinding(readContent(diagonal))).message).toContain('120 million cells');
  });
});
