import { mean, range, sum } from 'd3-array';
import { expect, test } from 'vitest';
import {
  attachSectors,
  computeSectorLoadings,
  fitComponents,
} from '../../../src/engine/diagnosis/components.ts';
import { getEntry, scaleRow } from '../../../src/linalg/matrix.ts';
import { componentSettings } from '../../../src/settings/diagnosis.ts';
import {
  captureFinding,
  createReturnPanel,
  diagnosePanel,
  drawModelReturns,
} from '../../support/diagnosis.ts';
import { computeMaxDifference, createRandomMatrix, dot, tabulateMatrix } from '../../support/matrices.ts';

const fitPanel = (returns, input) =>
  fitComponents(
    { panel: createReturnPanel(returns) },
    componentSettings.parse({ window: returns.columns, screens: false, ...input }),
  );

test('the 4 × 3 example: βf′ with β = (1, 2, 3, 4) and f = (−1, 0, 1)', () => {
  const returns = tabulateMatrix(4, 3, (i, t) => (i + 1) * (t - 1));
  const { histories, securities, varianceExplained } = fitPanel(returns, { factors: 1 });
  expect(computeMaxDifference(histories[0], [-1.225, 0, 1.225])).toBeLessThan(5e-4);
  expect(
    computeMaxDifference(
      securities.map(({ loadings }) => loadings[0]),
      [0.816, 1.633, 2.449, 3.266],
    ),
  ).toBeLessThan(5e-4);
  expect(varianceExplained[0]).toBeCloseTo(1, 14);
  for (const { specificVariance } of securities) expect(specificVariance).toBeCloseTo(0, 13);

  const { eigenvalues } = diagnosePanel(createReturnPanel(returns), { factors: 1, screens: false }).spectrum;
  const scaleEigenvalues = (by) => eigenvalues.map((theta) => theta * by);
  expect(computeMaxDifference(scaleEigenvalues(3), [15, 0, 0])).toBeLessThan(1e-13);
  expect(scaleEigenvalues(3 * 4)[0]).toBeCloseTo(60, 12);
  expect(scaleEigenvalues((3 * 4) / 2)[0]).toBeCloseTo(30, 12);
});

test.each(['plain', 'weighted', 'unbalanced'])(
  '%s: histories are orthonormal, and the fit and residuals add up',
  (apc) => {
    for (const returns of [drawModelReturns(90, 30), drawModelReturns(12, 30)]) {
      const { histories, securities, varianceExplained, fit: fraction } = fitPanel(returns, { apc });
      histories.forEach((a, j) =>
        histories.forEach((b, l) => expect(dot(a, b) / 30).toBeCloseTo(Number(j === l), 10)),
      );
      securities.forEach(({ loadings, specificVariance }, i) => {
        const getResidual = (t) =>
          getEntry(returns, i, t) - sum(loadings, (loading, j) => loading * histories[j][t]);
        expect(specificVariance).toBeCloseTo(
          mean(range(30), (t) => getResidual(t) ** 2),
          14,
        );
      });
      expect(sum(varianceExplained)).toBeCloseTo(fraction, 12);
      for (const j of range(3))
        expect(sum(securities, ({ loadings }) => loadings[j])).toBeGreaterThanOrEqual(0);
    }
  },
);

const factor = createRandomMatrix(1, 60, 7).data;
const drawOneFactorReturns = () => {
  const noise = createRandomMatrix(300, 60);
  return tabulateMatrix(300, 60, (i, t) => (factor[t] + noise.data[i * 60 + t]) / 100);
};
const computeCorrelation = ({ histories: [history] }) =>
  dot(history, factor) / Math.sqrt(dot(history, history) * dot(factor, factor));

test('weighting recovers a factor that noisy assets hide', () => {
  const returns = drawOneFactorReturns();
  const noise = createRandomMatrix(30, 60, 3);
  for (const index of range(30 * 60)) returns.data[index] += noise.data[index] / 8;
  scaleRow(returns, 299, 0);
  expect(computeCorrelation(fitPanel(returns, { factors: 1 }))).toBeLessThan(0.97);
  expect(computeCorrelation(fitPanel(returns, { factors: 1, apc: 'weighted' }))).toBeGreaterThan(0.99);
});

test('unbalanced equals plain when there is no gap', () => {
  const [plain, unbalanced] = ['plain', 'unbalanced'].map((apc) =>
    fitPanel(drawModelReturns(90, 30), { apc, demean: true }),
  );
  expect(computeMaxDifference(plain.histories.flat(), unbalanced.histories.flat())).toBeLessThan(1e-9);
});

test('unbalanced fits a panel in which every asset has a gap, and does not treat gaps as zeros', () => {
  const returns = drawOneFactorReturns();
  for (const i of range(300))
    returns.data.fill(NaN, i * 60 + (i % 40), i * 60 + (i % 40) + (i === 0 ? 31 : 12));
  expect(captureFinding(() => fitPanel(returns, { factors: 1 })).code).toBe('too-few-securities');
  const result = fitPanel(returns, { factors: 1, apc: 'unbalanced' });
  expect(result.securities).toHaveLength(299);
  expect(computeCorrelation(result)).toBeGreaterThan(0.99);
  const trueLoading = Math.sqrt(dot(factor, factor) / 60) / 100;
  expect(mean(result.securities, ({ loadings }) => loadings[0]) / trueLoading).toBeCloseTo(1, 1);
});

test('sectors come from the nearest snapshot that has them', () => {
  const createSnapshot = (date, sectors) => ({
    date,
    members: sectors.map((sector, i) => ({ ticker: `S${i}`, sector })),
  });
  const universe = {
    snapshots: [
      createSnapshot('2010-01-01', ['Old']),
      createSnapshot('2019-01-01', ['B', '__proto__', 'B']),
      createSnapshot('2020-01-01', [undefined]),
    ],
  };
  const securities = range(4).map((i) => ({ security: `S${i}`, loadings: [i] }));
  expect(computeSectorLoadings(attachSectors(securities, universe, '2020-02-01'))).toEqual([
    { sector: 'B', securities: 2, loadings: [1] },
    { sector: '__proto__', securities: 1, loadings: [1] },
  ]);
});
