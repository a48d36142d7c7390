import { readdirSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { createWorkbook, createZip } from '../support/archives.ts';
import { CLEAN, CLEAN_PANEL, CLOSES, createWideRows, formatCsvText } from '../support/clean-panel.ts';
import { getFixturePath } from '../support/cli.ts';
import { readMarketFiles } from '../support/market.ts';
import { convertToPlainPanel, readContent } from '../support/reading.ts';
import { expectSameReturns } from '../support/same-returns.ts';

const { assets, rows } = CLEAN;
const [header, ...body] = createWideRows();
const expectedPanel = (await readContent(formatCsvText(createWideRows()))).market.panel;
const createBar = (close) =>
  close ? [close * 1.004, close * 1.01, close * 0.99, close, 1000] : ['', '', '', '', ''];
const BAR_FIELDS = ['Open', 'High', 'Low', 'Close', 'Volume'];
const getCloses = (ticker) => CLOSES.filter((entry) => entry.ticker === ticker);
const createBarRows = (ticker) => [
  ['Date', ...BAR_FIELDS],
  ...getCloses(ticker).map(({ date, close }) => [date, ...createBar(close)]),
];
const createFilePerTicker = (name) =>
  Object.fromEntries(assets.map((ticker) => [name(ticker), formatCsvText(createBarRows(ticker))]));
const formatLongCsv = (labels, cells) => formatCsvText([labels, ...CLOSES.map(cells)]);
const formatBarsCsv = (...headers) =>
  formatCsvText([...headers, ...rows.map(({ date, closes }) => [date, ...closes.flatMap(createBar)])]);
const mapAssetFields = (label) => assets.flatMap((ticker) => BAR_FIELDS.map((field) => label(ticker, field)));
const transposedRows = header.map((_, column) => createWideRows().map((row) => row[column]));
const datePairRows = rows.map((_, t) =>
  assets.flatMap((ticker) => [getCloses(ticker)[t]?.date ?? '', getCloses(ticker)[t]?.close ?? '', '']),
);

test.for(readdirSync(getFixturePath('formats')))('%s has the returns of the clean file', async (name) => {
  expectSameReturns((await readMarketFiles(getFixturePath(`formats/${name}`))).market.panel, expectedPanel);
});

describe('readMarket returns a panel bitwise identical to the clean panel for', () => {
  test.for(
    Object.entries({
      'a pandas index column': formatCsvText([['', ...header], ...body.map((row, i) => [i, ...row])]),
      'an index saved twice': formatCsvText([
        ['', 'Unnamed: 0', ...header],
        ...body.map((row, i) => [i, i + 7, ...row]),
      ]),
      'R row names with no corner cell': formatCsvText([assets, ...body]),
      'R write.table': formatCsvText(
        [
          assets.map((name) => `"${name}"`),
          ...body.map(([date, ...closes]) => [`"${date}"`, ...closes.map((close) => close || 'NA')]),
        ],
        ' ',
      ),
      'R write.table, with nothing in the last column': formatCsvText(
        [[...header, 'GONE'], ...body.map((row) => [...row.map((cell) => cell || 'NA'), 'NA'])],
        ' ',
      ),
      'a sep= line': `sep=|\n${formatCsvText(createWideRows(), '|')}`,
      'a delimiter after each row of data': formatCsvText([header, ...body.map((row) => [...row, ''])]),
      'empty cells trimmed from the ends of rows': formatCsvText(createWideRows()).replace(/,+$/gm, ''),
      'titles, blank rows, totals and notes': formatCsvText([
        'Closes, adjusted',
        'As of,2023-03-01',
        '',
        header,
        '',
        ...body,
        '',
        ['Average', 1, 2, 3, 4, 5],
        'Source: made up, 2023',
      ]),
      'two concatenated downloads with a repeated header and overlapping rows': formatCsvText([
        header,
        ...body.slice(0, 25),
        header,
        ...body.slice(20),
      ]),
      'a second table below': formatCsvText([
        header,
        ...body,
        '',
        'Doubled',
        ...createWideRows({ number: (close) => 2 * close }),
      ]),
      'sectors above the names and currencies below': formatCsvText([
        ['Sector', 'A', 'A', 'B', 'B', 'C'],
        header,
        ['', ...assets.map(() => 'USD')],
        ...body,
      ]),
      'a title that the delimiter splits into field names': formatCsvText([
        'Daily, Price, Volume',
        header,
        ...body,
      ]),
      'a dividend among the rows': formatCsvText([
        header,
        body[0],
        [body[0][0], '0.23 Dividend'],
        ...body.slice(1),
      ]),
      'dates in the last column': formatCsvText(createWideRows().map(([date, ...rest]) => [...rest, date])),
      'a weekday column': formatCsvText(
        createWideRows().map(([date, ...rest], i) => [
          date,
          i ? new Date(date).toUTCString().slice(0, 3) : 'Wochentag',
          ...rest,
        ]),
      ),
      'year, month and day columns': formatCsvText([
        ['Year', 'Month', 'Day', ...assets],
        ...body.map(([date, ...rest]) => [...date.split('-').map(Number), ...rest]),
      ]),
      'mixed line endings': createWideRows()
        .map((row, i) => row.join() + ['\r\n', '\n', '\r'][i % 3])
        .join(''),
      'dates in columns, with names beside the tickers': formatCsvText(
        transposedRows.map(([ticker, ...rest], i) => [
          i ? `${ticker} Inc` : 'Name',
          i ? ticker : 'Ticker',
          ...rest,
        ]),
      ),
      'compact dates in columns': formatCsvText(
        transposedRows.map((row, i) => (i ? row : row.map((cell) => cell.replaceAll('-', '')))),
      ),
      'dates in columns as R writes them': formatCsvText(
        transposedRows.map((row, i) => (i ? row : row.map((cell) => `X${cell.replaceAll('-', '.')}`))),
      ),
      'fields stacked under dates in columns': formatCsvText([
        ['ticker', 'field', ...transposedRows[0].slice(1)],
        ...transposedRows
          .slice(1)
          .flatMap(([ticker, ...closes]) =>
            BAR_FIELDS.map((field, i) => [ticker, field, ...closes.map((close) => createBar(close)[i])]),
          ),
      ]),
      'a date column per ticker': formatCsvText([
        assets.flatMap((ticker) => ['Date', ticker, '']),
        ...datePairRows,
      ]),
      'Bloomberg’s date and value pairs': formatCsvText([
        assets.flatMap((ticker) => [ticker, '', '']),
        assets.flatMap(() => ['Date', 'PX_LAST', '']),
        ...datePairRows,
      ]),
      'merged ticker cells over fields': formatBarsCsv(
        ['', ...mapAssetFields((ticker, field) => (field === 'Open' ? ticker : ''))],
        ['Date', ...mapAssetFields((_, field) => field)],
      ),
      'quantmod’s AAPL.Close': formatBarsCsv([
        'Index',
        ...mapAssetFields((ticker, field) => `${ticker}.${field}`),
      ]),
      'flattened Close_AAPL': formatBarsCsv([
        'Date',
        ...mapAssetFields((ticker, field) => `${field}_${ticker}`),
      ]),
      'pandas tuples': formatBarsCsv([
        'Date',
        ...mapAssetFields((ticker, field) => `"('${field}', '${ticker}')"`),
      ]),
      'a long file, value first': formatLongCsv(['PX_LAST', 'Symbol', 'Date'], ({ ticker, date, close }) => [
        close,
        ticker,
        date,
      ]),
      'a long file in an unknown language': formatLongCsv(
        ['Tgl', 'Saham', 'Harga'],
        ({ ticker, date, close }) => [date, ticker, close],
      ),
      'a long file with no header': formatCsvText(
        CLOSES.map(({ ticker, date, close }) => [ticker, date, close]),
      ),
      'a long file with a row of units': formatCsvText([
        ['date', 'ticker', ...BAR_FIELDS],
        ['', '', 'USD', 'USD', 'USD', 'USD', 'shares'],
        ...CLOSES.map(({ ticker, date, close }) => [date, ticker, ...createBar(close)]),
      ]),
      'a long file that names each asset once': formatLongCsv(
        ['ticker', 'date', 'close'],
        ({ ticker, date, close }, i) => [CLOSES[i - 1]?.ticker === ticker ? '' : ticker, date, close],
      ),
      'a long file with one name in lower case': formatLongCsv(
        ['ticker', 'date', 'close'],
        ({ ticker, date, close }, i) => [i === 5 ? ticker.toLowerCase() : ticker, date, close],
      ),
      'a melted file': formatCsvText([
        ['date', 'ticker', 'variable', 'value'],
        ...BAR_FIELDS.flatMap((field, i) =>
          CLOSES.map(({ ticker, date, close }) => [date, ticker, field, createBar(close)[i]]),
        ),
      ]),
      'Stooq’s text files': formatLongCsv(
        ['<TICKER>', '<PER>', '<DATE>', '<TIME>', '<OPEN>', '<HIGH>', '<LOW>', '<CLOSE>', '<VOL>'],
        ({ ticker, date, close }) => [ticker, 'D', date.replaceAll('-', ''), '000000', ...createBar(close)],
      ),
      'one file per ticker': createFilePerTicker((ticker) => `${ticker}.csv`),
      'one directory per ticker': createFilePerTicker((ticker) => `data/${ticker}/prices.csv`),
      'one file per month': {
        'jan.csv': formatCsvText([header, ...body.slice(0, 22)]),
        'feb.csv': formatCsvText([header, ...body.slice(22)]),
      },
      'a zip made on a Mac': createZip({
        ...createFilePerTicker((ticker) => `p/${ticker}.csv`),
        '__MACOSX/p/._ALFA.csv': '\0\x05',
        'p/.DS_Store': '\0\0',
        'README.txt': 'Prices',
      }),
      'a zip of gzip files': createZip(
        Object.fromEntries(
          assets.map((ticker) => [`${ticker}.csv.gz`, gzipSync(formatCsvText(createBarRows(ticker)))]),
        ),
      ),
      'gzip under any name': gzipSync(formatCsvText(createWideRows())),
      'a workbook with a sheet of notes': createWorkbook({
        Notes: [['Made up in', 2023]],
        Data: createWideRows(),
      }),
      'one sheet per ticker': createWorkbook(
        Object.fromEntries(assets.map((ticker) => [ticker, createBarRows(ticker)])),
      ),
      'one sheet per field': createWorkbook({
        Open: createWideRows({ number: (close) => 2 * close }),
        Close: createWideRows(),
      }),
    }),
  )('%s', async ([, content]) => {
    expect(convertToPlainPanel((await readContent(content)).market.panel)).toEqual(CLEAN_PANEL);
  });
});

describe('a file of returns', () => {
  const createReturnRows = (formatReturn) => [
    header,
    ...rows.slice(1).map(({ date }) => [
      date,
      ...assets.map((ticker) => {
        const change = getCloses(ticker).find((entry) => entry.date === date)?.change ?? '';
        return change === '' ? '' : formatReturn(change);
      }),
    ]),
  ];

  test.for(
    Object.entries({
      'with percent signs': [formatCsvText(createReturnRows((change) => `${100 * change}%`))],
      'with negative values in parentheses': [
        formatCsvText(createReturnRows((change) => (change < 0 ? `(${-change})` : change))),
      ],
      'in percent with decimal commas': [
        formatCsvText(
          createReturnRows((change) => String(100 * change).replace('.', ',')),
          ';',
        ),
      ],
      'in a long file': [
        formatLongCsv(['date', 'id', 'return'], ({ ticker, date, change }) => [date, ticker, change]),
      ],
      'as log returns, detected from the header': [
        formatLongCsv(['date', 'id', 'log_return'], ({ ticker, date, change }) => [
          date,
          ticker,
          change && Math.log1p(change),
        ]),
      ],
      'as gross returns, when values is gross': [
        formatCsvText(createReturnRows((change) => 1 + change)),
        { values: 'gross' },
      ],
    }),
  )('is read correctly %s', async ([, [content, settings]]) => {
    const { panel } = (await readContent(content, settings)).market;
    expect(panel.kind).toBe('returns');
    expectSameReturns(panel, expectedPanel);
  });

  test('from CRSP compounds the delisting return and treats reason codes as missing', async () => {
    const crsp = formatCsvText([
      'PERMNO,date,TICKER,RET,DLRET',
      ...['1,20200102,OLD,0.01,', '1,20200103,NEW,-66.0,', '1,20200106,NEW,0.02,-0.05'],
      ...['2,20200102,NEW,-0.02,', '2,20200103,NEW,0.01,', '2,20200106,NEW,B,-1'],
    ]);
    const { assets: names, series } = convertToPlainPanel((await readContent(crsp)).market.panel);
    expect(names).toEqual(['NEW (1)', 'NEW (2)']);
    expect(series).toEqual([
      [0.01, null, expect.closeTo(-0.031, 12)],
      [-0.02, 0.01, -1],
    ]);
  });

  test('from Ken French is read only up to its annual table', async () => {
    const months = Array.from({ length: 12 }, (_, i) => [202001 + i, (i % 3) * 2.1 - 2.5, 3.1 - i / 2]);
    const text = formatCsvText([
      'Monthly',
      ',Small Value,Large Value',
      ...months,
      '',
      'Annual',
      ',Small Value,Large Value',
      '2020,10.5,-3.25',
    ]);
    const { market, findings } = await readContent(text);
    expect(convertToPlainPanel(market.panel)).toMatchObject({
      kind: 'returns',
      assets: ['Small Value', 'Large Value'],
    });
    expect([market.panel.dates.length, market.panel.dates[1], market.panel.values[0]]).toEqual([
      12,
      '2020-02-29',
      -0.025,
    ]);
    expect(findings.map(({ code }) => code)).toContain('several-tables');
  });
});

describe('asset identifiers', () => {
  test.for([
    [['NA', 'TRUE', '000001', 'NULL', '1E5']],
    [['OPEN', 'LOW', 'AAPL', 'NAV', 'PRC']],
    [['LOW US Equity', 'RI US Equity', 'A US Equity', 'B US Equity', 'C US Equity']],
    [['OPEN', 'LOW', 'TRI', 'NAV', 'RI']],
    [['ID', 'CODE', 'DD', 'DT', 'C']],
    [['10001', '10002', '10003', '10004', '10005']],
    [['200002', '200011', '200012', '600519', '300750']],
    [['__proto__', '<script>', '=cmd()', 'constructor', 'Société']],
  ])('%s are preserved in the wide, across and long layouts', async ([names]) => {
    const texts = [
      formatCsvText([['Date', ...names], ...body]),
      formatCsvText(transposedRows.map(([first, ...rest], i) => [names[i - 1] ?? first, ...rest])),
      formatLongCsv(['date', 'ticker', 'close'], ({ asset, date, close }) => [date, names[asset], close]),
    ];
    for (const text of texts)
      expect(convertToPlainPanel((await readContent(text)).market.panel)).toEqual({
        ...CLEAN_PANEL,
        assets: names,
      });
  });

  test('are detected in a numeric column with an unknown label when the first asset fills the head', async () => {
    const days = Array.from({ length: 500 }, (_, i) =>
      new Date(Date.UTC(2020, 0, 1 + i)).toISOString().slice(0, 10),
    );
    const text = formatCsvText([
      'firma,dia,harga',
      ...[71, 72].flatMap((id) => days.map((day, i) => [id, day, id + i / 100])),
    ]);
    expect((await readContent(text)).market.panel.assets).toEqual(['71', '72']);
  });

  test('come from the file name when the table holds one asset’s fields, in rows or columns', async () => {
    const barRows = createBarRows('ALFA');
    for (const table of [
      barRows,
      barRows.toSpliced(1, 0, ['', ...BAR_FIELDS.map(() => 'USD')]),
      barRows[0].map((_, column) => barRows.map((row) => row[column])),
    ]) {
      const { panel } = (await readContent({ 'ALFA.csv': formatCsvText(table) })).market;
      expect(convertToPlainPanel(panel)).toMatchObject({ assets: ['ALFA'], series: [CLEAN_PANEL.series[0]] });
    }
  });
});

test('unadjusted-closes is reported unless the header names an adjusted close', async () => {
  const getFindingCodes = async (label) =>
    (
      await readContent(
        formatLongCsv(['date', 'ticker', label], ({ ticker, date, close }) => [date, ticker, close]),
      )
    ).findings.map(({ code }) => code);
  expect(await getFindingCodes('Close')).toContain('unadjusted-closes');
  expect(await getFindingCodes('Adj Close')).not.toContain('unadjusted-closes');
});

test('the preview of a short file ends at its last row', async () => {
  const { reading } = await readContent('date,A,B\n2024-01-02,10,20\n2024-01-03,11,21\n');
  expect(reading.preview.rows.map(({ cells }) => cells[0])).toEqual(['date', '2024-01-02', '2024-01-03']);
});
