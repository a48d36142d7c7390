// The out-of-subspace error, with each observation's noise measured while that observation is held out.
// Both floors give every observation the same noise; real components lean on their noisiest ones. See docs/method.md.

import { range } from 'd3-array';
import { computeHeldOutScores } from '../../linalg/eigen.ts';
import { getEntry } from '../../linalg/matrix.ts';
import { sumRowSquares } from '../../linalg/products.ts';
import { exp, log } from '../../linalg/scalar.ts';
import { addScaled } from '../../linalg/vector.ts';
import type { FullDecomposition } from './dual-pca.ts';
import { clampUnit, computeCorrectedFloors, computeErrorFloors, convertToAngleDeg } from './floor.ts';

/** One direction's errors, in sin² units. */
export interface ErrorEstimate extends IntervalShape {
  floor: number;
  correctedFloor: number;
}

export interface IntervalShape {
  estimatedError: number;
  /** The interval's distances from its centre, in the log of the angle's tangent. */
  lowerExponent: number;
  upperExponent: number;
}

export const INTERVAL_LEVEL = 0.9;
/** Above this estimate a direction is indistinguishable from noise, and its interval ends at 90°. */
const MAX_INTERVAL_CENTRE = 0.97;
const MIN_ERROR = 1e-12;
/** Fitted on 36 simulated and resampled designs: weights of the finite-p part and of the unevenness of the noise. */
const LOWER_WEIGHTS = { mixing: 0.6, unevenness: 0.2 };
const UPPER_WEIGHTS = { mixing: 0.85, unevenness: 1.1 };

/**
 * The function gives the estimates of the k leading directions, and reuses its work between values of k.
 * It requires k below the number of eigenvalues, and a rank of at least k.
 */
export function createErrorEstimator(decomposition: FullDecomposition): (k: number) => ErrorEstimate[] {
  const heldOutScores: Float64Array[] = [];
  return (k) => estimateErrors(decomposition, k, computeHeldOutResiduals(decomposition, k, heldOutScores));
}

function estimateErrors(
  decomposition: FullDecomposition,
  k: number,
  residuals: Float64Array,
): ErrorEstimate[] {
  const { scores, gramEigenvalues } = decomposition;
  const floors = computeErrorFloors(decomposition, k);
  const correctedFloors = computeCorrectedFloors(decomposition, k);
  // Σ_t v_tj² D_t / θ_j: the floor ℓ/θ_j, with each observation's own noise.
  const computeNoiseFraction = (j: number): number => {
    let sum = 0;
    for (let t = 0; t < scores.rows; t++) sum += getEntry(scores, t, j) ** 2 * residuals[t];
    return clampUnit(sum / gramEigenvalues[j] / gramEigenvalues[j]);
  };
  // A held-out residual also holds the signal that the held-out fit misses.
  range(k)
    .map(computeNoiseFraction)
    .forEach((fraction, j) => {
      for (let t = 0; t < scores.rows; t++)
        residuals[t] -= getEntry(scores, t, j) ** 2 * fraction * (1 - fraction);
    });
  return floors.map((floor, j) => {
    const heldOutFloor = computeNoiseFraction(j);
    const mixing = floor < 1 ? clampUnit((correctedFloors[j] - floor) / (1 - floor)) : 1;
    const estimatedError = 1 - (1 - heldOutFloor) * (1 - mixing);
    const spread = Math.sqrt(mixing / getIntervalCentre(estimatedError));
    const unevenness = Math.max(1 - floor / Math.max(heldOutFloor, MIN_ERROR), 0);
    return {
      floor,
      correctedFloor: correctedFloors[j],
      estimatedError,
      lowerExponent: LOWER_WEIGHTS.mixing * spread + LOWER_WEIGHTS.unevenness * unevenness,
      upperExponent: UPPER_WEIGHTS.mixing * spread + UPPER_WEIGHTS.unevenness * unevenness,
    };
  });
}

/** Each observation's squared residual on the k directions fitted without it, in the units of Y'Y. `heldOutScores` caches by component. */
export function computeHeldOutResiduals(
  { scores, gramEigenvalues, dimensionCount }: FullDecomposition,
  k: number,
  heldOutScores: Float64Array[] = [],
): Float64Array {
  // Demeaned, an observation's distance from the others' mean is n/(n − 1) times its distance from the overall mean.
  const c = scores.rows / dimensionCount;
  const residuals = sumRowSquares(scores).map((squares) => c * c * squares);
  for (let j = 0; j < k; j++)
    addScaled(residuals, (heldOutScores[j] ??= computeHeldOutScores(scores, gramEigenvalues, j, c)), -1);
  return residuals.map((residual) => Math.max(residual, 0) / c);
}

/** `scale` multiplies both exponents. With `mayBeNoise`, for a direction past Onatski's count, it ends at 90°. */
export function computeErrorInterval(
  estimate: IntervalShape,
  mayBeNoise: boolean,
  scale = 1,
): { lowDeg: number; highDeg: number } {
  const centre = getIntervalCentre(estimate.estimatedError);
  const shiftCentre = (exponent: number): number =>
    convertToAngleDeg(1 / (1 + ((1 - centre) / centre) * exp(-2 * (exponent && scale * exponent))));
  return {
    lowDeg: shiftCentre(-estimate.lowerExponent),
    highDeg: isOpenEnded(estimate, mayBeNoise) ? 90 : shiftCentre(estimate.upperExponent),
  };
}

/** The smallest `scale` at which `computeErrorInterval` contains the true error. May be infinite. */
export function findCoveringScale(estimate: IntervalShape, mayBeNoise: boolean, trueError: number): number {
  const getLogTangent = (error: number): number => log(error / (1 - error)) / 2;
  const distance =
    getLogTangent(Math.max(trueError, MIN_ERROR)) - getLogTangent(getIntervalCentre(estimate.estimatedError));
  if (distance < 0) return -distance / estimate.lowerExponent;
  return distance === 0 || isOpenEnded(estimate, mayBeNoise) ? 0 : distance / estimate.upperExponent;
}

function isOpenEnded({ estimatedError }: IntervalShape, mayBeNoise: boolean): boolean {
  return mayBeNoise || estimatedError > MAX_INTERVAL_CENTRE;
}

function getIntervalCentre(error: number): number {
  return Math.min(Math.max(error, MIN_ERROR), MAX_INTERVAL_CENTRE);
}
