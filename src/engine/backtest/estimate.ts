// Stage 1 of a backtest: from the returns before a rebalance to a covariance. It reads no holdings and no costs.

import { withScratch } from '../../linalg/memory.ts';
import { tryCompute, type EngineFailure } from '../errors.ts';
import type { Panel } from '../panel/panel.ts';
import type { DateRange } from '../panel/returns.ts';
import { RISK_MODELS } from '../risk/registry.ts';
import type { ModelWindows, RiskModelFit, RiskModelOptions } from '../risk/risk-model.ts';
import { findEligibleAssets } from '../windows/eligibility.ts';
import type { WindowSource } from '../windows/panel-window.ts';
import { createSlidingWindowSource } from '../windows/sliding-gram.ts';
import { isExcluded, type OverrideOptions } from './overrides.ts';
import {
  getMinAssetCountForCap,
  listFactorCounts,
  listVariants,
  type ResolvedBacktestSettings,
  type Variant,
  type VariantOptions,
} from './resolve-settings.ts';
import type { ScheduledRebalance } from './schedule.ts';

/** `cap` only bounds the number of assets from below. */
export type EstimateOptions = Omit<RiskModelOptions, 'factors'> &
  VariantOptions &
  OverrideOptions &
  Pick<ResolvedBacktestSettings, 'anchor' | 'screens' | 'minAssets' | 'cap'>;

export interface RiskEstimate {
  dateIndex: number;
  /** The eligible assets, ascending: one for each row of the loadings. */
  assetIndexes: Int32Array;
  /** Absent for equal weight. */
  fit?: RiskModelFit;
}

export interface MinAssetRequirement {
  count: number;
  setting: 'cap' | 'factors' | 'minAssets';
}

/** A rebalance that does not happen: the holdings are kept. */
export interface Skip {
  dateIndex: number;
  assetCount: number;
  cause:
    | EngineFailure
    | { code: 'no-snapshot' | 'waiting' }
    | { code: 'no-candidates'; snapshotDate: string }
    | { code: 'too-few-assets'; requirement: MinAssetRequirement };
}

type WindowSpan = keyof ModelWindows;

const MAX_DEFAULT_MIN_ASSETS = 500;

/**
 * For each rebalance, what `consume` returns for each variant's estimate, in the order of `listVariants`. An estimate
 * is valid only during that call, and does not depend on the other rebalances. After the first rebalance, it stops
 * early once `shouldStop` returns true.
 */
export function estimateRisk<Result>(
  panel: Panel,
  options: EstimateOptions,
  rebalances: ScheduledRebalance[],
  consume: (estimate: RiskEstimate) => Result,
  shouldStop = (): boolean => false,
): (Result | Skip)[][] {
  const results: (Result | Skip)[][] = [];
  const hasNext = (): boolean =>
    results.length < rebalances.length && (results.length === 0 || !shouldStop());
  while (hasNext()) {
    // Rebalances under one snapshot have the same candidates, and so share their window sources.
    const first = rebalances[results.length];
    const last = rebalances.findLast(({ snapshotDate }) => snapshotDate === first.snapshotDate) ?? first;
    const candidates = first.candidates ?? Int32Array.from(panel.assets.keys());
    const totalShift = Math.max(last.dateIndex - first.dateIndex, 0);
    withScratch(() => {
      const sources = options.window.map((length) =>
        createSources(panel, options, length, candidates, totalShift),
      );
      do {
        const rebalance = rebalances[results.length];
        results.push(
          options.window.flatMap((length, i) =>
            estimateModels(panel, options, rebalance, length, sources[i], consume),
          ),
        );
      } while (hasNext() && rebalances[results.length].snapshotDate === first.snapshotDate);
    });
  }
  return results;
}

/** The short window ends on the date before the rebalance, whose own close is not yet known. */
export function getWindowRanges(
  dateIndex: number,
  shortLength: number,
  anchorLength: number,
): Record<WindowSpan, DateRange> {
  const [from, boundary] = [dateIndex - shortLength - anchorLength, dateIndex - shortLength];
  return {
    short: { from: boundary, to: dateIndex },
    anchor: { from, to: boundary },
    long: { from, to: dateIndex },
  };
}

export function findRebalanceAssets(
  panel: Panel,
  { dateIndex, candidates }: ScheduledRebalance,
  shortLength: number,
  options: EstimateOptions,
): Int32Array {
  const { short, anchor } = getWindowRanges(dateIndex, shortLength, options.anchor);
  const eligible = findEligibleAssets(panel, candidates, [short, anchor], options.screens);
  return hasExclusions(options)
    ? eligible.filter((assetIndex) => !isExcluded(options, assetIndex, dateIndex))
    : eligible;
}

/** With fewer eligible assets, the rebalance is skipped. */
export function getMinAssetRequirement(
  panel: Panel,
  rebalance: ScheduledRebalance,
  options: EstimateOptions,
): MinAssetRequirement {
  const { minAssets, cap, factorRule } = options;
  const requirements: MinAssetRequirement[] = [
    { setting: 'cap', count: getMinAssetCountForCap(cap) },
    { setting: 'factors', count: factorRule === 'fixed' ? Math.max(...listFactorCounts(options)) + 1 : 2 },
    {
      setting: 'minAssets',
      count:
        minAssets ?? Math.min(countPricedCandidates(panel, rebalance, options) >> 1, MAX_DEFAULT_MIN_ASSETS),
    },
  ];
  return requirements.reduce((strictest, other) => (other.count > strictest.count ? other : strictest));
}

function createSources(
  panel: Panel,
  options: EstimateOptions,
  shortLength: number,
  candidates: Int32Array,
  totalShift: number,
): Record<WindowSpan, WindowSource> {
  const { model, anchor, screens, solver } = options;
  const pcaSpans = model.flatMap((name) => (name === 'equal-weight' ? [] : RISK_MODELS[name].pcaSpans));
  const createSource = (span: WindowSpan, windowLength: number): WindowSource => {
    const needsGram = solver !== 'jacobi' && pcaSpans.includes(span);
    return createSlidingWindowSource(panel, { candidates, windowLength, totalShift, screens, needsGram });
  };
  return {
    short: createSource('short', shortLength),
    anchor: createSource('anchor', anchor),
    long: createSource('long', anchor + shortLength),
  };
}

function estimateModels<Result>(
  panel: Panel,
  options: EstimateOptions,
  rebalance: ScheduledRebalance,
  shortLength: number,
  sources: Record<WindowSpan, WindowSource>,
  consume: (estimate: RiskEstimate) => Result,
): (Result | Skip)[] {
  const { dateIndex } = rebalance;
  const assetIndexes = findRebalanceAssets(panel, rebalance, shortLength, options);
  const assetCount = assetIndexes.length;
  const ranges = getWindowRanges(dateIndex, shortLength, options.anchor);
  const cache: Partial<ModelWindows> = {};
  const getWindow = (span: WindowSpan): ModelWindows[WindowSpan] =>
    (cache[span] ??= sources[span].getWindow(ranges[span], assetIndexes));
  // Lazy, since most models read only one or two of them.
  const windows: ModelWindows = {
    get short() {
      return getWindow('short');
    },
    get anchor() {
      return getWindow('anchor');
    },
    get long() {
      return getWindow('long');
    },
  };
  const fitVariant = ({ model, name }: Variant, factors: number): RiskModelFit | undefined => {
    if (model === 'equal-weight' || model === 'weights') return undefined;
    if (model !== 'custom') return RISK_MODELS[model].fit(windows, { ...options, factors });
    const sliceDates = ({ from, to }: DateRange): string[] => panel.dates.slice(from, to);
    return options.customModels
      ?.find((customModel) => customModel.name === name)
      ?.fit(windows, {
        date: panel.dates[dateIndex],
        assets: Array.from(assetIndexes, (assetIndex) => panel.assets[assetIndex]),
        dates: { short: sliceDates(ranges.short), anchor: sliceDates(ranges.anchor) },
        factors,
      });
  };
  const factorCounts = listFactorCounts(options);
  const requirements = factorCounts.map((factors) =>
    getMinAssetRequirement(panel, rebalance, { ...options, factors }),
  );
  return withScratch(() =>
    listVariants({ ...options, window: [shortLength] }).map((variant) => {
      const factors = variant.factors ?? factorCounts[0];
      const requirement = requirements[factorCounts.indexOf(factors)];
      if (assetCount < requirement.count)
        return { dateIndex, assetCount, cause: getShortageCause(rebalance, requirement) };
      const { value: fit, failure } = tryCompute(() => fitVariant(variant, factors));
      return failure ? { dateIndex, assetCount, cause: failure } : consume({ dateIndex, assetIndexes, fit });
    }),
  );
}

function getShortageCause(
  { candidates, snapshotDate }: ScheduledRebalance,
  requirement: MinAssetRequirement,
): Skip['cause'] {
  if (candidates && snapshotDate === undefined) return { code: 'no-snapshot' };
  if (snapshotDate && candidates?.length === 0) return { code: 'no-candidates', snapshotDate };
  return { code: 'too-few-assets', requirement };
}

function countPricedCandidates(
  { values, dates, assets }: Panel,
  { dateIndex, candidates }: ScheduledRebalance,
  options: OverrideOptions,
): number {
  const checksExclusions = hasExclusions(options);
  let count = 0;
  for (let i = 0; i < (candidates ?? assets).length; i++) {
    const assetIndex = candidates ? candidates[i] : i;
    if (checksExclusions && isExcluded(options, assetIndex, dateIndex)) continue;
    if (!Number.isNaN(values[assetIndex * dates.length + dateIndex - 1])) count++;
  }
  return count;
}

function hasExclusions({ overrides }: OverrideOptions): boolean {
  return Object.keys(overrides?.exclusionIndexes ?? {}).length > 0;
}
