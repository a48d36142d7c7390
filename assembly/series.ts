// Kernels over price series.

import { get, getPairBytes, loadSplat, mulAdd, set } from './vector';

/**
 * Lists each i at which x_i is zero, equals x_{i−1} or is not strictly between a + b·x_{i−1} and c + d·x_{i−1}, for
 * `bounds` (a, b, c, d). Skips leading and trailing NaNs. Writes x[−1] and reads x[n]. Returns the count.
 */
export function listBreaks(out: usize, x: usize, n: i32, bounds: usize): i32 {
  let from = 0;
  while (from < n && isNaN(get(x, from))) from++;
  while (n > from && isNaN(get(x, n - 1))) n--;
  set(x, from - 1, NaN);
  const lowBase = loadSplat(bounds, 0),
    lowSlope = loadSplat(bounds, 1);
  const highBase = loadSplat(bounds, 2),
    highSlope = loadSplat(bounds, 3);
  const zeros = f64x2.splat(0);
  let count: usize = 0;
  for (let i = from; i < n; i += 2) {
    const pair = v128.load(x + <usize>i * 8);
    const previous = v128.load(x + <usize>i * 8 - 8);
    const inside = v128.and(
      f64x2.gt(pair, mulAdd(lowBase, lowSlope, previous)),
      f64x2.lt(pair, mulAdd(highBase, highSlope, previous)),
    );
    const regularMask = i64x2.bitmask(
      v128.and(inside, v128.and(f64x2.ne(pair, previous), f64x2.ne(pair, zeros))),
    );
    if (regularMask == 3) continue;
    if (!(regularMask & 1)) store<i32>(out + 4 * count++, i);
    if (!(regularMask & 2) && i + 1 < n) store<i32>(out + 4 * count++, i + 1);
  }
  return <i32>count;
}

/** out_ij = a_i,j+1 ÷ a_ij − 1, for a contiguous A of n + 1 columns. */
export function computeRelativeChanges(out: usize, stride: usize, a: usize, rows: i32, n: i32): void {
  const end = getPairBytes(n);
  const ones = f64x2.splat(1);
  for (let i = 0; i < rows; i++, out += stride, a += <usize>(n + 1) * 8) {
    for (let offset: usize = 0; offset < end; offset += 16)
      v128.store(out + offset, f64x2.sub(f64x2.div(v128.load(a + offset, 8), v128.load(a + offset)), ones));
    if (n & 1) set(out, n - 1, get(a, n) / get(a, n - 1) - 1);
  }
}

/** Zeroes each entry that is NaN or at least `limit`. */
export function zeroEntriesNotBelow(a: usize, stride: usize, rows: i32, n: i32, limit: f64): void {
  const end = getPairBytes(n);
  const limits = f64x2.splat(limit);
  for (let i = 0; i < rows; i++, a += stride) {
    for (let offset: usize = 0; offset < end; offset += 16) {
      const pair = v128.load(a + offset);
      v128.store(a + offset, v128.and(pair, f64x2.lt(pair, limits)));
    }
    if (n & 1 && !(get(a, n - 1) < limit)) set(a, n - 1, 0);
  }
}
