import { readdirSync, readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Refusal } from '../../src/common/finding.ts';
import { generatePanelCsv } from '../../src/io/panel-csv.ts';
import { getFixturePath } from '../support/cli.ts';
import { convertToPlainPanel, readContent } from '../support/reading.ts';

const padTwoDigits = (number) => String(number).padStart(2, '0');
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');
const DATE_STYLES = [
  (y, m, d) => `${y}-${padTwoDigits(m)}-${padTwoDigits(d)}`,
  (y, m, d) => `${y}${padTwoDigits(m)}${padTwoDigits(d)}`,
  (y, m, d) => `${m}/${d}/${y}`,
  (y, m, d) => `${padTwoDigits(d)}.${padTwoDigits(m)}.${y}`,
  (y, m, d) => `${padTwoDigits(d)}/${padTwoDigits(m)}/${padTwoDigits(y % 100)}`,
  (y, m, d) => `${MONTHS[m - 1]} ${d}, ${y}`,
  (y, m, d) => `${y}-${padTwoDigits(m)}-${padTwoDigits(d)} 23:00:00-08:00`,
  (y, m, d) => String(Date.UTC(y, m - 1, d) / 86_400_000 + 25_569),
];
const createLocaleFormatter = (locale) => new Intl.NumberFormat(locale, { minimumFractionDigits: 2 }).format;
const NUMBER_STYLES = [
  (value) => value.toFixed(2),
  (value) => value.toExponential(),
  (value) => `$${createLocaleFormatter('en-US')(value)}`,
  createLocaleFormatter('de-DE'),
  (value) => `${createLocaleFormatter('fr-FR')(value)} €`,
  createLocaleFormatter('de-CH'),
];

const assetNames = fc.oneof(
  fc.stringMatching(/^[A-Z]{1,3}[0-9]\.?[A-Z]?$/),
  fc.constantFrom('NA', 'TRUE', '000001', 'A, "B"; C', '=1+1', '@é'),
);
const panels = fc
  .record({
    assets: fc.uniqueArray(assetNames, {
      minLength: 1,
      maxLength: 6,
      selector: (text) => text.replace('.', ''),
    }),
    start: fc.integer({ min: 0, max: 20_000 }),
    moves: fc.array(
      fc.array(fc.option(fc.integer({ min: -200, max: 200 }), { freq: 12 }), { minLength: 6, maxLength: 6 }),
      { minLength: 35, maxLength: 50 },
    ),
  })
  .map(({ assets, start, moves }) => ({
    kind: 'prices',
    assets,
    dates: moves.map((_, t) => new Date((start + t) * 86_400_000).toISOString().slice(0, 10)),
    // The first asset has no gap, and none has one on the first date, so that no row or column is empty.
    series: assets.map((_, i) =>
      moves.map((row, t) =>
        row[i] === null && i > 0 && t > 0 ? null : (3 ** i * (3000 + 5 * t + (row[i] ?? 0)) + 1) / 100,
      ),
    ),
  }));

const dialects = fc.record({
  layout: fc.constantFrom('wide', 'across', 'long', 'files'),
  delimiter: fc.constantFrom(',', ';', '\t', '|'),
  lineEnd: fc.constantFrom('\n', '\r\n', '\r'),
  date: fc.constantFrom(...DATE_STYLES),
  number: fc.constantFrom(...NUMBER_STYLES),
  missing: fc.constantFrom('', 'NA', '#N/A', 'null', '-'),
  order: fc.shuffledSubarray([0, 1, 2], { minLength: 3 }),
  title: fc.constantFrom('', 'Closing prices\n', '\uFEFF', 'Exported 2024-05-01, by me\n\n'),
  note: fc.constantFrom('', '\n\nSource: a test'),
  newestFirst: fc.boolean(),
  quoteAll: fc.boolean(),
  gzip: fc.boolean(),
});

function serializePanel({ assets, dates, series }, dialect) {
  const { layout, delimiter, quoteAll } = dialect;
  const dateIndexes = dialect.newestFirst ? [...dates.keys()].reverse() : [...dates.keys()];
  const formatDate = (t) => dialect.date(...dates[t].split('-').map(Number));
  const formatValue = (i, t) => (series[i][t] === null ? dialect.missing : dialect.number(series[i][t]));
  const quoteCell = (text) =>
    quoteAll || text.includes(delimiter) || text.includes('"') ? `"${text.replaceAll('"', '""')}"` : text;
  const serializeRows = (rows) => {
    const text = (
      dialect.title +
      rows.map((row) => row.map(quoteCell).join(delimiter)).join('\n') +
      dialect.note
    ).replaceAll('\n', dialect.lineEnd);
    return dialect.gzip ? gzipSync(text) : text;
  };
  if (layout === 'wide')
    return serializeRows([
      ['Date', ...assets],
      ...dateIndexes.map((t) => [formatDate(t), ...assets.map((_, i) => formatValue(i, t))]),
    ]);
  if (layout === 'across')
    return serializeRows([
      ['Ticker', ...dateIndexes.map(formatDate)],
      ...assets.map((asset, i) => [asset, ...dateIndexes.map((t) => formatValue(i, t))]),
    ]);
  if (layout === 'files')
    return Object.fromEntries(
      assets.map((asset, i) => [
        `${asset}.csv`,
        serializeRows([['Date', 'Close'], ...dateIndexes.map((t) => [formatDate(t), formatValue(i, t)])]),
      ]),
    );
  const rows = [
    ['date', 'symbol', 'price'],
    ...assets.flatMap((asset, i) => dateIndexes.map((t) => [formatDate(t), asset, formatValue(i, t)])),
  ];
  return serializeRows(rows.map((row) => dialect.order.map((column) => row[column])));
}

const KEEP_ALL_DATES = { tradingDays: false };

test('a random panel in a random dialect reads back bitwise identical', async () => {
  const property = fc.property(panels, dialects, async (panel, dialect) => {
    expect(
      convertToPlainPanel((await readContent(serializePanel(panel, dialect), KEEP_ALL_DATES)).market.panel),
    ).toEqual(panel);
  });
  await fc.assert(property, { numRuns: Number(process.env.PROPERTY_RUNS ?? 300) });
});

test('the exported panel reads back, and no name in it can start a formula', async () => {
  const property = fc.property(panels, dialects, async (panel, dialect) => {
    const exported = [
      ...generatePanelCsv((await readContent(serializePanel(panel, dialect), KEEP_ALL_DATES)).market.panel),
    ].join('');
    expect(exported).not.toMatch(/,"?[=@]/);
    expect(convertToPlainPanel((await readContent(exported, KEEP_ALL_DATES)).market.panel)).toEqual(panel);
  });
  await fc.assert(property, { numRuns: 40 });
});

test('a mutated file either parses to a panel without infinities or throws a Refusal', async () => {
  const files = readdirSync(getFixturePath('formats')).map((file) =>
    readFileSync(getFixturePath(`formats/${file}`)),
  );
  const insertion = fc.oneof(
    fc.constantFrom('', '"', ',', ';', '\n', '\n\n', '-', '9999', 'e9', '%').map(Buffer.from),
    fc.uint8Array({ maxLength: 3 }),
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.constantFrom(0, 1, 1, 3, 40, 5000), insertion), {
    minLength: 1,
    maxLength: 4,
  });
  const property = fc.property(
    fc.constantFrom(...files),
    edits,
    fc.boolean(),
    async (file, changes, lenient) => {
      const mutated = changes.reduce((bytes, [position, deleteCount, insertedBytes]) => {
        const offset = position % (bytes.length + 1);
        return Buffer.concat([
          bytes.subarray(0, offset),
          insertedBytes,
          bytes.subarray(offset + deleteCount),
        ]);
      }, file);
      await readContent(mutated, lenient ? { badCells: 'missing', duplicates: 'last' } : {}).then(
        ({ market: { panel } }) =>
          expect(panel.values.some((value) => Math.abs(value) === Infinity)).toBe(false),
        (error) => expect(error).toBeInstanceOf(Refusal),
      );
    },
  );
  await fc.assert(property, { numRuns: Number(process.env.PROPERTY_RUNS ?? 600) });
});
