import { deviation, range } from 'd3-array';
import { describe, expect, test } from 'vitest';
import { resolveBacktestSettings } from '../../../src/engine/backtest/resolve-settings.ts';
import { bootstrapDifferences } from '../../../src/engine/backtest/scoring/bootstrap.ts';
import { computeRollingVolatility } from '../../../src/engine/backtest/scoring/curve.ts';
import { scoreRuns } from '../../../src/engine/backtest/scoring/score.ts';
import { drawMatrix } from '../../../src/linalg/random.ts';
import { describeDifference } from '../../../src/presentation/backtest/summary-text.ts';

const dates = ['2020-11-30', '2020-12-15', '2020-12-31', '2021-01-29', '2021-02-26'];
const returns = [-0.01, 0.1, -0.2, 0.5, -0.1];
const series = {
  label: 'A',
  equity: [99, 108.9, 87.12, 130.68, 117.612],
  cash: [9.9, 10.89, 8.712, 0, 0],
  rebalances: [
    { day: 0, forecastVolatility: 0.2, turnover: 0.5, commissions: 1, effectiveHoldings: 10 },
    { day: 2, forecastVolatility: 0.4, turnover: 0.25, commissions: 2, effectiveHoldings: 20 },
  ],
};

function computeScore(settings = {}, riskFree = [], given = series) {
  const resolved = resolveBacktestSettings(
    { dates, kind: 'prices' },
    { capital: 100, periodsPerYear: 4, ...settings },
  );
  return scoreRuns([given], dates.slice(0, given.equity.length), riskFree, resolved).scores[0];
}

describe('scores', () => {
  test('follow their definitions', () => {
    const expected = {
      totalReturn: 0.17612,
      annualReturn: 0.17612,
      volatility: 2 * deviation(returns),
      sharpe: (2 * 0.058) / deviation(returns),
      sortino: (2 * 0.058) / Math.sqrt((0.0001 + 0.04 + 0.01) / 5),
      maxDrawdown: -0.2,
      forecastVolatility: 0.3,
      biasStatistic: deviation([1, -2, 2.5, -0.5]),
      turnover: 0.25,
      commissions: 3,
      cashShare: 0.06,
      effectiveHoldings: 15,
    };
    const { calibratedVolatility, calibratedBiasStatistic, trackingError, ...metrics } =
      computeScore().metrics;
    for (const [name, value] of Object.entries(metrics)) expect(value, name).toBeCloseTo(expected[name], 12);
    expect([calibratedVolatility, calibratedBiasStatistic, trackingError]).toEqual([null, null, null]);
  });

  test('take a risk-free series where there is one, and the rate elsewhere', () => {
    const excess = [-0.01, 0.08, -0.21, 0.49, -0.11];
    const { metrics } = computeScore({ riskFreeRate: 1.01 ** 4 - 1 }, [0.5, 0.02]);
    expect(metrics.sharpe).toBeCloseTo((2 * 0.048) / deviation(excess), 12);
  });

  test('are divided at the split date, which is in sample', () => {
    const { inSample, outOfSample } = computeScore({ split: '2020-12-31' });
    expect(inSample.totalReturn).toBeCloseTo(-0.1288, 12);
    expect(outOfSample.totalReturn).toBeCloseTo(0.35, 12);
    expect(inSample.annualReturn).toBeCloseTo(0.8712 ** 2 - 1, 12);
    expect(outOfSample.annualReturn).toBeCloseTo(1.35 ** 2 - 1, 12);
    expect([inSample.commissions, outOfSample.commissions]).toEqual([3, 0]);
  });

  test('list months, years and drawdowns, with the capital as the first high', () => {
    const { monthly, yearly, worstDrawdowns } = computeScore();
    const roundReturns = (periods) => periods.map((each) => [each.period, +each.return.toFixed(6)]);
    expect(roundReturns(monthly).slice(0, 2)).toEqual([
      ['2020-11', -0.01],
      ['2020-12', -0.12],
    ]);
    expect(roundReturns(yearly)).toEqual([
      ['2020', -0.1288],
      ['2021', 0.35],
    ]);
    expect(worstDrawdowns).toMatchObject([
      { peak: '2020-12-15', trough: '2020-12-31', recovery: '2021-01-29' },
      { peak: '2021-01-29', recovery: null },
      { trough: '2020-11-30' },
    ]);
  });

  test('are null, never NaN, for one date or a total loss', () => {
    const single = computeScore({}, [], { ...series, equity: [99], cash: [0] }).metrics;
    expect(single).toMatchObject({ annualReturn: null, volatility: null, sharpe: null, biasStatistic: null });
    const totalLoss = computeScore({ split: '2020-12-31' }, [], {
      ...series,
      equity: [99, 0, 0, 0, 0],
      cash: [0, 0, 0, 0, 0],
    });
    expect(totalLoss.metrics).toMatchObject({ totalReturn: -1, annualReturn: -1, maxDrawdown: -1 });
    JSON.stringify(totalLoss, (key, value) => (expect(value, key).not.toBeNaN(), value));
  });

  test('include the rolling volatility of the last returns', () => {
    const rolling = computeRollingVolatility(returns, 3, 4);
    expect(rolling.slice(0, 2)).toEqual([null, null]);
    expect(rolling[4]).toBeCloseTo(2 * deviation(returns.slice(2)), 12);
  });
});

describe('the paired bootstrap', () => {
  const n = 500;
  const options = { resamples: 400, block: 10, seed: 1, periodsPerYear: 252 };
  const drawNoise = (seed, stream) => Array.from(drawMatrix(1, n, { seed, stream }).data, (x) => x / 100);
  const compareSeries = (a, b) =>
    bootstrapDifferences(
      [
        { label: 'A', returns: a },
        { label: 'B', returns: b },
      ],
      new Array(a.length).fill(0),
      options,
    )[0];

  test('a difference in the last digits is noise, however steady', () => {
    const returns = drawNoise(1, 0);
    const { volatility } = compareSeries(
      returns,
      returns.map((value) => value * (1 + 1e-13)),
    );
    expect(volatility.low).toBeGreaterThan(0);
    expect(volatility.noise).toBe(true);
  });

  test('has a false positive rate of about 5%', () => {
    const results = range(300).map((seed) => {
      const shared = drawNoise(seed, 0);
      const [a, b] = [1, 2].map((stream) => drawNoise(seed, stream).map((own, t) => shared[t] + own / 3));
      return compareSeries(a, b);
    });
    for (const metric of ['volatility', 'sharpe']) {
      const falsePositiveRate = results.filter((result) => !result[metric].noise).length / results.length;
      expect(falsePositiveRate).toBeGreaterThan(0.02);
      expect(falsePositiveRate).toBeLessThan(0.11);
    }
  });

  test('detects a 1% difference in volatility, because it is paired', () => {
    const a = drawNoise(1, 0);
    const own = drawNoise(1, 1);
    const difference = compareSeries(
      a,
      a.map((value, t) => 1.01 * value + own[t] / 1000),
    );
    expect(difference.volatility.estimate / (deviation(a) * Math.sqrt(252))).toBeCloseTo(0.01, 3);
    expect(describeDifference(difference, 'A')).toMatch(
      /volatility is [\d.]+ points higher, which is more than noise/,
    );
  });

  test('reports a zero difference as noise', () =>
    expect(describeDifference(compareSeries(drawNoise(1, 0), drawNoise(1, 0)), 'A')).toMatch(
      /within noise.*within noise/,
    ));

  test('gives no interval for under four blocks', () =>
    expect(compareSeries(drawNoise(1, 0).slice(0, 39), drawNoise(1, 1).slice(0, 39))).toBeUndefined());
});
