/** Row-major: entry (i, j) is data[i × stride + j]. A view of a larger matrix has a stride above its columns. */
export interface Matrix {
  rows: number;
  columns: number;
  stride: number;
  data: Float64Array;
}

/** Creating a subarray costs about as much as copying this many entries one by one. */
const MIN_BULK_COPY_LENGTH = 48;

export function createMatrix(
  rows: number,
  columns: number,
  data: Float64Array = new Float64Array(rows * columns),
): Matrix {
  return { rows, columns, stride: columns, data };
}

export function viewAsRow(values: Float64Array): Matrix {
  return createMatrix(1, values.length, values);
}

export function createMatrixFromRows(rows: readonly ArrayLike<number>[]): Matrix {
  const result = createMatrix(rows.length, rows[0]?.length ?? 0);
  rows.forEach((values, i) => result.data.set(values, i * result.stride));
  return result;
}

export function convertToRows(a: Matrix): number[][] {
  return Array.from({ length: a.rows }, (_, i) => Array.from(getRow(a, i)));
}

export function getEntry(a: Matrix, i: number, j: number): number {
  return a.data[i * a.stride + j];
}

/** A view, not a copy. */
export function getRow(a: Matrix, i: number): Float64Array {
  return a.data.subarray(i * a.stride, i * a.stride + a.columns);
}

export function viewRows(a: Matrix, from: number, to: number): Matrix {
  const data = from ? a.data.subarray(from * a.stride) : a.data;
  return { rows: to - from, columns: a.columns, stride: a.stride, data };
}

export function viewColumns(a: Matrix, from: number, to: number): Matrix {
  return { rows: a.rows, columns: to - from, stride: a.stride, data: from ? a.data.subarray(from) : a.data };
}

export function copyMatrix(a: Matrix): Matrix {
  return copyInto(createMatrix(a.rows, a.columns), a);
}

export function copyInto(target: Matrix, { rows, columns, stride, data }: Matrix): Matrix {
  const out = target.data;
  if (stride === columns && target.stride === columns) {
    out.set(data.length === rows * columns ? data : data.subarray(0, rows * columns));
  } else if (columns >= MIN_BULK_COPY_LENGTH) {
    for (let i = 0; i < rows; i++)
      out.set(data.subarray(i * stride, i * stride + columns), i * target.stride);
  } else {
    for (let i = 0; i < rows; i++) {
      for (let j = 0; j < columns; j++) out[i * target.stride + j] = data[i * stride + j];
    }
  }
  return target;
}

export function transpose(a: Matrix, into: Matrix = createMatrix(a.columns, a.rows)): Matrix {
  for (let i = 0; i < a.rows; i++) {
    for (let j = 0; j < a.columns; j++) into.data[j * into.stride + i] = a.data[i * a.stride + j];
  }
  return into;
}

/** In place. */
export function scaleRow(a: Matrix, i: number, factor: number): void {
  const { data } = a;
  for (let index = i * a.stride, end = index + a.columns; index < end; index++) data[index] *= factor;
}

export function computeTrace(a: Matrix): number {
  let sum = 0;
  for (let i = 0; i < a.rows; i++) sum += getEntry(a, i, i);
  return sum;
}

/** Multiplies row i by factors[i], in place. */
export function scaleRows(a: Matrix, factors: ArrayLike<number>): Matrix {
  for (let i = 0; i < a.rows; i++) scaleRow(a, i, factors[i]);
  return a;
}

/** Subtracts from each row its own mean, in place. */
export function demeanRows(a: Matrix): Matrix {
  const { rows, columns, stride, data } = a;
  for (let i = 0; i < rows; i++) {
    const end = i * stride + columns;
    let sum = 0;
    for (let index = i * stride; index < end; index++) sum += data[index];
    const mean = sum / columns;
    for (let index = i * stride; index < end; index++) data[index] -= mean;
  }
  return a;
}
