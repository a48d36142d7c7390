// Split or real move? Each large move is scored under two models: (a) a usual ratio plus one ordinary return of that
// asset, with ordinary returns after it; (b) a heavy-tailed real jump, with volatile returns after it. The fraction
// of (a) is then fitted over the panel's moves, so an adjusted panel needs more evidence than an unadjusted one.

import { exp, log, pow } from '../../linalg/scalar.ts';
import { FOLLOWING_COUNT, type MoveContext } from './move-context.ts';

export interface SuspectedSplit {
  security: string;
  /** The first date at the new level. */
  date: string;
  /** New shares per old share: 2 for a two-for-one split, 0.1 for a one-for-ten reverse split. */
  ratio: number;
  /** The unadjusted return on `date`. */
  move: number;
}

export interface SplitEvidence {
  /** The most likely ratio. */
  ratio: number;
  /** The likelihood of (a) over that of (b). */
  likelihoodRatio: number;
}

export const NO_SPLIT_EVIDENCE: SplitEvidence = { ratio: 1, likelihoodRatio: 0 };

/** Smaller moves are too common to be told from splits. A three-for-two split is a factor of 1.5. */
export const MIN_SPLIT_FACTOR = 1.35;

/** Pairs of [factor, prior probability among all splits]. */
const FORWARD_FACTORS = [
  [1.5, 0.14],
  [2, 0.35],
  [2.5, 0.005],
  [3, 0.08],
  [4, 0.05],
  [5, 0.03],
  [10, 0.02],
  ...[6, 7, 8, 9, 12, 15, 20, 25, 30, 40, 50, 100, 1000].map((factor) => [factor, 0.004]),
];
const REVERSE_FACTORS = [
  [2, 0.015],
  [3, 0.015],
  [4, 0.02],
  [5, 0.04],
  [10, 0.08],
  [20, 0.02],
  ...[6, 7, 8, 12, 15, 25, 30, 40, 50, 100, 1000].map((factor) => [factor, 0.008]),
];
/** A residual move beyond this factor is not an ordinary one, whatever the asset's scale. */
const MAX_RESIDUAL_FACTOR = 1.22;
/** Closes are rounded, and a split's date is never as calm as a pegged price. */
const MIN_SCALE = 0.004;
/** The absolute log size of real jumps is Pareto with this exponent. */
const JUMP_TAIL_EXPONENT = 3;
/** The rate of real jumps grows as (daily scale / `reference`) ** `exponent`; that of splits does not. No asset is safe from news. */
const JUMP_RATE = { reference: 0.018, exponent: 3, min: 0.07 };
/** The normal distribution of log `volatilityRatio` under each model. */
const LOG_VOLATILITY_RATIO = {
  split: { mean: -0.05, deviation: 0.5 },
  jump: { mean: 0.65, deviation: 0.65 },
};
/** Beyond this range the normal tails would overstate the evidence. */
const LOG_VOLATILITY_RATIO_RANGE = { min: -0.7, max: 2.5 };
const FIT_ITERATION_COUNT = 100;
/** The Beta prior of the fraction of splits, as pseudo-counts. They decide in a panel with few moves. */
const PRIOR_COUNTS = { splits: 1, jumps: 3 };

/** `rowDays` is the number of trading days in a row of the panel. */
export function scoreSplit(step: number, context: MoveContext, rowDays: number): SplitEvidence {
  const observedFactor = Math.max(step / context.marketStep, context.marketStep / step);
  const size = log(observedFactor);
  const scale = Number.isNaN(context.scale) ? JUMP_RATE.reference : Math.max(context.scale, MIN_SCALE);
  const isForward = step < context.marketStep;
  let [ratio, maxDensity, splitDensity] = [1, 0, 0];
  for (const [factor, probability] of isForward ? FORWARD_FACTORS : REVERSE_FACTORS) {
    if (Math.max(observedFactor / factor, factor / observedFactor) > MAX_RESIDUAL_FACTOR) continue;
    const residual = log(observedFactor / factor);
    const density = (probability * computeStudentDensity(residual / scale)) / scale;
    splitDensity += density;
    if (density > maxDensity) [ratio, maxDensity] = [isForward ? factor : 1 / factor, density];
  }
  if (ratio === 1) return NO_SPLIT_EVIDENCE;
  const minSize = log(MIN_SPLIT_FACTOR);
  const jumpDensity = ((0.5 * JUMP_TAIL_EXPONENT) / size) * pow(minSize / size, JUMP_TAIL_EXPONENT);
  const dailyScale = scale / Math.sqrt(rowDays);
  const jumpRate = Math.max(pow(dailyScale / JUMP_RATE.reference, JUMP_RATE.exponent), JUMP_RATE.min);
  return {
    ratio,
    likelihoodRatio: (splitDensity / (jumpDensity * jumpRate)) * scoreFollowingReturns(context),
  };
}

/** The fraction of a panel's large moves that are splits, by expectation-maximization. */
export function fitSplitFraction(likelihoodRatios: number[]): number {
  const { splits, jumps } = PRIOR_COUNTS;
  const positiveRatios = likelihoodRatios.filter((likelihoodRatio) => likelihoodRatio > 0);
  let fraction = splits / (splits + jumps);
  for (let i = 0; i < FIT_ITERATION_COUNT; i++) {
    let splitCount = splits;
    for (const likelihoodRatio of positiveRatios)
      splitCount += computeSplitProbability(likelihoodRatio, fraction);
    fraction = splitCount / (likelihoodRatios.length + splits + jumps);
  }
  return fraction;
}

export function computeSplitProbability(likelihoodRatio: number, splitFraction: number): number {
  return (splitFraction * likelihoodRatio) / (splitFraction * likelihoodRatio + 1 - splitFraction);
}

/** The likelihood ratio of the returns after the move, discounted if there are few. */
function scoreFollowingReturns({ volatilityRatio, followingCount }: MoveContext): number {
  if (!(volatilityRatio > 0)) return 1;
  const { min, max } = LOG_VOLATILITY_RATIO_RANGE;
  const value = Math.min(Math.max(log(volatilityRatio), min), max);
  const computeLogDensity = ({ mean, deviation }: { mean: number; deviation: number }): number => {
    const z = (value - mean) / deviation;
    return -0.5 * z * z - log(deviation);
  };
  const { split, jump } = LOG_VOLATILITY_RATIO;
  return exp(((computeLogDensity(split) - computeLogDensity(jump)) * followingCount) / FOLLOWING_COUNT);
}

/** Student's t with 3 degrees of freedom. Its mean absolute value is 1.1. */
function computeStudentDensity(z: number): number {
  const base = 1 + (z * z) / 3;
  return 2 / (Math.PI * Math.sqrt(3) * base * base);
}
