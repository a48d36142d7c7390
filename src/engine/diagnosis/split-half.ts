// Fit odd and even dates separately. If their errors e are right, the two spans overlap by
// |det(H_A'H_B)| ≈ Π √((1 − e^A_j)(1 − e^B_j)), whatever the rotation. Less overlap means larger errors.

import { range } from 'd3-array';
import { computeJacobiEigenvalues } from '../../linalg/eigen.ts';
import { createMatrix, getEntry, viewColumns, viewRows, type Matrix } from '../../linalg/matrix.ts';
import { allocateMatrix, withScratch } from '../../linalg/memory.ts';
import { multiplyRows } from '../../linalg/products.ts';
import type { Solver } from '../../settings/schema.ts';
import { tryCompute } from '../errors.ts';
import { createErrorEstimator, type ErrorEstimate } from '../pca/cross-validation.ts';
import { decomposeFully, decomposeGramFully } from '../pca/dual-pca.ts';
import { requireFactorCapacity, requireRank } from '../pca/spectrum.ts';
import {
  createReturnWindow,
  demeanGram,
  getAssetCount,
  getReturns,
  type ReturnWindow,
} from '../windows/return-window.ts';

export interface SplitHalf {
  overlap: number;
  predictedByFloor: number;
  predictedByCorrectedFloor: number;
  predictedByEstimatedError: number;
}

interface HalfFit {
  estimates: ErrorEstimate[];
  /** k × n, zero on the other half's dates: Y times row j is h_j. */
  weights: Matrix;
}

/** Entry j compares the spans of the first j + 1 components. Null if a half has too few dates for k factors. */
export function compareHalves(window: ReturnWindow, k: number, solver: Solver): SplitHalf[] | null {
  const { value: halves } = tryCompute(() =>
    [0, 1].map((parity) => withScratch(() => fitHalf(window, parity, k, solver))),
  );
  if (!halves) return null;
  const cosines = withScratch(() => computeCosines(halves, window));
  return range(1, k + 1).map((count) => ({
    overlap: computeAbsoluteDeterminant(viewColumns(viewRows(cosines, 0, count), 0, count)),
    predictedByFloor: predictOverlap(halves, 'floor', count),
    predictedByCorrectedFloor: predictOverlap(halves, 'correctedFloor', count),
    predictedByEstimatedError: predictOverlap(halves, 'estimatedError', count),
  }));
}

function fitHalf(window: ReturnWindow, parity: number, k: number, solver: Solver): HalfFit {
  const { gramMatrix, demeaned } = window;
  const [p, n] = [getAssetCount(window), window.returns.columns];
  const dateCount = (n - parity + 1) >> 1;
  requireFactorCapacity(k, p, dateCount - Number(demeaned));
  const half = gramMatrix
    ? pickAlternateColumns(gramMatrix, parity, 2, parity)
    : pickAlternateColumns(getReturns(window), 0, 1, parity);
  const decomposition = gramMatrix
    ? decomposeGramFully(demeaned ? demeanGram(half) : half, p, demeaned, solver)
    : decomposeFully(createReturnWindow(half, demeaned), solver);
  requireRank(k, decomposition.eigenvalues);
  const weights = createMatrix(k, n);
  for (let j = 0; j < k; j++)
    for (let t = 0; t < dateCount; t++)
      weights.data[j * n + 2 * t + parity] =
        getEntry(decomposition.scores, t, j) / decomposition.gramEigenvalues[j];
  return { estimates: createErrorEstimator(decomposition)(k), weights };
}

/** H_A'H_B, through Y'Y if the window has it. */
function computeCosines([a, b]: HalfFit[], window: ReturnWindow): Matrix {
  if (window.gramMatrix) return multiplyRows(a.weights, multiplyRows(b.weights, window.gramMatrix));
  const returns = getReturns(window);
  return multiplyRows(multiplyRows(a.weights, returns), multiplyRows(b.weights, returns));
}

/** Every second column from `parity`, of the rows firstRow, firstRow + rowStep, … */
function pickAlternateColumns(a: Matrix, firstRow: number, rowStep: number, parity: number): Matrix {
  const result = allocateMatrix(Math.ceil((a.rows - firstRow) / rowStep), (a.columns - parity + 1) >> 1);
  const [source, target] = [a.data, result.data];
  for (let i = firstRow, offset = 0; i < a.rows; i += rowStep) {
    for (let t = parity; t < a.columns; t += 2) target[offset++] = source[i * a.stride + t];
  }
  return result;
}

function computeAbsoluteDeterminant(square: Matrix): number {
  const squares = computeJacobiEigenvalues(multiplyRows(square, square));
  return Math.sqrt(squares.reduce((product, value) => product * Math.max(value, 0), 1));
}

function predictOverlap([a, b]: HalfFit[], measure: keyof ErrorEstimate, factorCount: number): number {
  return Math.sqrt(
    range(factorCount).reduce(
      (product, j) => product * (1 - a.estimates[j][measure]) * (1 - b.estimates[j][measure]),
      1,
    ),
  );
}
