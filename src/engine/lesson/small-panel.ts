// Asymptotic principal components of a panel, assets × dates, that is small enough to display in full.

import { mean, range, sum } from 'd3-array';
import { applyJacobiRound, computeJacobiEigenvalues } from '../../linalg/eigen.ts';
import {
  convertToRows,
  createMatrix,
  createMatrixFromRows,
  getEntry,
  transpose,
  type Matrix,
} from '../../linalg/matrix.ts';
import { withScratch } from '../../linalg/memory.ts';
import { computeGram, multiply, multiplyRows, sumRowSquares } from '../../linalg/products.ts';
import { asin, cos, sin } from '../../linalg/scalar.ts';
import { JACOBI_ROTATION_COUNT, SMALL_PANEL_DATE_COUNT } from '../../settings/lesson.ts';
import { fitPlainApc, type ApcFit } from '../diagnosis/apc.ts';
import { createReturnWindow } from '../windows/return-window.ts';

export interface JacobiStep {
  matrix: number[][];
  /** The Frobenius norm of the off-diagonal entries. */
  offDiagonalNorm: number;
  /** The entry that the next rotation zeroes, and the rotation's angle. Absent on the last step. */
  next?: { row: number; column: number; angleDeg: number };
}

export interface JacobiTrace {
  /** From G = Y'Y/p to its diagonal form. */
  steps: JacobiStep[];
  /** The eigenvalues of the assets × assets matrix YY'/p. */
  assetEigenvalues: number[];
}

export interface FirstFactor {
  /** d², the largest eigenvalue of Y'Y. */
  squaredSingularValue: number;
  factorReturns: number[];
  meanReturn: number;
}

export interface RotatedFactors {
  /** Assets × 2. */
  loadings: number[][];
  fittedReturns: number[][];
  /** The fraction of the panel's sum of squares that each factor explains. */
  explainedFractions: number[];
}

/** Records each Jacobi rotation. Requires three dates: at that size a kernel round is exactly one rotation. */
export function traceJacobi(panel: number[][]): JacobiTrace {
  const returns = createMatrixFromRows(panel);
  const { rows: assetCount, columns: dateCount } = returns;
  if (dateCount !== SMALL_PANEL_DATE_COUNT)
    throw new Error(`Expected ${SMALL_PANEL_DATE_COUNT} dates, got ${dateCount} in panel.`);
  const gramMatrix = divideMatrix(computeGram(returns), assetCount);
  const unusedVectors = createMatrix(dateCount, dateCount);
  // The kernel also swaps each pair that it rotates. `order` tracks the permutation, so that steps can undo it.
  const order = range(dateCount);

  const steps = [captureStep(gramMatrix, order)];
  for (let rotation = 0; rotation < JACOBI_ROTATION_COUNT; rotation++) {
    const offset = rotation % 2 === 0 ? 0 : 1;
    const [sine] = applyJacobiRound(gramMatrix, unusedVectors, offset);
    const [a, b] = order.slice(offset, offset + 2);
    order.splice(offset, 2, b, a);
    const angleDeg = (asin(Math.abs(sine)) * 180) / Math.PI;
    steps[rotation].next = { row: Math.min(a, b), column: Math.max(a, b), angleDeg };
    steps.push(captureStep(gramMatrix, order));
  }
  const assetMatrix = divideMatrix(computeGram(transpose(returns)), assetCount);
  return { steps, assetEigenvalues: [...computeJacobiEigenvalues(assetMatrix)] };
}

/** Fits the first factor to the uncentred and to the demeaned returns. */
export function compareCentring(panel: number[][]): { levels: FirstFactor; demeaned: FirstFactor } {
  const fitFirstFactor = (demean: boolean): FirstFactor => {
    const { histories, loadings } = fitFactors(panel, 1, demean);
    const [factorReturns] = convertToRows(histories);
    const squaredSingularValue = factorReturns.length * sum(sumRowSquares(loadings));
    return { squaredSingularValue, factorReturns, meanReturn: mean(factorReturns) ?? NaN };
  };
  return { levels: fitFirstFactor(false), demeaned: fitFirstFactor(true) };
}

/** Fits two factors, and rotates both their returns and their loadings by `angleDeg`. */
export function rotateFactors(panel: number[][], angleDeg: number): RotatedFactors {
  const model = fitFactors(panel, 2, false);
  const radians = (angleDeg * Math.PI) / 180;
  const rotation = createMatrixFromRows([
    [cos(radians), sin(radians)],
    [-sin(radians), cos(radians)],
  ]);
  const loadings = multiplyRows(model.loadings, rotation);
  const total = sum(model.totalVariances);
  return {
    loadings: convertToRows(loadings),
    fittedReturns: convertToRows(multiply(loadings, multiply(rotation, model.histories))),
    explainedFractions: Array.from(sumRowSquares(transpose(loadings)), (squares) => squares / total),
  };
}

function fitFactors(panel: number[][], k: number, demean: boolean): ApcFit {
  return withScratch(() => fitPlainApc(createReturnWindow(createMatrixFromRows(panel), demean), k, 'jacobi'));
}

function divideMatrix({ rows, columns, data }: Matrix, divisor: number): Matrix {
  const quotients = data.map((value) => value / divisor);
  return createMatrix(rows, columns, quotients);
}

/** Expands the kernel's permuted upper triangle to a symmetric matrix in date order. */
function captureStep(upper: Matrix, order: number[]): JacobiStep {
  const indexes = range(order.length).map((dateIndex) => order.indexOf(dateIndex));
  const matrix = indexes.map((i) => indexes.map((j) => getEntry(upper, Math.min(i, j), Math.max(i, j))));
  const offDiagonal = matrix.flatMap((values, i) => values.toSpliced(i, 1));
  return { matrix, offDiagonalNorm: Math.sqrt(sum(offDiagonal, (value) => value * value)) };
}
