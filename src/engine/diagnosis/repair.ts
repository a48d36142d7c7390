import { range } from 'd3-array';
import { getRow, viewColumns } from '../../linalg/matrix.ts';
import { allocateMatrix, copyToScratch, withScratch } from '../../linalg/memory.ts';
import { computeGram } from '../../linalg/products.ts';
import { scaleEntries } from '../../linalg/rows.ts';
import { addScaled, sumVector } from '../../linalg/vector.ts';
import type { Solver } from '../../settings/schema.ts';
import { tryCompute } from '../errors.ts';
import { divideByDeviations, estimateDateVariances } from '../pca/date-rescaling.ts';
import { decomposeFully } from '../pca/dual-pca.ts';
import type { PanelWindow } from '../windows/panel-window.ts';
import { createReturnWindow, getAssetCount, getReturns } from '../windows/return-window.ts';
import {
  assessWindow,
  computeLeadingDiagnostics,
  findDominantAssets,
  MAX_DATE_VARIANCE_RATIO,
  measureSerialCorrelation,
  type Assessment,
  type LeadingDiagnostics,
} from './assess.ts';

export interface WindowRepair {
  window: PanelWindow;
  assessment: Assessment;
  /** In the order of removal. */
  removedAssetIndexes: number[];
  datesRescaled: boolean;
  /** If not null, the window is y_t − ρ·y_{t−1} for this ρ, and lacks the first date. */
  serialCorrelationRemoved: number | null;
}

const MAX_FILTER_ITERATIONS = 6;
const RHO_TOLERANCE = 0.01;
const MAX_REMOVED_COUNT = 100;
const MAX_REMOVED_FRACTION = 0.2;
/** With fewer, the factors fit some dates exactly, rescaling amplifies those, and the floors collapse toward zero. */
export const MIN_ASSETS_PER_FACTOR = 8;

/**
 * Removes any serial correlation; then removes dominant assets and rescales the dates, repeatedly, since one violation can mask the next. Returns undefined
 * if there is none, or if the remainder cannot be decomposed. Overwrites `window.gramMatrix`.
 */
export function repairWindow(
  window: PanelWindow,
  original: Assessment,
  solver: Solver,
): WindowRepair | undefined {
  let leading: LeadingDiagnostics = original;
  const k = leading.loadingShares.length;
  const maxRemovedCount = Math.min(
    MAX_REMOVED_COUNT,
    Math.ceil(MAX_REMOVED_FRACTION * getAssetCount(window)),
  );
  const removedAssetIndexes: number[] = [];
  let remaining = window;
  let rescaled: PanelWindow | undefined;
  return tryCompute(() => {
    const filtered = original.serialCorrelation.passed
      ? undefined
      : removeSerialCorrelation(window, original.serialCorrelation.value, k, solver);
    if (filtered) {
      remaining = filtered.window;
      leading = computeLeadingDiagnostics(remaining, k, solver);
    }
    for (;;) {
      const dominant = findDominantAssets(leading.loadingShares).slice(
        0,
        maxRemovedCount - removedAssetIndexes.length,
      );
      const hasSpike = leading.dateVariances.ratio > MAX_DATE_VARIANCE_RATIO;
      const startsRescaling = !rescaled && hasSpike && getAssetCount(remaining) >= MIN_ASSETS_PER_FACTOR * k;
      if (dominant.length === 0 && !startsRescaling) break;
      remaining = dominant.reduce(removeAsset, remaining);
      removedAssetIndexes.push(...dominant);
      if (startsRescaling || rescaled) rescaled = rescaleDates(remaining, k, solver, rescaled);
      leading = withScratch(() => computeLeadingDiagnostics(rescaled ?? remaining, k, solver));
    }
    const repaired = rescaled ?? remaining;
    if (repaired === window) return undefined;
    const assessment = assessWindow(repaired, leading, solver);
    return {
      window: repaired,
      assessment,
      removedAssetIndexes,
      datesRescaled: !!rescaled,
      serialCorrelationRemoved: filtered?.rho ?? null,
    };
  }).value;
}

/**
 * y_t − ρ·y_{t−1}, which keeps the loadings. The leading components absorb some of the correlated noise, so the
 * residuals understate ρ: it is raised by what each attempt leaves.
 */
function removeSerialCorrelation(
  window: PanelWindow,
  initialRho: number,
  k: number,
  solver: Solver,
): { window: PanelWindow; rho: number } {
  const { rows, columns } = window.returns;
  const applyFilter = (rho: number): PanelWindow => {
    const filtered = copyToScratch(viewColumns(window.returns, 1, columns));
    for (let i = 0; i < rows; i++)
      addScaled(getRow(filtered, i), getRow(window.returns, i).subarray(0, -1), -rho);
    return { ...window, ...createReturnWindow(filtered, window.demeaned) };
  };
  let rho = initialRho;
  for (let iteration = 0; iteration < MAX_FILTER_ITERATIONS; iteration++) {
    const { value } = withScratch(() =>
      measureSerialCorrelation(decomposeFully(applyFilter(rho), solver), k),
    );
    if (Math.abs(value) < RHO_TOLERANCE) break;
    rho = Math.min(Math.max(rho + value, -1), 1);
  }
  return { window: applyFilter(rho), rho };
}

/** Downdates `gramMatrix` in place, and leaves `returns` unchanged. */
function removeAsset(window: PanelWindow, assetIndex: number): PanelWindow {
  const { returns, gramMatrix, rowIndexes = Int32Array.from(range(returns.rows)) } = window;
  const rowIndex = Array.from(window.assetIndexes).indexOf(assetIndex);
  if (gramMatrix) {
    const removed = getRow(returns, rowIndex);
    const { rows: n, data } = gramMatrix;
    for (let s = 0; s < n; s++) for (let t = 0; t < n; t++) data[s * n + t] -= removed[s] * removed[t];
  }
  return { ...window, rowIndexes: rowIndexes.filter((i) => i !== rowIndex) };
}

/**
 * Divides each date by its specific volatility relative to the window's, which keeps the units of returns.
 * If `reusableWindow` is given, its `returns` and `gramMatrix` buffers are overwritten.
 */
function rescaleDates(
  window: PanelWindow,
  k: number,
  solver: Solver,
  reusableWindow?: PanelWindow,
): PanelWindow {
  const { rows, columns: n } = window.returns;
  const gramMatrix = window.gramMatrix ?? withScratch(() => computeGram(getReturns(window)));
  // Any vector of a repeated eigenvalue gives equally good weights, so `mayTie` is false.
  const variances = estimateDateVariances(gramMatrix, k, solver, false);
  const meanVariance = sumVector(variances) / n;
  const ratios = variances.map((variance) => variance / meanVariance);
  const weights = ratios.map((ratio) => 1 / Math.sqrt(ratio));
  const returns = reusableWindow?.returns ?? allocateMatrix(rows, n);
  return {
    ...window,
    returns: scaleEntries(window.returns, new Float64Array(rows).fill(1), weights, returns),
    gramMatrix:
      window.gramMatrix &&
      divideByDeviations(gramMatrix, ratios, reusableWindow?.gramMatrix ?? allocateMatrix(n, n)),
  };
}
