import { expect } from 'vitest';
import { formatDayNumber } from '../../src/engine/panel/calendar.ts';
import { drawMatrix } from '../../src/linalg/random.ts';
import { runBacktest } from '../../src/runtime/backtest/run-backtest.ts';
import * as tasks from '../../src/runtime/backtest/tasks.ts';
import { screenPanel } from './screen.ts';

/** Stands in for the workers, and runs each task on this thread. */
export const inlineContext = {
  pool: { size: 1, prepare: async () => {}, run: async (name, args) => tasks[name.split('.')[1]](...args) },
};

const MONDAY = 18_267;

export function createDates(dateCount, frequency = 'daily') {
  return Array.from({ length: dateCount }, (_, t) => {
    if (frequency === 'monthly') return new Date(Date.UTC(2000, t + 1, 0)).toISOString().slice(0, 10);
    return formatDayNumber(MONDAY + (frequency === 'weekly' ? 7 * t : 7 * Math.floor(t / 5) + (t % 5)));
  });
}

/** `series` has one array of values for each security. */
export function createPanel(series, { kind = 'prices', frequency } = {}) {
  const assets = series.map((_, i) => `S${i}`);
  return {
    dates: createDates(series[0].length, frequency),
    assets,
    kind,
    values: new Float64Array(series.flat()),
  };
}

/** Closes driven by two factors. */
export function drawCloses(assetCount, dateCount, seed = 1) {
  const { data } = drawMatrix(assetCount + 2, dateCount, { seed, stream: 0 });
  return Array.from({ length: assetCount }, (_, i) => {
    let close = 20 + i;
    const getShock = (t) =>
      data[t] +
      (i % 2 ? 0.6 : -0.4) * data[dateCount + t] +
      (0.6 + (i % 5) / 4) * data[(i + 2) * dateCount + t];
    return Array.from({ length: dateCount }, (_, t) => (close *= 1 + 0.01 * getShock(t)));
  });
}

/** The panel goes in as it is, as though the import had found nothing to repair. */
export function createLoadedMarket(panel, auxiliaryData = {}) {
  const { quality } = screenPanel(panel, { tradingDays: false, badTicks: false });
  return {
    market: { panel, ...auxiliaryData },
    name: 'test',
    synthetic: false,
    hash: '0',
    findings: [],
    quality,
  };
}

export function runInlineBacktest(panel, settings, auxiliaryData) {
  return runBacktest(createLoadedMarket(panel, auxiliaryData), settings, inlineContext);
}

export function expectReference(actual, expected, weightTolerance = 1e-5) {
  expect(actual.skipped).toBe(expected.skipped);
  const listAssetCounts = ({ rebalances }) => rebalances.map(({ date, assets }) => [date, assets]);
  expect(listAssetCounts(actual)).toEqual(listAssetCounts(expected));
  expected.rebalances.forEach(({ forecastVolatility, weights }, i) => {
    const rebalance = actual.rebalances[i];
    expect(Math.abs(rebalance.forecastVolatility - forecastVolatility)).toBeLessThan(1e-7);
    if (!weights) return;
    for (const name of Object.keys({ ...weights, ...rebalance.weights }))
      expect(Math.abs((rebalance.weights[name] ?? 0) - (weights[name] ?? 0)), name).toBeLessThan(
        weightTolerance,
      );
  });
  const { commissions, ...metrics } = expected.metrics;
  for (const [name, value] of Object.entries(metrics))
    expect(Math.abs(actual.metrics[name] - value), name).toBeLessThan(1e-4);
  expect(Math.abs(actual.metrics.commissions / commissions - 1)).toBeLessThan(1e-3);
}

export function findFinding({ findings }, expectedCode) {
  return findings.find(({ code }) => code === expectedCode);
}
