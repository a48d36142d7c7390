/**
 * Only free weights (strictly between their bounds) curve the dual. With their rows L_F and variances D_F,
 * a step moves them by u = D_F⁻¹(Δν − L_F Δx), and solves Δx − L_F'u = g_x and Σu = g_ν.
 */
import { factorCholeskyBlocked, solveCholesky } from '../../linalg/cholesky.ts';
import { transpose, viewColumns, type Matrix } from '../../linalg/matrix.ts';
import { allocateMatrix } from '../../linalg/memory.ts';
import { computeGram } from '../../linalg/products.ts';
import { dot } from '../../linalg/vector.ts';
import { computeExposures, multiplyLoadings } from '../risk/factor-covariance.ts';

export interface DualVector {
  x: Float64Array;
  nu: number;
}

/**
 * The step for a gradient, from the smaller of its two systems; undefined if rounding leaves that singular.
 * `scaled` is A = D_F^−½ [L_F, −1].
 */
export function computeNewtonStep(scaled: Matrix, gradient: DualVector): DualVector | undefined {
  return scaled.rows > gradient.x.length
    ? solveFactorSystem(scaled, gradient)
    : solveWeightSystem(scaled, gradient);
}

/** (A'A + diag(1, …, 1, 0)) [Δx, Δν] = [g_x, g_ν]. */
function solveFactorSystem(scaled: Matrix, gradient: DualVector): DualVector | undefined {
  const factorCount = gradient.x.length;
  const system = addIdentity(
    computeGram(scaled, allocateMatrix(factorCount + 1, factorCount + 1)),
    factorCount,
  );
  if (!factorCholeskyBlocked(system)) return undefined;
  const step = new Float64Array(factorCount + 1);
  step.set(gradient.x);
  step[factorCount] = gradient.nu;
  solveCholesky(system, step);
  return { x: step.subarray(0, factorCount), nu: step[factorCount] };
}

/** With A = [B, −e] and v = D_F^½ u: (BB' + I) v = Δν e − B g_x, e·v = g_ν and Δx = g_x + B'v. */
function solveWeightSystem(scaled: Matrix, gradient: DualVector): DualVector | undefined {
  const { rows, stride, data } = scaled;
  const factorCount = gradient.x.length;
  const e = Float64Array.from({ length: rows }, (_, i) => -data[i * stride + factorCount]);
  const B = viewColumns(scaled, 0, factorCount);
  const tall = transpose(B, allocateMatrix(factorCount, rows));
  const system = addIdentity(computeGram(tall, allocateMatrix(rows, rows)), rows);
  if (!factorCholeskyBlocked(system)) return undefined;
  const perNu = solveCholesky(system, e.slice());
  const fixed = solveCholesky(system, multiplyLoadings(B, gradient.x));
  const nu = (gradient.nu + dot(e, fixed)) / dot(e, perNu);
  const v = perNu.map((value, i) => nu * value - fixed[i]);
  return { x: computeExposures(B, v).map((value, j) => gradient.x[j] + value), nu };
}

export function addIdentity(square: Matrix, count: number): Matrix {
  for (let j = 0; j < count; j++) square.data[j * square.stride + j] += 1;
  return square;
}
