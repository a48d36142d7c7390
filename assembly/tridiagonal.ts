// Householder's reduction. With v scaled so that v'v = 2, each step is A ← A − vw' − wv', where w = Av − ½(v'Av)v.
// One pass over the matrix applies a step and, while each entry is in a register, forms the next step's Av.
//
// The symmetric tridiagonal eigenproblem. Eigenvalues come from the implicit QR algorithm with Wilkinson's shift.
// An eigenvector comes from its eigenvalue by Fernando's twisted factorisation: T − λ is factored from the top and
// from the bottom, and the two factorisations are joined at the row where it is most nearly singular.

import { addScaled, dot, get, loadSplat, mulAdd, mulSub, scaleVector, set, sumLanes } from './vector';

/** A row of a normalised matrix whose squares sum to less than this is already reduced. */
const MIN_SQUARED_NORM: f64 = 1e-60;

/** Eigenvectors are transformed eight at a time, so that v'X stays in four registers and X in the cache. */
const PANEL_WIDTH = 8;
const MAX_STEPS_PER_VALUE = 30;
const NEGLIGIBLE: f64 = (f64.EPSILON * f64.EPSILON) / 4;
/** Smaller squared pivots count as zero, because their products would underflow. */
const MIN_SQUARED_PIVOT: f64 = 1e-200;

/** Reads the lower triangle of the normalised symmetric n × n matrix `a`, and leaves each step's v there. `work` holds 4n doubles. */
export function reduceToTridiagonal(a: usize, n: i32, diagonal: usize, off: usize, work: usize): void {
  const stride = <usize>n * 8;
  memory.fill(work, 0, 4 * stride);
  let v = work,
    w = v + stride,
    nextV = w + stride,
    nextW = nextV + stride;
  for (let size = n - 1; size >= 0; size--) {
    memory.copy(nextV, a + <usize>size * stride, <usize>(size + 1) * 8);
    addScaled(nextV, w, -get(v, size), size + 1);
    addScaled(nextV, v, -get(w, size), size + 1);
    set(diagonal, size, get(nextV, size));
    if (size == 0) return;

    set(nextV, size, 0);
    set(off, size - 1, computeReflector(nextV, size));
    // An odd size includes one reduced row, which the zero above excludes from the product.
    for (let i = 0; i < size; i += 2) updateTwoRows(a + <usize>i * stride, stride, i, v, w, nextV, nextW);
    addScaled(nextW, nextV, -dot(nextV, nextW, size) / 2, size);
    memory.copy(a + <usize>size * stride, nextV, <usize>size * 8);

    const previousV = v,
      previousW = w;
    v = nextV;
    w = nextW;
    nextV = previousV;
    nextW = previousW;
  }
}

/** Replaces `diagonal` by the eigenvalues, unsorted; `off[i]` joins i and i + 1 and is destroyed. Returns whether it converged. */
export function computeTridiagonalEigenvalues(diagonal: usize, off: usize, n: i32): bool {
  let norm: f64 = 0;
  for (let i = 0; i < n; i++) norm = max(norm, abs(get(diagonal, i)) + (i > 0 ? abs(get(off, i - 1)) : 0));
  // Eigenvalues depend only on the squares of the couplings. In units of the norm, those stay in range.
  const unit = norm > 0 ? norm : 1;
  scaleVector(diagonal, 1 / unit, n);
  for (let i = 0; i < n - 1; i++) set(off, i, (get(off, i) / unit) * (get(off, i) / unit));

  let steps = MAX_STEPS_PER_VALUE * n;
  for (let last = n - 1; last > 0;) {
    let first = last;
    while (first > 0 && get(off, first - 1) > NEGLIGIBLE) first--;
    if (first == last) last--;
    else if (steps-- == 0) return false;
    else applyRootFreeQrStep(diagonal, off, first, last);
  }
  scaleVector(diagonal, norm, n);
  return true;
}

/** Writes the unit vector to `out`. `off[i]` joins i and i + 1; pivots are clamped to `minPivot`; `work` holds n doubles. */
export function computeTridiagonalEigenvector(
  out: usize,
  diagonal: usize,
  off: usize,
  n: i32,
  value: f64,
  minPivot: f64,
  work: usize,
): void {
  const downward = work,
    upward = out;
  let above: f64 = 0,
    below: f64 = 0;
  // The two chains of divisions overlap.
  for (let i = 0, j = n - 1; i < n; i++, j--) {
    const down = clampPivot(minPivot, get(diagonal, i) - value - above);
    const up = clampPivot(minPivot, get(diagonal, j) - value - below);
    set(downward, i, down);
    set(upward, j, up);
    if (j == 0) break;
    above = (get(off, i) * get(off, i)) / down;
    below = (get(off, j - 1) * get(off, j - 1)) / up;
  }

  let twist = 0;
  let minResidual: f64 = Infinity;
  for (let i = 0; i < n; i++) {
    const residual = abs(get(downward, i) + get(upward, i) - (get(diagonal, i) - value));
    if (residual < minResidual) {
      minResidual = residual;
      twist = i;
    }
  }
  set(out, twist, 1);
  for (let i = twist - 1; i >= 0; i--) set(out, i, (-get(off, i) / get(downward, i)) * get(out, i + 1));
  for (let i = twist + 1; i < n; i++) set(out, i, (-get(off, i - 1) / get(upward, i)) * get(out, i - 1));
  scaleVector(out, 1 / sqrt(dot(out, out, n)), n);
}

/**
 * Column j of the n × n matrix `out` receives the unit eigenvector of `values[j]`, for the matrix that
 * `reduceToTridiagonal` replaced by `reflectors`. Close eigenvalues give inaccurate vectors. `work` holds 10n doubles.
 */
export function computeEigenvectorColumns(
  out: usize,
  reflectors: usize,
  diagonal: usize,
  off: usize,
  n: i32,
  values: usize,
  work: usize,
): void {
  const stride = <usize>n * 8;
  const vector = work + stride * PANEL_WIDTH;
  for (let first = 0; first < n; first += PANEL_WIDTH) {
    const width = min(PANEL_WIDTH, n - first);
    memory.fill(work, 0, stride * PANEL_WIDTH);
    for (let j = 0; j < width; j++) {
      computeTridiagonalEigenvector(
        vector,
        diagonal,
        off,
        n,
        get(values, first + j),
        f64.EPSILON * f64.EPSILON,
        vector + stride,
      );
      for (let i = 0; i < n; i++) set(work, i * PANEL_WIDTH + j, get(vector, i));
    }
    for (let size = 1; size < n; size++) reflectPanel(work, reflectors + <usize>size * stride, size);
    for (let i = 0; i < n; i++)
      for (let j = 0; j < width; j++) set(out + <usize>i * stride, first + j, get(work, i * PANEL_WIDTH + j));
  }
}

/** X ← X − v(v'X), for the first `size` rows of a panel. */
function reflectPanel(panel: usize, v: usize, size: i32): void {
  let w0 = f64x2.splat(0),
    w1 = w0,
    w2 = w0,
    w3 = w0;
  for (let i = 0, row = panel; i < size; i++, row += PANEL_WIDTH * 8) {
    const factor = loadSplat(v, i);
    w0 = mulAdd(w0, factor, v128.load(row));
    w1 = mulAdd(w1, factor, v128.load(row, 16));
    w2 = mulAdd(w2, factor, v128.load(row, 32));
    w3 = mulAdd(w3, factor, v128.load(row, 48));
  }
  for (let i = 0, row = panel; i < size; i++, row += PANEL_WIDTH * 8) {
    const factor = loadSplat(v, i);
    v128.store(row, mulSub(v128.load(row), factor, w0));
    v128.store(row, mulSub(v128.load(row, 16), factor, w1), 16);
    v128.store(row, mulSub(v128.load(row, 32), factor, w2), 32);
    v128.store(row, mulSub(v128.load(row, 48), factor, w3), 48);
  }
}

/** Replaces x by the v whose reflection sends it to a multiple of the last axis, and returns that multiple. */
function computeReflector(x: usize, size: i32): f64 {
  const pivot = get(x, size - 1);
  const squares = dot(x, x, size);
  const image = -copysign(sqrt(squares), pivot);
  set(x, size - 1, pivot - image);
  scaleVector(x, squares < MIN_SQUARED_NORM ? 0 : 1 / sqrt(squares - pivot * image), size);
  return image;
}

/** Subtracts vw' + wv' from rows i and i + 1, and adds their terms of A·next to `product`. */
function updateTwoRows(
  upper: usize,
  stride: usize,
  i: i32,
  v: usize,
  w: usize,
  next: usize,
  product: usize,
): void {
  const lower = upper + stride;
  const upperV = loadSplat(v, i),
    upperW = loadSplat(w, i),
    upperNext = loadSplat(next, i);
  const lowerV = loadSplat(v, i + 1),
    lowerW = loadSplat(w, i + 1),
    lowerNext = loadSplat(next, i + 1);
  let upperSum = f64x2.splat(0),
    lowerSum = upperSum;
  const end = <usize>i * 8;
  for (let offset: usize = 0; offset < end; offset += 16) {
    let pair = v128.load(w + offset);
    let top = mulSub(v128.load(upper + offset), upperV, pair);
    let bottom = mulSub(v128.load(lower + offset), lowerV, pair);
    pair = v128.load(v + offset);
    top = mulSub(top, upperW, pair);
    bottom = mulSub(bottom, lowerW, pair);
    v128.store(upper + offset, top);
    v128.store(lower + offset, bottom);
    pair = v128.load(next + offset);
    upperSum = mulAdd(upperSum, top, pair);
    lowerSum = mulAdd(lowerSum, bottom, pair);
    v128.store(
      product + offset,
      mulAdd(mulAdd(v128.load(product + offset), top, upperNext), bottom, lowerNext),
    );
  }
  const v0 = get(v, i),
    v1 = get(v, i + 1),
    w0 = get(w, i),
    w1 = get(w, i + 1);
  const next0 = get(next, i),
    next1 = get(next, i + 1);
  const first = get(upper, i) - 2 * v0 * w0;
  const between = get(lower, i) - (v0 * w1 + w0 * v1);
  const second = get(lower, i + 1) - 2 * v1 * w1;
  set(upper, i, first);
  set(lower, i, between);
  set(lower, i + 1, second);
  set(product, i, sumLanes(upperSum) + first * next0 + between * next1);
  set(product, i + 1, sumLanes(lowerSum) + between * next0 + second * next1);
}

/** The eigenvalue of the last 2 × 2 block that is nearer its last entry. */
function computeWilkinsonShift(diagonal: usize, last: i32, cornerSquared: f64): f64 {
  const half = (get(diagonal, last - 1) - get(diagonal, last)) / 2;
  return get(diagonal, last) - cornerSquared / (half + copysign(sqrt(half * half + cornerSquared), half));
}

/** The step of Pal, Walker and Kahan, on squared couplings, arranged so that each iteration depends on one division. */
function applyRootFreeQrStep(diagonal: usize, squares: usize, first: i32, last: i32): void {
  const shift = computeWilkinsonShift(diagonal, last, get(squares, last - 1));
  let gamma = get(diagonal, first) - shift;
  let pivot = gamma * gamma;
  let cos2: f64 = 1;
  let sin2: f64 = 0;
  for (let i = first; i < last; i++) {
    const coupling = get(squares, i);
    const below = get(diagonal, i + 1);
    const length2 = pivot + coupling;
    const mixed = pivot * (below - shift) - coupling * gamma;
    let nextPivot = cos2 * coupling;
    if (pivot > MIN_SQUARED_PIVOT) nextPivot = (mixed * mixed) / (length2 * pivot);
    if (i > first) set(squares, i - 1, sin2 * length2);
    const inverse = 1 / length2;
    cos2 = pivot * inverse;
    sin2 = coupling * inverse;
    const nextGamma = mixed * inverse;
    set(diagonal, i, gamma + (below - nextGamma));
    gamma = nextGamma;
    pivot = nextPivot;
  }
  set(squares, last - 1, sin2 * pivot);
  set(diagonal, last, shift + gamma);
}

function clampPivot(minPivot: f64, pivot: f64): f64 {
  return abs(pivot) < minPivot ? minPivot : pivot;
}
