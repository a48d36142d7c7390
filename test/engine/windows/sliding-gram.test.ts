import { range } from 'd3-array';
import { describe, expect, test } from 'vitest';
import { fitTargets } from '../../../src/engine/backtest/optimize.ts';
import { resolveBacktestSettings } from '../../../src/engine/backtest/resolve-settings.ts';
import { gatherReturns } from '../../../src/engine/panel/returns.ts';
import { createBandedWindowSource } from '../../../src/engine/windows/banded-gram.ts';
import { findEligibleAssets } from '../../../src/engine/windows/eligibility.ts';
import { convertToRows } from '../../../src/linalg/matrix.ts';
import { withScratch } from '../../../src/linalg/memory.ts';
import { computeGram } from '../../../src/linalg/products.ts';
import { createPanel, drawCloses } from '../../support/backtest.ts';

const closes = drawCloses(420, 520);
closes[3].fill(NaN, 0, 150);
closes[7].fill(NaN, 330);
closes[11][260] *= 1e6;
closes[13][300] *= 6;
closes[17].fill(20, 200, 400);
const panel = createPanel(closes);
const settings = resolveBacktestSettings(panel, {
  model: ['floor-anchored', 'pca-long'],
  window: 101,
  anchor: 103,
});
const rebalances = [205, 206, 209, 230, 262, 303, 310, 331, 400, ...range(410, 519, 27), 300].map(
  (dateIndex) => ({ dateIndex }),
);

test('a rebalance is bitwise identical whichever rebalances were fitted before it', () => {
  expect(fitTargets(panel, settings, rebalances)).toEqual(
    rebalances.flatMap((rebalance) => fitTargets(panel, settings, [rebalance])),
  );
});

test('the sliding Gram matrix gives the weights of Jacobi on the eligible assets alone', () => {
  const subset = rebalances.slice(3, 8);
  const direct = fitTargets(panel, { ...settings, solver: 'jacobi' }, subset).flat();
  fitTargets(panel, settings, subset)
    .flat()
    .forEach(({ held, weights, assets }, i) => {
      expect(assets).toBeLessThan(420);
      expect(held).toEqual(direct[i].held);
      expect(Math.max(...weights.map((w, j) => Math.abs(w - direct[i].weights[j])))).toBeLessThan(1e-9);
    });
});

test('assets that are never eligible change no weight, though too many of them stop the sliding', () => {
  const sparsePanel = createPanel([
    ...closes,
    ...range(1500).map(() => closes[0].map((close, row) => (row < 2 ? close : NaN))),
  ]);
  const subset = rebalances.slice(3, 6);
  const alone = fitTargets(panel, settings, subset).flat();
  fitTargets(sparsePanel, settings, subset)
    .flat()
    .forEach(({ held, weights }, i) => {
      expect(held).toEqual(alone[i].held);
      expect(Math.max(...weights.map((w, j) => Math.abs(w - alone[i].weights[j])))).toBeLessThan(1e-9);
    });
});

describe('with gaps bridged', () => {
  const gappedCloses = closes.map((series, i) =>
    series.map((close, t) => (i % 3 === 0 && t > 0 && (t + 7 * i) % 83 < 2 ? NaN : close)),
  );
  const gappedPanel = { ...createPanel(gappedCloses), maxMissing: 0.05 };

  test('the sliding Gram matrix gives the weights of Jacobi, and the gapped assets stay eligible', () => {
    const subset = rebalances.slice(3, 8);
    const direct = fitTargets(gappedPanel, { ...settings, solver: 'jacobi' }, subset).flat();
    fitTargets(gappedPanel, settings, subset)
      .flat()
      .forEach(({ held, weights, assets }, i) => {
        expect(assets).toBeGreaterThan(410);
        expect(held).toEqual(direct[i].held);
        expect(Math.max(...weights.map((w, j) => Math.abs(w - direct[i].weights[j])))).toBeLessThan(1e-9);
      });
  });

  test('the banded Gram matrix is that of the carried returns', () => {
    const requests = range(140, 340, 23).map((from) => {
      const dateRange = { from, to: from + 63 };
      return { ...dateRange, assetIndexes: findEligibleAssets(gappedPanel, undefined, [dateRange]) };
    });
    withScratch(() => {
      const source = createBandedWindowSource({ panel: gappedPanel }, requests, { demean: false });
      for (const { assetIndexes, ...dateRange } of requests) {
        const actual = convertToRows(source.getWindow(dateRange, assetIndexes).gramMatrix).flat();
        const expected = convertToRows(
          computeGram(gatherReturns(gappedPanel, assetIndexes, dateRange)),
        ).flat();
        expect(Math.max(...actual.map((value, i) => Math.abs(value - expected[i])))).toBeLessThan(1e-12);
      }
    });
  });
});
