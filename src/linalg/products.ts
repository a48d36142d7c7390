import { createMatrix, type Matrix } from './matrix.ts';
import {
  allocateArray,
  callKernel,
  copyToScratch,
  ensureInWasmMemory,
  getKernels,
  getPointer,
  updateInWasmMemory,
  withScratch,
} from './memory.ts';
import { scaleVector } from './vector.ts';

/** A'A. `into` receives it, and may be scratch space. */
export function computeGram(a: Matrix, into: Matrix = createMatrix(a.columns, a.columns)): Matrix {
  into.data.fill(0, 0, into.rows * into.stride);
  addUpperGram(into, a);
  return mirrorUpper(into);
}

/** Adds A'A to the upper triangle of `sum`: bitwise identical however A's rows are split between calls. */
export function addUpperGram(sum: Matrix, a: Matrix): void {
  assertDimension(sum.columns, a.columns);
  updateInWasmMemory(sum, (c) => {
    const y = ensureInWasmMemory(a);
    getKernels().addGram(getPointer(c), c.stride * 8, getPointer(y), y.stride * 8, y.rows, y.columns);
  });
}

/** Subtracts A'A from the upper triangle of `sum`. */
export function subtractUpperGram(sum: Matrix, a: Matrix): void {
  withScratch(() => accumulateProduct(sum, negateMatrix(a), a, { transposed: true, upperOnly: true }));
}

/** −A, in scratch space. */
export function negateMatrix(a: Matrix): Matrix {
  const copy = copyToScratch(a);
  scaleVector(copy.data, -1);
  return copy;
}

/** In place. */
export function mirrorUpper(a: Matrix): Matrix {
  updateInWasmMemory(a, (c) => getKernels().mirrorUpper(getPointer(c), c.stride * 8, c.rows));
  return a;
}

/** AB */
export function multiply(a: Matrix, b: Matrix): Matrix {
  return accumulateProduct(createMatrix(a.rows, b.columns), a, b);
}

/** A'B */
export function multiplyColumns(a: Matrix, b: Matrix): Matrix {
  return accumulateProduct(createMatrix(a.columns, b.columns), a, b, { transposed: true });
}

/** sum += AB */
export function addProduct(sum: Matrix, a: Matrix, b: Matrix): void {
  accumulateProduct(sum, a, b);
}

/** sum += A'B */
export function addColumnProduct(sum: Matrix, a: Matrix, b: Matrix): void {
  accumulateProduct(sum, a, b, { transposed: true });
}

/** AB' */
export function multiplyRows(a: Matrix, b: Matrix): Matrix {
  assertDimension(a.columns, b.columns);
  return callKernel(() => {
    const left = ensureInWasmMemory(a);
    const right = a === b ? left : ensureInWasmMemory(b);
    const c = allocateArray(a.rows * b.rows);
    getKernels().multiplyRows(
      getPointer(c),
      getPointer(left),
      left.stride * 8,
      a.rows,
      getPointer(right),
      right.stride * 8,
      b.rows,
      a.columns,
    );
    return createMatrix(a.rows, b.rows, c.slice());
  });
}

/** The sum of squares of each row. */
export function sumRowSquares(a: Matrix): Float64Array {
  return callKernel(() => {
    const y = ensureInWasmMemory(a);
    const squares = allocateArray(a.rows);
    getKernels().sumRowSquares(getPointer(squares), getPointer(y), y.stride * 8, y.rows, y.columns);
    return squares.slice();
  });
}

function accumulateProduct(
  sum: Matrix,
  a: Matrix,
  b: Matrix,
  { transposed = false, upperOnly = false } = {},
): Matrix {
  assertDimension(transposed ? a.rows : a.columns, b.rows);
  assertDimension(sum.rows, transposed ? a.columns : a.rows);
  assertDimension(sum.columns, b.columns);
  updateInWasmMemory(sum, (c) => {
    const left = ensureInWasmMemory(a);
    const right = ensureInWasmMemory(b);
    const rowStep = transposed ? 8 : left.stride * 8;
    const depthStep = transposed ? left.stride * 8 : 8;
    getKernels().addProduct(
      getPointer(c),
      c.stride * 8,
      getPointer(left),
      rowStep,
      depthStep,
      getPointer(right),
      right.stride * 8,
      c.rows,
      c.columns,
      b.rows,
      upperOnly,
    );
  });
  return sum;
}

function assertDimension(expected: number, actual: number): void {
  if (actual !== expected)
    throw new Error(`Dimension mismatch in a matrix product: expected ${expected}, got ${actual}.`);
}
