import { sum } from 'd3-array';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { weightsByName } from '../../src/io/export/backtest-json.ts';
import { listTradeFiles } from '../../src/io/export/trade-files.ts';
import { readHoldings } from '../../src/io/weights/read-weights.ts';
import { convertEngineError } from '../../src/presentation/errors.ts';
import { describeTradeRisk } from '../../src/presentation/portfolio/trade-summary.ts';
import { runBacktest } from '../../src/runtime/backtest/run-backtest.ts';
import { runTrades } from '../../src/runtime/portfolio/trades.ts';
import { TASK_MODULES } from '../../src/runtime/tasks.ts';
import { createLoadedMarket, createPanel, drawCloses, findFinding } from '../support/backtest.ts';

const [ASSET_COUNT, DATE_COUNT] = [30, 170];
const SETTINGS = { window: 21, anchor: 42, longFactors: 3 };

const context = {
  pool: {
    size: 1,
    prepare: async () => {},
    async run(name, args) {
      const [moduleName, taskName] = name.split('.');
      const tasks = await TASK_MODULES[moduleName]();
      return Promise.try(tasks[taskName], ...args).catch((error) =>
        Promise.reject(convertEngineError(error)),
      );
    },
  },
};

function createMarket(editCloses = () => {}, auxiliaryData = {}) {
  const closes = drawCloses(ASSET_COUNT, DATE_COUNT);
  editCloses(closes);
  return createLoadedMarket(createPanel(closes), auxiliaryData);
}

function createBook(quantities, cash = 0, unit = 'shares') {
  const positions = Object.entries(quantities).map(([security, quantity]) => ({ security, quantity }));
  return { unit, positions, cash };
}

function createSnapshot(date, firstIndex) {
  const members = Array.from({ length: 24 }, (_, i) => ({
    ticker: `S${firstIndex + i}`,
    marketCap: 1,
    commonStock: true,
    sector: `Sector ${(firstIndex + i) % 4}`,
  }));
  return { date, members };
}

const market = createMarket();
const { dates } = market.market.panel;
const planTrades = (book, settings, loaded = market) =>
  runTrades(loaded, book, { ...SETTINGS, calibrate: false, ...settings }, context);
const findPosition = ({ positions }, name) => positions.find(({ security }) => security === name);
const readBook = async (data) => (await readHoldings({ name: 'holdings.csv', data }, {}, [], true)).book;

describe('the target', () => {
  // The second snapshot is dated on the Sunday between the last close and the rebalance of 2020-06-01.
  const universe = { snapshots: [createSnapshot('2020-01-01', 0), createSnapshot('2020-05-31', 6)] };

  test.each([
    { model: 'james-stein-long' },
    { model: 'floor-anchored', cap: 0.2, exclude: ['S10', 'S15@2020-06-01'] },
    { model: 'ledoit-wolf', sectorCap: 0.26 },
  ])("equals the next date's rebalance, with its calibrated forecast, for %j", async (settings) => {
    const loaded = createMarket(undefined, { universe });
    const backtest = await runBacktest(loaded, { ...SETTINGS, ...settings }, context);
    const rebalances = backtest.runs[0].rebalances.filter(({ date }) => date >= '2020-06-01');
    expect(rebalances).toHaveLength(3);
    for (const rebalance of rebalances) {
      const end = dates[rebalance.row - 1];
      const plan = await planTrades(undefined, { ...settings, end, calibrate: true }, loaded);
      const expected = Object.entries(weightsByName(backtest, rebalance));
      expect(plan.weights).toEqual(
        Object.fromEntries(expected.map(([name, weight]) => [name, expect.closeTo(weight, 7)])),
      );
      expect(plan.assets).toBe(rebalance.assets);
      expect(plan.forecastVolatility).toBeCloseTo(rebalance.forecastVolatility, 9);
      expect(plan.calibratedVolatility).toBeCloseTo(rebalance.calibratedVolatility, 12);
    }
  });

  test('does not depend on closes after end', async () => {
    const changed = createMarket((closes) => closes.forEach((series, i) => series.fill(5 + i, 121)));
    const settings = { end: dates[120], calibrate: true, maxTurnover: 0.5 };
    const book = createBook({ S1: 900, S2: 500 }, 3000);
    expect(await planTrades(book, settings, changed)).toEqual(await planTrades(book, settings));
  });

  test('has a null calibrated forecast and a warning if the history allows no backtest', async () => {
    const plan = await planTrades(undefined, { end: dates[63], calibrate: true });
    expect(plan.trades.length).toBeGreaterThanOrEqual(10);
    expect(plan.calibratedVolatility).toBeNull();
    expect(findFinding(plan, 'no-calibration').severity).toBe('warning');
  });

  test('is not reported as less risky than the same holdings, under a turnover limit of 0', async () => {
    const plan = await planTrades(createBook({ S4: 1000 }), { cap: 1, maxTurnover: 0, calibrate: true });
    expect(plan.trades).toEqual([]);
    expect(plan.calibratedVolatility).toBeLessThan(0.8 * plan.before.calibratedVolatility);
    expect(findFinding(plan, 'calibration-runs-low').severity).toBe('warning');
    expect(describeTradeRisk(plan)).toMatch(/calibrated .* from (\S+%) to ≥ \1\./);
  });

  test('is rejected before the first snapshot', async () => {
    const loaded = createMarket(undefined, { universe: { snapshots: [universe.snapshots[1]] } });
    await expect(planTrades(undefined, { end: '2020-05-01' }, loaded)).rejects.toMatchObject({
      finding: { code: 'no-snapshot' },
    });
  });

  test('is rejected with an offer that runs if most securities are not eligible', async () => {
    const loaded = createMarket((closes) => closes.slice(12).forEach((series) => (series[150] = NaN)));
    const { finding } = await planTrades(undefined, {}, loaded).catch((error) => error);
    expect(finding.code).toBe('below-min-assets');
    expect((await planTrades(undefined, finding.offers[0].settings, loaded)).assets).toBe(12);
  });
});

describe('the orders', () => {
  test('are whole shares, balance the ledger and leave no negative cash, for any book', async () => {
    const quantities = fc.dictionary(
      fc.nat(ASSET_COUNT - 1).map((i) => `S${i}`),
      fc.integer({ min: -20, max: 3000 }),
      { maxKeys: 20 },
    );
    const maxTurnover = fc.constantFrom(undefined, 0, 0.1);
    const cash = fc.integer({ min: -2000, max: 50_000 });
    await fc.assert(
      fc.property(quantities, cash, maxTurnover, fc.nat(50), async (shares, cash, maxTurnover, costBps) => {
        const book = createBook({ ...shares, S0: 2000 }, cash);
        const { trades, positions, before, after, commissions } = await planTrades(book, {
          maxTurnover,
          costBps,
        });
        expect(trades.every((trade) => Number.isInteger(trade.shares) && trade.shares !== 0)).toBe(true);
        expect(positions.every(({ sharesAfter }) => sharesAfter >= 0)).toBe(true);
        expect(after.cash).toBeGreaterThanOrEqual(0);
        expect(after.cash).toBeCloseTo(cash + sum(trades, ({ cashFlow }) => cashFlow), 6);
        expect(after.equity).toBeCloseTo(before.equity - commissions, 6);
        expect(sum(positions, ({ weightAfter }) => weightAfter) + after.cash / after.equity).toBeCloseTo(
          1,
          10,
        );
      }),
      { numRuns: 60 },
    );
  });

  test("from cash are the backtest's rounding and commissions at the last close", async () => {
    const { trades, weights, turnover } = await planTrades();
    expect(trades).toHaveLength(Object.keys(weights).length);
    for (const { security, shares, price, commission } of trades) {
      expect(price).toBe(market.market.panel.values[(Number(security.slice(1)) + 1) * DATE_COUNT - 1]);
      expect(shares).toBe(Math.floor((weights[security] * 1_000_000) / price));
      expect(commission).toBeCloseTo(Math.min(Math.max(0.004 * shares, 1), 0.01 * shares * price), 12);
    }
    expect(turnover).toBeCloseTo(0.5, 2);
  });

  test.each(['shares', 'amounts'])(
    'are none under a turnover limit of 0, for %s within the caps',
    async (unit) => {
      const book = createBook(
        Object.fromEntries(drawCloses(20, 1).map(([x], i) => [`S${i}`, 3 * x])),
        0,
        unit,
      );
      const plan = await planTrades(book, { maxTurnover: 0, cap: 0.5 });
      expect(plan.trades).toEqual([]);
    },
  );

  test('buy at most the turnover limit, and report a limit that the cap raises', async () => {
    const book = createBook(Object.fromEntries(Array.from({ length: 20 }, (_, i) => [`S${i}`, 500])));
    const { purchases } = await planTrades(book, { maxTurnover: 0.05, cap: 0.2 });
    expect(purchases).toBeLessThanOrEqual(0.05);
    expect(purchases).toBeGreaterThan(0.049);
    const forced = await planTrades(createBook({ S1: 1000 }), { maxTurnover: 0.05 });
    expect(forced.forcedTurnover).toBeCloseTo(0.9, 12);
    expect(findFinding(forced, 'turnover-forced').message).toContain('from 5.0% to 90.0%');
  });

  test('sell a fraction of a share only to close a position', async () => {
    const [kept] = Object.keys((await planTrades()).weights);
    const plan = await planTrades(createBook({ [kept]: 10.25, S3: 7.5 }, 90_000), { exclude: ['S3'] });
    expect(plan.trades.filter(({ shares }) => shares % 1)).toMatchObject([{ security: 'S3', shares: -7.5 }]);
    expect(findPosition(plan, kept).sharesAfter % 1).toBe(0.25);
  });

  test('cover a short position in full, on the net value of the book', async () => {
    const plan = await planTrades(createBook({ S1: 10_000, S2: -9000 }, 0, 'amounts'), {
      fractional: true,
      exclude: ['S2'],
    });
    expect(plan.before.equity).toBeCloseTo(1000, 9);
    expect(plan.trades.find(({ action }) => action === 'cover').amount).toBeCloseTo(9000, 9);
    expect(findPosition(plan, 'S2').sharesAfter).toBe(0);
  });

  test('repay a debit balance and its commissions under a turnover limit of 0', async () => {
    const book = createBook({ S1: 60_000, S2: 60_000 }, -20_000, 'amounts');
    const { trades, after } = await planTrades(book, { cap: 1, maxTurnover: 0, fractional: true });
    expect(trades.every(({ action }) => action === 'sell')).toBe(true);
    expect(sum(trades, ({ cashFlow }) => cashFlow)).toBeGreaterThanOrEqual(20_000);
    expect(after.cash).toBeLessThan(10);
  });

  test('are rejected if the book has no net value', async () => {
    await expect(planTrades(createBook({ S1: 100 }, -100, 'amounts'))).rejects.toMatchObject({
      finding: { code: 'no-equity' },
    });
  });

  test('are amounts if the data are returns', async () => {
    const returns = drawCloses(ASSET_COUNT, DATE_COUNT).map((x) =>
      x.slice(1).map((close, t) => close / x[t] - 1),
    );
    const loaded = createLoadedMarket(createPanel(returns, { kind: 'returns' }));
    const { trades, commissions, after } = await planTrades([{ security: 'S1', weight: 1 }], {}, loaded);
    expect(trades.every(({ shares, price }) => shares === null && price === null)).toBe(true);
    expect(commissions).toBeCloseTo(1e-4 * sum(trades, ({ amount }) => Math.abs(amount)), 6);
    expect(after.cash).toBeLessThan(1);
  });
});

describe('suspect prices', () => {
  test('a holding with no last close, or not in the data, is named and kept', async () => {
    const loaded = createMarket((closes) => closes[4].fill(NaN, -3));
    const plan = await planTrades(createBook({ S4: 2000, OTHER: 1000, S1: 7000 }, 0, 'amounts'), {}, loaded);
    expect(findFinding(plan, 'no-last-close').message).toContain(
      `S4 (last close ${dates.at(-4)}), OTHER (no price`,
    );
    expect(findPosition(plan, 'S4').weightAfter * plan.after.equity).toBeCloseTo(2000, 6);
    expect(sum(plan.trades, ({ cashFlow }) => cashFlow)).toBeCloseTo(plan.after.cash - plan.before.cash, 6);
    expect(sum(plan.positions, ({ weightAfter }) => weightAfter)).toBeLessThanOrEqual(1);
  });

  test.each([
    ['pinned-prices', 100, (close, t) => (t < 100 ? undefined : 1.4 * close * (1 + 0.0005 * (t % 2)))],
    ['stale-prices', 162, (close, t) => (t < 162 ? undefined : close)],
  ])('%s names the target, and its offer removes it', async (code, dateIndex, getClose) => {
    const loaded = createMarket((closes) => {
      closes[5] = closes[5].map((close, t, series) => getClose(series[dateIndex], t) ?? close);
    });
    const settings = { cap: 0.035 };
    const plan = await planTrades(undefined, settings, loaded);
    const { message, offers } = findFinding(plan, code);
    expect(message).toMatch(new RegExp(`^1 security .* S5 \\(\\w+ since ${dates[dateIndex]}\\)`));
    const fixed = await planTrades(undefined, { ...settings, ...offers[0].settings }, loaded);
    expect(['S5' in plan.weights, 'S5' in fixed.weights]).toEqual([true, false]);
  });
});

describe('the exported files', () => {
  test('holdings.csv reads back as the portfolio after the orders', async () => {
    const plan = await planTrades();
    const next = await planTrades(await readBook(listTradeFiles(plan, market)['holdings.csv']));
    expect(next.holdingsUnit).toBe('shares');
    expect(next.before.cash).toBeCloseTo(plan.after.cash, 6);
    expect(next.before.forecastVolatility).toBeCloseTo(plan.after.forecastVolatility, 12);
    expect(next.turnover).toBeLessThan(0.001);
  });

  test('keep a name that looks like a formula as text', async () => {
    const { panel } = market.market;
    const loaded = createLoadedMarket({ ...panel, assets: panel.assets.map((name) => `=${name}`) });
    const files = listTradeFiles(await planTrades(undefined, {}, loaded), loaded);
    for (const name of ['trades.csv', 'weights.csv', 'holdings.csv']) {
      expect(files[name]).toContain("'=S");
      expect(files[name]).not.toMatch(/(^|,)=/m);
    }
  });
});
