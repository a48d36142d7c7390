/**
 * The Newton step of a dual whose multipliers y have lower bounds. With [B, E] = D^−½ [L, ∂s/∂y] for the free weights,
 * eliminating Δx leaves the Schur complement E'(I + BB')⁻¹E: a bound-constrained quadratic in the few multipliers.
 */
import { factorCholesky, factorCholeskyBlocked, solveCholesky } from '../../linalg/cholesky.ts';
import {
  copyMatrix,
  createMatrix,
  getEntry,
  getRow,
  transpose,
  viewColumns,
  viewRows,
  type Matrix,
} from '../../linalg/matrix.ts';
import { allocateMatrix } from '../../linalg/memory.ts';
import { computeGram, multiplyRows } from '../../linalg/products.ts';
import { addScaled, sumVector } from '../../linalg/vector.ts';
import { computeExposures, multiplyLoadings } from '../risk/factor-covariance.ts';
import { addIdentity } from './newton-step.ts';

export interface MultiplierVector {
  x: Float64Array;
  multipliers: Float64Array;
}

interface ReducedSystem {
  hessian: Matrix;
  /** What the gradient in x adds to the gradient in y. */
  gradientShift: Float64Array;
  /** For each multiplier, the magnitude of the terms that were summed into its diagonal entry. */
  magnitudes: Float64Array;
  computeExposureStep(multiplierStep: Float64Array): Float64Array;
}

/** Relative to those magnitudes. Keeps a singular complement positive definite despite rounding. */
const MIN_RELATIVE_DAMPING = 1e-13;

/** Undefined if rounding leaves a system singular. `minSteps` are not positive. */
export function computeBoundedStep(
  scaled: Matrix,
  gradient: MultiplierVector,
  minSteps: Float64Array,
  damping: number,
): MultiplierVector | undefined {
  const reduce = scaled.rows === 0 || scaled.rows > gradient.x.length ? reduceByFactors : reduceByWeights;
  const system = reduce(scaled, gradient.x);
  if (!system) return undefined;
  const { hessian, gradientShift, magnitudes } = system;
  for (let j = 0; j < hessian.rows; j++)
    hessian.data[j * hessian.stride + j] += damping + MIN_RELATIVE_DAMPING * magnitudes[j];
  addScaled(gradientShift, gradient.multipliers, 1);
  const multipliers = maximizeBoundedQuadratic(hessian, gradientShift, minSteps);
  return multipliers && { x: system.computeExposureStep(multipliers), multipliers };
}

/** Through M = I + B'B. */
function reduceByFactors(scaled: Matrix, gradientX: Float64Array): ReducedSystem | undefined {
  const [factorCount, size] = [gradientX.length, scaled.columns];
  const gram = allocateMatrix(size, size);
  if (scaled.rows > 0) computeGram(scaled, gram);
  else gram.data.fill(0);
  const root = addIdentity(viewColumns(viewRows(gram, 0, factorCount), 0, factorCount), factorCount);
  if (!factorCholeskyBlocked(root)) return undefined;
  const lowerRows = viewRows(gram, factorCount, size);
  const cross = viewColumns(lowerRows, 0, factorCount);
  const solved = solveRows(root, cross);
  const hessian = copyMatrix(viewColumns(lowerRows, factorCount, size));
  const magnitudes = getDiagonal(hessian);
  addScaled(hessian.data, multiplyRows(solved, cross).data, -1);
  const fixed = solveCholesky(root, gradientX.slice());
  return {
    hessian,
    magnitudes,
    gradientShift: multiplyLoadings(cross, fixed),
    computeExposureStep: (step) => computeExposures(solved, step).map((value, j) => fixed[j] + value),
  };
}

/** Through K = I + BB', which is smaller when there are no more free weights than factors. */
function reduceByWeights(scaled: Matrix, gradientX: Float64Array): ReducedSystem | undefined {
  const { rows, columns } = scaled;
  const factorCount = gradientX.length;
  const transposed = transpose(scaled, allocateMatrix(columns, rows));
  const root = addIdentity(
    computeGram(viewRows(transposed, 0, factorCount), allocateMatrix(rows, rows)),
    rows,
  );
  if (!factorCholeskyBlocked(root)) return undefined;
  const B = viewColumns(scaled, 0, factorCount);
  const coefficients = viewRows(transposed, factorCount, columns);
  const solved = solveRows(root, coefficients);
  const hessian = multiplyRows(solved, coefficients);
  const fixed = solveCholesky(root, multiplyLoadings(B, gradientX));
  return {
    hessian,
    magnitudes: new Float64Array(hessian.rows).fill(sumVector(getDiagonal(hessian))),
    gradientShift: multiplyLoadings(coefficients, fixed),
    computeExposureStep: (step) => {
      const v = computeExposures(solved, step).map((value, i) => value - fixed[i]);
      return computeExposures(B, v).map((value, j) => gradientX[j] + value);
    },
  };
}

/** Maximises g·z − ½z'Hz over z ≥ `lowerBounds` by a primal active-set method, from z = 0. Every iterate ascends. */
function maximizeBoundedQuadratic(
  hessian: Matrix,
  gradient: Float64Array,
  lowerBounds: Float64Array,
): Float64Array | undefined {
  const size = gradient.length;
  const point = new Float64Array(size);
  const isFixed = new Uint8Array(size);
  const computeSlope = (i: number): number => {
    let slope = gradient[i];
    for (let j = 0; j < size; j++) slope -= getEntry(hessian, i, j) * point[j];
    return slope;
  };
  for (let iteration = 0; iteration < 4 * size; iteration++) {
    const free = [...point.keys()].filter((j) => !isFixed[j]);
    const root = createMatrix(free.length, free.length);
    for (let a = 0; a < free.length; a++)
      for (let b = 0; b <= a; b++) root.data[a * free.length + b] = getEntry(hessian, free[a], free[b]);
    if (!factorCholesky(root)) return undefined;
    const step = solveCholesky(root, Float64Array.from(free, computeSlope));
    const maxLengths = free.map((j, a) => (step[a] < 0 ? (lowerBounds[j] - point[j]) / step[a] : Infinity));
    const length = Math.min(1, ...maxLengths);
    free.forEach((j, a) => {
      isFixed[j] = Number(maxLengths[a] <= length);
      point[j] = isFixed[j] ? lowerBounds[j] : Math.max(point[j] + length * step[a], lowerBounds[j]);
    });
    if (length < 1) continue;
    const released = point.findIndex((_, j) => isFixed[j] === 1 && computeSlope(j) > 0);
    if (released < 0) break;
    isFixed[released] = 0;
  }
  return point;
}

/** Solves CC'x = b for each row b. */
function solveRows(root: Matrix, rows: Matrix): Matrix {
  const solved = copyMatrix(rows);
  for (let i = 0; i < solved.rows; i++) solveCholesky(root, getRow(solved, i));
  return solved;
}

function getDiagonal(square: Matrix): Float64Array {
  return new Float64Array(square.rows).map((_, j) => getEntry(square, j, j));
}
