import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Refusal } from '../../src/common/finding.ts';
import { formatParseSummary } from '../../src/io/parse-summary-labels.ts';
import { formatCsvText } from '../support/clean-panel.ts';
import {
  convertToPlainPanel,
  getRejectionFinding,
  listTradingDates,
  loadReadingCases,
  readContent,
} from '../support/reading.ts';

const formatDayFirst = (date) => date.split('-').reverse().join('/');
const formatMonthFirst = (date) => date.replace(/(\d+)-(\d+)-(\d+)/, '$2/$3/$1');
const formatClosesCsv = (dateTexts, header = 'Date,Close') =>
  formatCsvText([header, ...dateTexts.map((text, t) => [text, 100 + t / 8 + (t % 3)])]);
const readPanel = async (content, settings) =>
  convertToPlainPanel((await readContent(content, { tradingDays: false, ...settings })).market.panel);
const listValueDates = ({ assets, dates, series }, asset) =>
  dates.filter((_, t) => series[assets.indexOf(asset)][t] !== null);
const findFix = async (content, label, settings) =>
  (await getRejectionFinding(readContent(content, settings))).offers.find((offer) => label.test(offer.label))
    .settings;

describe('each file of an upload has its own date order', () => {
  const [longDates, shortDates] = [listTradingDates('2023-01-02', 120), listTradingDates('2023-03-01', 8)];

  test('a day-first and a month-first file join without a question', async () => {
    const content = loadReadingCases('UK.csv', 'US.csv');
    const { market, reading } = await readContent(content);
    const { dates, series } = convertToPlainPanel(market.panel);
    expect([dates, series[0][1], series[1][1]]).toEqual([longDates, 106.45, 100.99]);
    expect(formatParseSummary(reading)).toContain('dates day first or month first by file');
    expect((await readPanel(content, { dateOrder: 'day-first', badCells: 'missing' })).series).toEqual(
      series,
    );
  });

  test('a short file does not inherit an order that spreads it over months', async () => {
    const content = loadReadingCases('US.csv', 'SHORTUK.csv');
    expect(await getRejectionFinding(readContent(content))).toMatchObject({
      code: 'ambiguous-date-order',
      place: { file: 'SHORTUK.csv' },
    });
    const panel = await readPanel(content, await findFix(content, /^Day/));
    expect([listValueDates(panel, 'US'), listValueDates(panel, 'SHORTUK')]).toEqual([longDates, shortDates]);
  });

  test('a short file inherits an order in which it is as dense as the other files', async () => {
    const content = {
      ...loadReadingCases('US.csv'),
      'B.csv': formatClosesCsv(shortDates.map(formatMonthFirst)),
    };
    expect(listValueDates(await readPanel(content), 'B')).toEqual(shortDates);
  });

  test('one file per day takes the order that the later days prove', async () => {
    const dates = longDates.slice(0, 15);
    const entries = dates.map((date, t) => [
      `${t}.csv`,
      `date,ticker,close\n${formatDayFirst(date)},A,${10 + t}\n`,
    ]);
    expect((await readPanel(Object.fromEntries(entries))).dates).toEqual(dates);
  });

  test('two short files in different orders are resolved one at a time', async () => {
    const content = {
      'A.csv': formatClosesCsv(shortDates.map(formatDayFirst)),
      'B.csv': formatClosesCsv(shortDates.map(formatMonthFirst)),
    };
    const first = await findFix(content, /^Day/);
    expect(first).toEqual({ fileDateOrders: ['A.csv=day-first'] });
    const panel = await readPanel(content, { ...first, ...(await findFix(content, /^Month/, first)) });
    expect([listValueDates(panel, 'A'), listValueDates(panel, 'B')]).toEqual([shortDates, shortDates]);
  });

  test('a wrong dateOrder is rejected even if badCells is missing, and the fix is the right order', async () => {
    const settings = { dateOrder: 'month-first', badCells: 'missing' };
    const { offers } = await getRejectionFinding(readContent(loadReadingCases('UK.csv'), settings));
    expect(offers.map((offer) => offer.settings)).toEqual([{ dateOrder: 'day-first' }]);
  });

  test.for([
    ['a second half', 60],
    ['five appended rows that are valid in both orders', 110],
  ])('one file with %s in the other order is rejected without a fix', async ([, switchIndex]) => {
    const texts = longDates
      .slice(0, 115)
      .map((date, t) => (t < switchIndex ? formatDayFirst : formatMonthFirst)(date));
    const finding = await getRejectionFinding(readContent(formatClosesCsv(texts), { badCells: 'missing' }));
    expect([finding.code, finding.offers]).toEqual(['mixed-date-orders', undefined]);
  });
});

test('every fix offered for damaged files keeps the undamaged cells right', async () => {
  const formatters = { 'day-first': formatDayFirst, 'month-first': formatMonthFirst, 'year-first': String };
  const damageRow = {
    'bad number': ([date]) => [date, '1o0'],
    'bad date': ([, close]) => ['31/31/2023', close],
    'no date': ([, close]) => ['', close],
    'date in the other order': ([date, close], order) => [
      order === 'day-first' ? '12/25/2023' : order === 'month-first' ? '25/12/2023' : `${date}x`,
      close,
    ],
    'extra cell': (row) => [...row, 5],
    'lost cell': ([date]) => [date],
  };
  const files = fc.array(
    fc.record({
      order: fc.constantFrom(...Object.keys(formatters)),
      start: fc.integer({ min: 0, max: 150 }),
      length: fc.oneof(fc.integer({ min: 6, max: 12 }), fc.integer({ min: 13, max: 70 })),
      isNewestFirst: fc.boolean(),
      damage: fc.option(fc.tuple(fc.nat(), fc.constantFrom(...Object.values(damageRow)))),
    }),
    { minLength: 1, maxLength: 3 },
  );
  const calendar = listTradingDates('2023-01-02', 220);

  const property = fc.property(files, async (specs) => {
    const tables = specs.map(({ order, start, length, isNewestFirst, damage }, i) => {
      const cells = calendar.slice(start, start + length).map((date, t) => [date, 100 + t / 8 + (t % 3)]);
      const damagedIndex = damage ? damage[0] % length : -1;
      const rows = cells
        .map(([date, close]) => [formatters[order](date), close])
        .map((row, t) => (t === damagedIndex ? damage[1](row, order) : row));
      const text = formatCsvText(['Date,Close', ...(isNewestFirst ? rows.reverse() : rows)]);
      return { name: `S${i}`, order, text, cells, intactCells: cells.filter((_, t) => t !== damagedIndex) };
    });
    const content = Object.fromEntries(tables.map(({ name, text }) => [`${name}.csv`, text]));

    // A question about the date order gets its true answer. Every other offer is followed.
    async function expectIntactCells(settings, depth) {
      expect(depth).toBeLessThan(6);
      const result = await readPanel(content, settings).catch((error) => error);
      if (result instanceof Refusal) {
        const { offers = [], place } = result.finding;
        const { order } = tables.find(({ name }) => place.file === `${name}.csv`);
        const fixes = offers.filter(
          (offer) => offer.settings.badCells || JSON.stringify(offer.settings).match(`${order}"\\]?}$`),
        );
        expect(fixes.length).toBeGreaterThan(0);
        for (const fix of fixes) await expectIntactCells({ ...settings, ...fix.settings }, depth + 1);
        return;
      }
      for (const { name, intactCells } of tables) {
        const series = result.series[result.assets.indexOf(name)];
        expect(intactCells.map(([date]) => [date, series[result.dates.indexOf(date)]])).toEqual(intactCells);
      }
    }
    await expectIntactCells({}, 0);
  });
  await fc.assert(property, { numRuns: Number(process.env.PROPERTY_RUNS ?? 150) });
});

describe('YYYYMMDD dates', () => {
  const dates = listTradingDates('2023-03-01', 30);
  const numbers = dates.map((date) => Number(date.replaceAll('-', '')));

  test.for(['en-US', 'de-DE', 'fr-FR'])('are read with the thousands separators of %s', async (locale) => {
    const texts = numbers.map((number) => `"${number.toLocaleString(locale)}"`);
    expect((await readPanel(formatClosesCsv(texts))).dates).toEqual(dates);
  });

  test('exclude a number in another date format, such as a cut date or their sum', async () => {
    const total = numbers.reduce((sum, number) => sum + number);
    const { offers } = await getRejectionFinding(readContent(formatClosesCsv(numbers.with(9, 202303))));
    expect(offers.map(({ settings }) => settings)).toEqual([{ badCells: 'missing' }]);
    expect((await readPanel(formatClosesCsv([...numbers, total]))).dates).toEqual(dates);
  });
});

describe('years', () => {
  test('98 under a Chinese header is a question, and 2009 in Taiwan’s calendar', async () => {
    const content = loadReadingCases('era-year.csv');
    const { dates } = await readPanel(content, await findFix(content, /Taiwan/));
    expect([dates[0], dates.at(-1)]).toEqual(['2009-03-02', '2009-05-22']);
  });

  test('that run from 99 to 100 are in Taiwan’s calendar', async () => {
    const dates = listTradingDates('2010-06-01', 200);
    const texts = dates.map((date) => date.replace(/^\d+/, (year) => year - 1911).replaceAll('-', '/'));
    expect((await readPanel(formatClosesCsv(texts))).dates).toEqual(dates);
  });

  test.for([
    ['1998, under an English header', listTradingDates('1998-03-02', 60)],
    ['1949 to 1950', listTradingDates('1949-11-01', 90)],
    ['1931, with trading on Saturdays', listTradingDates('1931-03-02', 90, [0])],
    ['2023, with trading from Sunday to Thursday', listTradingDates('2023-03-01', 90, [5, 6])],
    ['2023, with trading every day', listTradingDates('2023-03-01', 90, [])],
  ])('of two digits are read as %s', async ([, dates]) => {
    expect((await readPanel(formatClosesCsv(dates.map((date) => date.slice(2))))).dates).toEqual(dates);
  });
});

describe('times in UTC', () => {
  test('at London’s midnight are a question that offers Europe/London', async () => {
    const content = loadReadingCases('utc-midnight.csv');
    const settings = await findFix(content, /next day/);
    expect(settings).toEqual({ timeZone: 'Europe/London' });
    expect((await readPanel(content, settings)).dates).toEqual(listTradingDates('2023-01-02', 120));
  });

  test('at New York’s close keep their dates', async () => {
    const dates = listTradingDates('2023-02-01', 60);
    const texts = dates.map((date) => `${date}T${date < '2023-03-12' ? 21 : 20}:00:00Z`);
    expect((await readPanel(formatClosesCsv(texts))).dates).toEqual(dates);
  });
});
