import { median, range, sum } from 'd3-array';
import { expect, test } from 'vitest';
import { createSavedSettings } from '../../../src/io/export/backtest-json.ts';
import { checkBacktestSettings } from '../../../src/library/arguments.ts';
import { adaptCustomModel } from '../../../src/library/custom-model.ts';
import { dualPca } from '../../../src/library/pca.ts';
import { InlinePool } from '../../../src/runtime/backtest/inline-pool.ts';
import { runBacktest } from '../../../src/runtime/backtest/run-backtest.ts';
import { createLoadedMarket, createPanel, drawCloses, inlineContext } from '../../support/backtest.ts';

const panel = createPanel(drawCloses(16, 120));
const SETTINGS = { model: 'pca', window: 12, anchor: 20, factors: 2, cap: 0.25, resamples: 100 };
const FIRST_INDEX = 33;

const runWithModel = (fit, settings, signal?) =>
  runBacktest(
    createLoadedMarket(panel),
    { ...SETTINGS, ...settings },
    { ...inlineContext, pool: new InlinePool(inlineContext.pool), signal },
    {
      customModels: [adaptCustomModel({ name: 'Mine', fit })],
    },
  );

function fitPlainPca({ returns, assets, factors }) {
  const { directions, eigenvalues } = dualPca(returns, { factors });
  const loadings = assets.map((_, i) =>
    directions.map((direction, j) => direction[i] * Math.sqrt(assets.length * eigenvalues[j])),
  );
  const variances = loadings.map(
    (row, i) => sum(returns, (values) => values[i] ** 2) / returns.length - sum(row, (value) => value ** 2),
  );
  const minVariance = 1e-4 * median(variances);
  return { loadings, specificVariances: variances.map((variance) => Math.max(variance, minVariance)) };
}

test.each([{}, { factors: [1, 3], window: [12, 20] }])(
  'plain PCA gives the built-in result: %j',
  async (settings) => {
    const result = await runWithModel(fitPlainPca, settings);
    for (const i of range(0, result.runs.length, 2)) {
      const [custom, builtIn] = result.runs.slice(i);
      expect(custom.label).toBe(builtIn.label.replace('Plain PCA', 'Mine'));
      custom.equity.forEach((equity, t) => expect(equity).toBeCloseTo(builtIn.equity[t], 2));
      expect(custom.metrics.forecastVolatility).toBeCloseTo(builtIn.metrics.forecastVolatility, 10);
    }
    expect(createSavedSettings(result).customModels).toEqual(['Mine']);
  },
);

test('the windows end before the rebalance, and are copies', async () => {
  const windows = [];
  const { runs } = await runWithModel((window) => {
    windows.push(structuredClone(window));
    const fit = fitPlainPca(window);
    for (const row of window.returns) row.fill(NaN);
    return fit;
  });
  const [{ date, dates, anchorDates, returns, anchorReturns, assets }] = windows;
  expect([...anchorDates, ...dates, date]).toEqual(panel.dates.slice(1, FIRST_INDEX + 1));
  expect(assets).toEqual(panel.assets);
  expect([...anchorReturns, ...returns].map(([value]) => value)).toEqual(
    range(1, FIRST_INDEX).map((t) => expect.closeTo(panel.values[t] / panel.values[t - 1] - 1, 14)),
  );
  expect(runs[1].metrics.volatility).toBeCloseTo(runs[0].metrics.volatility, 8);
});

test('a model without factors gets inverse-variance weights', async () => {
  const fit = ({ assets }) => ({
    loadings: assets.map(() => []),
    specificVariances: assets.map((_, i) => 1e-4 * (1 + (i % 2))),
  });
  const { runs } = await runWithModel(fit);
  expect([...runs[0].rebalances[0].weights]).toEqual(
    range(16).map((i) => expect.closeTo(i % 2 ? 1 / 24 : 1 / 12, 9)),
  );
});

test.each([
  [() => undefined, /the result of fit\(\) must be .*, not undefined/],
  [() => Promise.reject(new Error('late')), /returned synchronously, not a Promise/],
  [
    (fit) => ({ ...fit, loadings: fit.loadings.slice(1) }),
    /loadings must be an array of length 16.*length 15/,
  ],
  [({ loadings }) => ({ loadings }), /specificVariances must be an array of length 16/],
  [
    (fit) => ({ ...fit, loadings: fit.specificVariances }),
    /loadings\[0\] \(S0\) must be an array of numbers/,
  ],
  [
    (fit) => ({ ...fit, loadings: fit.loadings.with(3, [1]) }),
    /loadings\[3\] \(S3\) must be an array of length 2/,
  ],
  [(fit) => ({ ...fit, loadings: fit.loadings.with(3, [1, NaN]) }), /loadings\[3\]\[1\] \(S3\) .* not NaN/],
  [(fit) => ({ ...fit, specificVariances: fit.specificVariances.with(2, NaN) }), /\[2\] \(S2\) .* not NaN/],
  [(fit) => ({ ...fit, specificVariances: fit.specificVariances.with(2, 0) }), /above 0, not 0/],
  [(fit) => fit.missing.length, /fit\(\) threw TypeError/],
])('invalid result %# is an error that names the model and the date', async (corruptFit, message) => {
  const { finding } = await runWithModel((window) => corruptFit(fitPlainPca(window))).catch((error) => error);
  expect(finding).toMatchObject({ code: 'custom-model-failed', message: expect.stringMatching(message) });
  expect(finding.message).toContain(`"Mine" failed for the rebalance on ${panel.dates[FIRST_INDEX]}`);
});

test('the thrown error is the cause', async () => {
  const cause = new RangeError('singular');
  const fit = () => {
    throw cause;
  };
  await expect(runWithModel(fit)).rejects.toHaveProperty('cause', cause);
});

test('the signal aborts between tasks', async () => {
  const controller = new AbortController();
  const fit = (window) => {
    controller.abort('stopped');
    return fitPlainPca(window);
  };
  await expect(runWithModel(fit, {}, controller.signal)).rejects.toBe('stopped');
});

test.each([
  [{ customModels: fitPlainPca }, /customModels must be an array/],
  [{ customModels: [{ name: 'Mine' }] }, /customModels\[0\].fit must be a function/],
  [{ customModels: [{ name: 'Plain PCA', fit: fitPlainPca }] }, /name that no other model has/],
  [{ weights: 'weights.csv' }, /weights must be a file as \{ name, data \}/],
])('invalid argument %# is an error', (settings, message) => {
  expect(() => checkBacktestSettings(settings, 'settings')).toThrow(message);
});
