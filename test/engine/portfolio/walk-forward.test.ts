import { range } from 'd3-array';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { computeRiskAttributions } from '../../../src/engine/portfolio/attribution.ts';
import { resolveModelSettings } from '../../../src/engine/portfolio/fit-model.ts';
import { convertToBook, valueBook } from '../../../src/engine/portfolio/holdings.ts';
import {
  computeBinomialPValue,
  forecastPeriod,
  scoreWalkForward,
} from '../../../src/engine/portfolio/walk-forward.ts';
import { RISK_MODEL_NAMES, walkForwardSettings } from '../../../src/settings/portfolio.ts';
import { createReturnPanel, drawModelReturns } from '../../support/diagnosis.ts';
import { toHoldings } from '../../support/risk.ts';

const DATE_COUNT = 90;
const HOLDINGS = toHoldings({ S0: 0.2, S1: 0.5, S2: 0.3 });
const createPanel = () => createReturnPanel(drawModelReturns(20, DATE_COUNT));
const settings = resolveModelSettings(createPanel(), walkForwardSettings.parse({ window: 20, anchor: 30 }));
const forecast = (panel, from) =>
  forecastPeriod(panel, {}, settings, valueBook(panel, convertToBook(HOLDINGS), DATE_COUNT).holdings, {
    from,
    to: from + 5,
  });

test('no forecast uses a return of its own date or later', async () => {
  const createGappyPanel = () => {
    const panel = createPanel();
    panel.values.fill(NaN, 0, 25);
    panel.values[DATE_COUNT + 59] = NaN;
    return panel;
  };
  const replacements = fc.array(fc.constantFrom(NaN, 0, -0.9, 0.3, 7), { minLength: 20, maxLength: 20 });
  await fc.assert(
    fc.property(fc.integer({ min: 50, max: 85 }), replacements, (from, values) => {
      const changed = createGappyPanel();
      values.forEach((value, i) => changed.values.fill(value, i * DATE_COUNT + from, (i + 1) * DATE_COUNT));
      const { forecasts } = forecast(createGappyPanel(), from);
      expect(Object.values(forecasts).filter((value) => value > 0)).toHaveLength(8);
      expect(forecast(changed, from).forecasts).toEqual(forecasts);
    }),
    { numRuns: 20 },
  );
});

test('each forecast is the risk through the date before', () => {
  const panel = createPanel();
  panel.values.fill(NaN, 0, 25);
  const { forecasts, returns } = forecast(panel, 60);
  const computeRisk = (model) =>
    computeRiskAttributions(panel, {}, { ...settings, model, end: panel.dates[59] }, [HOLDINGS])[0];
  for (const model of RISK_MODEL_NAMES)
    expect(forecasts[model], model).toBeCloseTo(computeRisk(model).forecastVolatility, 12);
  expect(forecasts.calibrated).toBeCloseTo(computeRisk(RISK_MODEL_NAMES[0]).calibratedVolatility, 12);
  expect(returns[0]).toBeCloseTo(
    0.2 * panel.values[60] + 0.5 * panel.values[150] + 0.3 * panel.values[240],
    15,
  );
});

test('a crash counts in the returns; an unlisted holding does not, and too many skip the period', () => {
  const panel = createPanel();
  panel.values.fill(NaN, 0, 61);
  panel.values[DATE_COUNT + 62] = -0.9;
  const { returns, covered } = forecast(panel, 60);
  expect(covered).toBeCloseTo(0.8, 15);
  expect(returns[2]).toBeCloseTo(-0.45 + 0.3 * panel.values[2 * DATE_COUNT + 62], 15);
  expect(
    forecast({ ...panel, values: panel.values.slice().fill(NaN, DATE_COUNT, DATE_COUNT + 61) }, 60),
  ).toBeUndefined();
});

test('the scores of a right, a low and a high forecast', () => {
  // Returns of ±1% with 100 periods a year have a volatility of 10%.
  const periods = range(10).map((i) => ({
    date: `2024-01-1${i}`,
    returns: [0.01, -0.01],
    covered: 1,
    forecasts: { calibrated: 0.1, pca: 0.05, anchored: 0.2, ...(i === 0 && { 'pca-long': 0.1 }) },
  }));
  const names = ['calibrated', 'pca', 'anchored', 'pca-long'];
  const { scores, realizedVolatility, returnCount } = scoreWalkForward(periods, names, {
    periodsPerYear: 100,
    blockLength: 2,
  });
  expect(realizedVolatility).toBeCloseTo(0.1, 12);
  expect(returnCount).toBe(20);
  expect(
    scores.map(({ model, biasInterval, exceedances }) => [model, biasInterval.verdict, exceedances.count]),
  ).toEqual([
    ['calibrated', 'consistent', 0],
    ['pca', 'understates', 10],
    ['anchored', 'overstates', 0],
  ]);
  [0, 3 - Math.log(4), Math.log(4) - 0.75].forEach((loss, i) =>
    expect(scores[i].qlike).toBeCloseTo(loss, 12),
  );
  expect(scores[1].biasStatistic).toBeCloseTo(2 * Math.sqrt(20 / 19), 12);
});

test('the binomial p-value is twice the smaller tail', () => {
  expect(computeBinomialPValue(0, 100, 0.05)).toBeCloseTo(2 * 0.95 ** 100, 12);
  expect(computeBinomialPValue(9, 10, 0.5)).toBeCloseTo(22 / 1024, 12);
  expect(computeBinomialPValue(1000, 20_000, 0.05)).toBe(1);
});
