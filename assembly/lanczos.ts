// Lanczos's method with full reorthogonalisation, run until the k leading residuals are at rounding level.
// The operator is a symmetric matrix, or Y'Y applied as Y'(Yq) without ever being formed.

import { deriveKey, toUniform } from './random';
import { addRows, CACHED_ROWS, dotRows, multiplySymmetric } from './rows';
import { computeTridiagonalEigenvalues, computeTridiagonalEigenvector } from './tridiagonal';
import { addScaled, dot, get, scaleVector, set } from './vector';

/** Outside this range and its reciprocal, squares could underflow or overflow. */
const MIN_NORM: f64 = 1e-100;
/** Ritz values closer than this fraction of the norm could yield the same eigenvector. */
const MIN_RELATIVE_GAP: f64 = 1e-9;

// One call's operands, shared by the functions below.
let operator: usize, stride: usize, rows: i32, n: i32, implicit: bool;
let basis: usize, alphas: usize, betas: usize, ritzValues: usize, ritzVectors: usize, scratch: usize;

/**
 * Writes the k largest eigenvalues and their vectors (as rows), and returns the step count, or 0 if the
 * result is unreliable. With s = maxSteps, `work` holds (s + 1)·n + s·(k + 4) + 8 doubles.
 */
export function runLanczos(
  matrix: usize,
  matrixStride: usize,
  matrixRows: i32,
  size: i32,
  isGram: bool,
  k: i32,
  mayTie: bool,
  maxSteps: i32,
  values: usize,
  vectors: usize,
  work: usize,
): i32 {
  operator = matrix;
  stride = matrixStride;
  rows = matrixRows;
  n = size;
  implicit = isGram;
  basis = work;
  alphas = getBasisRow(maxSteps + 1);
  betas = alphas + <usize>maxSteps * 8;
  ritzValues = betas + <usize>maxSteps * 8;
  ritzVectors = ritzValues + <usize>maxSteps * 8;
  scratch = ritzVectors + <usize>(k * maxSteps) * 8;

  const steps = iterateToConvergence(k, maxSteps);
  if (steps == 0) return 0;
  memory.fill(vectors, 0, <usize>(k * n) * 8);
  memory.copy(values, ritzValues, <usize>k * 8);
  for (let j = 0; j < k; j++)
    addRows(vectors + <usize>(j * n) * 8, basis, <usize>n * 8, steps, getRitzVector(j, steps), n);
  if (!mayTie || steps == n) return steps;
  const last = get(values, k - 1);
  const bound = steps > k ? (last + get(ritzValues, k)) / 2 : last;
  return isSpectrumBelow(bound, steps, min(maxSteps, steps + max(4, steps / 3))) ? steps : 0;
}

function iterateToConvergence(k: i32, maxSteps: i32): i32 {
  initBasisVector(0);
  let norm: f64 = 0;
  // Ritz vectors are expensive, so they are computed only once the k-th Ritz value appears to have converged.
  let nextUpdate = min(maxSteps, 2 * k + 6);
  let kthValue = NaN;
  for (let steps = 1; steps <= maxSteps; steps++) {
    const beta = extendBasis(steps - 1, 0);
    norm = max(norm, abs(get(alphas, steps - 1)) + beta);
    const tolerance = n * f64.EPSILON * norm;
    if (!(norm > MIN_NORM && norm < 1 / MIN_NORM) || (beta <= tolerance && steps < k)) return 0;
    if (steps == nextUpdate) {
      if (!findRitzValues(k, steps)) return 0;
      kthValue = get(ritzValues, k - 1);
      nextUpdate += steps / 2;
    }
    const mayBeConverged = beta <= tolerance || beta * estimateLastEntry(kthValue, steps) <= tolerance;
    if (!mayBeConverged && steps < maxSteps) continue;

    if (!findRitzValues(k, steps) || !findRitzVectors(k, steps, norm)) return 0;
    if (beta * findMaxLastEntry(k, steps) <= tolerance || steps == n) return steps;
    kthValue = get(ritzValues, k - 1);
  }
  return 0;
}

/**
 * One start vector finds only one copy of a repeated eigenvalue. A few steps from a second start vector, orthogonal
 * to the basis, reveal any other copy as a Ritz value above `bound`.
 */
function isSpectrumBelow(bound: f64, from: i32, to: i32): bool {
  if (from == to) return false;
  initBasisVector(from);
  let pivot: f64 = 1,
    beta: f64 = 0;
  for (let step = from; step < to; step++) {
    const coupling = (beta * beta) / pivot;
    beta = extendBasis(step, from);
    // The pivots of bound − T are all positive if and only if T has no eigenvalue above the bound.
    pivot = bound - get(alphas, step) - coupling;
    if (!(pivot > 0)) return false;
    if (beta <= n * f64.EPSILON * abs(bound)) break;
  }
  return true;
}

function getBasisRow(index: i32): usize {
  return basis + <usize>index * <usize>n * 8;
}

function initBasisVector(step: i32): void {
  for (let i = 0; i < n; i++) set(getBasisRow(step), i, toUniform(deriveKey(step, i)) - 0.5);
  orthonormaliseRow(basis, step, n);
  orthonormaliseRow(basis, step, n);
}

/** Adds basis vector step + 1 to the recurrence begun at `start`, and returns its coupling β. */
function extendBasis(step: i32, start: i32): f64 {
  const q = getBasisRow(step),
    next = getBasisRow(step + 1);
  if (implicit) {
    memory.fill(next, 0, <usize>n * 8);
    for (let i = 0; i < rows; i += CACHED_ROWS) {
      const block = operator + <usize>i * stride;
      const count = min(CACHED_ROWS, rows - i);
      dotRows(scratch, block, stride, count, q, n);
      addRows(next, block, stride, count, scratch, n);
    }
  } else {
    multiplySymmetric(next, operator, stride, q, n);
  }
  if (step > start) addScaled(next, getBasisRow(step - 1), -get(betas, step - 1), n);
  const alpha = dot(q, next, n);
  addScaled(next, q, -alpha, n);
  const beta = orthonormaliseRow(basis, step + 1, n);
  set(alphas, step, alpha);
  set(betas, step, beta);
  return beta;
}

/** Gram–Schmidt of row `index` against the previous rows. Returns the residual norm. */
function orthonormaliseRow(vectors: usize, index: i32, size: i32): f64 {
  const bytes = <usize>size * 8;
  const q = vectors + <usize>index * bytes;
  dotRows(scratch, vectors, bytes, index, q, size);
  scaleVector(scratch, -1, index);
  addRows(q, vectors, bytes, index, scratch, size);
  const length = sqrt(dot(q, q, size));
  if (length > 0) scaleVector(q, 1 / length, size);
  return length;
}

/** The first k + 1 are the largest, in order. */
function findRitzValues(k: i32, steps: i32): bool {
  const bytes = <usize>steps * 8;
  memory.copy(ritzValues, alphas, bytes);
  memory.copy(scratch, betas, bytes);
  if (!computeTridiagonalEigenvalues(ritzValues, scratch, steps)) return false;
  for (let j = 0; j <= k; j++) {
    for (let i = j + 1; i < steps; i++) {
      const larger = get(ritzValues, i);
      if (larger <= get(ritzValues, j)) continue;
      set(ritzValues, i, get(ritzValues, j));
      set(ritzValues, j, larger);
    }
  }
  return true;
}

function getRitzVector(j: i32, steps: i32): usize {
  return ritzVectors + <usize>(j * steps) * 8;
}

function findRitzVectors(k: i32, steps: i32, norm: f64): bool {
  for (let j = 0; j < k; j++) {
    if (j > 0 && get(ritzValues, j - 1) - get(ritzValues, j) < MIN_RELATIVE_GAP * norm) return false;
    const vector = getRitzVector(j, steps);
    computeTridiagonalEigenvector(
      vector,
      alphas,
      betas,
      steps,
      get(ritzValues, j),
      f64.EPSILON * norm,
      scratch,
    );
    orthonormaliseRow(ritzVectors, j, steps);
  }
  return true;
}

/** Over the k leading Ritz vectors. A Ritz pair's residual is β times that entry. */
function findMaxLastEntry(k: i32, steps: i32): f64 {
  let largest: f64 = 0;
  for (let j = 0; j < k; j++) largest = max(largest, abs(get(getRitzVector(j, steps), steps - 1)));
  return largest;
}

/** The last entry of the tridiagonal matrix's unit eigenvector near `value`, by its recurrence run upward. */
function estimateLastEntry(value: f64, steps: i32): f64 {
  let below: f64 = 0;
  let entry: f64 = 1;
  let squares: f64 = 1;
  for (let i = steps - 1; i > 0; i--) {
    const above = ((value - get(alphas, i)) * entry - get(betas, i) * below) * (1 / get(betas, i - 1));
    below = entry;
    entry = above;
    squares += entry * entry;
  }
  return 1 / sqrt(squares);
}
