// Holdings whose price a takeover bid has pinned: one large rise, then almost no movement. They look riskless to a
// minimum-variance optimiser, but their risk is that the deal fails, which no window shows.

import type { Panel } from '../panel/panel.ts';
import { getReturn } from '../panel/returns.ts';
import type { Allocation } from './execution/orders.ts';
import type { ResolvedBacktestSettings } from './resolve-settings.ts';

export interface PinnedHoldings {
  /** `date` is that of the rise. */
  assets: { security: string; date: string }[];
  /** Their largest total weight at one rebalance. */
  maxWeight: number;
}

/** Smaller holdings are not examined. */
export const MIN_PINNED_WEIGHT = 0.01;
const MIN_BID_PREMIUM = 0.1;
/** In units of the volatility of one row before the rise. A rebound after a market crash is smaller. */
const MIN_PREMIUM_TO_VOLATILITY = 6;
/** Yearly, over the latest returns since the rise. */
const MAX_PINNED_VOLATILITY = 0.08;
/** As a fraction of the volatility before the rise. */
const MAX_VOLATILITY_RATIO = 1 / 3;
const MIN_RETURN_COUNT = 5;
const MAX_YEARS_SINCE_BID = 2;

export function findPinnedHoldings(
  panel: Panel,
  { periodsPerYear, window: [shortLength] }: Pick<ResolvedBacktestSettings, 'periodsPerYear' | 'window'>,
  allocations: Allocation[],
): PinnedHoldings {
  const recentLength = Math.max(Math.round(periodsPerYear / 12), MIN_RETURN_COUNT);
  const findBidIndex = (assetIndex: number, end: number): number | undefined => {
    const recentVolatility = computeRootMeanSquare(panel, assetIndex, end - recentLength, end);
    if (!(recentVolatility * Math.sqrt(periodsPerYear) < MAX_PINNED_VOLATILITY)) return undefined;
    for (let t = end - 1; t > Math.max(end - MAX_YEARS_SINCE_BID * periodsPerYear, 0); t--) {
      const move = getReturn(panel, assetIndex, t);
      if (!(Math.abs(move) >= MIN_BID_PREMIUM)) continue;
      const before = computeRootMeanSquare(panel, assetIndex, t - Math.max(shortLength, recentLength), t);
      const since = computeRootMeanSquare(panel, assetIndex, t + 1, end);
      return move > MIN_PREMIUM_TO_VOLATILITY * before && since < MAX_VOLATILITY_RATIO * before
        ? t
        : undefined;
    }
    return undefined;
  };

  const bidIndexes = new Map<number, number>();
  let maxWeight = 0;
  for (const { row, held, weights } of allocations) {
    let totalWeight = 0;
    held.forEach((assetIndex, i) => {
      const bidIndex = weights[i] >= MIN_PINNED_WEIGHT ? findBidIndex(assetIndex, row) : undefined;
      if (bidIndex === undefined) return;
      totalWeight += weights[i];
      if (!bidIndexes.has(assetIndex)) bidIndexes.set(assetIndex, bidIndex);
    });
    maxWeight = Math.max(maxWeight, totalWeight);
  }
  const assets = Array.from(bidIndexes, ([i, t]) => ({ security: panel.assets[i], date: panel.dates[t] }));
  return { assets, maxWeight };
}

/** Of the returns that exist on date indexes `from` to `to` − 1; NaN if there are too few. */
function computeRootMeanSquare(panel: Panel, assetIndex: number, from: number, to: number): number {
  let squares = 0;
  let count = 0;
  for (let t = Math.max(from, 0); t < to; t++) {
    const value = getReturn(panel, assetIndex, t);
    if (Number.isNaN(value)) continue;
    squares += value * value;
    count++;
  }
  return count < MIN_RETURN_COUNT ? NaN : Math.sqrt(squares / count);
}
