// Full eigendecompositions: normalise the matrix, run Jacobi's method, and sort the eigenpairs.

import { JACOBI_BATCH, runJacobi, STRIP_WIDTH } from './jacobi';
import { addProduct } from './product';
import { get, normaliseVector, set } from './vector';

const SUCCESS = 0;
const NOT_FINITE = 1;
const NOT_CONVERGED = 2;

/** An odd multiple of STRIP_WIDTH, which avoids cache conflicts between a strip's rows. */
export function getPaddedWidth(n: i32): i32 {
  return (((n + STRIP_WIDTH - 1) / STRIP_WIDTH) | 1) * STRIP_WIDTH;
}

/** The required length of `work`, in doubles. */
export function getEigenWorkLength(n: i32): i32 {
  return n * (getPaddedWidth(n) + n + 2 * min(n + 1, JACOBI_BATCH) + 1) + 2;
}

/** The eigenvalues of the symmetric A, largest first, and their vectors as rows (0 for none). Returns a status. */
export function computeEigenpairs(
  values: usize,
  vectors: usize,
  a: usize,
  stride: usize,
  n: i32,
  work: usize,
): i32 {
  const bytes = <usize>n * 8;
  const padded = <usize>getPaddedWidth(n) * 8;
  const unsorted = work;
  const copy = unsorted + <usize>n * padded;
  for (let i: usize = 0; i < <usize>n; i++) memory.copy(copy + i * bytes, a + i * stride, bytes);
  const unit = normaliseVector(copy, n * n);
  if (isNaN(unit)) return NOT_FINITE;
  if (vectors) {
    memory.fill(unsorted, 0, <usize>n * padded);
    for (let i = 0; i < n; i++) set(unsorted + <usize>i * padded, i, 1);
  }
  const rotations = copy + <usize>((n * n + 1) & ~1) * 8;
  if (!runJacobi(copy, vectors ? unsorted : 0, padded, n, rotations)) return NOT_CONVERGED;

  const diagonal = rotations;
  for (let i = 0; i < n; i++) set(diagonal, i, get(copy, i * n + i));
  for (let j = 0; j < n; j++) {
    let largest = 0;
    for (let i = 1; i < n; i++) if (get(diagonal, i) > get(diagonal, largest)) largest = i;
    set(values, j, get(diagonal, largest) * unit);
    set(diagonal, largest, -Infinity);
    if (vectors) memory.copy(vectors + <usize>j * bytes, unsorted + <usize>largest * padded, bytes);
  }
  return SUCCESS;
}

/** The same for X'AX, with X square and contiguous. */
export function computeCongruentEigenpairs(
  values: usize,
  vectors: usize,
  a: usize,
  stride: usize,
  n: i32,
  work: usize,
  x: usize,
): i32 {
  const bytes = <usize>n * 8;
  memory.fill(work, 0, <usize>n * bytes);
  memory.fill(vectors, 0, <usize>n * bytes);
  addProduct(work, bytes, a, stride, 8, x, bytes, n, n, n, false);
  addProduct(vectors, bytes, x, 8, bytes, work, bytes, n, n, n, false);
  return computeEigenpairs(values, vectors, vectors, bytes, n, work);
}
