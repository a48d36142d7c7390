import { sum } from 'd3-array';
import { describe, expect, test } from 'vitest';
import { streamBacktestJson } from '../../../src/io/export/backtest-json.ts';
import { auditRebalance } from '../../../src/runtime/backtest/replay.ts';
import { runBacktest } from '../../../src/runtime/backtest/run-backtest.ts';
import { MODEL_NAMES } from '../../../src/settings/backtest.ts';
import reference from '../../fixtures/backtest-reference.json';
import {
  createLoadedMarket,
  createPanel,
  drawCloses,
  expectReference,
  inlineContext,
  runInlineBacktest,
} from '../../support/backtest.ts';
import { getFixturePath } from '../../support/cli.ts';
import { readMarketFiles } from '../../support/market.ts';
import { withPool } from '../../support/pool.ts';

// The reference adjusts no splits.
const awkward = await readMarketFiles(getFixturePath('awkward.csv'), { adjustSplits: false });
const runAwkward = (settings) => runBacktest(awkward, { minAssets: 40, ...settings }, inlineContext);
const convertToJson = (result) => JSON.parse([...streamBacktestJson(result)].join(''));
const listCodes = ({ findings }) => findings.map(({ code }) => code);
const SHORT = { window: 21, anchor: 42 };

test('all models in one pass each match the reference', async () => {
  const result = await runAwkward({ model: MODEL_NAMES });
  for (const { command, result: expected } of reference.slice(0, 7)) {
    const one = result.runs.find(({ model }) => command.endsWith(`--model ${model}`));
    expectReference(convertToJson({ ...result, runs: [one] }), expected);
  }
});

test('the Jacobi solver agrees with auto to 1e-6', async () => {
  const model = ['floor-anchored', 'james-stein-long'];
  const [auto, jacobi] = await Promise.all(['auto', 'jacobi'].map((solver) => runAwkward({ model, solver })));
  auto.runs.forEach(({ rebalances, metrics }, v) => {
    const others = jacobi.runs[v].rebalances.flatMap(({ weights }) => [...weights]);
    rebalances.flatMap(({ weights }) => [...weights]).forEach((w, i) => expect(w).toBeCloseTo(others[i], 6));
    expect(metrics.sharpe).toBeCloseTo(jacobi.runs[v].metrics.sharpe, 6);
  });
});

test('1, 2 and 5 workers give bitwise identical results', async () => {
  const loaded = createLoadedMarket(createPanel(drawCloses(210, 190)));
  const settings = {
    model: ['floor-anchored', 'ledoit-wolf'],
    window: [21, 30],
    anchor: 100,
    rebalance: 'weekly',
    block: 5,
  };
  const results = [];
  for (const size of [1, 2, 5])
    results.push({
      ...(await withPool(size, (pool) => runBacktest(loaded, settings, { pool }))),
      elapsedMs: 0,
    });
  expect(results[0].differences).toHaveLength(3);
  expect(results[1]).toEqual(results[0]);
  expect(results[2]).toEqual(results[0]);
});

test('a run reports progress and can be cancelled', () =>
  withPool(2, async (pool) => {
    const controller = new AbortController();
    const updates = [];
    const onProgress = (progress) => (updates.push(progress), controller.abort());
    const settings = { model: MODEL_NAMES, rebalance: 'daily' };
    await expect(
      runBacktest(awkward, settings, { pool, signal: controller.signal, onProgress }),
    ).rejects.toThrow(/abort/i);
    expect(updates[0].done).toBeLessThan(updates[0].total);
  }));

test('windows run on the same dates, each as it would alone from there', async () => {
  const together = await runAwkward({ window: [21, 126] });
  const alone = await runAwkward({ window: 21, from: together.dates[0] });
  expect(together.runs.map(({ equity }) => equity.length)).toEqual([alone.dates.length, alone.dates.length]);
  expect(together.runs[0].metrics).toEqual(alone.runs[0].metrics);
});

test("Onatski's rule finds the two factors that drive the returns", async () => {
  const { runs } = await runInlineBacktest(createPanel(drawCloses(200, 400)), {
    factorRule: 'onatski',
    window: 126,
    anchor: 60,
  });
  const counts = runs[0].rebalances.map(({ factors }) => factors);
  expect(counts.filter((k) => k === 2).length).toBeGreaterThan(0.7 * counts.length);
});

test('a file of returns gets the weights of its closes, and trades fractions at one basis point', async () => {
  const closes = drawCloses(30, 150);
  const prices = createPanel(closes);
  const values = new Float64Array(
    closes.flatMap((series) => series.slice(1).map((close, t) => close / series[t] - 1)),
  );
  const result = await runInlineBacktest(
    { ...prices, dates: prices.dates.slice(1), kind: 'returns', values },
    SHORT,
  );
  const same = await runInlineBacktest(prices, {
    ...SHORT,
    fractional: true,
    commission: 0,
    minCommission: 0,
    costBps: 1,
  });
  const weights = ({ runs }) => runs[0].rebalances.map(({ date, weights }) => [date, weights]);
  expect(weights(result)).toEqual(weights(same));
  expect(result.runs[0].equity.at(-1)).toBeCloseTo(same.runs[0].equity.at(-1), 4);
  expect(result.runs[0].rebalances[0].commissions).toBeCloseTo(100, 1);
  expect(listCodes(result)).toContain('traded-as-returns');
});

test.each([
  ['weekly', 52, 104, 52],
  ['monthly', 36, 60, 12],
])('%s data have their own windows and year', async (frequency, window, anchor, periodsPerYear) => {
  const closes = drawCloses(30, 220);
  const result = await runInlineBacktest(createPanel(closes, { frequency }), {});
  const daily = await runInlineBacktest(createPanel(closes), { window, anchor });
  expect(result.settings).toMatchObject({ window: [window], anchor, periodsPerYear });
  const getForecast = ({ runs }) => runs[0].rebalances[0].forecastVolatility;
  expect(getForecast(result) / getForecast(daily)).toBeCloseTo(Math.sqrt(periodsPerYear / 252), 12);
});

test('the window screens can be switched off', async () => {
  const [on, off] = await Promise.all(
    [true, false].map((screens) => runAwkward({ screens, model: MODEL_NAMES })),
  );
  expect(off.runs).toHaveLength(MODEL_NAMES.length);
  const countUsable = ({ runs }) => sum(runs[0].rebalances, ({ assets }) => assets);
  expect(countUsable(off)).toBeGreaterThan(countUsable(on));
});

test('a benchmark is scored on the same dates, or left out if it does not cover them', async () => {
  const panel = createPanel(drawCloses(30, 200));
  const series = (rows) => ({
    name: 'Index',
    dates: panel.dates.slice(0, rows),
    returns: new Float64Array(rows).fill(0.001),
  });
  const { benchmark, dates, differences } = await runInlineBacktest(panel, SHORT, { benchmark: series(200) });
  expect(benchmark.metrics.totalReturn).toBeCloseTo(1.001 ** (dates.length - 1) - 1, 12);
  expect(differences.map(({ label }) => label)).toEqual(['Benchmark (Index)']);
  const short = await runInlineBacktest(panel, SHORT, { benchmark: series(150) });
  expect([short.benchmark, listCodes(short)]).toEqual([
    undefined,
    expect.arrayContaining(['benchmark-too-short']),
  ]);
});

test('the review preset checks its conditions, and offers the later dates as out-of-sample', async () => {
  const panel = createPanel(drawCloses(20, 1300));
  const settings = { preset: 'review', minAssets: 10, ...SHORT };
  const first = await runInlineBacktest(panel, settings);
  expect(first.review.conditions.map(({ met }) => met)).toEqual([
    false,
    false,
    false,
    false,
    true,
    true,
    false,
  ]);
  const [offer] = first.findings.find(({ code }) => code === 'out-of-sample-available').offers;
  const extended = await runInlineBacktest(panel, { ...settings, ...offer.settings });
  expect(extended.dates.at(-1)).toBe(panel.dates.at(-1));
  expect(extended.runs[0].inSample).toEqual(first.runs[0].metrics);
  expect(extended.review).toEqual(first.review);
});

describe('warnings', () => {
  const held = {
    ...SHORT,
    model: 'equal-weight',
    fractional: true,
    commission: 0,
    minCommission: 0,
    rebalance: 'daily',
  };

  test('a fall short of the listed factor is not listed', async () => {
    const closes = drawCloses(12, 100);
    closes[0][99] = 0.0135 * closes[0][98];
    expect(
      (await runInlineBacktest(createPanel(closes), { ...held, listedFactor: 90 })).runs[0].events,
    ).toEqual([]);
  });

  test('many skipped rebalances are a warning, and each keeps its reason', async () => {
    const result = await runAwkward({ minAssets: 75 });
    expect(listCodes(result)).toContain('many-skipped');
    expect(result.runs[0].skipped[0].message).toMatch(/usable, but min-assets asks for 75/);
  });

  test('a compared run that cannot trade is left out, not fatal', async () => {
    const result = await runAwkward({ model: ['pca', 'equal-weight'], capital: 400 });
    expect([result.runs.length, listCodes(result)[0]]).toEqual([1, 'run-left-out']);
  });
});

test('the audit of each rebalance accounts for every asset, order and cent', async () => {
  const { panel } = awkward.market;
  const members = ['GHOST', ...panel.assets.slice(2)].map((ticker, i) => ({
    ticker,
    marketCap: 99 - i,
    commonStock: i !== 5,
  }));
  const market = { panel, universe: { snapshots: [{ date: '2022-04-15', members }] } };
  const result = await runBacktest({ ...awkward, market }, { top: 70 }, inlineContext);
  const [first] = result.runs;
  expect(first.skipped.map(({ code }) => code)).toEqual(['no-snapshot', 'no-snapshot']);
  for (const rebalance of first.rebalances) {
    const audit = await auditRebalance(market, result, first, rebalance.date, inlineContext);
    expect(audit.leftOut.length + rebalance.assets).toBe(panel.assets.length + 1);
    expect(audit.leftOut).toContainEqual({ security: 'GHOST', reason: 'No prices' });
    expect([audit.orders.length, audit.skippedOrders.length]).toEqual([
      rebalance.orders,
      rebalance.skippedOrders,
    ]);
    expect(sum(audit.orders, ({ commission }) => commission)).toBeCloseTo(rebalance.commissions, 8);
    expect(sum(audit.positions, ({ weight }) => weight) + rebalance.cash / rebalance.equity).toBeCloseTo(
      1,
      12,
    );
  }
  const skipped = await auditRebalance(market, result, first, first.skipped[0].date, inlineContext);
  expect([skipped.orders.length, skipped.leftOut.length]).toEqual([0, panel.assets.length]);
});
