// C += AB in tiles of 4 × 4 held in registers. Every entry is summed strictly in order of depth, so it is
// bitwise independent of the tiling, the other entries, and how the depth is split between calls.

import { mulAdd } from './vector';

/** Rows of B taken at a time, so that they stay in the first-level cache while every tile passes over them. */
const BLOCK_BYTES: usize = 32 * 1024;
const MIN_BLOCK_ROWS = 48;
const CACHE_LINE_BYTES: usize = 64;
/** Stops the optimiser from removing the prefetch loads as dead code. */
const PREFETCH_SINK = memory.data(4);

/** A(i, d) is at a + i·aRowStep + d·aDepthStep, so A may be read transposed. */
export function addProduct(
  c: usize,
  cStride: usize,
  a: usize,
  aRowStep: usize,
  aDepthStep: usize,
  b: usize,
  bStride: usize,
  rows: i32,
  columns: i32,
  depth: i32,
  upperOnly: bool,
): void {
  const blockRows = max(rows > 4 ? MIN_BLOCK_ROWS : 8, <i32>(BLOCK_BYTES / max<usize>(bStride, 8)));
  for (let from = 0; from < depth; from += blockRows) {
    const count = min(blockRows, depth - from);
    const bBlock = b + <usize>from * bStride;
    if (depth > blockRows) prefetchRows(bBlock, bStride, count, columns);
    for (let i = 0; i < rows; i += 4) {
      const skipped = upperOnly ? i : 0;
      addStrip(
        c + <usize>i * cStride + <usize>skipped * 8,
        cStride,
        a + <usize>i * aRowStep + <usize>from * aDepthStep,
        aRowStep,
        aDepthStep,
        bBlock + <usize>skipped * 8,
        bStride,
        min(4, rows - i),
        columns - skipped,
        count,
      );
    }
  }
}

/** Adds Y'Y to the upper triangle of C. The entries just below the diagonal are scratch. */
export function addGram(c: usize, cStride: usize, y: usize, yStride: usize, rows: i32, columns: i32): void {
  addProduct(c, cStride, y, 8, yStride, y, yStride, columns, columns, rows, true);
}

export function mirrorUpper(c: usize, cStride: usize, n: i32): void {
  for (let i: usize = 1; i < <usize>n; i++) {
    for (let j: usize = 0; j < i; j++)
      store<f64>(c + i * cStride + j * 8, load<f64>(c + j * cStride + i * 8));
  }
}

/** Loads rows sequentially, which the hardware prefetcher predicts; tiles read them with a stride. */
function prefetchRows(b: usize, stride: usize, rows: i32, columns: i32): void {
  let sink = 0;
  for (let i = 0; i < rows; i++, b += stride) {
    for (let offset: usize = 0; offset < <usize>columns * 8; offset += CACHE_LINE_BYTES)
      sink |= load<i32>(b + offset);
  }
  store<i32>(PREFETCH_SINK, sink);
}

/** Up to four rows of C. A tile that crosses an edge repeats its last row or column, and stores it twice. */
function addStrip(
  c: usize,
  cStride: usize,
  a: usize,
  aRowStep: usize,
  aDepthStep: usize,
  b: usize,
  bStride: usize,
  rows: i32,
  columns: i32,
  depth: i32,
): void {
  const lastRow = <usize>rows - 1;
  let remaining = columns;
  if (rows == 4 && aRowStep == 8) {
    // The Gram matrix's case: inlining with constants turns every offset into an immediate.
    for (; remaining >= 4; remaining -= 4, c += 32, b += 32) {
      inline.always(addTile(c, cStride, a, 8, aDepthStep, b, bStride, 3, 16, depth, 4));
    }
  }
  for (; remaining >= 3; remaining -= 4, c += 32, b += 32) {
    const secondPair: usize = remaining == 3 ? 8 : 16;
    inline.always(addTile(c, cStride, a, aRowStep, aDepthStep, b, bStride, lastRow, secondPair, depth, 4));
  }
  if (remaining == 2)
    inline.always(addTile(c, cStride, a, aRowStep, aDepthStep, b, bStride, lastRow, 0, depth, 2));
  if (remaining == 1)
    inline.always(addTile(c, cStride, a, aRowStep, aDepthStep, b, bStride, lastRow, 0, depth, 1));
}

/** `width` is a constant once inlined. Below 4, the right-hand sums are never stored, and so never computed. */
function addTile(
  c0: usize,
  cStride: usize,
  a: usize,
  aRowStep: usize,
  aDepthStep: usize,
  b: usize,
  bStride: usize,
  lastRow: usize,
  secondPair: usize,
  depth: i32,
  width: i32,
): void {
  const row1: usize = lastRow < 1 ? lastRow : 1;
  const row2: usize = lastRow < 2 ? lastRow : 2;
  const c1 = c0 + row1 * cStride;
  const c2 = c0 + row2 * cStride;
  const c3 = c0 + lastRow * cStride;
  let left0 = loadPair(c0, width),
    right0 = loadPair(c0 + secondPair, width);
  let left1 = loadPair(c1, width),
    right1 = loadPair(c1 + secondPair, width);
  let left2 = loadPair(c2, width),
    right2 = loadPair(c2 + secondPair, width);
  let left3 = loadPair(c3, width),
    right3 = loadPair(c3 + secondPair, width);
  let aCursor = a,
    bCursor = b;
  const bEnd = b + <usize>depth * bStride;
  do {
    const left = loadPair(bCursor, width);
    const right = loadPair(bCursor + secondPair, width);
    let factor = v128.load64_splat(aCursor);
    left0 = mulAdd(left0, factor, left);
    right0 = mulAdd(right0, factor, right);
    factor = v128.load64_splat(aCursor + row1 * aRowStep);
    left1 = mulAdd(left1, factor, left);
    right1 = mulAdd(right1, factor, right);
    factor = v128.load64_splat(aCursor + row2 * aRowStep);
    left2 = mulAdd(left2, factor, left);
    right2 = mulAdd(right2, factor, right);
    factor = v128.load64_splat(aCursor + lastRow * aRowStep);
    left3 = mulAdd(left3, factor, left);
    right3 = mulAdd(right3, factor, right);
    aCursor += aDepthStep;
    bCursor += bStride;
  } while (bCursor != bEnd);
  storeRow(c0, secondPair, left0, right0, width);
  storeRow(c1, secondPair, left1, right1, width);
  storeRow(c2, secondPair, left2, right2, width);
  storeRow(c3, secondPair, left3, right3, width);
}

function loadPair(pointer: usize, width: i32): v128 {
  return width == 1 ? v128.load64_splat(pointer) : v128.load(pointer);
}

function storeRow(pointer: usize, secondPair: usize, left: v128, right: v128, width: i32): void {
  if (width == 1) v128.store64_lane(pointer, left, 0);
  else v128.store(pointer, left);
  if (width == 4) v128.store(pointer + secondPair, right);
}
