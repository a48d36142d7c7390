import {
  computeJacobiEigenpairs,
  computeJacobiEigenvalues,
  computeLanczosEigenpairs,
  computeQrEigenpairs,
  computeQrEigenvalues,
  type Eigenpairs,
} from '../../linalg/eigen.ts';
import { transpose, viewRows, type Matrix } from '../../linalg/matrix.ts';
import type { Solver } from '../../settings/schema.ts';
import { EngineError } from '../errors.ts';

/** The eigenvalues θ of W = Y'Y/(np), for p assets and n dates. */
export interface Spectrum {
  /** Largest first: the leading k, or all min(m, p) of a full spectrum. */
  eigenvalues: Float64Array;
  trace: number;
  /** p */
  assetCount: number;
  /** m: the dates, less one if demeaned. */
  dimensionCount: number;
}

/** Relative to the largest eigenvalue, anything smaller is rounding error. */
export const RANK_TOLERANCE = 1e-12;
/** Relative to the largest eigenvalue, a smaller gap counts as a repeated eigenvalue. */
const TIE_TOLERANCE = 1e-6;
/** Up to this size nothing is faster than Jacobi's method. */
export const MAX_JACOBI_SIZE = 12;

/** The k largest eigenvalues of a symmetric matrix, with their vectors as rows. */
export function computeLeadingEigenpairs(
  symmetric: Matrix,
  k: number,
  solver: Solver = 'auto',
  mayTie = true,
): Eigenpairs {
  const lanczosPairs =
    solver === 'auto' && symmetric.rows > MAX_JACOBI_SIZE && k > 0
      ? computeLanczosEigenpairs(symmetric, k, mayTie)
      : undefined;
  return lanczosPairs ?? takeLeadingPairs(computeJacobiEigenpairs(symmetric), k);
}

/** Every eigenvalue, largest first. */
export function computeEigenvalues(symmetric: Matrix, solver: Solver = 'auto'): Float64Array {
  return solver === 'auto' && symmetric.rows > MAX_JACOBI_SIZE
    ? computeQrEigenvalues(symmetric)
    : computeJacobiEigenvalues(symmetric);
}

/** Every eigenpair of a positive semidefinite matrix, with the vectors as columns. Those of zero eigenvalues are arbitrary. */
export function computeAllEigenpairs(
  symmetric: Matrix,
  solver: Solver = 'auto',
): { values: Float64Array; columns: Matrix } {
  const pairs =
    solver === 'auto' && symmetric.rows > MAX_JACOBI_SIZE ? computeQrEigenpairs(symmetric) : undefined;
  if (pairs?.columns) return { values: pairs.values, columns: pairs.columns };
  const { values, vectors } = computeJacobiEigenpairs(symmetric);
  return { values, columns: transpose(vectors) };
}

/** Every eigenvalue, with the vectors of the first k. */
export function computeSpectrumWithVectors(
  symmetric: Matrix,
  k: number,
  solver: Solver,
  mayTie = true,
): Eigenpairs {
  if (solver === 'auto') {
    return {
      values: computeEigenvalues(symmetric),
      vectors: computeLeadingEigenpairs(symmetric, k, solver, mayTie).vectors,
    };
  }
  const { values, vectors } = computeJacobiEigenpairs(symmetric);
  return { values, vectors: viewRows(vectors, 0, k) };
}

function takeLeadingPairs({ values, vectors }: Eigenpairs, k: number): Eigenpairs {
  return { values: values.slice(0, k), vectors: viewRows(vectors, 0, k) };
}

export function requireFactorCapacity(factorCount: number, assetCount: number, dimensionCount: number): void {
  if (factorCount >= Math.min(assetCount, dimensionCount))
    throw new EngineError({ code: 'too-many-factors', factorCount, assetCount, dimensionCount });
}

export function requireRank(factorCount: number, eigenvalues: Float64Array): void {
  const rank = eigenvalues.findIndex((value) => !(value > RANK_TOLERANCE * eigenvalues[0]));
  if (rank >= 0 && rank < factorCount)
    throw new EngineError({ code: 'rank-too-low', matrix: 'returns', factorCount, rank });
}

/**
 * Whether one of the first k eigenvalues of a full spectrum is repeated. Lanczos's method can miss the second copy,
 * and searching for it costs a third more, so callers enable `mayTie` only when this is true.
 */
export function hasRepeatedEigenvalue(eigenvalues: Float64Array, k: number): boolean {
  return eigenvalues
    .subarray(0, k)
    .some((value, j) => value - eigenvalues[j + 1] < TIE_TOLERANCE * eigenvalues[0]);
}
