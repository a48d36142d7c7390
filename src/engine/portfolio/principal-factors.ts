// Σ = LL' + diag(d) is unchanged by a rotation of L. Rotating it to the principal axes of LL' gives every model
// uncorrelated factors in order of variance, so that exports and contributions by factor are well defined.

import { range, sum } from 'd3-array';
import { getEntry, getRow, scaleRow, transpose, viewRows } from '../../linalg/matrix.ts';
import { computeJacobiEigenpairs } from '../../linalg/eigen.ts';
import { computeGram, multiplyRows } from '../../linalg/products.ts';
import { sumVector } from '../../linalg/vector.ts';
import { RANK_TOLERANCE } from '../pca/spectrum.ts';
import type { FactorCovariance } from '../risk/factor-covariance.ts';
import type { FactorModel } from './result.ts';

export interface PrincipalCovariance extends FactorCovariance {
  /** The root mean square of each column of the loadings: the factor's volatility over one period. */
  factorDeviations: number[];
}

/** Each factor's loadings get a non-negative sum. Factors of zero variance are dropped, but one is always kept. */
export function rotateToPrincipalFactors({
  loadings,
  specificVariances,
}: FactorCovariance): PrincipalCovariance {
  const { values, vectors } = computeJacobiEigenpairs(computeGram(loadings));
  const rank = Math.max(values.filter((value) => value > RANK_TOLERANCE * values[0]).length, 1);
  const rotated = multiplyRows(viewRows(vectors, 0, rank), loadings);
  for (let j = 0; j < rank; j++) if (sumVector(getRow(rotated, j)) < 0) scaleRow(rotated, j, -1);
  return {
    loadings: transpose(rotated),
    specificVariances: specificVariances.slice(),
    factorDeviations: range(rank).map((j) =>
      Math.sqrt(sum(getRow(rotated, j), (x) => x * x) / loadings.rows),
    ),
  };
}

export function convertToFactorModel(
  { loadings, specificVariances, factorDeviations }: PrincipalCovariance,
  securities: string[],
  periodsPerYear: number,
): FactorModel {
  return {
    securities,
    loadings: range(loadings.rows).map((i) =>
      factorDeviations.map((deviation, j) => deviation && getEntry(loadings, i, j) / deviation),
    ),
    factorCovariance: factorDeviations.map((deviation, j) =>
      factorDeviations.map((_, l) => (l === j ? periodsPerYear * deviation ** 2 : 0)),
    ),
    specificVariances: Array.from(specificVariances, (variance) => periodsPerYear * variance),
  };
}
