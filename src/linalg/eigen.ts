import { copyInto, createMatrix, type Matrix } from './matrix.ts';
import {
  allocateArray,
  callKernel,
  copyToScratch,
  ensureInWasmMemory,
  getKernels,
  getPointer,
} from './memory.ts';

export interface Eigenpairs {
  /** Largest first. */
  values: Float64Array;
  /** Row j is the unit vector of values[j]. */
  vectors: Matrix;
}

const MAX_LANCZOS_STEPS = 400;
/** Relative to the largest eigenvalue. A twisted factorisation's vector errs by about ε over its gap. */
const MIN_VECTOR_GAP = 1e-9;
const EIGENVECTOR_WORK_ROWS = 10;
const ZERO_TOLERANCE = 1e-13;
const NOT_FINITE_MESSAGE = 'Expected a finite matrix, got a NaN or infinite entry';
const MESSAGE_BY_STATUS = [undefined, NOT_FINITE_MESSAGE, "Jacobi's method did not converge"];

/** Every eigenpair of a symmetric matrix A, or of X'AX for a square X. */
export function computeJacobiEigenpairs(symmetric: Matrix, x?: Matrix): Eigenpairs {
  return unpackEigenpairs(runJacobi(symmetric, symmetric.rows, x), symmetric.rows, symmetric.rows);
}

/** Jacobi's eigenvalues alone, largest first, in half the time. */
export function computeJacobiEigenvalues(symmetric: Matrix): Float64Array {
  return runJacobi(symmetric, 0);
}

/** Every eigenvalue, largest first, by Householder's reduction and QR steps. */
export function computeQrEigenvalues(symmetric: Matrix): Float64Array {
  return runQr(symmetric, false).values;
}

/** The same with the eigenvectors, as columns; `columns` is undefined if two non-zero eigenvalues nearly tie. */
export function computeQrEigenpairs(symmetric: Matrix): { values: Float64Array; columns?: Matrix } {
  return runQr(symmetric, true);
}

/**
 * For each row of `scores`, one observation's scores on all components, its squared score on component j as
 * fitted without it. `c` multiplies the rank-one downdate. See assembly/secular.ts.
 */
export function computeHeldOutScores(
  scores: Matrix,
  values: Float64Array,
  j: number,
  c: number,
): Float64Array {
  const { rows: count, columns: size } = scores;
  return callKernel(() => {
    const [out, work] = [count, 2 * size].map(allocateArray);
    const [z, poles] = [scores, createMatrix(1, size, values)].map(copyToScratch);
    getKernels().computeHeldOutScores(
      getPointer(out),
      getPointer(z),
      count,
      getPointer(poles),
      size,
      j,
      c,
      getPointer(work),
    );
    return out.slice();
  });
}

/**
 * The k leading eigenpairs of a symmetric matrix, or undefined if Lanczos's method is unreliable for it.
 * `mayTie` false skips the search for repeated eigenvalues, which continuous random draws never have.
 */
export function computeLanczosEigenpairs(
  symmetric: Matrix,
  k: number,
  mayTie = true,
): Eigenpairs | undefined {
  return callKernel(() => runLanczos(ensureInWasmMemory(symmetric), false, k, mayTie));
}

/** The same for Y'Y, which is never formed. */
export function computeLanczosGramEigenpairs(y: Matrix, k: number, mayTie = true): Eigenpairs | undefined {
  return callKernel(() => runLanczos(ensureInWasmMemory(y), true, k, mayTie));
}

/**
 * One round of Jacobi's method, in place, for showing it step by step. It rotates the neighbours (first, first + 1),
 * (first + 2, first + 3), … and exchanges each pair, in the upper triangle of `symmetric` and the rows of `vectors`.
 * Returns the sine of each rotation.
 */
export function applyJacobiRound(symmetric: Matrix, vectors: Matrix, first: 0 | 1): number[] {
  const n = symmetric.rows;
  return callKernel(() => {
    const stride = getKernels().getPaddedWidth(n);
    const a = copyToScratch(symmetric);
    const v = copyInto({ rows: n, columns: n, stride, data: allocateArray(n * stride).fill(0) }, vectors);
    const work = allocateArray(3 * n);
    getKernels().applyJacobiRounds(getPointer(a), getPointer(v), stride * 8, n, first, 1, getPointer(work));
    copyInto(symmetric, a);
    copyInto(vectors, v);
    return Array.from({ length: (n - first) >> 1 }, (_, pair) => work[4 * pair + 2]);
  });
}

function runQr(symmetric: Matrix, needsVectors: boolean): { values: Float64Array; columns?: Matrix } {
  const n = assertSquare(symmetric).rows;
  return callKernel(() => {
    const copy = copyToScratch(symmetric);
    // The tridiagonal matrix, twice: the QR iteration destroys its copy.
    const [tridiagonal, iterated, workArray, vectors] = [
      2 * n,
      2 * n,
      (needsVectors ? EIGENVECTOR_WORK_ROWS : 4) * n,
      needsVectors ? n * n : 0,
    ].map(allocateArray);
    const [a, diagonal, roots, work, out] = [copy, tridiagonal, iterated, workArray, vectors].map(getPointer);
    const scale = getKernels().normaliseVector(a, n * n);
    // The QR iteration would not converge on NaN.
    if (Number.isNaN(scale)) throw new Error(`${NOT_FINITE_MESSAGE} (n=${n}).`);
    getKernels().reduceToTridiagonal(a, n, diagonal, diagonal + 8 * n, work);
    iterated.set(tridiagonal);
    if (!getKernels().computeTridiagonalEigenvalues(roots, roots + 8 * n, n))
      throw new Error(`The QR iteration did not converge (n=${n}).`);
    const values = iterated
      .subarray(0, n)
      .sort()
      .reverse()
      .map((value) => value * scale);
    // Callers weight a vector by its eigenvalue, so one below the median may be less accurate in proportion.
    const isTied = (value: number, i: number): boolean =>
      value > ZERO_TOLERANCE * values[0] &&
      value - values[i + 1] < MIN_VECTOR_GAP * values[0] * Math.min(value / Math.abs(values[n >> 1]), 1);
    if (!needsVectors || values.some(isTied)) return { values };
    getKernels().computeEigenvectorColumns(out, a, diagonal, diagonal + 8 * n, n, roots, work);
    return { values, columns: createMatrix(n, n, vectors.slice()) };
  });
}

/** Returns `vectorRows` eigenvectors (n or 0), followed by the eigenvalues. */
function runJacobi(symmetric: Matrix, vectorRows: number, x?: Matrix): Float64Array {
  const n = assertSquare(symmetric).rows;
  const length = (vectorRows + 1) * n;
  return callKernel(() => {
    const a = ensureInWasmMemory(symmetric);
    const root = x && (x.stride === n ? ensureInWasmMemory(x) : copyToScratch(x));
    const workLength = getKernels().getEigenWorkLength(n);
    const buffer = allocateArray(workLength + length);
    const work = getPointer(buffer);
    const vectors = work + 8 * workLength;
    const values = vectors + 8 * vectorRows * n;
    const args = [values, vectorRows && vectors, getPointer(a), a.stride * 8, n, work];
    const status = root
      ? getKernels().computeCongruentEigenpairs(...args, getPointer(root))
      : getKernels().computeEigenpairs(...args);
    if (status) throw new Error(`${MESSAGE_BY_STATUS[status]} (n=${n}).`);
    return buffer.slice(workLength);
  });
}

function assertSquare(a: Matrix): Matrix {
  if (a.rows !== a.columns) throw new Error(`Expected a square matrix, got ${a.rows} × ${a.columns}.`);
  return a;
}

function runLanczos(operator: Matrix, isGram: boolean, k: number, mayTie: boolean): Eigenpairs | undefined {
  const n = operator.columns;
  const maxSteps = Math.min(n, MAX_LANCZOS_STEPS);
  if (k > maxSteps) return undefined;
  const pairsLength = k * (n + 1);
  const buffer = allocateArray((maxSteps + 1) * n + maxSteps * (k + 4) + 8 + pairsLength);
  const work = getPointer(buffer);
  const vectors = work + 8 * (buffer.length - pairsLength);
  const steps = getKernels().runLanczos(
    getPointer(operator),
    operator.stride * 8,
    operator.rows,
    n,
    isGram,
    k,
    mayTie,
    maxSteps,
    vectors + 8 * k * n,
    vectors,
    work,
  );
  return steps ? unpackEigenpairs(buffer.slice(-pairsLength), k, n) : undefined;
}

/** Views of k vectors of length n, followed by their values. */
function unpackEigenpairs(packed: Float64Array, k: number, n: number): Eigenpairs {
  return { values: packed.subarray(k * n), vectors: createMatrix(k, n, packed.subarray(0, k * n)) };
}
