// Removing one observation from W = Σ θ_i v_i v_i' is a rank-one downdate. With z_i the observation's score on component
// i, new eigenvalue j is the root in (θ_{j+1}, θ_j) of the secular equation
//   g(μ) = Σ z_i²/(θ_i − μ) − 1/c = 0,
// and the observation's squared score on the new direction is 1/g′(μ).
//
// The root is found by Li's "middle way": the poles on each side are replaced by the nearest one, matching value and
// slope, and the resulting quadratic is solved. μ is kept as a distance from the nearer pole, so that a root very close
// to a pole keeps its relative accuracy.

import { get, getPairBytes, mulAdd, set, sumLanes } from './vector';

/** In units of θ_1. A zero score would remove a pole; this leaves the root beside it, with a score of zero. */
const MIN_SQUARED_SCORE: f64 = 1e-60;
/** In units of θ_1. Between closer poles, the downdate leaves an eigenvector that is orthogonal to the observation. */
const MIN_GAP: f64 = 1e-14;
const TOLERANCE: f64 = 1e-10;
const MAX_ITERATION_COUNT = 100;

/** The results of `sumPoles`. */
let poleSum: f64 = 0;
let poleSlope: f64 = 0;

/**
 * For each of `count` contiguous rows of `scores`, writes its held-out squared score on component j to `out`. A row has
 * `size` scores, and `values` as many descending eigenvalues, with j + 1 < size. `work` holds 2 × size doubles.
 */
export function computeHeldOutScores(
  out: usize,
  scores: usize,
  count: i32,
  values: usize,
  size: i32,
  j: i32,
  c: f64,
  work: usize,
): void {
  const unit = get(values, 0),
    inverseUnit = 1 / unit;
  const poles = work,
    weights = work + <usize>size * 8;
  for (let i = 0; i < size; i++) set(poles, i, get(values, i) * inverseUnit);
  for (let t = 0; t < count; t++) {
    const row = scores + <usize>t * <usize>size * 8;
    for (let i = 0; i < size; i++)
      set(weights, i, get(row, i) * get(row, i) * inverseUnit + MIN_SQUARED_SCORE);
    set(out, t, unit * findSquaredScore(poles, weights, size, j, 1 / c));
  }
}

function findSquaredScore(poles: usize, weights: usize, size: i32, j: i32, target: f64): f64 {
  const gap = get(poles, j) - get(poles, j + 1);
  if (gap < MIN_GAP) return 0;
  const split = <usize>(j + 1) * 8;
  let isNearUpper = true;
  let distance = gap / 2;
  let slope: f64 = 0;
  for (let iteration = 0; iteration < MAX_ITERATION_COUNT; iteration++) {
    const origin = get(poles, isNearUpper ? j : j + 1);
    const offset = isNearUpper ? -distance : distance;
    const toUpper = isNearUpper ? distance : gap - distance;
    const toLower = isNearUpper ? gap - distance : distance;
    sumPoles(poles, weights, j + 1, origin, offset);
    const upperSum = poleSum,
      upperSlope = poleSlope;
    sumPoles(poles + split, weights + split, size - j - 1, origin, offset);
    slope = upperSlope + poleSlope;
    // g increases, so its sign at the midpoint says which half holds the root.
    if (iteration == 0) isNearUpper = upperSum + poleSum < target;

    const upperWeight = toUpper * toUpper * upperSlope,
      lowerWeight = toLower * toLower * poleSlope;
    const constant = upperSum - toUpper * upperSlope + (poleSum + toLower * poleSlope) - target;
    // The model's root, as a distance y from the nearer pole, solves a·y² − b·y + product = 0.
    const a = isNearUpper ? -constant : constant;
    const b = a * gap + upperWeight + lowerWeight;
    const product = (isNearUpper ? upperWeight : lowerWeight) * gap;
    const root = sqrt(max(b * b - 4 * a * product, 0));
    const next = b > 0 ? (2 * product) / (b + root) : (b - root) / (2 * a);
    if (abs(next - distance) <= TOLERANCE * distance) break;
    distance = next > 0 ? min(next, gap / 2) : distance / 2;
  }
  return 1 / slope;
}

/** Σ w_i/(θ_i − μ) and its derivative, at μ = origin + offset. */
function sumPoles(poles: usize, weights: usize, count: i32, origin: f64, offset: f64): void {
  const origins = f64x2.splat(origin),
    offsets = f64x2.splat(offset),
    ones = f64x2.splat(1);
  let sums = f64x2.splat(0),
    slopes = sums;
  const end = getPairBytes(count);
  for (let byte: usize = 0; byte < end; byte += 16) {
    const inverses = f64x2.div(ones, f64x2.sub(f64x2.sub(v128.load(poles + byte), origins), offsets));
    const terms = f64x2.mul(v128.load(weights + byte), inverses);
    sums = f64x2.add(sums, terms);
    slopes = mulAdd(slopes, terms, inverses);
  }
  const inverse = count & 1 ? 1 / (get(poles, count - 1) - origin - offset) : 0;
  const term = get(weights, count - 1) * inverse;
  poleSum = sumLanes(sums) + term;
  poleSlope = sumLanes(slopes) + term * inverse;
}
