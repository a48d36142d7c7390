import { range, sum } from 'd3-array';
import * as fc from 'fast-check';
import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { describe, expect, test } from 'vitest';
import {
  computeErrorInterval,
  computeHeldOutResiduals,
  createErrorEstimator,
  findCoveringScale,
} from '../../../src/engine/pca/cross-validation.ts';
import { decomposeFully } from '../../../src/engine/pca/dual-pca.ts';
import { convertToAngleDeg } from '../../../src/engine/pca/floor.ts';
import { convertToRows, createMatrixFromRows, demeanRows } from '../../../src/linalg/matrix.ts';
import { drawMatrix } from '../../../src/linalg/random.ts';

const drawRows = (p, n, seed) => convertToRows(drawMatrix(p, n, { seed, stream: 0, df: 4 }));

function decomposeRows(rows, demeaned, solver) {
  const returns = createMatrixFromRows(rows);
  return decomposeFully({ returns: demeaned ? demeanRows(returns) : returns, demeaned }, solver);
}

/** Refits without each observation, by another library. NaN where a tie leaves the refit's span undefined. */
function refitResiduals(rows, k, demeaned) {
  const y = new Matrix(rows);
  return range(y.columns).map((t) => {
    const rest = y.clone().removeColumn(t);
    const means = demeaned ? rest.mean('row') : new Array(y.rows).fill(0);
    rest.subColumnVector(means);
    const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(rest.mmul(rest.transpose()), {
      assumeSymmetric: true,
    });
    const values = realEigenvalues.toReversed();
    const heldOut = y.getColumnVector(t).subColumnVector(means);
    const getSquaredScore = (j) => eigenvectorMatrix.getColumnVector(y.rows - 1 - j).dot(heldOut) ** 2;
    if (values[k - 1] - values[k] < 1e-7 * values[0] && getSquaredScore(k - 1) + getSquaredScore(k) > 1e-14)
      return NaN;
    return (
      (heldOut.norm() ** 2 - sum(range(k), getSquaredScore)) * (demeaned ? (y.columns - 1) / y.columns : 1)
    );
  });
}

const SHAPES = {
  'random returns': drawRows,
  'a strong factor': (p, n, seed) => {
    const [factor] = drawRows(1, n, seed + 1);
    return drawRows(p, n, seed).map((row) => row.map((value, t) => value + 30 * factor[t]));
  },
  'a date of zeros': (p, n, seed) => drawRows(p, n, seed).map((row) => row.with(seed % n, 0)),
  'one extreme return': (p, n, seed) =>
    drawRows(p, n, seed).map((row, i) => (i === 0 ? row.with(seed % n, 1e3) : row)),
  'tied eigenvalues': (p, n, seed) => {
    const block = drawRows(p >> 1, n >> 1, seed);
    const zeros = block[0].map(() => 0);
    return [...block.map((row) => [...row, ...zeros]), ...block.map((row) => [...zeros, ...row])];
  },
};

describe('held-out residuals equal a refit without each date', () => {
  test.each(Object.entries(SHAPES))(
    'with %s, for p above and below n, demeaned or not',
    async (_, drawShape) => {
      const size = fc.integer({ min: 8, max: 26 });
      const solver = fc.constantFrom('auto', 'jacobi');
      const checkCase = (p, n, k, demeaned, solver, seed) => {
        const rows = drawShape(p, n, seed);
        const decomposition = decomposeRows(rows, demeaned, solver);
        const residuals = computeHeldOutResiduals(decomposition, k);
        const expected = refitResiduals(rows, k, demeaned);
        const tolerance = 1e-9 * decomposition.gramEigenvalues[0];
        expect(expected.filter(Number.isNaN).length).toBeLessThan(expected.length / 4);
        expected.forEach(
          (value, t) => Number.isNaN(value) || expect(Math.abs(residuals[t] - value)).toBeLessThan(tolerance),
        );
      };
      await fc.assert(
        fc.property(size, size, fc.integer({ min: 1, max: 3 }), fc.boolean(), solver, fc.nat(1e6), checkCase),
        { numRuns: 40 },
      );
    },
  );
});

test('the estimate does not depend on the units of the returns', () => {
  const rows = SHAPES['a strong factor'](60, 30, 1);
  const [expected, ...others] = [1, 1e-60, 1e60].map((unit) =>
    createErrorEstimator(
      decomposeRows(
        rows.map((row) => row.map((value) => value * unit)),
        false,
      ),
    )(3),
  );
  for (const estimates of others)
    estimates.forEach(({ estimatedError }, j) =>
      expect(estimatedError).toBeCloseTo(expected[j].estimatedError, 9),
    );
});

test('an exact fit has a finite estimate and interval', () => {
  const [factor] = drawRows(1, 20, 1);
  const [estimate] = createErrorEstimator(
    decomposeRows(
      range(1, 40).map((loading) => factor.map((value) => loading * value)),
      false,
    ),
  )(1);
  expect(estimate.estimatedError).toBeLessThan(1e-12);
  expect(computeErrorInterval(estimate, false).highDeg).toBeLessThan(0.01);
});

test('at the covering scale, one end of the interval is the true angle', () => {
  const estimate = { estimatedError: 0.3, lowerExponent: 0.2, upperExponent: 0.4 };
  for (const [trueError, end] of [
    [0.05, 'lowDeg'],
    [0.9, 'highDeg'],
  ]) {
    const interval = computeErrorInterval(estimate, false, findCoveringScale(estimate, false, trueError));
    expect(interval[end]).toBeCloseTo(convertToAngleDeg(trueError), 9);
  }
  expect([findCoveringScale(estimate, true, 0.9), computeErrorInterval(estimate, true).highDeg]).toEqual([
    0, 90,
  ]);
});
