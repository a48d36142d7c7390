import { viewColumns, viewRows, type Matrix } from './matrix.ts';
import { multiplyRows } from './products.ts';

const BLOCK_WIDTH = 12;

/** Overwrites a symmetric A with the lower-triangular C of A = CC'. False if A is not positive definite. */
export function factorCholesky(a: Matrix): boolean {
  if (!factorColumns(a, 0, a.rows)) return false;
  for (let i = 0; i < a.rows; i++) a.data.fill(0, i * a.stride + i + 1, i * a.stride + a.rows);
  return true;
}

/** Overwrites b with the x of CC'x = b. */
export function solveCholesky({ rows, stride, data }: Matrix, b: Float64Array): Float64Array {
  for (let i = 0; i < rows; i++) {
    let residual = b[i];
    for (let j = 0; j < i; j++) residual -= data[i * stride + j] * b[j];
    b[i] = residual / data[i * stride + i];
  }
  for (let i = rows - 1; i >= 0; i--) {
    const x = (b[i] /= data[i * stride + i]);
    for (let j = 0; j < i; j++) b[j] -= data[i * stride + j] * x;
  }
  return b;
}

/** Like `factorCholesky`, with most of the work in a kernel; the upper triangle is not zeroed. */
export function factorCholeskyBlocked(a: Matrix): boolean {
  for (let from = 0; from < a.rows; from += BLOCK_WIDTH) {
    const width = Math.min(BLOCK_WIDTH, a.rows - from);
    const factored = viewColumns(viewRows(a, from, a.rows), 0, from);
    const update = from > 0 ? multiplyRows(factored, viewRows(factored, 0, width)).data : undefined;
    if (!factorColumns(a, from, width, update)) return false;
  }
  return true;
}

/** Factors `width` columns, after subtracting `update`, the previous columns' contribution. */
function factorColumns(a: Matrix, from: number, width: number, update?: Float64Array): boolean {
  const { rows, stride, data } = a;
  for (let i = 0; i < rows - from; i++) {
    const rowI = (from + i) * stride + from;
    for (let j = 0; j < width && j <= i; j++) {
      const rowJ = (from + j) * stride + from;
      let residual = data[rowI + j] - (update ? update[i * width + j] : 0);
      for (let l = 0; l < j; l++) residual -= data[rowI + l] * data[rowJ + l];
      if (j === i && !(residual > 0)) return false;
      data[rowI + j] = j === i ? Math.sqrt(residual) : residual / data[rowJ + j];
    }
  }
  return true;
}
