// The candidates that most of a run's windows cannot use, and why.

import { greatest } from 'd3-array';
import { findValueRange, getSeries, type Panel } from '../panel/panel.ts';
import { groupByEligibility, type ExclusionCause } from '../windows/eligibility.ts';
import { getFirstReturnIndex } from '../windows/panel-window.ts';
import { getWindowRanges, type EstimateOptions } from './estimate.ts';
import { isExcluded } from './overrides.ts';
import type { ScheduledRebalance } from './schedule.ts';

export interface LeftOutAsset {
  security: string;
  /** The most frequent. `short-history`: the series starts after the windows do, or ends before them. */
  cause: ExclusionCause | 'short-history';
  /** Of the sampled rebalances at which it was a candidate. */
  fraction: number;
}

/** Enough to tell most from few, at a cost that does not grow with the schedule. */
export const MAX_SAMPLED_REBALANCES = 32;

const CAUSES = ['missing', 'extreme', 'frozen', 'short-history'] as const;

/** Assets that are ineligible at over half of the `rebalances` at which they are candidates, for the first window. */
export function findOftenLeftOut(
  panel: Panel,
  options: EstimateOptions,
  rebalances: ScheduledRebalance[],
): LeftOutAsset[] {
  const assetCount = panel.assets.length;
  const candidateCounts = new Int32Array(assetCount);
  const causeCounts = CAUSES.map(() => new Int32Array(assetCount));
  const valueRanges = panel.assets.map((_, assetIndex) => findValueRange(getSeries(panel, assetIndex)));
  const firstReturnIndex = getFirstReturnIndex(panel);
  for (const { dateIndex, candidates } of rebalances) {
    const { short, anchor } = getWindowRanges(dateIndex, options.window[0], options.anchor);
    const causeIndexes = new Int8Array(assetCount).fill(-1);
    for (const range of [anchor, short]) {
      const groups = groupByEligibility(panel, candidates, range, options.screens);
      for (const cause of ['frozen', 'extreme', 'missing'] as const)
        for (const assetIndex of groups[cause]) causeIndexes[assetIndex] = CAUSES.indexOf(cause);
    }
    for (let i = 0; i < (candidates?.length ?? assetCount); i++) {
      const assetIndex = candidates ? candidates[i] : i;
      if (isExcluded(options, assetIndex, dateIndex)) continue;
      candidateCounts[assetIndex]++;
      if (causeIndexes[assetIndex] < 0) continue;
      const { from, to } = valueRanges[assetIndex];
      const isShort = from + firstReturnIndex > anchor.from || to < short.to;
      causeCounts[isShort ? CAUSES.indexOf('short-history') : causeIndexes[assetIndex]][assetIndex]++;
    }
  }
  return panel.assets.flatMap((security, assetIndex) => {
    const counts = causeCounts.map((countsByAsset) => countsByAsset[assetIndex]);
    const fraction = counts.reduce((total, count) => total + count) / candidateCounts[assetIndex];
    if (!(fraction > 0.5)) return [];
    return [{ security, cause: CAUSES[greatest(counts.keys(), (i) => counts[i]) ?? 0], fraction }];
  });
}
