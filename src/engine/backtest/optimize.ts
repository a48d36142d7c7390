// Stage 2 of a backtest: from a covariance to target weights.

import { max } from 'd3-array';
import { tryCompute } from '../errors.ts';
import type { Constraints } from '../optimizer/constraints.ts';
import { createIdentityCovariance, solveTargetWeights } from '../optimizer/target-weights.ts';
import type { Panel } from '../panel/panel.ts';
import { estimateRisk, type EstimateOptions, type RiskEstimate, type Skip } from './estimate.ts';
import type { Allocation } from './execution/orders.ts';
import type { ResolvedBacktestSettings, Variant } from './resolve-settings.ts';
import type { ScheduledRebalance } from './schedule.ts';

export type OptimizeOptions = Pick<
  ResolvedBacktestSettings,
  'cap' | 'sectorCap' | 'maxTurnover' | 'zeroWeight' | 'periodsPerYear'
>;

/** The target portfolio of one rebalance. It depends only on earlier prices. Its fields are in the public result. */
export interface Target extends Allocation {
  /** The number of eligible assets. */
  assets: number;
  /** Under a turnover limit: the purchases that the cash and the caps force. The limit is raised to them. */
  forcedTurnover?: number;
  /** √(w'Σw), annualised. Equal weight has none, nor any of the fields below. */
  forecastVolatility: number | null;
  factors?: number;
  floors?: number[];
  pullDeg?: number[];
  optimalityGap?: number;
  solverSteps?: number;
}

export interface VariantTargets extends Variant {
  targets: Target[];
  skips: Skip[];
}

/** `sectorIndexes` covers the panel's assets, and `currentWeights` the eligible ones. */
export function optimizePortfolio(
  { dateIndex, assetIndexes, fit }: RiskEstimate,
  options: OptimizeOptions,
  { sectorIndexes, currentWeights }: Pick<Constraints, 'sectorIndexes' | 'currentWeights'> = {},
): Target | Skip {
  const { cap, sectorCap, maxTurnover } = options;
  const assetCount = assetIndexes.length;
  if (!fit && (sectorCap ?? 1) === 1 && !currentWeights) {
    const weights = new Float64Array(assetCount).fill(1 / assetCount);
    return { row: dateIndex, assets: assetCount, held: assetIndexes, weights, forecastVolatility: null };
  }
  const { value: solution, failure } = tryCompute(() =>
    solveTargetWeights(fit ?? createIdentityCovariance(assetCount), {
      cap,
      sectorCap,
      maxTurnover,
      sectorIndexes: sectorIndexes && assetIndexes.map((assetIndex) => sectorIndexes[assetIndex]),
      currentWeights,
    }),
  );
  if (failure) return { dateIndex, assetCount, cause: failure };
  const allocation = {
    row: dateIndex,
    assets: assetCount,
    ...dropZeroWeights(solution.weights, assetIndexes, options.zeroWeight),
    ...(maxTurnover !== undefined && { forcedTurnover: solution.forcedTurnover }),
  };
  if (!fit) return { ...allocation, forecastVolatility: null };
  return {
    ...allocation,
    forecastVolatility: Math.sqrt(options.periodsPerYear * solution.variance),
    factors: fit.loadings.columns,
    floors: fit.floors,
    pullDeg: fit.pullDeg,
    optimalityGap: solution.gap,
    solverSteps: solution.iterationCount,
  };
}

/** Stages 1 and 2 together. It reads no holdings, so rebalances can be fitted in parallel; see turnover.ts. */
export function fitTargets(
  panel: Panel,
  options: EstimateOptions & OptimizeOptions,
  rebalances: ScheduledRebalance[],
  shouldStop?: () => boolean,
): (Target | Skip)[][] {
  const rebalancesByDate = new Map(rebalances.map((rebalance) => [rebalance.dateIndex, rebalance]));
  return estimateRisk(
    panel,
    options,
    rebalances,
    (estimate) => optimizePortfolio(estimate, options, rebalancesByDate.get(estimate.dateIndex)),
    shouldStop,
  );
}

export function isTarget(outcome: Target | Skip): outcome is Target {
  return 'weights' in outcome;
}

/** Groups outcomes by variant. So that all run on the same dates, none trades before the last can. */
export function alignVariantStartDates(
  variants: Variant[],
  outcomes: (Target | Skip)[][],
): { aligned: VariantTargets[]; startIndex: number } {
  const outcomesByVariant = variants.map((_, v) => outcomes.map((rebalance) => rebalance[v]));
  const startIndex = max(outcomesByVariant, (series) => series.find(isTarget)?.row) ?? 0;
  const aligned = variants.map((variant, v) => {
    const result: VariantTargets = { ...variant, targets: [], skips: [] };
    for (const outcome of outcomesByVariant[v]) {
      if (!isTarget(outcome)) result.skips.push(outcome);
      else if (outcome.row >= startIndex) result.targets.push(outcome);
      else
        result.skips.push({ dateIndex: outcome.row, assetCount: outcome.assets, cause: { code: 'waiting' } });
    }
    return result;
  });
  return { aligned, startIndex };
}

/** Overwrites `weights`. */
function dropZeroWeights(
  weights: Float64Array,
  assetIndexes: Int32Array,
  zeroWeight: number,
): Pick<Target, 'held' | 'weights'> {
  const held = new Int32Array(weights.length);
  let count = 0;
  for (let i = 0; i < weights.length; i++) {
    if (weights[i] <= zeroWeight) continue;
    held[count] = assetIndexes[i];
    weights[count++] = weights[i];
  }
  return { held: held.slice(0, count), weights: weights.slice(0, count) };
}
