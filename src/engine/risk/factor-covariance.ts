import { median } from 'd3-array';
import { factorCholesky } from '../../linalg/cholesky.ts';
import { createMatrix, viewAsRow, type Matrix } from '../../linalg/matrix.ts';
import { multiply, multiplyColumns, multiplyRows } from '../../linalg/products.ts';
import { scaleVector, sumVector } from '../../linalg/vector.ts';
import { EngineError } from '../errors.ts';
import { computeResidualVariances } from '../pca/residuals.ts';

/** Σ = LL' + diag(d), never formed. */
export interface FactorCovariance {
  /** L: assets × factors. */
  loadings: Matrix;
  /** d: each asset's specific variance. */
  specificVariances: Float64Array;
}

/** L'w: a portfolio's exposure to each factor. */
export function computeExposures(loadings: Matrix, weights: Float64Array): Float64Array {
  return multiplyColumns(createMatrix(weights.length, 1, weights), loadings).data;
}

/** Lx: each asset's covariance with a portfolio of exposures x, through the factors. */
export function multiplyLoadings(loadings: Matrix, exposures: Float64Array): Float64Array {
  return multiplyRows(viewAsRow(exposures), loadings).data;
}

/** Σ = GΣ_f G' + diag(d) for orthonormal directions G (here as rows), with f = G'Y and Σ_f = ff'/n. */
export function createCovarianceFromDirections(
  returns: Matrix,
  directions: Matrix,
  varianceFloor: number,
): FactorCovariance {
  const factorReturns = multiply(directions, returns);
  const root = multiplyRows(factorReturns, factorReturns);
  scaleVector(root.data, 1 / returns.columns);
  if (!factorCholesky(root))
    throw new EngineError({
      code: 'rank-too-low',
      matrix: 'factor-covariance',
      factorCount: directions.rows,
    });
  const specificVariances = computeResidualVariances(returns, directions, factorReturns);
  clampToMedianFraction(specificVariances, varianceFloor);
  return { loadings: multiplyColumns(directions, root), specificVariances };
}

function clampToMedianFraction(variances: Float64Array, fraction: number): void {
  // The median is at most twice the mean, so it seldom has to be computed.
  const upperBound = (2 * fraction * sumVector(variances)) / variances.length;
  if (variances.every((variance) => variance >= upperBound)) return;
  const minVariance = fraction * (median(variances) ?? 0);
  for (let i = 0; i < variances.length; i++) variances[i] = Math.max(variances[i], minVariance);
}
