// The steps of the minimum-variance solver that visit every asset. A point of its dual is a matrix of five rows, padded
// with zeros to an even length n: the precisions 1/d, s, the weights clip(s/d, 0, cap), a direction for s, and the caps.

import { dotRows } from './rows';
import { addScaled, get, mulAdd, set, sumLanes } from './vector';

/** Bounds on the directional derivative at an accepted step, as fractions of the initial slope. */
const MAX_SLOPE_RATIO: f64 = 0.1;
const MAX_OVERSHOOT: f64 = 1e-6;
const MAX_ITERATIONS = 100;

/** Moves s along the direction and sets the weights. Returns their sum. */
export function updateDualPoint(point: usize, n: i32, length: f64): f64 {
  const rowBytes = <usize>n * 8;
  addScaled(point + rowBytes, point + 3 * rowBytes, length, n);
  let sum = f64x2.splat(0);
  let cursor = point;
  do {
    const caps = v128.load(cursor + 4 * rowBytes);
    const weights = clipWeights(f64x2.mul(v128.load(cursor + rowBytes), v128.load(cursor)), caps);
    v128.store(cursor + 2 * rowBytes, weights);
    sum = f64x2.add(sum, weights);
  } while ((cursor += 16) < point + rowBytes);
  return sumLanes(sum);
}

/** Writes D^−½ [L, −1] for the assets whose weights are strictly between their bounds. Returns their count. */
export function gatherFreeRows(out: usize, point: usize, n: i32, l: usize, stride: usize, k: i32): i32 {
  let count = 0;
  for (let i = 0; i < n; i++, l += stride) {
    const weight = get(point, 2 * n + i);
    if (!(weight > 0 && weight < get(point, 4 * n + i))) continue;
    const root = sqrt(get(point, i));
    for (let j = 0; j < k; j++) set(out, j, root * get(l, j));
    set(out, k, -root);
    out += <usize>(k + 1) * 8;
    count++;
  }
  return count;
}

/** Sets the direction to Δν − LΔx. */
export function computeSearchDirection(
  point: usize,
  n: i32,
  l: usize,
  stride: usize,
  rows: i32,
  x: usize,
  k: i32,
  nu: f64,
): void {
  const direction = point + <usize>n * 24;
  dotRows(direction, l, stride, rows, x, k);
  for (let i = 0; i < rows; i++) set(direction, i, nu - get(direction, i));
}

/**
 * Line search by safeguarded Newton iteration on the directional derivative, which is piecewise linear and decreasing,
 * and stays accurate near the optimum, where differences of the dual cancel. Returns a step length at which it lies in
 * [−1e-6, 0.1] × `slope`; `maxLength` (at least 1) if it is still positive there; or the bracket's lower bound after
 * 100 iterations. `curvature` excludes the weights' terms.
 */
export function findStepLength(point: usize, n: i32, slope: f64, curvature: f64, maxLength: f64): f64 {
  const rowBytes = <usize>n * 8;
  let low: f64 = 0;
  let high: f64 = Infinity;
  let length: f64 = 1;
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const lengths = f64x2.splat(length);
    let slopeLoss = f64x2.splat(0);
    let curvatures = slopeLoss;
    let cursor = point;
    do {
      const precision = v128.load(cursor);
      const direction = v128.load(cursor + 3 * rowBytes);
      const unclipped = f64x2.mul(mulAdd(v128.load(cursor + rowBytes), lengths, direction), precision);
      const caps = v128.load(cursor + 4 * rowBytes);
      const weights = clipWeights(unclipped, caps);
      slopeLoss = mulAdd(slopeLoss, direction, f64x2.sub(weights, v128.load(cursor + 2 * rowBytes)));
      const free = v128.and(f64x2.gt(weights, f64x2.splat(0)), f64x2.lt(weights, caps));
      curvatures = mulAdd(curvatures, v128.and(free, precision), f64x2.mul(direction, direction));
    } while ((cursor += 16) < point + rowBytes);

    const derivative = slope - length * curvature - sumLanes(slopeLoss);
    if (derivative <= MAX_SLOPE_RATIO * slope && derivative >= -MAX_OVERSHOOT * slope) return length;
    if (derivative > 0 && length == maxLength) return length;
    if (derivative > 0) low = length;
    else high = length;
    const newton = length + derivative / (curvature + sumLanes(curvatures));
    length = newton > low && newton < high ? newton : high == Infinity ? 4 * length : (low + high) / 2;
    length = min(length, maxLength);
  }
  return low;
}

/** Propagates NaN. */
function clipWeights(weights: v128, caps: v128): v128 {
  return f64x2.pmin(f64x2.pmax(weights, f64x2.splat(0)), caps);
}
