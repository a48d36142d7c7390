// A window's floors, and the measurements that test their assumptions. checks.ts compares them with the thresholds.

import { mean, quantileSorted, sum } from 'd3-array';
import { getEntry, getRow } from '../../linalg/matrix.ts';
import type { Solver } from '../../settings/schema.ts';
import { createErrorEstimator, type ErrorEstimate } from '../pca/cross-validation.ts';
import {
  computeComponents,
  decomposeFully,
  type Components,
  type FullDecomposition,
} from '../pca/dual-pca.ts';
import { estimateFactorCounts, type FactorCounts } from '../pca/factor-count.ts';
import { hasRepeatedEigenvalue, RANK_TOLERANCE } from '../pca/spectrum.ts';
import type { PanelWindow } from '../windows/panel-window.ts';
import { sumDateSquares } from '../windows/return-window.ts';
import { compareHalves, type SplitHalf } from './split-half.ts';

/** An asset with a larger fraction of a direction's squared entries is reported. */
export const CONCENTRATED_FRACTION = 0.25;
/** With a larger fraction, the component is that asset and not a factor. */
export const DOMINANT_FRACTION = 0.5;
/** The fraction of dates whose mean residual variance is compared with the median. */
export const TOP_DATE_FRACTION = 0.08;
/** Above this ratio, specific variance is too uneven for the floor. */
export const MAX_DATE_VARIANCE_RATIO = 3;

/** Above this, neighbouring dates share their noise, and holding one out no longer separates noise from signal. */
export const MAX_SERIAL_CORRELATION = 0.2;

export interface SerialCorrelation {
  passed: boolean;
  /** ρ = Σ E_t·E_{t+1} / Σ E_t·E_t, for the residuals E. */
  value: number;
  /** On |ρ|. */
  limit: number;
}

export interface LoadingShare {
  assetIndex: number;
  /** The asset's entry of h_j, squared. */
  fraction: number;
}

export interface DateVariances {
  /** The mean squared residual on each date. */
  variances: Float64Array;
  median: number;
  /** The mean of the top dates over the median. */
  ratio: number;
}

/** What the leading components alone show: enough to decide on a repair. */
export interface LeadingDiagnostics {
  components: Components;
  /** For each direction, its largest asset and any other above CONCENTRATED_FRACTION, largest first. */
  loadingShares: LoadingShare[][];
  dateVariances: DateVariances;
}

export interface Assessment extends LeadingDiagnostics {
  estimates: ErrorEstimate[];
  /** The estimates that another k would give. */
  estimateErrors(k: number): ErrorEstimate[];
  serialCorrelation: SerialCorrelation;
  factorCounts: FactorCounts | null;
  splitHalves: SplitHalf[] | null;
}

export function computeLeadingDiagnostics(
  window: PanelWindow,
  k: number,
  solver: Solver,
  mayTie = false,
): LeadingDiagnostics {
  const components = computeComponents(window, k, { solver, mayTie });
  return {
    components,
    loadingShares: Array.from({ length: k }, (_, j) =>
      findLoadingShares(getRow(components.directions, j), window),
    ),
    dateVariances: computeResidualVarianceByDate(sumDateSquares(window), components),
  };
}

export function assessWindow(window: PanelWindow, leading: LeadingDiagnostics, solver: Solver): Assessment {
  const k = leading.loadingShares.length;
  const decomposition = decomposeFully(window, solver);
  const { eigenvalues } = decomposition;
  if (hasRepeatedEigenvalue(eigenvalues, k)) leading = computeLeadingDiagnostics(window, k, solver, true);
  const estimateErrors = createErrorEstimator(decomposition);
  return {
    ...leading,
    components: { ...leading.components, eigenvalues },
    estimates: estimateErrors(k),
    estimateErrors,
    serialCorrelation: measureSerialCorrelation(decomposition, k),
    factorCounts: estimateFactorCounts(decomposition),
    splitHalves: compareHalves(window, k, solver),
  };
}

export function measureSerialCorrelation(
  { scores, gramEigenvalues, assetCount, dimensionCount }: FullDecomposition,
  k: number,
): SerialCorrelation {
  // The residuals' products E_s·E_t are those of the scores past the first k.
  const { rows: n, columns, stride, data } = scores;
  let lagged = 0;
  for (let offset = 0; offset < (n - 1) * stride; offset += stride)
    for (let i = k; i < columns; i++) lagged += data[offset + i] * data[offset + stride + i];
  const total = sum(gramEigenvalues.subarray(k));
  const value = total > RANK_TOLERANCE * gramEigenvalues[0] ? lagged / total : 0;
  // In a very small window, chance or the removal of the factors alone can exceed the usual limit.
  const chanceLimit = 3 / Math.sqrt((assetCount - k) * (dimensionCount - k));
  const projectionLimit = (n - dimensionCount + k) / (dimensionCount - k);
  const limit = Math.max(MAX_SERIAL_CORRELATION, chanceLimit, projectionLimit);
  return { passed: Math.abs(value) <= limit, value, limit };
}

/** The assets that are each a component of their own. */
export function findDominantAssets(loadingShares: LoadingShare[][]): number[] {
  const dominated = loadingShares.filter(([{ fraction }]) => fraction > DOMINANT_FRACTION);
  return [...new Set(dominated.map(([{ assetIndex }]) => assetIndex))];
}

export function getTopDateCount(dateCount: number): number {
  return Math.max(1, Math.round(TOP_DATE_FRACTION * dateCount));
}

/** `dateSquares` is the diagonal of Y'Y, of which component j explains np·θ_j·v_jt². */
export function computeResidualVarianceByDate(
  dateSquares: Float64Array,
  components: Components,
): DateVariances {
  const { eigenvalues, dateVectors, assetCount, trace } = components;
  const n = dateSquares.length;
  const variances = dateSquares.map((total, t) => {
    let residual = total / assetCount;
    for (let j = 0; j < dateVectors.rows; j++)
      residual -= n * eigenvalues[j] * getEntry(dateVectors, j, t) ** 2;
    return Math.max(residual, RANK_TOLERANCE * trace);
  });
  const sorted = variances.toSorted();
  const median = quantileSorted(Array.from(sorted), 0.5) ?? NaN;
  return { variances, median, ratio: (mean(sorted.subarray(n - getTopDateCount(n))) ?? NaN) / median };
}

export function findLoadingShares(
  direction: Float64Array,
  { assetIndexes, rowIndexes }: Pick<PanelWindow, 'assetIndexes' | 'rowIndexes'>,
): LoadingShare[] {
  const concentrated: number[] = [];
  let largest = 0;
  for (let i = 0; i < direction.length; i++) {
    const fraction = direction[i] ** 2;
    if (fraction > CONCENTRATED_FRACTION) concentrated.push(i);
    if (fraction > direction[largest] ** 2) largest = i;
  }
  return (concentrated.length > 0 ? concentrated : [largest])
    .map((i) => ({ assetIndex: assetIndexes[rowIndexes?.[i] ?? i], fraction: direction[i] ** 2 }))
    .sort((a, b) => b.fraction - a.fraction);
}
