// W = Y'Y/(np) has eigenpairs (θ_j, v_j), and the sample directions are h_j = Yv_j/√(npθ_j).
// With fewer assets than dates the roles swap, so only the smaller side's Gram matrix is ever formed.

import { computeLanczosGramEigenpairs, type Eigenpairs } from '../../linalg/eigen.ts';
import {
  computeTrace,
  createMatrix,
  demeanRows,
  getRow,
  transpose,
  type Matrix,
} from '../../linalg/matrix.ts';
import { allocateMatrix, copyToScratch, ensureInWasmMemory, withScratch } from '../../linalg/memory.ts';
import {
  computeGram,
  multiply,
  multiplyColumns,
  multiplyRows,
  sumRowSquares,
} from '../../linalg/products.ts';
import { scaleEntries } from '../../linalg/rows.ts';
import { scaleVector, sumVector } from '../../linalg/vector.ts';
import type { Solver } from '../../settings/schema.ts';
import { EngineError } from '../errors.ts';
import { getAssetCount, getReturns, type ReturnWindow } from '../windows/return-window.ts';
import {
  computeAllEigenpairs,
  computeEigenvalues,
  computeLeadingEigenpairs,
  computeSpectrumWithVectors,
  requireFactorCapacity,
  requireRank,
  type Spectrum,
} from './spectrum.ts';

export interface DateComponents extends Spectrum {
  /** k × n: row j is v_j. */
  dateVectors: Matrix;
}

export interface Components extends DateComponents {
  /** k × p: row j is h_j, signed so that its entries have a non-negative sum. */
  directions: Matrix;
}

export interface FullDecomposition extends Spectrum {
  /** The eigenvalues λ_i = npθ_i of Y'Y: at least min(p, n) of them. */
  gramEigenvalues: Float64Array;
  /** Entry (t, i) is observation t's score on component i, √λ_i·v_ti, in either sign. */
  scores: Matrix;
}

export interface PcaOptions {
  solver?: Solver;
  /** Computes every eigenvalue, not only the leading k. */
  fullSpectrum?: boolean;
  /** False skips Lanczos's search for repeated eigenvalues. */
  mayTie?: boolean;
}

/** The k leading components of a window. */
export function computeComponents(window: ReturnWindow, k: number, options: PcaOptions = {}): Components {
  const { returns, rowIndexes, gramMatrix, demeaned } = window;
  const [p, n] = [getAssetCount(window), returns.columns];
  const dimensionCount = n - Number(demeaned);
  requireFactorCapacity(k, p, dimensionCount);
  return withScratch(() => {
    // With Y'Y known, projecting every row and then selecting is cheaper than copying the rows of Y.
    const y = gramMatrix ? returns : ensureInWasmMemory(getReturns(window));
    const { values, vectors, trace, isTransposed } = decompose(y, gramMatrix, k, options);
    requireRank(k, values);
    let projected = isTransposed ? multiply(vectors, y) : multiplyRows(vectors, y);
    if (gramMatrix && rowIndexes) projected = pickColumns(projected, rowIndexes);
    for (let j = 0; j < k; j++) scaleVector(getRow(projected, j), 1 / Math.sqrt(values[j]));
    const [directions, dateVectors] = isTransposed ? [vectors, projected] : [projected, vectors];
    for (let j = 0; j < k; j++) {
      if (sumVector(getRow(directions, j)) < 0)
        for (const side of [directions, dateVectors]) scaleVector(getRow(side, j), -1);
    }
    return { ...createSpectrum(values, trace, p, n, dimensionCount), directions, dateVectors };
  });
}

/** `computeComponents` of a matrix, which is left unchanged. */
export function computeDualPca(
  returns: Matrix,
  k: number,
  options: PcaOptions & { demean?: boolean } = {},
): Components {
  const { demean: demeaned = false } = options;
  return withScratch(() =>
    computeComponents(
      { returns: demeaned ? demeanRows(copyToScratch(returns)) : returns, demeaned },
      k,
      options,
    ),
  );
}

/** The part of the components that Y'Y alone determines. `gramEigenvalues` are those of Y'Y: npθ_j. */
export function decomposeGram(
  gramMatrix: Matrix,
  assetCount: number,
  demeaned: boolean,
  k: number,
  options: PcaOptions,
): DateComponents & { gramEigenvalues: Float64Array } {
  const n = gramMatrix.rows;
  requireFactorCapacity(k, assetCount, n - Number(demeaned));
  const { values, vectors } = computeGramEigenpairs(gramMatrix, k, options);
  requireRank(k, values);
  const spectrum = createSpectrum(values, computeTrace(gramMatrix), assetCount, n, n - Number(demeaned));
  return { ...spectrum, dateVectors: vectors, gramEigenvalues: values };
}

/** Every eigenvalue and no vector, whatever the rank. */
export function computeSpectrum(window: ReturnWindow, solver?: Solver): Spectrum {
  const n = window.returns.columns;
  return withScratch(() => {
    const gramMatrix = window.gramMatrix ?? computeSmallerGram(getReturns(window));
    const trace = requireFinite(computeTrace(gramMatrix));
    const values = computeEigenvalues(gramMatrix, solver);
    return createSpectrum(values, trace, getAssetCount(window), n, n - Number(window.demeaned));
  });
}

/** Every eigenvalue and every score of a window, whatever the rank. */
export function decomposeFully(window: ReturnWindow, solver?: Solver): FullDecomposition {
  const [p, n] = [getAssetCount(window), window.returns.columns];
  if (window.gramMatrix) return decomposeGramFully(window.gramMatrix, p, window.demeaned, solver);
  return withScratch(() => {
    const y = getReturns(window);
    const gramMatrix = computeSmallerGram(y);
    if (p >= n) return decomposeGramFully(gramMatrix, p, window.demeaned, solver);
    const trace = requireFinite(computeTrace(gramMatrix));
    const { values, columns } = computeAllEigenpairs(gramMatrix, solver);
    const spectrum = createSpectrum(values, trace, p, n, n - Number(window.demeaned));
    return {
      ...spectrum,
      gramEigenvalues: values.map((value) => Math.max(value, 0)),
      scores: multiplyColumns(y, columns),
    };
  });
}

/** `decomposeFully` from Y'Y alone. */
export function decomposeGramFully(
  gramMatrix: Matrix,
  assetCount: number,
  demeaned: boolean,
  solver?: Solver,
): FullDecomposition {
  const n = gramMatrix.rows;
  const trace = requireFinite(computeTrace(gramMatrix));
  const { values, columns } = computeAllEigenpairs(gramMatrix, solver);
  const gramEigenvalues = values.map((value) => Math.max(value, 0));
  const scores = scaleEntries(columns, new Float64Array(n).fill(1), gramEigenvalues.map(Math.sqrt), columns);
  return { ...createSpectrum(values, trace, assetCount, n, n - Number(demeaned)), gramEigenvalues, scores };
}

/**
 * Whether Lanczos's few products with Y cost less than the Gram matrix of that `size`. The search for repeated
 * eigenvalues about doubles the iterations.
 */
export function shouldSkipGram(
  size: number,
  k: number,
  { solver = 'auto', fullSpectrum, mayTie = true }: PcaOptions,
): boolean {
  return solver === 'auto' && !fullSpectrum && k > 0 && size > (mayTie ? 2 : 1) * (64 + 14 * k);
}

/** `values` and `trace` are those of Y'Y. */
function createSpectrum(
  values: Float64Array,
  trace: number,
  p: number,
  n: number,
  dimensionCount: number,
): Spectrum {
  const eigenvalues = values.slice(0, Math.min(p, dimensionCount));
  for (let j = 0; j < eigenvalues.length; j++) eigenvalues[j] = Math.max(eigenvalues[j], 0) / (p * n);
  return { eigenvalues, trace: trace / (p * n), assetCount: p, dimensionCount };
}

function computeGramEigenpairs(
  gramMatrix: Matrix,
  k: number,
  { solver = 'auto', fullSpectrum, mayTie }: PcaOptions,
): Eigenpairs {
  return (fullSpectrum ? computeSpectrumWithVectors : computeLeadingEigenpairs)(
    gramMatrix,
    k,
    solver,
    mayTie,
  );
}

/** Eigenpairs of Y'Y, or of YY' if `isTransposed`. */
function decompose(
  y: Matrix,
  knownGram: Matrix | undefined,
  k: number,
  options: PcaOptions,
): Eigenpairs & { trace: number; isTransposed: boolean } {
  if (!knownGram && shouldSkipGram(Math.min(y.rows, y.columns), k, options)) {
    const trace = requireFinite(sumVector(sumRowSquares(y)));
    const pairs = computeLanczosGramEigenpairs(y, k, options.mayTie);
    if (pairs) return { ...pairs, trace, isTransposed: false };
  }
  const gramMatrix = knownGram ?? computeSmallerGram(y);
  const trace = requireFinite(computeTrace(gramMatrix));
  return {
    ...computeGramEigenpairs(gramMatrix, k, options),
    trace,
    isTransposed: gramMatrix.rows < y.columns,
  };
}

function computeSmallerGram(y: Matrix): Matrix {
  const tall = y.rows < y.columns ? transpose(y, allocateMatrix(y.columns, y.rows)) : y;
  return computeGram(tall, allocateMatrix(tall.columns, tall.columns));
}

function pickColumns({ rows, stride, data }: Matrix, indexes: Int32Array): Matrix {
  const picked = createMatrix(rows, indexes.length);
  for (let j = 0; j < rows; j++)
    for (let i = 0; i < indexes.length; i++)
      picked.data[j * indexes.length + i] = data[j * stride + indexes[i]];
  return picked;
}

function requireFinite(trace: number): number {
  if (Number.isFinite(trace)) return trace;
  throw new EngineError({ code: 'not-finite' });
}
