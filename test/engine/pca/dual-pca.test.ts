import * as fc from 'fast-check';
import { EigenvalueDecomposition } from 'ml-matrix';
import { expect, test } from 'vitest';
import { computeDualPca, computeSpectrum } from '../../../src/engine/pca/dual-pca.ts';
import { computeResiduals, computeResidualVariances } from '../../../src/engine/pca/residuals.ts';
import {
  convertToRows,
  copyMatrix,
  createMatrixFromRows,
  demeanRows,
  getRow,
  transpose,
} from '../../../src/linalg/matrix.ts';
import { multiply } from '../../../src/linalg/products.ts';
import { captureFinding } from '../../support/diagnosis.ts';
import { computeMaxDifference, createRandomMatrix, dot, multiplyNaively } from '../../support/matrices.ts';

const side = fc.oneof(fc.integer({ min: 5, max: 40 }), fc.integer({ min: 110, max: 140 }));
const options = fc.record({
  solver: fc.constantFrom('auto', 'jacobi'),
  demean: fc.boolean(),
  fullSpectrum: fc.boolean(),
});

test('dual PCA agrees with a direct decomposition of YY′, for p above and below n', async () => {
  await fc.assert(
    fc.property(side, side, fc.integer({ min: 1, max: 3 }), options, fc.nat(), (p, n, k, chosen, seed) => {
      const returns = createRandomMatrix(p, n, seed);
      const y = chosen.demean ? demeanRows(copyMatrix(returns)) : returns;
      const direct = new EigenvalueDecomposition(convertToRows(multiplyNaively(y, transpose(y))), {
        assumeSymmetric: true,
      });
      const values = direct.realEigenvalues.toReversed().map((value) => value / (n * p));
      const { eigenvalues, trace, directions, dateVectors } = computeDualPca(returns, k, chosen);

      const kept = chosen.fullSpectrum ? Math.min(p, n - Number(chosen.demean)) : k;
      expect(computeMaxDifference(eigenvalues, values.slice(0, kept))).toBeLessThan(1e-12);
      expect(trace).toBeCloseTo(
        values.reduce((sum, value) => sum + value),
        11,
      );
      for (let j = 0; j < k; j++) {
        const vector = direct.eigenvectorMatrix.getColumn(p - 1 - j);
        const sign = Math.sign(vector.reduce((sum, value) => sum + value));
        expect(
          computeMaxDifference(
            getRow(directions, j),
            vector.map((value) => sign * value),
          ),
        ).toBeLessThan(1e-9);
        const image = convertToRows(y).map(
          (series) => dot(series, getRow(dateVectors, j)) / Math.sqrt(n * p * values[j]),
        );
        expect(computeMaxDifference(getRow(directions, j), image)).toBeLessThan(1e-10);
      }
    }),
    { numRuns: 60 },
  );
});

test('the input matrix is not modified', () => {
  const returns = createRandomMatrix(30, 20);
  computeDualPca(returns, 2, { demean: true });
  expect(returns).toEqual(createRandomMatrix(30, 20));
});

test('a k above the dimensions or the rank is rejected', () => {
  expect(
    captureFinding(() => computeDualPca(createRandomMatrix(50, 4), 3, { demean: true })).message,
  ).toContain('at most 2 factors, not 3');
  for (const size of [10, 40, 200]) {
    const rankTwo = multiply(createRandomMatrix(size, 2, 1), createRandomMatrix(2, size, 2));
    expect(captureFinding(() => computeDualPca(rankTwo, 3)).message).toContain(
      'only 2 independent directions',
    );
    expect(computeSpectrum({ returns: rankTwo, demeaned: false }).eigenvalues).toHaveLength(size);
  }
});

test('a NaN in the returns is rejected', () => {
  expect(
    captureFinding(() =>
      computeDualPca(
        createMatrixFromRows([
          [1, NaN],
          [2, 3],
        ]),
        1,
      ),
    ).message,
  ).toContain('missing or infinite');
});

test('residuals are orthogonal to the directions and hold the rest of the trace', () => {
  const returns = createRandomMatrix(150, 31);
  const { directions, eigenvalues, trace } = computeDualPca(returns, 3);
  const residuals = computeResiduals(returns, directions);
  expect(Math.max(...multiply(directions, residuals).data.map(Math.abs))).toBeLessThan(1e-12);
  const variances = computeResidualVariances(returns, directions);
  expect(
    computeMaxDifference(
      variances,
      convertToRows(residuals).map((series) => dot(series, series) / 31),
    ),
  ).toBeLessThan(1e-13);
  expect(variances.reduce((sum, value) => sum + value) / 150).toBeCloseTo(
    eigenvalues.reduce((rest, value) => rest - value, trace),
    12,
  );
});
