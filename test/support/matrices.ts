import { convertToRows, createMatrix, createMatrixFromRows, getEntry } from '../../src/linalg/matrix.ts';
import { drawMatrix } from '../../src/linalg/random.ts';

export const createRandomMatrix = (rows, columns, seed = 1) =>
  drawMatrix(rows, columns, { seed, stream: 99 });

export function tabulateMatrix(rows, columns, getValue) {
  const result = createMatrix(rows, columns);
  for (let i = 0; i < rows; i++)
    for (let j = 0; j < columns; j++) result.data[i * columns + j] = getValue(i, j);
  return result;
}

export function dot(x, y) {
  let sum = 0;
  for (let i = 0; i < x.length; i++) sum += x[i] * y[i];
  return sum;
}

/** AB by the definition, with no kernel. */
export function multiplyNaively(a, b) {
  return tabulateMatrix(a.rows, b.columns, (i, j) => {
    let sum = 0;
    for (let d = 0; d < a.columns; d++) sum += getEntry(a, i, d) * getEntry(b, d, j);
    return sum;
  });
}

export function computeMaxDifference(x, y) {
  if (x.length !== y.length) throw new Error(`Lengths differ: ${x.length} and ${y.length}.`);
  let largest = 0;
  for (let i = 0; i < x.length; i++) largest = Math.max(largest, Math.abs(x[i] - y[i]));
  return largest;
}

/** A dense symmetric matrix with these eigenvalues: a diagonal one, reflected in three random planes. */
export function createMatrixWithEigenvalues(values, seed = 1) {
  const n = values.length;
  let rows = convertToRows(tabulateMatrix(n, n, (i, j) => (i === j ? values[i] : 0)));
  for (const normal of convertToRows(createRandomMatrix(3, n, seed))) {
    const v = normal.map((x) => x * Math.sqrt(2 / dot(normal, normal)));
    const image = rows.map((row) => dot(row, v));
    const half = dot(image, v) / 2;
    const w = image.map((x, i) => x - half * v[i]);
    rows = rows.map((row, i) => row.map((x, j) => x - (v[i] * w[j] + w[i] * v[j])));
  }
  return createMatrixFromRows(rows);
}
