import { mean, sum } from 'd3-array';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  computeCalibratedVolatility,
  listCalibratedVolatilities,
} from '../../../src/engine/risk/calibrated-forecast.ts';
import { createPanel, drawCloses, runInlineBacktest } from '../../support/backtest.ts';

const CALENDARS = [
  { frequency: 'daily', periodsPerYear: 365, halfLives: [10, 63], minReturnCount: 21 },
  { frequency: 'weekly', periodsPerYear: 52, halfLives: [4, 26], minReturnCount: 8 },
  { frequency: 'monthly', periodsPerYear: 12, halfLives: [3, 12], minReturnCount: 6 },
];

function computeExpected(returns, { halfLives, minReturnCount, periodsPerYear }) {
  if (returns.length < minReturnCount) return null;
  const variance = mean(halfLives, (halfLife) => {
    const weights = returns.map((_, t) => 0.5 ** ((returns.length - 1 - t) / halfLife));
    return sum(returns, (value, t) => weights[t] * value ** 2) / sum(weights);
  });
  return expect.closeTo(Math.sqrt(periodsPerYear * variance), 10);
}

test.each(CALENDARS)('$frequency forecasts follow the definition on every prefix', async (calendar) => {
  const series = fc.array(fc.double({ min: -1, max: 1, noNaN: true }), { maxLength: 60, size: 'max' });
  const checkSeries = (returns) => {
    const expected = [...returns, 0].map((_, count) => computeExpected(returns.slice(0, count), calendar));
    expect(listCalibratedVolatilities(returns, calendar)).toEqual(expected);
    expect(computeCalibratedVolatility(returns, calendar)).toEqual(expected.at(-1));
  };
  await fc.assert(fc.property(series, checkSeries), { numRuns: 30 });
});

const SETTINGS = { model: ['pca', 'equal-weight'], window: 12, anchor: 12, factors: 2, cap: 0.25 };

test.each(CALENDARS)(
  'a $frequency backtest forecasts from its equity, from the first close through the date before',
  async (calendar) => {
    const panel = createPanel(drawCloses(8, 60), calendar);
    const { periodsPerYear } = calendar;
    const { runs } = await runInlineBacktest(panel, { ...SETTINGS, rebalance: 'daily', periodsPerYear });
    for (const { equity, rebalances, calibratedForecast } of runs) {
      const returns = equity.slice(1).map((level, t) => level / equity[t] - 1);
      const forecasts = rebalances.map(({ calibratedVolatility }) => calibratedVolatility);
      expect(forecasts).toEqual(
        equity.map((_, day) => computeExpected(returns.slice(0, Math.max(day - 1, 0)), calendar)),
      );
      expect(calibratedForecast).toEqual([null, ...forecasts.slice(0, -1)]);
    }
  },
);

test('no forecast uses a return from its own date or later', async () => {
  const edits = fc.array(fc.tuple(fc.nat(7), fc.nat(4), fc.constantFrom(NaN, 0.5, 0.97, 1.03, 9)));
  const checkCase = async (seed, dateIndex, changes, rebalance) => {
    const closes = drawCloses(8, 70, seed);
    const listForecasts = async () =>
      (await runInlineBacktest(createPanel(closes), { ...SETTINGS, rebalance })).runs.flatMap((run) =>
        run.rebalances.map(({ row, forecastVolatility, calibratedVolatility }) => ({
          isLater: row > dateIndex,
          values: [forecastVolatility, calibratedVolatility],
        })),
      );
    const before = await listForecasts();
    for (const series of closes) series[dateIndex] *= 1.02;
    for (const [assetIndex, offset, factor] of changes) closes[assetIndex][dateIndex + offset] *= factor;
    const after = await listForecasts();
    const selectEarlier = (forecasts) => forecasts.filter(({ isLater }) => !isLater);
    expect(selectEarlier(before).at(-1).values[1]).toBeGreaterThan(0);
    expect(selectEarlier(after)).toEqual(selectEarlier(before));
    expect(after).not.toEqual(before);
  };
  const schedule = fc.constantFrom('daily', 'weekly');
  await fc.assert(fc.property(fc.nat(), fc.integer({ min: 52, max: 62 }), edits, schedule, checkCase), {
    numRuns: 25,
  });
});
