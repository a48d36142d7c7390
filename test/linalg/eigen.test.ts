import { describe, expect, test } from 'vitest';
import { computeLeadingEigenpairs } from '../../src/engine/pca/spectrum.ts';
import {
  computeJacobiEigenpairs,
  computeJacobiEigenvalues,
  computeLanczosEigenpairs,
  computeLanczosGramEigenpairs,
  computeQrEigenvalues,
} from '../../src/linalg/eigen.ts';
import { createMatrix, getEntry } from '../../src/linalg/matrix.ts';
import { computeGram, multiply, multiplyRows } from '../../src/linalg/products.ts';
import {
  computeMaxDifference,
  createMatrixWithEigenvalues,
  createRandomMatrix,
  tabulateMatrix,
} from '../support/matrices.ts';

const createWithSpectrum = (n, getValue) =>
  createMatrixWithEigenvalues(
    Array.from({ length: n }, (_, i) => getValue(i)),
    n,
  );
const scaleMatrix = (a, factor) =>
  createMatrix(
    a.rows,
    a.columns,
    a.data.map((x) => x * factor),
  );
const createNoiseGram = (n) => computeGram(createRandomMatrix(n + 5, n, n));

const KINDS = {
  noise: createNoiseGram,
  indefinite: (n) => createWithSpectrum(n, (i) => (-1) ** i * (i + 1)),
  'rank-deficient': (n) => computeGram(createRandomMatrix(Math.ceil(n / 3), n, n)),
  'rank one': (n) => computeGram(createRandomMatrix(1, n, n)),
  'tied at the top': (n) => createWithSpectrum(n, (i) => (i < 2 ? 5 : 3 / i)),
  'tied at the top, just above the rest': (n) => createWithSpectrum(n, (i) => (i < 3 ? 1.1 : 1 - i / n)),
  'nearly tied': (n) => createWithSpectrum(n, (i) => (i < 3 ? 5 + i * 1e-11 : 3 / i)),
  'two distinct values': (n) => createWithSpectrum(n, (i) => 1 + (i % 2)),
  identity: (n) => tabulateMatrix(n, n, (i, j) => Number(i === j)),
  zero: (n) => createMatrix(n, n),
  graded: (n) => {
    const a = createNoiseGram(n);
    return tabulateMatrix(n, n, (i, j) => getEntry(a, i, j) * 10 ** ((-40 * (i + j)) / n));
  },
  huge: (n) => scaleMatrix(createNoiseGram(n), 1e300),
  tiny: (n) => scaleMatrix(createNoiseGram(n), 1e-300),
};

function expectEigenpairs(a, { values, vectors }, norm, label) {
  const bound = 8 * Math.max(a.rows, 2) * Number.EPSILON;
  const scaledVectors = tabulateMatrix(vectors.rows, a.rows, (j, i) => values[j] * getEntry(vectors, j, i));
  expect(
    computeMaxDifference(multiply(vectors, a).data, scaledVectors.data),
    `residual, ${label}`,
  ).toBeLessThanOrEqual(bound * norm);
  const identity = KINDS.identity(vectors.rows);
  expect(
    computeMaxDifference(multiplyRows(vectors, vectors).data, identity.data),
    `orthogonality, ${label}`,
  ).toBeLessThanOrEqual(bound);
}

function expectEverySolverAgrees(a, label) {
  const full = computeJacobiEigenpairs(a);
  const norm = Math.max(...full.values.map(Math.abs));
  const bound = 8 * Math.max(a.rows, 2) * Number.EPSILON * norm;
  expectEigenpairs(a, full, norm, label);
  expect(full.values).toEqual(full.values.toSorted().reverse());
  expect(computeMaxDifference(computeQrEigenvalues(a), full.values), label).toBeLessThanOrEqual(bound);
  const k = Math.min(3, a.rows);
  const leading = computeLeadingEigenpairs(a, k);
  expectEigenpairs(a, leading, norm, label);
  expect(computeMaxDifference(leading.values, full.values.slice(0, k)), label).toBeLessThanOrEqual(bound);
}

describe('residuals and orthogonality are at rounding level', () => {
  test('at every size from 1 to 260', () => {
    for (let n = 1; n <= 260; n++) expectEverySolverAgrees(createNoiseGram(n), `n = ${n}`);
  });

  test.each(Object.keys(KINDS))('on a matrix that is %s', (kind) => {
    for (const n of [1, 2, 3, 4, 5, 12, 13, 20, 31, 63, 64, 127, 259])
      expectEverySolverAgrees(KINDS[kind](n), `n = ${n}`);
  });
});

test('Jacobi recovers a known spectrum, with or without vectors', () => {
  const values = [9, 4, 4, 1, 0, -2, -7];
  expect(
    computeMaxDifference(computeJacobiEigenpairs(createMatrixWithEigenvalues(values)).values, values),
  ).toBeLessThan(1e-13);
  expect(
    computeMaxDifference(computeJacobiEigenvalues(createMatrixWithEigenvalues(values)), values),
  ).toBeLessThan(1e-13);
});

test.each([
  [400, 90, 3],
  [90, 251, 10],
  [1000, 315, 15],
])('Lanczos needs no fallback on %i × %i, k = %i, with or without the Gram matrix', (rows, columns, k) => {
  const y = createRandomMatrix(rows, columns);
  const a = computeGram(y);
  const { values } = computeJacobiEigenpairs(a);
  for (const pairs of [computeLanczosEigenpairs(a, k), computeLanczosGramEigenpairs(y, k)]) {
    expectEigenpairs(a, pairs, values[0], 'Lanczos');
    expect(computeMaxDifference(pairs.values, values.slice(0, k))).toBeLessThan(1e-12 * values[0]);
  }
});

test.each([NaN, Infinity, -Infinity])('%s is rejected at any index', (value) => {
  for (const index of [0, 7, 224]) {
    const a = createNoiseGram(15);
    a.data[index] = value;
    for (const solve of [
      computeJacobiEigenpairs,
      computeJacobiEigenvalues,
      computeQrEigenvalues,
      (m) => computeLeadingEigenpairs(m, 2),
    ])
      expect(() => solve(a)).toThrow('NaN');
    expect(computeLanczosGramEigenpairs(a, 2)).toBeUndefined();
  }
});
