import { range } from 'd3-array';
import { factorCholesky, solveCholesky } from '../../linalg/cholesky.ts';
import { computeJacobiEigenpairs, type Eigenpairs } from '../../linalg/eigen.ts';
import {
  demeanRows,
  getEntry,
  getRow,
  scaleRow,
  transpose,
  viewColumns,
  type Matrix,
} from '../../linalg/matrix.ts';
import { copyToScratch } from '../../linalg/memory.ts';
import { multiply, multiplyRows } from '../../linalg/products.ts';
import { dot } from '../../linalg/vector.ts';
import type { FullDecomposition } from '../pca/dual-pca.ts';
import { clampUnit } from '../pca/floor.ts';
import type { SimulatedPath } from './draws.ts';
import type { PathFit } from './fit.ts';
import type { Population } from './population.ts';

/** A fit compared with the true directions b_i, the eigenvectors of BΣ_f B'. */
export interface TruthComparison {
  /** h_j·b_i in row j, column i. Each h_j is signed to agree with its own b_j, or else the last. */
  overlaps: Matrix;
  /** The variance along each b_i. */
  variances: Float64Array;
}

/** total = 1 − (h_j·b_j)² = outOfSubspace + inSubspace, and rotation = inSubspace/‖Πh_j‖². */
type DirectionErrors = Record<'total' | 'outOfSubspace' | 'inSubspace' | 'rotation', number>;

/** With LL' = Σ_f and (μ, c) the eigenpairs of L'B'BL, the true directions are b = BLc/√μ. */
export function compareWithTruth({ exposures, loadingGram }: PathFit, factorRoot: Matrix): TruthComparison {
  const { values, vectors } = computeJacobiEigenpairs(loadingGram, factorRoot);
  for (let i = 0; i < values.length; i++)
    scaleRow(vectors, i, (getEntry(vectors, i, i) < 0 ? -1 : 1) / Math.sqrt(values[i]));
  const overlaps = multiplyRows(multiply(exposures, factorRoot), vectors);
  for (let j = 0; j < overlaps.rows; j++) {
    if (getEntry(overlaps, j, Math.min(j, overlaps.columns - 1)) < 0) scaleRow(overlaps, j, -1);
  }
  return { overlaps, variances: values };
}

/** The errors of h_j in sin² units. A direction beyond the true k has no b_j, so its total error is 1. */
export function computeDirectionErrors(overlaps: Matrix, j: number): DirectionErrors {
  const aligned = j < overlaps.columns ? getEntry(overlaps, j, j) ** 2 : 0;
  let inSubspace = 0;
  for (let i = 0; i < overlaps.columns; i++) if (i !== j) inSubspace += getEntry(overlaps, j, i) ** 2;
  const [total, outOfSubspace] = [clampUnit(1 - aligned), clampUnit(1 - aligned - inSubspace)];
  const rotation = j < overlaps.columns ? inSubspace / (inSubspace + aligned) : 1;
  return { total, outOfSubspace, inSubspace, rotation };
}

/** (nλ_j, w_j): the eigenpairs of G_B^½ FF' G_B^½, for the factor returns that were drawn. */
export function computeRealisedStrengths(path: SimulatedPath, dateCount: number): Eigenpairs {
  const f = getFactorHistories(path, dateCount);
  return computeJacobiEigenpairs(multiplyRows(f, f), path.population.loadingRoot);
}

/** 1 − ‖Π_F v_j‖² for the first `directionCount` histories, where Π_F = F'(FF')⁻¹F projects on the true ones. */
export function computeHistoryErrors(
  path: SimulatedPath,
  { scores, gramEigenvalues }: FullDecomposition,
  directionCount: number,
): number[] {
  const f = getFactorHistories(path, scores.rows);
  const root = multiplyRows(f, f);
  factorCholesky(root);
  // Row j is √λ_j·Fv_j.
  const products = transpose(multiply(f, viewColumns(scores, 0, directionCount)));
  return range(directionCount).map((j) => {
    const coefficients = getRow(products, j).slice();
    solveCholesky(root, coefficients);
    return clampUnit(1 - dot(coefficients, getRow(products, j)) / gramEigenvalues[j]);
  });
}

/** Theorem 1 for direction j. `trueVectors` has the population's u_j as rows. */
export function computeLimitErrors(
  { settings }: Population,
  realised: Eigenpairs,
  trueVectors: Matrix,
  j: number,
): { floor: number; rotation: number; total: number } {
  if (j >= trueVectors.rows) return { floor: 1, rotation: 1, total: 1 };
  const specificVariance = settings.specificVolatility ** 2;
  const floor = specificVariance / (realised.values[j] + specificVariance);
  let cosine = 0;
  for (let i = 0; i < trueVectors.columns; i++)
    cosine += getEntry(trueVectors, j, i) * getEntry(realised.vectors, j, i);
  const rotation = clampUnit(1 - cosine * cosine);
  return { floor, rotation, total: floor + (1 - floor) * rotation };
}

/** F over the first `dateCount` dates, demeaned if the returns are. */
function getFactorHistories({ population, factorReturns }: SimulatedPath, dateCount: number): Matrix {
  const drawn = viewColumns(factorReturns, 0, dateCount);
  return population.settings.demean ? demeanRows(copyToScratch(drawn)) : drawn;
}
