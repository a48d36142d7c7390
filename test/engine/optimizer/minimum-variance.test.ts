import { range, sum } from 'd3-array';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checkOptimality, solveMinimumVariance } from '../../../src/engine/optimizer/minimum-variance.ts';
import { createMatrixFromRows, convertToRows } from '../../../src/linalg/matrix.ts';
import { drawMatrix, drawUniforms } from '../../../src/linalg/random.ts';
import { captureFinding } from '../../support/diagnosis.ts';

const drawLoadings = (p, k, seed) =>
  convertToRows(drawMatrix(p, k, { seed, stream: 0 })).map((row) =>
    row.map((x, j) => (j === 0 ? 1 + x / 2 : x / Math.sqrt(k))),
  );
const drawVariances = (p, orders, seed) =>
  Array.from(drawUniforms(p, { seed, stream: 1 }), (u) => 10 ** (-orders * u));

/** Solves, then checks by other means: against the best vertex for the solution's own gradient. */
function expectOptimal(L, d, cap) {
  const { weights, variance } = solveMinimumVariance(
    { loadings: createMatrixFromRows(L), specificVariances: new Float64Array(d) },
    cap,
  );
  expect(Math.abs(sum(weights) - 1)).toBeLessThan(1e-10);
  expect(weights.every((w) => w >= 0 && w <= cap)).toBe(true);
  const x = L[0].map((_, j) => sum(L, (row, i) => row[j] * weights[i]));
  const marginal = L.map((row, i) => sum(row, (l, j) => l * x[j]) + d[i] * weights[i]);
  expect(sum(marginal, (m, i) => m * weights[i]) / variance).toBeCloseTo(1, 7);
  const best = sum(
    marginal.toSorted((a, b) => a - b),
    (m, rank) => m * Math.min(cap, Math.max(1 - rank * cap, 0)),
  );
  expect((variance - best) / variance).toBeLessThan(1e-6);
  return weights;
}

const assertForSeeds = (checkCase, numRuns = 25) => fc.assert(fc.property(fc.nat(), checkCase), { numRuns });

describe('solveMinimumVariance meets the optimality conditions', () => {
  test('on random problems of any shape and scale', async () => {
    const problems = fc.record({
      seed: fc.nat(),
      p: fc.integer({ min: 2, max: 120 }),
      k: fc.integer({ min: 1, max: 20 }),
      slack: fc.constantFrom(1, 1.01, 1.5, 3, 1000),
      orders: fc.integer({ min: 0, max: 8 }),
      unit: fc.constantFrom(1e-6, 1, 1e4),
    });
    const checkCase = ({ seed, p, k, slack, orders, unit }) => {
      const L = drawLoadings(p, k, seed).map((row) => row.map((l) => l * unit));
      expectOptimal(
        L,
        drawVariances(p, orders, seed).map((d) => d * unit * unit),
        Math.min(slack / p, 1),
      );
    };
    await fc.assert(fc.property(problems, checkCase), { numRuns: 300 });
  });

  test.each([3, 7, 10, 49])('with exactly 1/cap = %i assets', (p) =>
    assertForSeeds((seed) => {
      for (const w of expectOptimal(drawLoadings(p, 2, seed), drawVariances(p, 2, seed), 1 / p))
        expect(w).toBeCloseTo(1 / p, 10);
    }),
  );

  test('when every cap binds', () =>
    assertForSeeds((seed) => {
      const L = range(60).map((i) => [i < 10 ? 0.1 + i / 1000 : 5 + i]);
      const weights = expectOptimal(L, drawVariances(60, 1, seed), 0.1);
      weights.forEach((w, i) => expect(w).toBeCloseTo(i < 10 ? 0.1 : 0, 10));
    }));

  test('with duplicate assets, which share their weight', () =>
    assertForSeeds((seed) => {
      const [L, d] = [drawLoadings(30, 3, seed), drawVariances(30, 4, seed)];
      const weights = expectOptimal([...L, ...L], [...d, ...d], 0.1);
      expect(weights.slice(30)).toEqual(weights.slice(0, 30));
    }));

  test('with specific variances over eight orders of magnitude', () =>
    assertForSeeds(
      (seed) => void expectOptimal(drawLoadings(400, 3, seed), drawVariances(400, 8, seed), 0.1),
    ));

  test('with whole variances over eight orders of magnitude', () =>
    assertForSeeds((seed) => {
      const d = drawVariances(400, 8, seed);
      expectOptimal(
        drawLoadings(400, 3, seed).map((row, i) => row.map((l) => l * Math.sqrt(d[i]))),
        d,
        0.1,
      );
    }));

  test.each([80, 700])('with k = 315 and %i assets', (p) =>
    assertForSeeds((seed) => void expectOptimal(drawLoadings(p, 315, seed), new Array(p).fill(0.05), 0.1), 2),
  );
});

test('without factors, weights are proportional to precision', () => {
  const weights = expectOptimal([[0], [0], [0]], [1, 2, 4], 1);
  [4 / 7, 2 / 7, 1 / 7].forEach((w, i) => expect(weights[i]).toBeCloseTo(w, 14));
});

test('the gap exposes weights that are not optimal', () => {
  const covariance = {
    loadings: createMatrixFromRows([[0], [0]]),
    specificVariances: new Float64Array([1, 4]),
  };
  const { variance, gap } = checkOptimality(covariance, new Float64Array([0.5, 0.5]), { cap: 1, nu: 0.8 });
  expect(gap).toBeGreaterThanOrEqual(1 - 0.8 / variance);
});

test.each([
  ['a zero variance', [[1], [1]], [0, 1], 1],
  ['NaN', [[NaN], [1]], [1, 1], 1],
  ['a cap that cannot sum to one', [[1], [2]], [1, 1], 0.4],
])('throws solver-failed for %s', (_, L, d, cap) => {
  const solveProblem = () =>
    solveMinimumVariance({ loadings: createMatrixFromRows(L), specificVariances: new Float64Array(d) }, cap);
  expect(captureFinding(solveProblem)).toMatchObject({
    code: 'solver-failed',
    message: expect.stringMatching(/minimum-variance solver/),
  });
});
