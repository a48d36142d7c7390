// The optimiser's entry point, for a backtest's rebalance and for today's trades.

import { createMatrix } from '../../linalg/matrix.ts';
import type { FactorCovariance } from '../risk/factor-covariance.ts';
import { solveConstrainedVariance } from './constrained-variance.ts';
import { assertFeasible, computeForcedTurnover, type Constraints } from './constraints.ts';
import { solveMinimumVariance, type MinimumVarianceSolution } from './minimum-variance.ts';

export interface TargetWeights extends MinimumVarianceSolution {
  /** With `maxTurnover`: the least purchases that the caps and the cash force. If larger, it was the limit. */
  forcedTurnover?: number;
}

/** By itself, a weight cap may be a rounded 1/n. */
const CAP_TOLERANCE = 1e-9;

/** The minimum-variance weights under `constraints`. Throws an EngineError if they are infeasible. */
export function solveTargetWeights(covariance: FactorCovariance, constraints: Constraints): TargetWeights {
  const assetCount = covariance.specificVariances.length;
  const { cap, maxTurnover, sectorIndexes, currentWeights } = constraints;
  const caps = {
    cap,
    sectorIndexes,
    sectorCap: constraints.sectorCap === 1 ? undefined : constraints.sectorCap,
  };
  const hasMandate = caps.sectorCap !== undefined || maxTurnover !== undefined;
  if (hasMandate || assetCount * cap < 1 - CAP_TOLERANCE) assertFeasible(assetCount, caps);
  const solveWithinCaps = (): MinimumVarianceSolution =>
    caps.sectorCap === undefined
      ? solveMinimumVariance(covariance, cap)
      : solveConstrainedVariance(covariance, caps);
  if (maxTurnover === undefined) return solveWithinCaps();

  const forcedTurnover = computeForcedTurnover(assetCount, { ...caps, currentWeights });
  const limit = Math.max(maxTurnover, forcedTurnover);
  const solution =
    limit >= 1
      ? solveWithinCaps()
      : solveConstrainedVariance(covariance, { ...caps, currentWeights, maxTurnover: limit });
  return { ...solution, forcedTurnover };
}

/** Σ = I: its minimum-variance weights are the feasible weights nearest to equal. */
export function createIdentityCovariance(assetCount: number): FactorCovariance {
  return { loadings: createMatrix(assetCount, 1), specificVariances: new Float64Array(assetCount).fill(1) };
}
