import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CLEAN_PANEL, createWideRows, formatCsvText } from '../support/clean-panel.ts';
import { getFixturePath } from '../support/cli.ts';
import { getRejectionFinding, readContent } from '../support/reading.ts';

const prices = formatCsvText(createWideRows());
const { dates, series } = CLEAN_PANEL;

describe('a universe', () => {
  const readSnapshots = async (universe, settings) =>
    (await readContent(prices, { universe, ...settings })).market.universe.snapshots;
  const listTickers = (all) =>
    all.map(({ date, members }) => [date, members.map(({ ticker }) => ticker).join()]);

  test('keeps market caps, types and sectors in any CSV dialect', async () => {
    const text =
      'Members\nSektor;Symbol;Market Cap;Type;Datum;Sector;ADR\n;NA;1.500,5;Common Stock;31.12.2022;Energy;no\n;ALFA;2,5B;stock;31.12.2022;;yes\n;BRVO;;ETF;31.12.2022;Funds;no\n';
    expect(await readSnapshots(text)).toEqual([
      {
        date: '2022-12-31',
        members: [
          { ticker: 'NA', marketCap: 1500.5, commonStock: true, sector: 'Energy' },
          { ticker: 'ALFA', marketCap: 2.5e9, commonStock: false },
          { ticker: 'BRVO', marketCap: null, commonStock: false, sector: 'Funds' },
        ],
      },
    ]);
  });

  test('with a year column is dated 31 December of each year', async () => {
    expect(listTickers(await readSnapshots('year,ticker,mcap\n2022,ALFA,5\n2021,brvo,4\n'))).toEqual([
      ['2021-12-31', 'BRVO'],
      ['2022-12-31', 'ALFA'],
    ]);
  });

  test('of membership intervals includes each start and end date', async () => {
    const intervals = 'ticker,start_date,end_date\nALFA,2023-01-02,2023-01-20\nBRVO,2023-01-10,\n';
    expect(listTickers(await readSnapshots(intervals))).toEqual([
      ['2023-01-01', 'ALFA'],
      ['2023-01-09', 'ALFA,BRVO'],
      ['2023-01-20', 'BRVO'],
    ]);
  });

  test('that starts after the panel ends produces a warning', async () => {
    const { findings } = await readContent(prices, { universe: 'date,ticker\n2024-01-31,ALFA\n' });
    expect(findings[0].code).toBe('late-universe');
  });

  test('may list each date’s tickers in one cell', async () => {
    expect(listTickers(await readSnapshots('date,tickers\n2022-12-30,"ALFA,NA"\n'))).toEqual([
      ['2022-12-30', 'ALFA,NA'],
    ]);
  });

  test('is recognised among the price files', async () => {
    const { market, name } = await readContent({
      'members.csv': 'date,ticker,market_cap\n2022-12-30,ALFA,5\n',
      'closes.csv': prices,
    });
    expect([name, market.panel.assets.length, listTickers(market.universe.snapshots)]).toEqual([
      'closes.csv',
      5,
      [['2022-12-30', 'ALFA']],
    ]);
  });

  test('is read from CRSP’s own columns only if ownUniverse is set', async () => {
    const crsp = readFileSync(getFixturePath('formats/crsp-daily.csv'), 'utf8').replaceAll(
      '11,BRVO',
      '31,BRVO',
    );
    const { market, findings } = await readContent(crsp);
    expect(market.universe).toBeUndefined();
    const [{ settings }] = findings.find(({ code }) => code === 'own-universe').offers;
    const [{ date, members }] = (await readContent(crsp, settings)).market.universe.snapshots;
    expect([date, members[0], members[1].commonStock]).toEqual([
      '2023-01-02',
      { ticker: 'ALFA', marketCap: expect.closeTo(18.01 * 5e6), commonStock: true },
      false,
    ]);
  });

  test('with ambiguous dates suggests sideDateOrder, not dateOrder', async () => {
    const universe = 'date,ticker\n01/02/2022,ALFA\n';
    const { offers } = await getRejectionFinding(readContent(prices, { universe }));
    expect(offers[0].settings).toEqual({ sideDateOrder: 'day-first' });
    expect(listTickers(await readSnapshots(universe, offers[0].settings))).toEqual([['2022-02-01', 'ALFA']]);
  });

  test.for([
    ['date,ticker\n2022-12-30,XYZ\n', 'universe-unmatched'],
    ['date,ticker,type\n2022-12-30,ALFA,Q\n', 'no-common-stock'],
    ['date,ticker,market_cap\n2022-12-30,ALFA,big\n', 'bad-cell'],
    [prices, 'no-universe'],
  ])('%#: is rejected with a specific code if it is unusable', async ([universe, code]) => {
    expect((await getRejectionFinding(readContent(prices, { universe }))).code).toBe(code);
  });
});

describe('a benchmark', () => {
  const alfa = formatCsvText(createWideRows().map((row) => row.slice(0, 2)));

  test('is compounded over the panel’s own periods', async () => {
    const weekly = formatCsvText(createWideRows().filter((_, row) => row % 5 === 0));
    const { benchmark } = (await readContent(weekly, { benchmark: alfa })).market;
    expect([benchmark.name, benchmark.dates[0]]).toEqual(['ALFA', dates[9]]);
    expect(benchmark.returns[0]).toBeCloseTo(series[0][9] / series[0][4] - 1, 14);
  });

  test('has a zero return on one missing date, and no return over a long gap', async () => {
    const readWithGap = async (first, last) => {
      const benchmark = formatCsvText(
        alfa.split('\n').filter((line) => !(line >= dates[first] && line < dates[last + 1])),
      );
      return (await readContent(prices, { benchmark })).market.benchmark;
    };
    expect((await readWithGap(10, 10)).returns[9]).toBe(0);
    expect((await readWithGap(10, 25)).dates).toEqual([...dates.slice(1, 10), ...dates.slice(27)]);
  });

  test('is compounded to the month’s end if the panel dates a month by its first day', async () => {
    const monthly = 'Date,A\n2022-11-01,10\n2022-12-01,11\n2023-01-01,12\n';
    const { benchmark } = (await readContent(monthly, { benchmark: `${alfa}2022-12-30,18\n` })).market;
    expect(benchmark.dates).toEqual(['2023-01-01']);
    expect(benchmark.returns[0]).toBeCloseTo(series[0][dates.indexOf('2023-01-31')] / 18 - 1, 14);
  });

  test('must be selected if its file has several series', async () => {
    const { offers } = await getRejectionFinding(readContent(prices, { benchmark: prices }));
    const { benchmark } = (await readContent(prices, { benchmark: prices, ...offers[1].settings })).market;
    expect([benchmark.name, benchmark.returns[0]]).toEqual(['BRVO', series[1][1] / series[1][0] - 1]);
  });

  test('is rejected if it is coarser than the panel or does not overlap it', async () => {
    const weekly = formatCsvText(alfa.split('\n').filter((_, row) => row % 5 === 0));
    expect((await getRejectionFinding(readContent(prices, { benchmark: weekly }))).code).toBe(
      'coarse-benchmark',
    );
    expect(
      (await getRejectionFinding(readContent(prices, { benchmark: alfa.replaceAll('2023', '2019') }))).code,
    ).toBe('no-overlap');
  });
});

describe('a risk-free series', () => {
  const buildDailyCsv = (label, cells) =>
    formatCsvText([['date', label], ...dates.map((date) => [date, cells])]);
  const readFifthDayRate = async (riskFree, settings) => {
    const aligned = (await readContent(prices, { riskFree, ...settings })).market.riskFree;
    return aligned.returns[aligned.dates.indexOf(dates[4])];
  };

  test.for([
    ['a yield in percent', buildDailyCsv('rate', 5.04)],
    ['a yield with percent signs', buildDailyCsv('rate', '5.04%')],
    ['a daily decimal return', buildDailyCsv('rf', 0.0002)],
    ['Ken French’s column', buildDailyCsv('Mkt-RF,SMB,RF', '-1.2,0.3,0.02')],
    ['a monthly yield from FRED', 'DATE,GS3M\n2022-12-01,1\n2023-01-01,5.04\n2023-02-01,9\n'],
  ])('has its unit detected: %s', async ([, riskFree]) => {
    expect(await readFifthDayRate(riskFree)).toBeCloseTo(0.0002, 12);
  });

  test('of 0.05 is rejected as ambiguous, with each plausible unit as a fix', async () => {
    const riskFree = buildDailyCsv('rate', 0.05);
    const { code, offers } = await getRejectionFinding(readContent(prices, { riskFree }));
    expect([code, offers.map(({ settings }) => settings.riskFreeUnit)]).toEqual([
      'ambiguous-risk-free-unit',
      ['annual-percent', 'percent', 'annual-decimal'],
    ]);
    expect(await readFifthDayRate(riskFree, offers[2].settings)).toBeCloseTo(0.05 / 252, 14);
  });

  test.for([
    'date,RF\n202212,0.1\n202301,0.42\n202302,0.9\n',
    'date,RF\n2022-12-01,0.1\n2023-01-01,0.42\n2023-02-01,0.9\n',
  ])('%#: a monthly return is spread over its month', async (riskFree) => {
    expect(await readFifthDayRate(riskFree, { riskFreeUnit: 'percent' })).toBeCloseTo(0.0002, 12);
  });
});
