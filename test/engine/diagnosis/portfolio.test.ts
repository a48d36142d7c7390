import { deviation, median, range, sum } from 'd3-array';
import { expect, test } from 'vitest';
import { fitComponents } from '../../../src/engine/diagnosis/components.ts';
import { computePortfolioRisk } from '../../../src/engine/diagnosis/portfolio.ts';
import { computeCalibratedVolatility } from '../../../src/engine/risk/calibrated-forecast.ts';
import { describePortfolioRisk } from '../../../src/presentation/diagnosis/findings.ts';
import { componentSettings, windowSettings } from '../../../src/settings/diagnosis.ts';
import { captureFinding, createReturnPanel, drawModelReturns } from '../../support/diagnosis.ts';
import { createRandomMatrix, dot, tabulateMatrix } from '../../support/matrices.ts';

const computeRisk = (panel, weights, input = {}) =>
  describePortfolioRisk(
    computePortfolioRisk(
      { panel },
      Object.entries(weights).map(([security, weight]) => ({ security, weight })),
      windowSettings.parse(input),
    ),
  );

test("the portfolio's variance is w'(BB' + D)w, a year", () => {
  const panel = createReturnPanel(drawModelReturns(60, 63));
  const weights = { S3: 0.7, S10: 0.6, S59: -0.3 };
  const held = fitComponents({ panel }, componentSettings.parse({})).securities.filter(
    ({ security }) => security in weights,
  );
  const getCovariance = (a, b) => dot(a.loadings, b.loadings) + (a === b ? a.specificVariance : 0);
  const variance = sum(held, (a) =>
    sum(held, (b) => weights[a.security] * weights[b.security] * getCovariance(a, b)),
  );
  const risk = computeRisk(panel, weights);
  expect(risk.volatility).toBeCloseTo(Math.sqrt(365 * variance), 12);
  expect(Math.hypot(risk.factorVolatility, risk.specificVolatility)).toBeCloseTo(risk.volatility, 12);
  expect(risk.factors[1].exposure).toBeCloseTo(
    Math.sqrt(365) * sum(held, ({ security, loadings }) => weights[security] * loadings[1]),
    12,
  );
  const single = computeRisk(panel, { S3: 1 });
  expect(single.volatility).toBeCloseTo(single.windowVolatility, 12);
});

test("the standard error of an exposure is its spread over the specific returns' draws", () => {
  const factor = createRandomMatrix(1, 63, 999).data;
  const risks = range(200).map((seed) => {
    const noise = createRandomMatrix(100, 63, seed);
    return computeRisk(
      createReturnPanel(tabulateMatrix(100, 63, (i, t) => (factor[t] + noise.data[i * 63 + t]) / 100)),
      { S0: 0.5, S1: 0.5 },
      { factors: 1 },
    );
  });
  const ratio =
    deviation(risks, ({ factors }) => factors[0].exposure) /
    (sum(risks, ({ exposureError }) => exposureError) / 200);
  expect(Math.abs(ratio - 1)).toBeLessThan(0.15);
});

test('holdings without usable returns are listed with their cause, and take the median risk; cash takes none', () => {
  const panel = createReturnPanel(drawModelReturns(60, 63));
  panel.values.fill(NaN, 0, 20);
  const risk = computeRisk(panel, { S0: 0.1, s1: 0.6, OTHER: 0.3, Cash: 0.5 });
  expect(risk.omitted.map(({ security, cause }) => [security, cause])).toEqual([
    ['S0', 'missing'],
    ['OTHER', 'unknown'],
  ]);
  expect(risk.covered).toBeCloseTo(0.6, 12);
  expect(risk.findings[0].message).toContain('2 holdings, 40.0%');
  const { securities } = fitComponents({ panel }, componentSettings.parse({}));
  const held = securities.find(({ security }) => security === 'S1');
  const variance =
    sum(range(3), (j) => (0.6 * held.loadings[j] + 0.4 * median(securities, (s) => s.loadings[j])) ** 2) +
    0.6 ** 2 * held.specificVariance +
    (0.1 ** 2 + 0.3 ** 2) * median(securities, (s) => s.specificVariance);
  expect(risk.volatility).toBeCloseTo(Math.sqrt(365 * variance), 12);
  expect(captureFinding(() => computeRisk(panel, { OTHER: 1 })).code).toBe('no-holdings');
});

test('"Cash" is not the ticker CASH', () => {
  const panel = createReturnPanel(drawModelReturns(60, 63));
  panel.assets[0] = 'CASH';
  const { volatility } = computeRisk(panel, { S1: 0.5 });
  expect(computeRisk(panel, { S1: 0.5, Cash: 0.5 })).toMatchObject({ volatility, omitted: [] });
  expect(computeRisk(panel, { S1: 0.5, CASH: 0.5 }).holdings).toBe(2);
});

test('a holding with a short gap keeps its own risk', () => {
  const returns = drawModelReturns(60, 63);
  const weights = { S0: 0.5, S1: 0.25, S2: 0.25 };
  const expected = computeRisk(createReturnPanel(returns), weights);
  const risk = computeRisk(createReturnPanel({ ...returns, data: returns.data.with(30, NaN) }), weights);
  expect(risk.omitted).toEqual([]);
  for (const key of ['volatility', 'calibratedVolatility'])
    expect(Math.abs(risk[key] / expected[key] - 1), key).toBeLessThan(0.05);
});

test('the calibrated forecast uses the 315 returns up to the end, and none after it', () => {
  const panel = createReturnPanel(drawModelReturns(20, 400));
  const expected = computeCalibratedVolatility(
    range(35, 350).map((t) => 0.7 * panel.values[t] - 0.2 * panel.values[400 + t]),
    { frequency: 'daily', periodsPerYear: 365 },
  );
  const risk = computeRisk(panel, { S0: 0.7, S1: -0.2 }, { end: panel.dates[349] });
  expect(risk.calibratedVolatility).toBeCloseTo(expected, 12);
  expect(computeRisk(panel, { S0: 1 }, { window: 10, end: panel.dates[15] }).calibratedVolatility).toBeNull();
});
