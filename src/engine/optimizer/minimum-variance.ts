/**
 * Minimises w'Σw over 0 ≤ w ≤ cap, Σw = 1, through the dual, which has k + 1 unknowns however many
 * assets there are. With exposures x, budget multiplier ν and s = ν − Lx, the best weights are
 * w_i = clip(s_i/d_i, 0, cap), and Newton's method maximises the concave ν − ½‖x‖² + Σ(½d_i w_i² − s_i w_i).
 */
import { DualPoint } from '../../linalg/dual-point.ts';
import { allocateArray, ensureInWasmMemory, withScratch } from '../../linalg/memory.ts';
import { addScaled, dot } from '../../linalg/vector.ts';
import { EngineError } from '../errors.ts';
import { computeExposures, multiplyLoadings, type FactorCovariance } from '../risk/factor-covariance.ts';
import { computeNewtonStep, type DualVector } from './newton-step.ts';

export interface Optimality {
  /** w'Σw. */
  variance: number;
  /** No feasible portfolio has a variance lower than this one's by more than this fraction of it. */
  gap: number;
}

export interface MinimumVarianceSolution extends Optimality {
  weights: Float64Array;
  iterationCount: number;
}

export const GRADIENT_TOLERANCE = 1e-11;
const MAX_ITERATION_COUNT = 300;
const MAX_OPTIMALITY_GAP = 1e-6;

export function solveMinimumVariance(
  { loadings, specificVariances }: FactorCovariance,
  cap: number,
): MinimumVarianceSolution {
  return withScratch(() => solveDual({ loadings: ensureInWasmMemory(loadings), specificVariances }, cap));
}

function solveDual(covariance: FactorCovariance, cap: number): MinimumVarianceSolution {
  const { loadings, specificVariances } = covariance;
  const assetCount = specificVariances.length;
  const { precision, totalPrecision } = computePrecisions(specificVariances);
  let nu = 1 / totalPrecision;
  const x = new Float64Array(loadings.columns);
  // s is stepped along with x and ν. Recomputing it would lose a tiny d_i's weight to cancellation.
  const point = new DualPoint(assetCount);
  point.precisions.set(precision);
  point.levels.fill(nu);
  point.caps.fill(cap);
  point.updateWeights();
  const { weights } = point;
  let iterationCount = 0;
  for (; ; iterationCount++) {
    const budget = 1 - point.weightSum;
    const gradient = {
      nu: budget,
      x: computeExposures(loadings, weights).map((exposure, j) => exposure - x[j]),
    };
    const scale = Math.max(assetCount / totalPrecision, dot(x, x));
    const gradientNorm = Math.sqrt(budget * budget + dot(gradient.x, gradient.x) / scale);
    if (!(gradientNorm > GRADIENT_TOLERANCE) || iterationCount === MAX_ITERATION_COUNT) break;

    const step = withScratch(() => {
      const free = point.getFreeRows(loadings);
      return free.rows > 0 ? computeNewtonStep(free, gradient) : computeFlatStep(gradient, scale);
    });
    if (!step) break;
    const slope = gradient.nu * step.nu + dot(gradient.x, step.x);
    if (!(slope > 0)) break;
    point.setDirection(loadings, step.x, step.nu);
    const length = point.runLineSearch(slope, dot(step.x, step.x));
    nu += length * step.nu;
    addScaled(x, step.x, length);
  }

  const optimality = checkOptimality(covariance, weights, { cap, nu });
  assertOptimal(optimality, { assetCount, cap, iterationCount });
  return { weights: weights.slice(), iterationCount, ...optimality };
}

/** With no free weight the dual is flat in ν. Moving ν alone frees one; moving x with it would oscillate. */
function computeFlatStep({ x, nu }: DualVector, scale: number): DualVector {
  return Math.abs(nu) > GRADIENT_TOLERANCE / 2 ? { x: x.map(() => 0), nu: nu * scale } : { x, nu: 0 };
}

/** 1/d, in scratch space, and its sum. */
export function computePrecisions(variances: Float64Array): {
  precision: Float64Array;
  totalPrecision: number;
} {
  const precision = allocateArray(variances.length);
  let totalPrecision = 0;
  for (let i = 0; i < variances.length; i++) totalPrecision += precision[i] = 1 / variances[i];
  if (!Number.isFinite(totalPrecision))
    throw new EngineError({ code: 'solver-failed', cause: 'zero-variance', assetCount: variances.length });
  return { precision, totalPrecision };
}

export function assertOptimal(
  { gap }: Optimality,
  problem: { assetCount: number; cap: number; iterationCount: number },
): void {
  if (gap <= MAX_OPTIMALITY_GAP) return;
  throw new EngineError({
    code: 'solver-failed',
    cause: 'no-convergence',
    ...problem,
    gap,
    maxGap: MAX_OPTIMALITY_GAP,
  });
}

/**
 * Checks weights against the problem itself. At the optimum the marginal variance (Σw)_i is ν for a free
 * weight, above ν at zero and below it at the cap. By convexity, the violation of these conditions bounds the suboptimality.
 */
export function checkOptimality(
  { loadings, specificVariances }: FactorCovariance,
  weights: Float64Array,
  { cap, nu }: { cap: number; nu: number },
): Optimality {
  const marginal = multiplyLoadings(loadings, computeExposures(loadings, weights));
  let violation = 0;
  let invested = 0;
  for (let i = 0; i < weights.length; i++) {
    const excess = (marginal[i] += specificVariances[i] * weights[i]) - nu;
    violation += excess > 0 ? weights[i] * excess : (weights[i] - cap) * excess;
    invested += weights[i];
  }
  const variance = dot(weights, marginal);
  return { variance, gap: Math.max((2 * violation) / variance, Math.abs(invested - 1)) };
}
