// Stages 2 and 3 interleaved. Under a turnover limit each target depends on the holdings that the earlier ones left.

import { copyMatrix } from '../../linalg/matrix.ts';
import type { Panel } from '../panel/panel.ts';
import { estimateRisk, type EstimateOptions, type RiskEstimate, type Skip } from './estimate.ts';
import { executeChunk, type ExecutionChunk, type ExecutionOptions } from './execution/execute.ts';
import { markToMarket, type SettlementRules } from './execution/mark-to-market.ts';
import { computeEquity, type PortfolioState } from './execution/portfolio-state.ts';
import { isTarget, optimizePortfolio, type OptimizeOptions, type Target } from './optimize.ts';
import type { ScheduledRebalance } from './schedule.ts';

/** The part of a run that is not yet executed. */
export type PendingChunk = Omit<ExecutionChunk, 'to'>;

export interface SequenceStep extends Pick<ScheduledRebalance, 'sectorIndexes'> {
  estimate: RiskEstimate | Skip;
}

/** Stage 1 alone, with each fit copied out of scratch space. */
export function collectEstimates(
  panel: Panel,
  options: EstimateOptions,
  rebalances: ScheduledRebalance[],
  shouldStop?: () => boolean,
): (RiskEstimate | Skip)[][] {
  const copyEstimate = ({ fit, ...estimate }: RiskEstimate): RiskEstimate => ({
    ...estimate,
    fit: fit && {
      ...fit,
      loadings: copyMatrix(fit.loadings),
      specificVariances: fit.specificVariances.slice(),
    },
  });
  return estimateRisk(panel, options, rebalances, copyEstimate, shouldStop);
}

/**
 * The outcomes of one variant's consecutive rebalances, and the `pending` that continues them. Without one, the run
 * starts at its first target. After the first step, it stops early once `shouldStop` returns true.
 */
export function optimizeInSequence(
  panel: Panel,
  options: OptimizeOptions & ExecutionOptions,
  { steps, pending }: { steps: SequenceStep[]; pending?: PendingChunk },
  shouldStop = (): boolean => false,
): { outcomes: (Target | Skip)[]; pending?: PendingChunk } {
  const outcomes: (Target | Skip)[] = [];
  for (const { estimate, sectorIndexes } of steps) {
    if (outcomes.length > 0 && shouldStop()) break;
    if ('cause' in estimate) {
      outcomes.push(estimate);
      continue;
    }
    const { dateIndex } = estimate;
    if (pending && pending.from < dateIndex) {
      const { portfolio } = executeChunk(panel, options, { ...pending, to: dateIndex });
      pending = { from: dateIndex, allocations: [], portfolio };
    }
    const currentWeights =
      pending?.portfolio && computeCurrentWeights(panel, options, pending.portfolio, estimate);
    const outcome = optimizePortfolio(estimate, options, { sectorIndexes, currentWeights });
    outcomes.push(outcome);
    if (isTarget(outcome)) pending = { ...pending, from: dateIndex, allocations: [outcome] };
  }
  return { outcomes, pending };
}

/** w₀ of the eligible assets: at the closes before `dateIndex`, after that date's settlements. */
function computeCurrentWeights(
  panel: Panel,
  rules: SettlementRules,
  portfolio: PortfolioState,
  { dateIndex, assetIndexes }: RiskEstimate,
): Float64Array {
  const { lastCloses } = portfolio;
  const settled = structuredClone(portfolio);
  markToMarket(settled, panel, dateIndex, rules);
  const equity = computeEquity({ ...settled, lastCloses });
  const weights = new Float64Array(assetIndexes.length);
  for (let i = 0; i < weights.length && equity > 0; i++)
    weights[i] = (settled.shares[assetIndexes[i]] * lastCloses[assetIndexes[i]]) / equity;
  return weights;
}
