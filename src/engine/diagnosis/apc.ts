// Asymptotic principal components: with V the leading eigenvectors of G = Y'Y/p, the factor histories are
// F = √n V and the loadings B = YF/n. Only their span is identified.

import { median, range, sum } from 'd3-array';
import { factorCholesky, solveCholesky } from '../../linalg/cholesky.ts';
import { createMatrix, getEntry, getRow, scaleRow, type Matrix } from '../../linalg/matrix.ts';
import { allocateMatrix, copyToScratch } from '../../linalg/memory.ts';
import { computeGram, multiplyRows, sumRowSquares } from '../../linalg/products.ts';
import type { FitSettings } from '../../settings/diagnosis.ts';
import type { Solver } from '../../settings/schema.ts';
import { EngineError } from '../errors.ts';
import type { Panel } from '../panel/panel.ts';
import { gatherReturns, type DateRange } from '../panel/returns.ts';
import { computeComponents } from '../pca/dual-pca.ts';
import { computeResidualVariances } from '../pca/residuals.ts';
import { computeLeadingEigenpairs, requireFactorCapacity, requireRank } from '../pca/spectrum.ts';
import type { FactorCovariance } from '../risk/factor-covariance.ts';
import { findExclusionCause } from '../windows/eligibility.ts';
import {
  createReturnWindow,
  getReturns,
  getUnscaledReturns,
  type ReturnWindow,
} from '../windows/return-window.ts';

/** Loadings are in units of return. A specific variance is a mean squared residual. */
export interface ApcFit extends FactorCovariance {
  /** k × n, each row with a mean square of 1. */
  histories: Matrix;
  /** Each asset's mean squared return. */
  totalVariances: Float64Array;
}

/** Relative to the median: an asset that the factors fit exactly must not get an infinite weight. */
const MIN_VARIANCE_RATIO = 1e-4;
export const MIN_OBSERVED_FRACTION = 0.5;

export function fitPlainApc(window: ReturnWindow, k: number, solver: Solver): ApcFit {
  return regressOnFactors(computeComponents(window, k, { solver }).dateVectors, window);
}

/** Fits, divides each asset by its residual deviation, and fits again. */
export function fitWeightedApc(window: ReturnWindow, k: number, solver: Solver): ApcFit {
  const variances = computeResidualVariances(
    getReturns(window),
    computeComponents(window, k, { solver }).directions,
  );
  const minVariance = MIN_VARIANCE_RATIO * (median(variances) ?? 0) || 1;
  const scaled = copyToScratch(getReturns(window));
  variances.forEach((variance, i) => scaleRow(scaled, i, 1 / Math.sqrt(Math.max(variance, minVariance))));
  const weighted = { ...createReturnWindow(scaled, false), demeaned: window.demeaned };
  return regressOnFactors(computeComponents(weighted, k, { solver }).dateVectors, window);
}

/** F = √n V. */
function computeFactorReturns(dateVectors: Matrix): Matrix {
  const { rows: k, columns: n } = dateVectors;
  const histories = createMatrix(k, n);
  for (let j = 0; j < k; j++)
    getRow(dateVectors, j).forEach((v, t) => (histories.data[j * n + t] = v * Math.sqrt(n)));
  return histories;
}

/** Flips signs in place, so that each factor's loadings have a non-negative sum. */
function orientFactors(model: ApcFit): ApcFit {
  const { histories, loadings } = model;
  for (let j = 0; j < histories.rows; j++) {
    if (sum(model.totalVariances, (_, i) => getEntry(loadings, i, j)) >= 0) continue;
    scaleRow(histories, j, -1);
    for (let offset = j; offset < loadings.data.length; offset += loadings.stride)
      loadings.data[offset] *= -1;
  }
  return model;
}

/** The loadings are in units of return, even for a standardised window. */
function regressOnFactors(dateVectors: Matrix, window: ReturnWindow): ApcFit {
  return orientFactors(regressOnHistories(computeFactorReturns(dateVectors), getUnscaledReturns(window)));
}

/** Least squares for each row of `returns`. The rows of `histories` are orthogonal, with a mean square of 1. */
export function regressOnHistories(histories: Matrix, returns: Matrix): ApcFit {
  const n = returns.columns;
  const loadings = multiplyRows(returns, histories);
  for (let offset = 0; offset < loadings.data.length; offset++) loadings.data[offset] /= n;
  const totalVariances = sumRowSquares(returns).map((squares) => squares / n);
  const common = sumRowSquares(loadings);
  const specificVariances = totalVariances.map((total, i) => Math.max(total - common[i], 0));
  return { histories, loadings, specificVariances, totalVariances };
}

// Unbalanced APC: entry (s, t) of G is the mean of y_is·y_it over the assets observed on both dates, and each asset's loadings
// come from a regression on the dates that it has. No gap is filled. The floor's theorem does not cover this.

/** Assets observed on MIN_OBSERVED_FRACTION of the dates, and on more than k + 1, that pass the screens on those. */
export function findPartiallyObservedAssets(
  panel: Panel,
  candidates: Int32Array | undefined,
  { from, to }: DateRange,
  { factors, screens }: FitSettings,
): number[] {
  const minObservationCount = Math.min(Math.max(MIN_OBSERVED_FRACTION * (to - from), factors + 2), to - from);
  return Array.from(candidates ?? panel.assets.keys()).filter((assetIndex) => {
    const cause = findExclusionCause(panel, assetIndex, { from, to }, screens);
    if (cause !== 'missing') return cause === undefined;
    const returns = gatherReturns(panel, [assetIndex], { from, to }).data;
    const observed = range(from, to).filter((t) => Number.isFinite(returns[t - from]));
    if (observed.length < minObservationCount) return false;
    const causes = observed.map((t) =>
      findExclusionCause(panel, assetIndex, { from: t, to: t + 1 }, screens),
    );
    return !causes.includes('extreme') && 2 * causes.filter(Boolean).length <= observed.length;
  });
}

/** `returns` has NaN for its gaps, and is overwritten. */
export function fitUnbalancedApc(
  returns: Matrix,
  { factors: k, demean, standardize, solver }: FitSettings,
): ApcFit {
  const { rows: p, columns: n } = returns;
  requireFactorCapacity(k, p, n - Number(demean));
  const observed = zeroGaps(returns, demean);
  const scaled = standardize ? copyToScratch(returns) : returns;
  // Gaps are zeros, so each row's root mean square is taken over its observed dates alone.
  if (standardize)
    sumRowSquares(returns).forEach((squares, i) =>
      scaleRow(scaled, i, squares && Math.sqrt(sum(getRow(observed, i)) / squares)),
    );
  const [products, counts] = [computeGram(scaled), computeGram(observed)];
  if (counts.data.includes(0)) throw new EngineError({ code: 'too-sparse', cause: 'disjoint-dates' });
  products.data.forEach((product, offset) => (products.data[offset] = product / counts.data[offset]));
  const { values, vectors } = computeLeadingEigenpairs(products, k, solver);
  requireRank(k, values);

  const model = {
    histories: computeFactorReturns(vectors),
    loadings: createMatrix(p, k),
    specificVariances: new Float64Array(p),
    totalVariances: new Float64Array(p),
  };
  for (let i = 0; i < p; i++) regressAsset(model, i, getRow(returns, i), getRow(observed, i));
  return orientFactors(model);
}

/** Zeros drop out of every product. Returns the 0/1 mask of observed entries. */
function zeroGaps(returns: Matrix, demean: boolean): Matrix {
  const observed = allocateMatrix(returns.rows, returns.columns);
  for (let i = 0; i < returns.rows; i++) {
    const [values, mask] = [getRow(returns, i), getRow(observed, i)];
    let [total, count] = [0, 0];
    for (let t = 0; t < values.length; t++) {
      count += mask[t] = Number(Number.isFinite(values[t]));
      if (mask[t]) total += values[t];
    }
    const centre = demean ? total / count : 0;
    for (let t = 0; t < values.length; t++) values[t] = mask[t] ? values[t] - centre : 0;
  }
  return observed;
}

function regressAsset(model: ApcFit, i: number, returns: Float64Array, observed: Float64Array): void {
  const { histories } = model;
  const k = histories.rows;
  const normal = createMatrix(k, k);
  const moments = new Float64Array(k);
  let [squares, count] = [0, 0];
  for (let t = 0; t < returns.length; t++) {
    if (!observed[t]) continue;
    count++;
    squares += returns[t] ** 2;
    for (let j = 0; j < k; j++) {
      moments[j] += getEntry(histories, j, t) * returns[t];
      for (let l = 0; l <= j; l++)
        normal.data[j * k + l] += getEntry(histories, j, t) * getEntry(histories, l, t);
    }
  }
  if (!factorCholesky(normal)) throw new EngineError({ code: 'too-sparse', cause: 'singular-regression' });
  const loadings = solveCholesky(normal, moments.slice());
  model.loadings.data.set(loadings, i * k);
  const explained = loadings.reduce((total, loading, j) => total + loading * moments[j], 0);
  model.totalVariances[i] = squares / count;
  model.specificVariances[i] = Math.max(squares - explained, 0) / count;
}
