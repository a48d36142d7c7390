import { demeanRows, getEntry, scaleRows, type Matrix } from '../../linalg/matrix.ts';
import { allocateMatrix, copyToScratch } from '../../linalg/memory.ts';
import { computeGram, sumRowSquares } from '../../linalg/products.ts';
import { gatherRows } from '../../linalg/rows.ts';

/** The matrix Y that is decomposed or fitted: p variables × n observations. It has no dates and no names. */
export interface ReturnWindow {
  /** Already demeaned if `demeaned`. May be a view that other windows share. */
  returns: Matrix;
  demeaned: boolean;
  /** The rows of `returns` that form Y, ascending; all of them if absent. Excluding rows this way avoids a copy. */
  rowIndexes?: Int32Array;
  /** Y'Y, if already known. */
  gramMatrix?: Matrix;
  /** If standardised: what each row of `returns` was divided by. */
  scales?: Float64Array;
}

/**
 * A window with its Gram matrix in scratch space, unless p < n. If `demean`, `returns` is demeaned in place,
 * and so is `gramMatrix`, the Y'Y of the returns as given.
 */
export function createReturnWindow(returns: Matrix, demean: boolean, gramMatrix?: Matrix): ReturnWindow {
  const { rows: p, columns: n } = returns;
  if (demean) demeanRows(returns);
  if (gramMatrix && demean) demeanGram(gramMatrix);
  gramMatrix ??= p < n ? undefined : computeGram(returns, allocateMatrix(n, n));
  return { returns, demeaned: demean, gramMatrix };
}

/** `createReturnWindow` for correlation PCA: demeans if `demean`, then standardises, both in place. */
export function createStandardizedWindow(returns: Matrix, demean: boolean): ReturnWindow {
  const scales = standardizeRows(demean ? demeanRows(returns) : returns);
  return { ...createReturnWindow(returns, false), demeaned: demean, scales };
}

/** Y: `returns` itself, or a scratch copy of the rows in `rowIndexes`. */
export function getReturns({ returns, rowIndexes }: ReturnWindow): Matrix {
  return rowIndexes ? gatherRows(returns, rowIndexes) : returns;
}

/** Y before any standardising. */
export function getUnscaledReturns(window: ReturnWindow): Matrix {
  const { returns, scales } = window;
  return getReturns(scales ? { ...window, returns: scaleRows(copyToScratch(returns), scales) } : window);
}

/** p */
export function getAssetCount({ returns, rowIndexes }: ReturnWindow): number {
  return rowIndexes?.length ?? returns.rows;
}

/** Divides each row by its root mean square, in place, and returns those. A row of zeros stays as it is. */
export function standardizeRows(returns: Matrix): Float64Array {
  const scales = sumRowSquares(returns).map((squares) => Math.sqrt(squares / returns.columns));
  scaleRows(
    returns,
    scales.map((scale) => scale && 1 / scale),
  );
  return scales;
}

/** The diagonal of Y'Y. */
export function sumDateSquares(window: ReturnWindow): Float64Array {
  const { returns, rowIndexes, gramMatrix } = window;
  const squares = new Float64Array(returns.columns);
  if (gramMatrix) return squares.map((_, t) => getEntry(gramMatrix, t, t));
  for (let i = 0; i < getAssetCount(window); i++)
    for (let t = 0; t < squares.length; t++) squares[t] += getEntry(returns, rowIndexes?.[i] ?? i, t) ** 2;
  return squares;
}

/** Subtracts the row and column means of Y'Y in place, which equals demeaning the rows of Y. */
export function demeanGram(gramMatrix: Matrix): Matrix {
  const { rows: n, data } = gramMatrix;
  const means = new Float64Array(n);
  let grandMean = 0;
  for (let s = 0; s < n; s++) {
    for (let t = 0; t < n; t++) means[s] += data[s * n + t] / n;
    grandMean += means[s] / n;
  }
  for (let s = 0; s < n; s++)
    for (let t = 0; t < n; t++) data[s * n + t] += grandMean - (means[s] + means[t]);
  return gramMatrix;
}
