// The candidates that `searchSettings` tries when the data are too short or too narrow for a backtest's settings.

import { max, maxIndex, quantile, sum } from 'd3-array';
import type { Panel } from '../panel/panel.ts';
import { searchSettings } from '../settings-search.ts';
import { findRebalanceAssets, getMinAssetRequirement } from './estimate.ts';
import { executeChunk } from './execution/execute.ts';
import { fitTargets, isTarget } from './optimize.ts';
import {
  getMinAssetCountForCap,
  listFactorCounts,
  listVariants,
  selectVariant,
  type ResolvedBacktestSettings,
} from './resolve-settings.ts';
import { getEndIndex, getFirstTradableIndex, type ScheduledRebalance } from './schedule.ts';

type BacktestChange = Partial<ResolvedBacktestSettings>;

/** A change of dates, windows or screens, with a sample of the rebalances that it would schedule. */
export interface ScheduleTrial {
  change: BacktestChange;
  rebalances: ScheduledRebalance[];
}

/** Short and anchor window lengths, longest first. */
// prettier-ignore
const FALLBACK_WINDOWS = [[63, 252], [63, 126], [52, 104], [36, 60], [21, 63], [21, 42], [12, 24], [10, 15], [6, 9], [4, 4]];
/** The rest of the dates remain for trading. */
const MAX_HISTORY_FRACTION = 0.67;
/** The fraction of rebalances that may have fewer assets than the suggested settings require. */
const MAX_SKIPPED_FRACTION = 0.2;
/** A cap of twice the equal weight leaves the optimiser a choice. */
const CAP_TO_EQUAL_WEIGHT_RATIO = 2;
const OBSERVATIONS_PER_FACTOR = 3;

/** Changes of dates, windows and screens to try, smallest first. */
export function listFallbackSchedules(panel: Panel, settings: ResolvedBacktestSettings): BacktestChange[] {
  const { dates } = panel;
  const allDates: BacktestChange = {
    ...(settings.from !== undefined && { from: dates[0] }),
    ...(settings.to !== undefined && { to: dates[dates.length - 1] }),
  };
  const ranges = Object.keys(allDates).length > 0 ? [{}, allDates] : [{}];
  const shortened = ranges.flatMap((range) =>
    FALLBACK_WINDOWS.filter(
      (lengths) =>
        sum(lengths) < getFirstTradableIndex(panel, settings) - 1 &&
        sum(lengths) <= MAX_HISTORY_FRACTION * getEndIndex(panel, { ...settings, ...range }),
    ).map(([window, anchor]) => ({ ...range, window: [window], anchor })),
  );
  const changes = [...ranges, ...shortened, { ...allDates, window: [3], anchor: 3 }];
  return settings.screens
    ? [...changes, ...changes.map((change) => ({ ...change, screens: false }))]
    : changes;
}

/** The first trial under which the first variant trades, with the further changes that this takes; or none. */
export function findFeasibleSettings(
  panel: Panel,
  settings: ResolvedBacktestSettings,
  trials: ScheduleTrial[],
): BacktestChange[] {
  return searchSettings([trials], ({ change, rebalances }) => {
    const further = fitSettingsToAssetCount(panel, { ...settings, ...change }, rebalances);
    return further && { ...change, ...further };
  });
}

/** Changes to the cap, factors and the like, verified on the rebalance with the most eligible assets. */
function fitSettingsToAssetCount(
  panel: Panel,
  settings: ResolvedBacktestSettings,
  rebalances: ScheduledRebalance[],
): BacktestChange | undefined {
  const maxLength = max(settings.window) ?? 0;
  const counts = rebalances.map(
    (rebalance) => findRebalanceAssets(panel, rebalance, maxLength, settings).length,
  );
  const usableCounts = counts.filter((count) => count >= 2);
  if (usableCounts.length === 0) return undefined;
  const assetCount = Math.floor(quantile(usableCounts, MAX_SKIPPED_FRACTION) ?? 2);
  const rebalance = rebalances[maxIndex(counts)];

  const change: BacktestChange = {};
  if (getMinAssetCountForCap(settings.cap) > assetCount) {
    const precision = assetCount > 200 ? 1000 : 100;
    change.cap = Math.min(Math.ceil((precision * CAP_TO_EQUAL_WEIGHT_RATIO) / assetCount) / precision, 1);
  }
  const minDimension = Math.min(assetCount, settings.anchor, ...settings.window);
  if (settings.factorRule === 'fixed' && 2 * Math.max(...listFactorCounts(settings)) > minDimension)
    change.factors = Math.max(Math.floor(minDimension / OBSERVATIONS_PER_FACTOR), 1);
  if (getMinAssetRequirement(panel, rebalance, { ...settings, ...change }).count > assetCount)
    change.minAssets = assetCount;

  return [{}, { factors: 1 }, { fractional: true }, { factors: 1, fractional: true }]
    .map((fallback) => ({ ...change, ...fallback }))
    .find((candidate) => canTrade(panel, { ...settings, ...candidate }, rebalance));
}

function canTrade(panel: Panel, settings: ResolvedBacktestSettings, rebalance: ScheduledRebalance): boolean {
  const firstVariant = selectVariant(settings, listVariants({ ...settings, customModels: [] })[0]);
  const [[outcome]] = fitTargets(panel, firstVariant, [rebalance]);
  if (!isTarget(outcome)) return false;
  const chunk = { from: outcome.row, to: outcome.row + 1, allocations: [outcome] };
  return executeChunk(panel, settings, chunk).trading[0].orders > 0;
}
