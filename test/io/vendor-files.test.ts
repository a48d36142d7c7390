import { describe, expect, test } from 'vitest';
import { findSingleSeries } from '../../src/io/auxiliary/return-series.ts';
import { formatParseSummary } from '../../src/io/parse-summary-labels.ts';
import { formatCsvText } from '../support/clean-panel.ts';
import {
  convertToPlainPanel,
  getRejectionFinding,
  getReturnOn,
  listTradingDates,
  loadReadingCases,
  readContent,
} from '../support/reading.ts';

const readCase = (name, settings) => readContent(loadReadingCases(name), settings);
const loadCase = (name) => loadReadingCases(name)[name];
const listCodes = ({ findings }) => findings.map(({ code }) => code);

const dates = listTradingDates('2023-01-02', 120);
/** Deterministic noise with mean 0 and standard deviation 1. */
const getNoise = (t, i = 0) => (((7 * t + 3 * i) % 11) - 5) / Math.sqrt(10);
const trueReturns = dates.map((_, t) => (t === 0 ? 0 : 0.01 * getNoise(t)));
const EVENT_INDEX = 42;
const HALVED_CLOSE = trueReturns.slice(0, EVENT_INDEX + 1).reduce((close, value) => close * (1 + value), 50);

/** One asset whose quoted close is divided by `multiplier` at EVENT_INDEX. `getCells` adds a row's other cells. */
function formatEventCsv(labels, multiplier, getCells) {
  let [close, previousClose] = [100, 100];
  const rows = dates.map((date, t) => {
    previousClose = close / (t === EVENT_INDEX ? multiplier : 1);
    close = previousClose * (1 + trueReturns[t]);
    const context = { close, previousClose, t, isEvent: t === EVENT_INDEX, isAfter: t >= EVENT_INDEX };
    return [date, close.toFixed(4), getCells(context)].flat();
  });
  return formatCsvText([`date,close,${labels}`, ...rows]);
}

async function expectTrueReturns(content, settings) {
  const loaded = await readContent(content, { adjustSplits: false, ...settings });
  const errors = dates
    .slice(1)
    .map((date, t) => getReturnOn(loaded.market.panel, 'prices', date) - trueReturns[t + 1]);
  expect(Math.max(...errors.map(Math.abs))).toBeLessThan(1e-4);
  return loaded;
}

describe('a column beside the closes', () => {
  const COLUMNS = [
    ['a cumulative multiplier', 'adj_factor', ({ isAfter }) => (isAfter ? 6 : 3)],
    ['a cumulative divisor', 'adj_factor', ({ isAfter }) => (isAfter ? 1 : 2)],
    ['a one-day factor', 'AdjustmentFactor', ({ isEvent }) => (isEvent ? 0.5 : 1)],
    ['a split ratio', 'Stock Splits', ({ isEvent }) => (isEvent ? 2 : 0)],
    ['a payout', 'Dividends', ({ isEvent, close }) => (isEvent ? close : 0)],
  ];

  test.for([
    ...COLUMNS,
    ['a cumulative NAV', 'accum_nav', ({ isAfter, close }) => close + (isAfter ? HALVED_CLOSE : 0)],
    ['a previous close', 'pre_close', ({ previousClose }) => previousClose.toFixed(4)],
    ['a return in percent', 'pct_chg', ({ t }) => (100 * trueReturns[t]).toFixed(3)],
    ['a return under an unknown name', 'Ubah', ({ t }) => trueReturns[t].toFixed(5)],
  ])('is applied, and named in the reading, if it removes a jump: %s', async ([, label, getCells]) => {
    const { reading } = await expectTrueReturns(formatEventCsv(label, 2, getCells));
    expect(formatParseSummary(reading)).toContain(`adjusted by "${label}"`);
  });

  test.for(COLUMNS)('is not applied to closes that include it: %s', async ([, label, getCells]) => {
    const loaded = await expectTrueReturns(formatEventCsv(label, 1, getCells));
    expect([loaded.reading.adjustments, listCodes(loaded).includes('adjustment-skipped')]).toEqual([
      [],
      true,
    ]);
  });

  test.for([
    ['unadjusted', 1.01, ['adj_factor']],
    ['adjusted', 1, []],
  ])(
    'with a small dividend follows the previous close if the closes are %s',
    async ([, multiplier, applied]) => {
      const getCells = ({ isAfter, previousClose }) => [isAfter ? 1.01 : 1, previousClose.toFixed(4)];
      const { reading } = await expectTrueReturns(
        formatEventCsv('adj_factor,pre_close', multiplier, getCells),
      );
      expect(reading.adjustments).toEqual(applied);
    },
  );

  test('is applied once if a factor, a split ratio and a return all state one split', async () => {
    const getCells = ({ isAfter, isEvent, t }) => [isAfter ? 2 : 1, isEvent ? 2 : 1, 100 * trueReturns[t]];
    await expectTrueReturns(formatEventCsv('adj_factor,split_ratio,pct_chg', 2, getCells));
  });

  test('is applied although a return computed from the unadjusted closes disagrees', async () => {
    const getCells = ({ isAfter, isEvent, t }) => [
      isAfter ? 2 : 1,
      (1 + trueReturns[t]) / (isEvent ? 2 : 1) - 1,
    ];
    await expectTrueReturns(formatEventCsv('adj_factor,pct_change', 2, getCells));
  });

  test('of returns leaves the closes as written around a missing row or a wrong close', async () => {
    const lines = formatEventCsv('Change %', 1, ({ t }) => `${(100 * trueReturns[t]).toFixed(2)}%`).split(
      '\n',
    );
    const damaged = lines.with(60, lines[60].replace(/,[\d.]+,/, ',90,')).filter((_, row) => row % 25 !== 12);
    const { market, reading } = await readContent(damaged.join('\n'));
    expect([market.panel.values[0], reading.adjustments]).toEqual([100, []]);
  });

  test('follows adjustmentColumns when it is set', async () => {
    const [, label, getCells] = COLUMNS[0];
    const readEventReturn = async (multiplier, adjustmentColumns) => {
      const settings = { adjustmentColumns, adjustSplits: false };
      const { panel } = (await readContent(formatEventCsv(label, multiplier, getCells), settings)).market;
      return (1 + getReturnOn(panel, 'prices', dates[EVENT_INDEX])) / (1 + trueReturns[EVENT_INDEX]);
    };
    expect(await readEventReturn(2, 'ignore')).toBeCloseTo(0.5, 4);
    expect(await readEventReturn(1, 'apply')).toBeCloseTo(2, 4);
  });

  test.for([
    ['blank', ''],
    ['unreadable', 'x'],
  ])('makes the close missing if its factor is %s on the day of a split', async ([, cell]) => {
    const content = formatEventCsv('adj_factor', 2, ({ isEvent, isAfter }) =>
      isEvent ? cell : isAfter ? 2 : 1,
    );
    const { panel } = (await readContent(content, { badCells: 'missing', adjustSplits: false })).market;
    expect(panel.dates).toEqual(dates.toSpliced(EVENT_INDEX, 1));
    const expected = (1 + trueReturns[EVENT_INDEX]) * (1 + trueReturns[EVENT_INDEX + 1]) - 1;
    expect(getReturnOn(panel, 'prices', dates[EVENT_INDEX + 1])).toBeCloseTo(expected, 4);
  });
});

describe('a vendor’s file has the right return:', () => {
  test.for([
    ['adjust-factor.csv', '900001.SZ', '2023-04-03', -0.0257],
    ['fund-nav.csv', 'fund-nav', '2023-06-15', 0.0152],
    ['ciz-monthly-price.csv', 'AAA', '2021-07-30', -0.046],
    ['compustat-trt1m.csv', 'AAA', '2020-09-30', -0.44],
    ['compustat-trt1m.csv', 'BBB', '2020-09-30', -0.55],
    ['compustat-trt1m.csv', 'CCC', '2020-09-30', -0.45],
  ])('%s, %s on %s', async ([name, asset, date, expected]) => {
    const { panel } = (await readCase(name, { adjustSplits: false })).market;
    expect(getReturnOn(panel, asset, date)).toBeCloseTo(expected, 4);
  });

  test('around a blank trfd, which is the last one', async () => {
    const { panel } = (await readCase('compustat-trfd-blank.csv')).market;
    expect(panel.dates.slice(30, 32).map((date) => getReturnOn(panel, 'AAA', date))).toEqual([
      expect.closeTo(0.019, 3),
      expect.closeTo(0.031, 3),
    ]);
  });
});

describe('the value column', () => {
  test('is "value" if another column holds its returns', async () => {
    const { assets, kind, values } = (await readCase('nav-as-returns.csv')).market.panel;
    expect([assets.length, kind, values.at(-1)]).toEqual([1, 'prices', 1.0618]);
  });

  test('is a question if an unknown column has its returns beside it', async () => {
    const content = String(loadCase('nav-as-returns.csv')).replace('value', 'jingzhi');
    const { offers } = await getRejectionFinding(readContent(content));
    expect((await readContent(content, offers[0].settings)).market.panel.values.at(-1)).toBe(1.0618);
  });

  test('is recognised from an abbreviation', async () => {
    const { market, reading } = await readCase('vendor-close-name.csv');
    expect([reading.valueColumn, reading.idColumn, market.panel.values[0]]).toEqual([
      'Clsprc',
      'Stkcd',
      86.28,
    ]);
  });

  test.for(['AdjC', 'C'])('%s is read for each numeric identifier', async (valueColumn) => {
    const { assets, dates: panelDates } = (await readCase('numeric-id.csv.gz', { valueColumn })).market.panel;
    expect([assets, panelDates.length]).toEqual([['90010', '90020', '90030'], 420]);
  });

  test('with an unknown name is read for each numeric identifier when the first fills the head', async () => {
    const longDates = listTradingDates('2020-01-01', 420);
    const rows = [71, 72].flatMap((code) =>
      longDates.map((date, t) => [date, code, 9 + t / 7, code + t / 8]),
    );
    const { market } = await readContent(formatCsvText(['Date,Code,Buka,Tutup', ...rows]), {
      valueColumn: 'Tutup',
    });
    expect(market.panel.assets).toEqual(['71', '72']);
  });
});

describe('unlabelled returns', () => {
  const formatReturnsCsv = (volatilities) =>
    formatCsvText([
      ['Date', ...volatilities.map((_, i) => `S${i}`)],
      ...dates.map((date, t) => [
        date,
        ...volatilities.map((annual, i) => (annual / Math.sqrt(252)) * getNoise(t, i)),
      ]),
    ]);

  test('with a volatility of 0.44 are a question, because that is 44% or 0.44%', async () => {
    const content = formatReturnsCsv([0.42, 0.44, 0.44, 0.46]);
    const { code, offers } = await getRejectionFinding(readContent(content));
    expect([code, offers.map(({ settings }) => settings.values)]).toEqual([
      'percent-or-decimal',
      ['percent', 'returns'],
    ]);
    expect((await readContent(`Decimal returns\n${content}`)).reading.values).toBe('returns');
  });

  test.for([[[0.16]], [[0.3, 0.3, 0.3]], [[0.2, 0.25, 0.35, 0.45, 0.6, 0.8]]])(
    'with the volatilities %s are decimals',
    async ([volatilities]) => {
      expect((await readContent(formatReturnsCsv(volatilities))).reading.values).toBe('returns');
    },
  );

  test('are log returns if the file’s name says so', async () => {
    expect((await readContent({ 'log_returns.csv': formatReturnsCsv([0.2, 0.3]) })).reading.values).toBe(
      'log',
    );
  });
});

describe('a universe', () => {
  const listTickers = (members) => members.map(({ ticker }) => ticker);

  test('from CRSP’s CIZ flags has only the domestic common stock as common', async () => {
    const { snapshots } = (await readCase('ciz-daily.csv.gz', { ownUniverse: true })).market.universe;
    const members = snapshots.flatMap((snapshot) => snapshot.members);
    expect([...new Set(listTickers(members.filter(({ commonStock }) => commonStock)))]).toEqual(['COMM']);
  });

  test('from Sharadar runs from the first to the last price date, as a side file or among the prices', async () => {
    for (const { market } of [
      await readCase('sharadar-sep.csv.gz', { universe: loadCase('sharadar-tickers.csv') }),
      await readContent(loadReadingCases('sharadar-sep.csv.gz', 'sharadar-tickers.csv')),
    ]) {
      expect(market.universe.snapshots.map(({ date, members }) => [date, listTickers(members)])).toEqual([
        ['1998-01-01', ['AAA', 'BBB', 'CCC', 'DDD']],
        ['2025-01-03', []],
      ]);
    }
  });

  test('with a different unknown date for each member is undated', async () => {
    const universe = 'ticker,checked\nAAA,2024-03-01\nBBB,2024-04-01\nCCC,2024-05-01\n';
    expect(listCodes(await readCase('truth.csv', { universe }))).toContain('undated-universe');
  });

  test('among the prices is dropped if bundledUniverse is false', async () => {
    const content = loadReadingCases('truth.csv', 'sharadar-tickers.csv');
    const { panel, universe } = (await readContent(content, { bundledUniverse: false })).market;
    expect([convertToPlainPanel(panel).assets.length, universe]).toEqual([4, undefined]);
  });
});

test.for([
  ['DTB3.csv', 0.0539, 'discount rate'],
  ['SOFR.csv', 0.0532, 'actual/360'],
])('a risk-free rate of 5.25 in %s earns %d a year', async ([name, expected, convention]) => {
  const { market, findings } = await readCase('truth.csv', { riskFree: loadCase(name) });
  expect(252 * market.riskFree.returns[5]).toBeCloseTo(expected, 4);
  expect(findings.find(({ code }) => code === 'risk-free').message).toContain(convention);
});

test.for([
  ['DTB3.csv', { name: 'DTB3', isRate: true }],
  ['SHORTUK.csv', { name: 'SHORTUK', isRate: false }],
  ['truth.csv', undefined],
  ['sharadar-tickers.csv', undefined],
])('findSingleSeries of %s is %o', async ([name, expected]) => {
  expect(await findSingleSeries([{ name, data: loadCase(name) }])).toEqual(expected);
});
