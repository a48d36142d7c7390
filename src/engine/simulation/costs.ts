import { factorCholesky, solveCholesky } from '../../linalg/cholesky.ts';
import {
  copyMatrix,
  createMatrix,
  getEntry,
  scaleRows,
  transpose,
  viewAsRow,
  type Matrix,
} from '../../linalg/matrix.ts';
import { computeGram, multiply, sumRowSquares } from '../../linalg/products.ts';
import { computeResidualVariances } from '../pca/residuals.ts';
import { multiplyLoadings, type FactorCovariance } from '../risk/factor-covariance.ts';
import { drawRelativeVolatilities, type SimulatedPath } from './draws.ts';
import type { WindowFit } from './fit.ts';
import type { TruthComparison } from './ground-truth.ts';

/** Volatilities of the fully invested long-short minimum-variance portfolio, on a date without a spike. */
export function computePortfolioVolatilities(
  path: SimulatedPath,
  { spectrum, window: { returns }, loadings, directions }: WindowFit,
): Record<'forecastVolatility' | 'trueVolatility' | 'bestVolatility', number> {
  const deviations = spectrum.eigenvalues
    .slice(0, directions.rows)
    .map((theta) => Math.sqrt(theta * returns.rows));
  const estimate = {
    loadings: transpose(scaleRows(copyMatrix(directions), deviations)),
    specificVariances: computeResidualVariances(returns, directions),
  };
  const truth = createTrueCovariance(path, loadings);
  const weights = solveUnconstrainedWeights(estimate);
  return {
    forecastVolatility: computeVolatility(weights, estimate),
    trueVolatility: computeVolatility(weights, truth),
    bestVolatility: computeVolatility(solveUnconstrainedWeights(truth), truth),
  };
}

/**
 * The fraction of the factor volatility of true direction b_j that remains after selling its projection on the
 * sample directions in `hedgeIndexes`.
 */
export function computeResidualRisk(
  { overlaps, variances }: TruthComparison,
  j: number,
  hedgeIndexes: number[],
): number {
  if (j >= variances.length) return 0;
  let residualVariance = 0;
  for (let i = 0; i < variances.length; i++) {
    let exposure = i === j ? 1 : 0;
    for (const hedgeIndex of hedgeIndexes)
      exposure -= getEntry(overlaps, hedgeIndex, j) * getEntry(overlaps, hedgeIndex, i);
    residualVariance += variances[i] * exposure * exposure;
  }
  return Math.sqrt(residualVariance / variances[j]);
}

function createTrueCovariance(path: SimulatedPath, loadings: Matrix): FactorCovariance {
  const { factors: k, specificVolatility, sectorCorrelation } = path.population.settings;
  const sectorCount = path.sectorShocks?.rows ?? 0;
  const multipliers = drawRelativeVolatilities(path, 0, loadings.rows);
  const volatilities = multipliers.map((multiplier) => multiplier * specificVolatility);
  const factorLoadings = multiply(loadings, path.population.factorRoot);
  const exposures = createMatrix(loadings.rows, k + sectorCount);
  for (let i = 0; i < loadings.rows; i++) {
    for (let j = 0; j < k; j++) exposures.data[i * exposures.stride + j] = getEntry(factorLoadings, i, j);
    if (sectorCount)
      exposures.data[i * exposures.stride + k + (i % sectorCount)] =
        volatilities[i] * Math.sqrt(sectorCorrelation);
  }
  const specificVariances = volatilities.map(
    (volatility) => volatility * volatility * (1 - sectorCorrelation),
  );
  return { loadings: exposures, specificVariances };
}

/** Σ⁻¹1 by the Woodbury identity, scaled to sum to 1. */
function solveUnconstrainedWeights({ loadings, specificVariances }: FactorCovariance): Float64Array {
  const precisions = specificVariances.map((variance) => 1 / variance);
  const capacitance = computeGram(scaleRows(copyMatrix(loadings), precisions.map(Math.sqrt)));
  for (let j = 0; j < capacitance.rows; j++) capacitance.data[j * capacitance.stride + j] += 1;
  factorCholesky(capacitance);
  const exposures = multiply(viewAsRow(precisions), loadings).data;
  solveCholesky(capacitance, exposures);
  const weights = multiplyLoadings(loadings, exposures).map((common, i) => (1 - common) * precisions[i]);
  const sum = weights.reduce((total, weight) => total + weight);
  return weights.map((weight) => weight / sum);
}

function computeVolatility(weights: Float64Array, { loadings, specificVariances }: FactorCovariance): number {
  const [factorVariance] = sumRowSquares(multiply(viewAsRow(weights), loadings));
  return Math.sqrt(
    weights.reduce((sum, weight, i) => sum + weight * weight * specificVariances[i], factorVariance),
  );
}
