import { viewAsRow, type Matrix } from './matrix.ts';
import {
  allocateIntegers,
  allocateMatrix,
  ensureInWasmMemory,
  getKernels,
  getPointer,
  updateInWasmMemory,
} from './memory.ts';

/** diag(r)·A·diag(c), written to `into`, which must be contiguous. */
export function scaleEntries(
  a: Matrix,
  rowFactors: Float64Array,
  columnFactors: Float64Array,
  into: Matrix,
): Matrix {
  updateInWasmMemory(into, (out) => {
    const source = ensureInWasmMemory(a);
    const [r, c] = [rowFactors, columnFactors].map((factors) => ensureInWasmMemory(viewAsRow(factors)));
    const [to, from, stride] = [getPointer(out), getPointer(source), source.stride * 8];
    getKernels().scaleEntries(to, from, stride, a.rows, a.columns, getPointer(r), getPointer(c));
  });
  return into;
}

/** Each entry a of column j becomes m + s·a, in place, where `moments` has a row of m and a row of s. */
export function scaleAndShiftColumns(a: Matrix, moments: Matrix): void {
  updateInWasmMemory(a, (out) => {
    const source = ensureInWasmMemory(moments);
    getKernels().scaleAndShiftColumns(getPointer(out), out.stride * 8, a.rows, a.columns, getPointer(source));
  });
}

/** Copies the given rows of A to scratch space. */
export function gatherRows(a: Matrix, rows: Int32Array): Matrix {
  const gathered = allocateMatrix(rows.length, a.columns);
  updateInWasmMemory(gathered, (out) => {
    const source = ensureInWasmMemory(a);
    const indexes = allocateIntegers(rows.length);
    indexes.set(rows);
    const [to, from] = [getPointer(out), getPointer(source)];
    getKernels().gatherRows(to, from, source.stride * 8, getPointer(indexes), rows.length, a.columns);
  });
  return gathered;
}
