import type { Matrix } from './matrix.ts';
import {
  allocateArray,
  allocateIntegers,
  callKernel,
  ensureInWasmMemory,
  getKernels,
  getPointer,
  updateInWasmMemory,
} from './memory.ts';

/** intercept + slope × the previous value. */
export type AffineBound = [intercept: number, slope: number];

/**
 * The ascending indexes, between the first and last non-NaN values, of each value that is NaN or zero, follows a NaN,
 * equals the previous value, or is not strictly between the bounds.
 */
export function listBreaks(series: Float64Array, low: AffineBound, high: AffineBound): Int32Array {
  return callKernel(() => {
    const buffer = allocateArray(series.length + 6);
    const indexes = allocateIntegers(series.length);
    buffer.set(low);
    buffer.set(high, 2);
    buffer.set(series, 5);
    const bounds = getPointer(buffer);
    const count = getKernels().listBreaks(getPointer(indexes), bounds + 5 * 8, series.length, bounds);
    return indexes.slice(0, count);
  });
}

/** Each level divided by the previous column's, minus 1. `levels` is contiguous, and one column wider than `into`. */
export function computeRelativeChanges(levels: Matrix, into: Matrix): void {
  updateInWasmMemory(into, ({ data, stride, rows, columns }) => {
    const source = ensureInWasmMemory(levels);
    getKernels().computeRelativeChanges(getPointer(data), stride * 8, getPointer(source), rows, columns);
  });
}

/** Zeroes, in place, each entry that is NaN or at least `limit`. */
export function zeroEntriesNotBelow(limit: number, a: Matrix): void {
  updateInWasmMemory(a, ({ data, stride, rows, columns }) =>
    getKernels().zeroEntriesNotBelow(getPointer(data), stride * 8, rows, columns, limit),
  );
}
