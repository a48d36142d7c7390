// Jacobi's method in odd-even order. A round rotates the disjoint neighbours (0,1), (2,3), … or (1,2), (3,4), …
// and exchanges each pair, so n rounds bring every two indices together once. Neighbouring columns share a
// SIMD register, and only the upper triangle is touched.
//
// The rotations are "fast": their cosines collect in a scale for each index, and are multiplied in once per
// batch. That leaves (x, y) ← (y + αx, x + βy), half the multiplications.

import { get, loadSplat, mulAdd, scaleVector, set } from './vector';

const MAX_SWEEPS = 60;
/** Rounds whose rotations are buffered and applied to the vectors together. Even, to keep the alternation. */
export const JACOBI_BATCH: i32 = 32;
/** Columns of the vectors rotated at a time, so that they stay in the L1 cache for a whole batch. */
export const STRIP_WIDTH: i32 = 8;
/** Below this product of diagonal entries, the test in `isNegligible` is absolute rather than relative. */
const MIN_DIAGONAL_PRODUCT: f64 = 1e-12;

/**
 * Diagonalises the normalised symmetric n × n matrix `a` in place, and rotates the rows of `vectors` (0 for none)
 * alike; they are padded to whole strips. `work` holds (2·JACOBI_BATCH + 1)·n doubles. Returns whether it converged.
 */
export function runJacobi(a: usize, vectors: usize, vectorStride: usize, n: i32, work: usize): bool {
  const batch = min(n + (n & 1), JACOBI_BATCH);
  for (let rounds = 0; rounds < MAX_SWEEPS * n; rounds += batch) {
    if (isDiagonal(a, n)) return true;
    applyJacobiRounds(a, vectors, vectorStride, n, 0, batch, work);
  }
  return isDiagonal(a, n);
}

/** Alternating rounds, the first on the pairs from index `first`. Leaves (α, β, sine, –) for each pair in `work`. */
export function applyJacobiRounds(
  a: usize,
  vectors: usize,
  vectorStride: usize,
  n: i32,
  first: i32,
  count: i32,
  work: usize,
): void {
  const stride = <usize>n * 8;
  const scales = work + <usize>count * 2 * stride;
  for (let i = 0; i < n; i++) set(scales, i, 1);
  for (let round = 0; round < count; round++) {
    rotatePairs(a, n, (first + round) & 1, work + <usize>round * 2 * stride, scales);
  }
  if (vectors) rotateVectors(vectors, vectorStride, n, first, count, work);
  for (let i = 0; i < n; i++) {
    const rowScale = get(scales, i);
    for (let j = i + 1; j < n; j++) set(a, i * n + j, get(a, i * n + j) * (rowScale * get(scales, j)));
    if (vectors) scaleVector(vectors + <usize>i * vectorStride, rowScale, n);
  }
}

function rotatePairs(a: usize, n: i32, first: i32, rotations: usize, scales: usize): void {
  const stride = <usize>n * 8;
  const pairs = (n - first) >> 1;
  const rotationsEnd = rotations + <usize>pairs * 32;
  for (let pair = 0; pair < pairs; pair++) {
    const p = <usize>(first + 2 * pair);
    inline.always(
      diagonaliseBlock(a + p * (stride + 8), stride, scales + p * 8, rotations + <usize>pair * 32),
    );
  }

  for (let pair = 0; pair < pairs; pair++) {
    const p = <usize>(first + 2 * pair);
    const rotation = rotations + <usize>pair * 32;
    const alpha = loadSplat(rotation, 0),
      beta = loadSplat(rotation, 1);
    let upper = a + p * stride + (p + 2) * 8;
    let other = rotation + 32;
    // Unrolled by two.
    for (; other + 32 < rotationsEnd; other += 64, upper += 32) {
      const lower = upper + stride;
      inline.always(rotateBlock(upper, lower, v128.load(other), alpha, beta));
      inline.always(rotateBlock(upper + 16, lower + 16, v128.load(other, 32), alpha, beta));
    }
    if (other < rotationsEnd) {
      inline.always(rotateBlock(upper, upper + stride, v128.load(other), alpha, beta));
      upper += 16;
    }
    if ((n - first) & 1) rotateEntries(upper, upper + stride, rotation);
    if (first) rotateEntries(a + p * 8, a + p * 8 + 8, rotation);
  }
}

/** Diagonalises the 2 × 2 block at `block`, by the smaller of the two angles that do. The diagonal is kept unscaled. */
function diagonaliseBlock(block: usize, stride: usize, scales: usize, rotation: usize): void {
  const topScale = get(scales, 0),
    bottomScale = get(scales, 1);
  const top = load<f64>(block),
    bottom = load<f64>(block + stride, 8);
  const off = load<f64>(block, 8) * (topScale * bottomScale);
  let ratio: f64 = 0;
  if (!isNegligible(off, top, bottom)) {
    const half = (bottom - top) / 2;
    ratio = load<f64>(block, 8) / (half + copysign(sqrt(half * half + off * off), half));
  }
  const tangent = ratio * (topScale * bottomScale);
  // Unlike 1/√(1 + t²), this form does not round toward 1 for every small angle, which would lengthen the vectors.
  const square = tangent * tangent;
  const shrinkage = square / (1 + square + sqrt(1 + square));
  store<f64>(block, bottom + tangent * off);
  store<f64>(block, 0, 8);
  store<f64>(block + stride, top - tangent * off, 8);
  set(rotation, 0, ratio * topScale * topScale);
  set(rotation, 1, -ratio * bottomScale * bottomScale);
  set(rotation, 2, tangent * (1 - shrinkage));
  set(scales, 0, bottomScale - bottomScale * shrinkage);
  set(scales, 1, topScale - topScale * shrinkage);
}

/** A 2 × 2 block: its columns by `shears`, and then its rows. */
function rotateBlock(upper: usize, lower: usize, shears: v128, alpha: v128, beta: v128): void {
  const top = rotateLanes(v128.load(upper), shears);
  const bottom = rotateLanes(v128.load(lower), shears);
  v128.store(upper, mulAdd(bottom, alpha, top));
  v128.store(lower, mulAdd(top, beta, bottom));
}

function rotateLanes(pair: v128, shears: v128): v128 {
  return mulAdd(f64x2.shuffle(pair, pair, 1, 0), pair, shears);
}

function rotateEntries(x: usize, y: usize, rotation: usize): void {
  const first = load<f64>(x),
    second = load<f64>(y);
  store<f64>(x, second + get(rotation, 0) * first);
  store<f64>(y, first + get(rotation, 1) * second);
}

function isNegligible(off: f64, top: f64, bottom: f64): bool {
  return off * off <= f64.EPSILON * f64.EPSILON * (abs(top * bottom) + MIN_DIAGONAL_PRODUCT);
}

function isDiagonal(a: usize, n: i32): bool {
  for (let i = 0; i < n; i++) {
    for (let j = i + 1; j < n; j++) {
      if (!isNegligible(get(a, i * n + j), get(a, i * n + i), get(a, j * n + j))) return false;
    }
  }
  return true;
}

/** Applies `count` buffered rounds to the eigenvectors. Each has 2n doubles in `rotations`: (α, β, sine, –) per pair. */
function rotateVectors(
  vectors: usize,
  stride: usize,
  n: i32,
  first: i32,
  count: i32,
  rotations: usize,
): void {
  const roundBytes = <usize>n * 16;
  for (let column = 0; column < n; column += STRIP_WIDTH) {
    const strip = vectors + <usize>column * 8;
    for (let round = 0; round < count; round++) {
      const rotation = rotations + <usize>round * roundBytes;
      const start = (first + round) & 1;
      if (start == 0 && round + 1 < count && n > 1) {
        applyTwoRounds(strip, stride, n, rotation, rotation + roundBytes);
        round++;
      } else {
        for (let i = start; i + 1 < n; i += 2)
          rotateRows(strip + <usize>i * stride, stride, rotation + <usize>(i >> 1) * 32);
      }
    }
  }
}

/** An even round and the odd one after it, in one pass: the lower row of each pair is carried in registers. */
function applyTwoRounds(row: usize, stride: usize, n: i32, even: usize, odd: usize): void {
  rotateRows(row, stride, even);
  row += stride;
  let carry0 = v128.load(row),
    carry1 = v128.load(row, 16),
    carry2 = v128.load(row, 32),
    carry3 = v128.load(row, 48);
  for (let pair = 1; pair < n >> 1; pair++, odd += 32) {
    even += 32;
    const upper = row + stride,
      lower = upper + stride;
    const a = loadSplat(even, 0),
      b = loadSplat(even, 1),
      c = loadSplat(odd, 0),
      d = loadSplat(odd, 1);
    carry0 = inline.always(rotateChained(carry0, row, upper, lower, a, b, c, d));
    carry1 = inline.always(rotateChained(carry1, row + 16, upper + 16, lower + 16, a, b, c, d));
    carry2 = inline.always(rotateChained(carry2, row + 32, upper + 32, lower + 32, a, b, c, d));
    carry3 = inline.always(rotateChained(carry3, row + 48, upper + 48, lower + 48, a, b, c, d));
    row = lower;
  }
  v128.store(row, carry0);
  v128.store(row, carry1, 16);
  v128.store(row, carry2, 32);
  v128.store(row, carry3, 48);
  if (n & 1) rotateRows(row, stride, odd);
}

/** Rotates `upper` with `lower` by (a, b), then `carry` (the value of `row`) with `upper` by (c, d). Returns the new lower. */
function rotateChained(
  carry: v128,
  row: usize,
  upper: usize,
  lower: usize,
  a: v128,
  b: v128,
  c: v128,
  d: v128,
): v128 {
  const x = v128.load(upper),
    y = v128.load(lower);
  const middle = mulAdd(y, a, x);
  v128.store(row, mulAdd(middle, c, carry));
  v128.store(upper, mulAdd(carry, d, middle));
  return mulAdd(x, b, y);
}

function rotateRows(row: usize, stride: usize, rotation: usize): void {
  const alpha = loadSplat(rotation, 0),
    beta = loadSplat(rotation, 1);
  for (let cursor = row; cursor < row + STRIP_WIDTH * 8; cursor += 16) {
    const x = v128.load(cursor),
      y = v128.load(cursor + stride);
    v128.store(cursor, mulAdd(y, alpha, x));
    v128.store(cursor + stride, mulAdd(x, beta, y));
  }
}
