/**
 * Weighted asymptotic principal components: divide each asset by its specific deviation, and fit again.
 * The exposures E are then shrunk toward M, the nearest exposures that every asset would share, by the
 * part of their spread that noise explains: M + (E − M)(I − noise × [(E − M)'(E − M)]⁻¹)₊.
 */
import { sum } from 'd3-array';
import { computeJacobiEigenpairs } from '../../linalg/eigen.ts';
import {
  copyMatrix,
  createMatrix,
  getRow,
  scaleRow,
  scaleRows,
  transpose,
  type Matrix,
} from '../../linalg/matrix.ts';
import { allocateMatrix } from '../../linalg/memory.ts';
import { addProduct, computeGram, multiplyRows, sumRowSquares } from '../../linalg/products.ts';
import { scaleEntries } from '../../linalg/rows.ts';
import { pow } from '../../linalg/scalar.ts';
import { addScaled, dot, scaleVector } from '../../linalg/vector.ts';
import { computeComponents, type Components } from '../pca/dual-pca.ts';
import { computeResidualVariances } from '../pca/residuals.ts';
import { getReturns } from '../windows/return-window.ts';
import { getFactorCount, type ModelWindows, type RiskModelFit, type RiskModelOptions } from './risk-model.ts';

const MIN_ASSETS_PER_FACTOR = 4;

export function fitJamesStein(windows: ModelWindows, options: RiskModelOptions): RiskModelFit {
  const returns = getReturns(windows.short);
  return fitShrunkComponents(
    returns,
    new Float64Array(returns.columns).fill(1),
    getFactorCount(windows, options),
    options,
  );
}

export function fitLongJamesStein(windows: ModelWindows, options: RiskModelOptions): RiskModelFit {
  const long = getReturns(windows.long);
  const n = long.columns;
  const recency = Float64Array.from({ length: n }, (_, t) => pow(0.5, (n - 1 - t) / options.halfLife));
  const meanRecency = sum(recency) / n;
  const dateWeights = recency.map((weight) => Math.sqrt(weight / meanRecency));
  const factors = Math.min(options.longFactors, Math.floor(long.rows / MIN_ASSETS_PER_FACTOR));
  return fitShrunkComponents(long, dateWeights, Math.max(factors, 1), options);
}

function fitShrunkComponents(
  Y: Matrix,
  dateWeights: Float64Array,
  k: number,
  options: RiskModelOptions,
): RiskModelFit {
  const { rows: p, columns: n } = Y;
  const Z = allocateMatrix(p, n);

  // Z is Y with its dates weighted and each row divided by `deviations`. Each fit divides further, by its residual's.
  const deviations = new Float64Array(p).fill(1);
  const weightReturns = (): Matrix =>
    scaleEntries(
      Y,
      deviations.map((deviation) => 1 / deviation),
      dateWeights,
      Z,
    );
  const fitWeighted = (variances: Float64Array): { components: Components; residual: Float64Array } => {
    // With the window screens off, a frozen price has no deviation to divide by.
    for (let i = 0; i < p; i++) deviations[i] *= Math.sqrt(variances[i] || options.varianceFloor);
    const components = computeComponents({ returns: weightReturns(), demeaned: false }, k, {
      solver: options.solver,
    });
    const lengths = components.eigenvalues.map((value) => Math.sqrt(value * p * n));
    const residual = computeResidualVariances(
      Z,
      components.directions,
      scaleRows(components.dateVectors, lengths),
    );
    return { components, residual: residual.map((variance) => Math.max(variance, options.varianceFloor)) };
  };
  const { components, residual } = fitWeighted(
    fitWeighted(sumRowSquares(weightReturns()).map((squares) => squares / n)).residual,
  );

  const loadings = scaleRows(transpose(shrinkExposures(components, deviations)), deviations);
  return {
    loadings,
    specificVariances: residual.map((variance, i) => (variance * deviations[i] ** 2 * n) / (n - k)),
  };
}

/** Factors × assets, in the weighted scale, where a shared exposure is proportional to 1/deviation. */
function shrinkExposures(components: Components, deviations: Float64Array): Matrix {
  const { eigenvalues, trace, assetCount: p, dimensionCount: n } = components;
  const k = components.directions.rows;
  const level = deviations.map((deviation) => 1 / deviation);
  scaleVector(level, 1 / Math.sqrt(dot(level, level)));

  const shared = createMatrix(k, p);
  const spread = copyMatrix(components.directions);
  for (let j = 0; j < k; j++) {
    scaleVector(getRow(spread, j), Math.sqrt(p * eigenvalues[j]));
    addScaled(getRow(shared, j), level, dot(level, getRow(spread, j)));
    addScaled(getRow(spread, j), getRow(shared, j), -1);
  }

  const noise = (p * (trace - sum(eigenvalues.subarray(0, k)))) / (n - k);
  const { values, vectors } = computeJacobiEigenpairs(multiplyRows(spread, spread));
  for (let j = 0; j < k; j++) scaleRow(vectors, j, values[j] > noise ? Math.sqrt(1 - noise / values[j]) : 0);
  addProduct(shared, computeGram(vectors), spread);
  return shared;
}
