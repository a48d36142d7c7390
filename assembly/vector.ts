const EXPONENT_BITS: u64 = 0x7ff0000000000000;

export function get(x: usize, i: i32): f64 {
  return load<f64>(x + <usize>i * 8);
}

export function set(x: usize, i: i32, value: f64): void {
  store<f64>(x + <usize>i * 8, value);
}

/** x[i] in both lanes. V8 keeps a loaded splat in a register, but may recompute any other in every iteration. */
export function loadSplat(x: usize, i: i32): v128 {
  return v128.load64_splat(x + <usize>i * 8);
}

export function sumLanes(pair: v128): f64 {
  return f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1);
}

/** sum + a·b, rounded twice: a fused multiply-add would round differently between processors. */
export function mulAdd(sum: v128, a: v128, b: v128): v128 {
  return f64x2.add(sum, f64x2.mul(a, b));
}

/** sum − a·b */
export function mulSub(sum: v128, a: v128, b: v128): v128 {
  return f64x2.sub(sum, f64x2.mul(a, b));
}

/** The byte length of the complete pairs of an n-vector, which is the offset of an odd last entry. */
export function getPairBytes(n: i32): usize {
  return <usize>(n & ~1) * 8;
}

export function dot(x: usize, y: usize, n: i32): f64 {
  const end = getPairBytes(n);
  let sum = f64x2.splat(0);
  for (let offset: usize = 0; offset < end; offset += 16)
    sum = mulAdd(sum, v128.load(x + offset), v128.load(y + offset));
  return sumLanes(sum) + (n & 1 ? load<f64>(x + end) * load<f64>(y + end) : 0);
}

export function sumVector(x: usize, n: i32): f64 {
  let sum: f64 = 0;
  for (let i = 0; i < n; i++) sum += get(x, i);
  return sum;
}

/** y += factor·x */
export function addScaled(y: usize, x: usize, factor: f64, n: i32): void {
  const end = getPairBytes(n);
  const factors = f64x2.splat(factor);
  for (let offset: usize = 0; offset < end; offset += 16)
    v128.store(y + offset, mulAdd(v128.load(y + offset), factors, v128.load(x + offset)));
  if (n & 1) store<f64>(y + end, load<f64>(y + end) + factor * load<f64>(x + end));
}

export function scaleVector(x: usize, factor: f64, n: i32): void {
  const end = getPairBytes(n);
  const factors = f64x2.splat(factor);
  for (let offset: usize = 0; offset < end; offset += 16)
    v128.store(x + offset, f64x2.mul(factors, v128.load(x + offset)));
  if (n & 1) store<f64>(x + end, factor * load<f64>(x + end));
}

/**
 * Divides x by the power of two that brings its largest magnitude into [1, 2), which is exact and keeps
 * squares from overflowing or underflowing. Returns that power, or NaN if an entry is not finite.
 */
export function normaliseVector(x: usize, n: i32): f64 {
  const end = getPairBytes(n);
  let largest = f64x2.splat(n & 1 ? abs(get(x, n - 1)) : 0);
  let zeros = f64x2.sub(largest, largest);
  for (let offset: usize = 0; offset < end; offset += 16) {
    const pair = v128.load(x + offset);
    largest = f64x2.pmax(largest, f64x2.abs(pair));
    zeros = v128.or(zeros, f64x2.sub(pair, pair));
  }
  if (v128.any_true(zeros)) return NaN;
  const magnitude = max(
    max(f64x2.extract_lane(largest, 0), f64x2.extract_lane(largest, 1)),
    f64.MIN_NORMAL_VALUE,
  );
  const power = reinterpret<f64>(reinterpret<u64>(magnitude) & EXPONENT_BITS);
  scaleVector(x, 1 / power, n);
  return power;
}
