// Decimal text to the nearest double, sixteen characters at a time.

import { get } from './vector';

/** Powers of ten up to 10²² are exact doubles, so dividing by one rounds only once. */
const MAX_DECIMALS: usize = 22;
const POWERS = memory.data<f64>([
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
  1e20, 1e21, 1e22,
]);
const OVERFLOW: i64 = -1;

// V8 rematerialises a vector constant on every use, which costs more than loading it.
const ZEROS = memory.data<u64>([0x3030303030303030, 0x3030303030303030], 16);
const NON_DIGIT_CARRY = memory.data<u64>([0x7676767676767676, 0x7676767676767676], 16);
const TENS = memory.data<u64>([0x0a010a010a010a01, 0x0a010a010a010a01], 16);
const HUNDREDS = memory.data<u64>([0x0001006400010064, 0x0001006400010064], 16);
const TEN_THOUSANDS = memory.data<u64>([0x0001271000012710, 0x0001271000012710], 16);
/** From byte n on: the lanes that move n digits to the right-hand end, and clear the rest. */
const RIGHT_ALIGNED = memory.data<u64>([
  0x8080808080808080, 0x8080808080808080, 0x0706050403020100, 0x0f0e0d0c0b0a0908,
]);
/** From byte n on: 1 in the last n lanes. */
const LAST_LANES = memory.data<u64>([0, 0, 0x0101010101010101, 0x0101010101010101]);

/** Bit i is set if byte i at `pointer` is not a digit. Bit 16 is always set. */
export function findNonDigits(pointer: usize): u32 {
  return i8x16.bitmask(i8x16.add_sat_u(loadDigitValues(pointer), v128.load(NON_DIGIT_CARRY))) | 0x10000;
}

/** Parses `count` digits, of which the last `shifted` follow a one-byte decimal mark. */
export function parseDigits(pointer: usize, count: usize, shifted: usize): i64 {
  const lanes = i8x16.add(v128.load(RIGHT_ALIGNED + count), v128.load(LAST_LANES + shifted));
  const twos = i16x8.shr_u(i16x8.mul(i8x16.swizzle(loadDigitValues(pointer), lanes), v128.load(TENS)), 8);
  const fours = i32x4.dot_i16x8_s(twos, v128.load(HUNDREDS));
  const eights = i64x2.extract_lane(
    i32x4.dot_i16x8_s(i16x8.narrow_i32x4_u(fours, fours), v128.load(TEN_THOUSANDS)),
    0,
  );
  return (eights & 0xffffffff) * 100000000 + (eights >> 32);
}

/** `mantissa` with `count` digits appended, or OVERFLOW if the result might exceed 2⁶². */
export function appendDigits(mantissa: i64, digits: i64, count: usize): i64 {
  const power = <i64>get(POWERS, <i32>count);
  return clz(mantissa) + clz(power) < 66 ? OVERFLOW : mantissa * power + digits;
}

/** mantissa ÷ 10^decimals, correctly rounded, or NaN if double-double precision cannot decide the rounding. */
export function convertToDouble(mantissa: i64, decimals: usize): f64 {
  if (mantissa == OVERFLOW || decimals > MAX_DECIMALS) return NaN;
  const power = get(POWERS, <i32>decimals);
  const high = <f64>mantissa;
  const quotient = high / power;
  if (mantissa >> 53 == 0) return quotient;
  const product = quotient * power;
  const remainder =
    high - product - computeProductError(quotient, power, product) + <f64>(mantissa - <i64>high);
  // The correction has two rounding errors: accept the result only if a relative error of 1e-12 cannot change it.
  const correction = remainder / power;
  const nearest = quotient + correction * (1 + 1e-12);
  return nearest == quotient + correction * (1 - 1e-12) ? nearest : NaN;
}

function loadDigitValues(pointer: usize): v128 {
  return v128.xor(v128.load(pointer), v128.load(ZEROS));
}

/** a·b − product, exactly (Dekker). */
function computeProductError(a: f64, b: f64, product: f64): f64 {
  const aHigh = getHighPart(a),
    bHigh = getHighPart(b);
  const aLow = a - aHigh,
    bLow = b - bHigh;
  return aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

function getHighPart(x: f64): f64 {
  const scaled = x * 134217729;
  return scaled - (scaled - x);
}
