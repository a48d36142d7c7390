// Kernels that traverse a matrix by rows; the products process four rows at a time.

import { addScaled, dot, get, getPairBytes, loadSplat, mulAdd, set, sumLanes } from './vector';

/** out = Ax */
export function dotRows(out: usize, a: usize, stride: usize, rows: i32, x: usize, n: i32): void {
  const end = getPairBytes(n);
  let i = 0;
  for (; i + 4 <= rows; i += 4, a += 4 * stride) {
    const a1 = a + stride,
      a2 = a1 + stride,
      a3 = a2 + stride;
    let sum0 = f64x2.splat(0),
      sum1 = sum0,
      sum2 = sum0,
      sum3 = sum0;
    for (let offset: usize = 0; offset < end; offset += 16) {
      const pair = v128.load(x + offset);
      sum0 = mulAdd(sum0, pair, v128.load(a + offset));
      sum1 = mulAdd(sum1, pair, v128.load(a1 + offset));
      sum2 = mulAdd(sum2, pair, v128.load(a2 + offset));
      sum3 = mulAdd(sum3, pair, v128.load(a3 + offset));
    }
    const last = n & 1 ? load<f64>(x + end) : 0;
    const lastOffset = <usize>(n - 1) * 8;
    set(out, i, sumLanes(sum0) + last * load<f64>(a + lastOffset));
    set(out, i + 1, sumLanes(sum1) + last * load<f64>(a1 + lastOffset));
    set(out, i + 2, sumLanes(sum2) + last * load<f64>(a2 + lastOffset));
    set(out, i + 3, sumLanes(sum3) + last * load<f64>(a3 + lastOffset));
  }
  for (; i < rows; i++, a += stride) set(out, i, dot(a, x, n));
}

/** y += A'w */
export function addRows(y: usize, a: usize, stride: usize, rows: i32, w: usize, n: i32): void {
  const end = getPairBytes(n);
  let i = 0;
  for (; i + 4 <= rows; i += 4, a += 4 * stride) {
    const a1 = a + stride,
      a2 = a1 + stride,
      a3 = a2 + stride;
    const w0 = loadSplat(w, i),
      w1 = loadSplat(w, i + 1);
    const w2 = loadSplat(w, i + 2),
      w3 = loadSplat(w, i + 3);
    for (let offset: usize = 0; offset < end; offset += 16) {
      let sum = mulAdd(v128.load(y + offset), w0, v128.load(a + offset));
      sum = mulAdd(sum, w1, v128.load(a1 + offset));
      sum = mulAdd(sum, w2, v128.load(a2 + offset));
      v128.store(y + offset, mulAdd(sum, w3, v128.load(a3 + offset)));
    }
    if (n & 1) {
      let sum = load<f64>(y + end);
      for (let r = 0; r < 4; r++) sum += get(w, i + r) * load<f64>(a + <usize>r * stride + end);
      store<f64>(y + end, sum);
    }
  }
  for (; i < rows; i++, a += stride) addScaled(y, a, get(w, i), n);
}

/** Rows that stay in the first-level cache between two uses. */
export const CACHED_ROWS = 8;

/** The largest square matrix that stays in the first-level cache whole. */
const MAX_CACHED_SIZE = 72;

/** out = Ax for a symmetric A. Of a large one, only the lower half is fetched, and each entry is used twice. */
export function multiplySymmetric(out: usize, a: usize, stride: usize, x: usize, n: i32): void {
  const blockRows = n > MAX_CACHED_SIZE ? CACHED_ROWS : n;
  for (let i = 0; i < n; i += blockRows) {
    const block = a + <usize>i * stride;
    const count = min(blockRows, n - i);
    dotRows(out + <usize>i * 8, block, stride, count, x, i + count);
    if (i > 0) addRows(out, block, stride, count, x + <usize>i * 8, i);
  }
}

/** C = AB', where A and B both have n columns and C is contiguous. */
export function multiplyRows(
  c: usize,
  a: usize,
  aStride: usize,
  aRows: i32,
  b: usize,
  bStride: usize,
  bRows: i32,
  n: i32,
): void {
  for (let j = 0; j < bRows; j += CACHED_ROWS) {
    for (let i = 0; i < aRows; i++) {
      dotRows(
        c + <usize>(i * bRows + j) * 8,
        b + <usize>j * bStride,
        bStride,
        min(CACHED_ROWS, bRows - j),
        a + <usize>i * aStride,
        n,
      );
    }
  }
}

export function sumRowSquares(out: usize, a: usize, stride: usize, rows: i32, n: i32): void {
  for (let i = 0; i < rows; i++, a += stride) set(out, i, dot(a, a, n));
}

/** Copies the rows at the i32 `indexes` into a contiguous matrix. */
export function gatherRows(out: usize, a: usize, stride: usize, indexes: usize, count: i32, n: i32): void {
  const bytes = <usize>n * 8;
  for (let i: usize = 0; i < <usize>count; i++)
    memory.copy(out + i * bytes, a + <usize>load<i32>(indexes + 4 * i) * stride, bytes);
}

/** out_ij = a_ij·(r_i·c_j), into a contiguous matrix. */
export function scaleEntries(
  out: usize,
  a: usize,
  stride: usize,
  rows: i32,
  n: i32,
  r: usize,
  c: usize,
): void {
  const end = getPairBytes(n);
  for (let i = 0; i < rows; i++, a += stride, out += <usize>n * 8) {
    const factor = loadSplat(r, i);
    for (let offset: usize = 0; offset < end; offset += 16) {
      v128.store(out + offset, f64x2.mul(v128.load(a + offset), f64x2.mul(factor, v128.load(c + offset))));
    }
    if (n & 1) set(out, n - 1, get(a, n - 1) * (get(r, i) * get(c, n - 1)));
  }
}

/** a_ij becomes m_j + s_j·a_ij, where `moments` holds m and then s. */
export function scaleAndShiftColumns(a: usize, stride: usize, rows: i32, n: i32, moments: usize): void {
  for (let i = 0; i < rows; i++, a += stride) {
    for (let j = 0; j < n; j++) set(a, j, get(moments, j) + get(moments, n + j) * get(a, j));
  }
}
