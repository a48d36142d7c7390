import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  convertToRows,
  copyMatrix,
  createMatrix,
  transpose,
  viewColumns,
  viewRows,
} from '../../src/linalg/matrix.ts';
import { allocateArray, copyToScratch, withScratch } from '../../src/linalg/memory.ts';
import {
  addProduct,
  addUpperGram,
  computeGram,
  mirrorUpper,
  multiply,
  multiplyColumns,
  multiplyRows,
  sumRowSquares,
} from '../../src/linalg/products.ts';
import { computeMaxDifference, createRandomMatrix, dot, multiplyNaively } from '../support/matrices.ts';

const size = fc.integer({ min: 1, max: 23 });

test('products equal their definitions on every shape', async () => {
  await fc.assert(
    fc.property(size, fc.integer({ min: 1, max: 300 }), size, (rows, depth, columns) => {
      const [a, b] = [createRandomMatrix(rows, depth, 1), createRandomMatrix(depth, columns, 2)];
      const { data } = multiplyNaively(a, b);
      expect(multiply(a, b).data).toEqual(data);
      expect(multiplyColumns(transpose(a), b).data).toEqual(data);
      expect(computeMaxDifference(multiplyRows(a, transpose(b)).data, data)).toBeLessThan(1e-12);
      expect(
        computeMaxDifference(
          sumRowSquares(a),
          convertToRows(a).map((row) => dot(row, row)),
        ),
      ).toBeLessThan(1e-11);
    }),
    { numRuns: 200 },
  );
});

test('the Gram matrix equals its definition at sizes 1 to 260', () => {
  for (let n = 1; n <= 260; n++) {
    const y = createRandomMatrix(1 + ((7 * n) % 61), n, n);
    expect(computeMaxDifference(computeGram(y).data, multiplyNaively(transpose(y), y).data), `n = ${n}`).toBe(
      0,
    );
  }
});

test('a running Gram matrix is bitwise identical however the rows are split', () => {
  const y = createRandomMatrix(500, 63);
  const running = createMatrix(63, 63);
  for (const [from, to] of [
    [0, 1],
    [1, 130],
    [130, 500],
  ])
    addUpperGram(running, viewRows(y, from, to));
  expect(mirrorUpper(running)).toEqual(computeGram(y));
});

test('a product into a view does not modify the surrounding entries', async () => {
  await fc.assert(
    fc.property(size, size, (rows, columns) =>
      withScratch(() => {
        const outer = copyToScratch(createMatrix(rows + 2, columns + 2));
        const inner = viewColumns(viewRows(outer, 1, rows + 1), 1, columns + 1);
        const [a, b] = [createRandomMatrix(rows, 3, 1), createRandomMatrix(3, columns, 2)];
        addProduct(inner, a, b);
        expect(copyMatrix(inner)).toEqual(multiplyNaively(a, b));
        expect(outer.data.filter((value) => value !== 0)).toHaveLength(rows * columns);
      }),
    ),
  );
});

test('a product of depth zero is zero', () => {
  expect(multiply(createMatrix(2, 0), createMatrix(0, 3))).toEqual(createMatrix(2, 3));
});

test('a dimension mismatch throws with the expected and actual sizes', () => {
  expect(() => multiply(createMatrix(2, 3), createMatrix(4, 2))).toThrow('expected 3, got 4');
});

test('scratch matrices stay valid when the wasm memory is replaced', () => {
  const y = createRandomMatrix(40, 9);
  withScratch(() => {
    const scratchCopy = copyToScratch(y);
    while (allocateArray(2 ** 22).buffer === scratchCopy.data.buffer);
    expect(computeGram(scratchCopy)).toEqual(multiplyNaively(transpose(y), y));
  });
});

test('a kernel call that exhausts the heap is retried and returns the correct product', () => {
  const [a, b] = [createRandomMatrix(3, 2000, 1), createRandomMatrix(2000, 5, 2)];
  withScratch(() => {
    const probe = allocateArray(8);
    const freeLength = (probe.buffer.byteLength - probe.byteOffset) / 8;
    allocateArray(freeLength - 7000);
    expect(multiply(a, b)).toEqual(multiplyNaively(a, b));
    expect(allocateArray(1).buffer === probe.buffer).toBe(false);
  });
});

test('an allocation beyond the wasm address space throws, and kernels work afterwards', () => {
  expect(() => withScratch(() => allocateArray(2 ** 30))).toThrow(RangeError);
  expect([...computeGram(createMatrix(1, 1, Float64Array.of(3))).data]).toEqual([9]);
});
