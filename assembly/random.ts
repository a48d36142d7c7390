// SplitMix64 (Steele, Lea and Flood). Word t of a stream is a hash of key + t·γ, so a stream costs nothing
// to start, and a shorter draw is a prefix of a longer one.
//
// A ziggurat (Marsaglia and Tsang) for Student's density f(x) = (1 + x²/ν)^−(ν+1)/2; ν = ∞ is the normal.
// Past the base layer's edge r the envelope is (x/r)·f(x), which integrates and inverts in closed form. Every
// rejection starts the whole draw again, so the result is exact, in the far tails too.

import { get, set } from './vector';

const GAMMA: u64 = 0x9e3779b97f4a7c15;

const LAYER_COUNT = 1024;
const BISECTIONS = 30;

// The table: for each layer, its width ÷ 2⁵² and the width of the layer above; then their heights; then ν.
const HEIGHTS_INDEX = 2 * LAYER_COUNT;
const DF_INDEX = HEIGHTS_INDEX + LAYER_COUNT + 1;
export const ZIGGURAT_TABLE_LENGTH: i32 = DF_INDEX + 1;

/** The key of stream number `index` under `key`. */
export function deriveKey(key: u64, index: u32): u64 {
  return mixBits(key + (<u64>index + 1) * GAMMA);
}

/** In [0, 1). */
export function toUniform(word: u64): f64 {
  return <f64>(<i64>(word >> 11)) * (f64.EPSILON / 2);
}

/** Fills each row with `scale` × draws from the ziggurat's density, from the stream of row `firstRow` + i. */
export function drawStudentT(
  out: usize,
  stride: usize,
  rows: i32,
  columns: i32,
  table: usize,
  scale: f64,
  seed: u32,
  stream: u32,
  path: u32,
  firstRow: u32,
): void {
  const key = derivePathKey(seed, stream, path);
  for (let i = 0; i < rows; i++, out += stride) {
    const rowKey = deriveKey(key, firstRow + i);
    let column = drawWhileInside(out, 0, columns, table, scale, rowKey);
    while (column < columns) {
      set(out, column, scale * finishDraw(table, deriveKey(rowKey, column)));
      column = drawWhileInside(out, column + 1, columns, table, scale, rowKey);
    }
  }
}

export function drawUniform(out: usize, count: i32, seed: u32, stream: u32, path: u32): void {
  const key = derivePathKey(seed, stream, path);
  for (let i = 0; i < count; i++) set(out, i, toUniform(deriveKey(key, i)));
}

export function buildZiggurat(table: usize, df: f64): void {
  set(table, DF_INDEX, df);
  // The layers need only cover the peak, not meet it exactly: any excess is rejected.
  let low: f64 = 3,
    high: f64 = 200;
  for (let step = 0; step < BISECTIONS; step++) {
    const edge = sqrt(low * high);
    if (stackLayers(table, edge, df)) low = edge;
    else high = edge;
  }
  stackLayers(table, low, df);
}

function mixBits(state: u64): u64 {
  state = (state ^ (state >> 30)) * 0xbf58476d1ce4e5b9;
  state = (state ^ (state >> 27)) * 0x94d049bb133111eb;
  return state ^ (state >> 31);
}

/** The hot loop, kept free of calls so that its values stay in registers. Returns the first column not inside. */
function drawWhileInside(row: usize, from: i32, to: i32, table: usize, scale: f64, key: u64): i32 {
  let state = key + <u64>from * GAMMA;
  const end = row + <usize>to * 8;
  let cursor = row + <usize>from * 8;
  // Unrolled by two.
  while (cursor + 8 < end) {
    if (!inline.always(drawIfInside(cursor, table, scale, (state += GAMMA))))
      return <i32>((cursor - row) >> 3);
    if (!inline.always(drawIfInside(cursor + 8, table, scale, (state += GAMMA))))
      return <i32>((cursor - row) >> 3) + 1;
    cursor += 16;
  }
  if (cursor < end && inline.always(drawIfInside(cursor, table, scale, state + GAMMA))) cursor += 8;
  return <i32>((cursor - row) >> 3);
}

function drawIfInside(cursor: usize, table: usize, scale: f64, state: u64): bool {
  const word = inline.always(mixBits(state));
  const layer = selectLayer(table, word);
  const x = computeCandidate(layer, word);
  store<f64>(cursor, scale * x);
  return isInside(layer, x);
}

function derivePathKey(seed: u32, stream: u32, path: u32): u64 {
  return deriveKey(deriveKey(deriveKey(0, seed), stream), path);
}

function selectLayer(table: usize, word: u64): usize {
  return table + <usize>(word & (LAYER_COUNT - 1)) * 16;
}

/** A uniform point in the layer, from the word's top 53 bits. */
function computeCandidate(layer: usize, word: u64): f64 {
  return <f64>((<i64>word) >> 11) * load<f64>(layer);
}

/** True for over 99% of candidates: those under the layer above. */
function isInside(layer: usize, x: f64): bool {
  return abs(x) < load<f64>(layer, 8);
}

/** Finishes a draw whose candidate was not inside, with more words from a stream keyed by its own. */
function finishDraw(table: usize, word: u64): f64 {
  const df = get(table, DF_INDEX);
  let state = word;
  while (true) {
    const layer = selectLayer(table, word);
    const x = computeCandidate(layer, word);
    if (isInside(layer, x)) return x;
    const uniform = toUniform(mixBits((state += GAMMA)));
    const index = <i32>(word & (LAYER_COUNT - 1));
    if (index == 0) {
      const edge = load<f64>(layer, 8);
      const tailDraw = invertExponent(computeExponent(edge, df) - Math.log(1 - uniform) / (1 - 1 / df), df);
      if (toUniform(mixBits((state += GAMMA))) * tailDraw < edge) return copysign(tailDraw, x);
    } else {
      const bottom = get(table, HEIGHTS_INDEX + index);
      if (bottom + uniform * (get(table, HEIGHTS_INDEX + index + 1) - bottom) < computeDensity(x, df))
        return x;
    }
    word = mixBits((state += GAMMA));
  }
}

/** Stacks layers of equal area on a base with this edge. Returns whether they reach the peak. */
function stackLayers(table: usize, edge: f64, df: f64): bool {
  let height = computeDensity(edge, df);
  const area = edge * height + Math.exp(-(1 - 1 / df) * computeExponent(edge, df)) / (edge * (1 - 1 / df));
  let width = area / height;
  for (let index = 0; index < LAYER_COUNT; index++) {
    if (index > 0) height += area / width;
    if (height >= 1 && index < LAYER_COUNT - 1) return true;
    const above = height < 1 ? invertExponent(-Math.log(height) / (1 + 1 / df), df) : 0;
    set(table, 2 * index, width * f64.EPSILON);
    set(table, 2 * index + 1, above);
    set(table, HEIGHTS_INDEX + index + 1, height);
    width = above;
  }
  return height >= 1;
}

function computeDensity(x: f64, df: f64): f64 {
  return Math.exp(-(1 + 1 / df) * computeExponent(x, df));
}

/** (ν/2)·ln(1 + x²/ν), which tends to x²/2. */
function computeExponent(x: f64, df: f64): f64 {
  return isFinite(df) ? (df / 2) * Math.log1p((x * x) / df) : (x * x) / 2;
}

/** The inverse of `computeExponent`. */
function invertExponent(value: f64, df: f64): f64 {
  return sqrt(isFinite(df) ? df * Math.expm1((2 * value) / df) : 2 * value);
}
