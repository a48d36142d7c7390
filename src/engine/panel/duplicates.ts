// One series under two names, which together could take twice the weight cap.

import { computeSeriesHash } from './market.ts';
import { findValueRange, getSeries, type Panel } from './panel.ts';
import { getRawReturn } from './returns.ts';

interface History {
  security: string;
  series: Float64Array;
  from: number;
  to: number;
}

/** Copies share their last date, and at least this many returns. */
const MIN_SHARED_RETURN_COUNT = 20;
/** The most by which rounding may part two copies: in one return, and in the root mean square relative to the returns'. */
const ROUNDING_TOLERANCE = { single: 0.01, relative: 0.1 };
/** Bounds the comparisons per asset. Copies have nearly equal sort keys, so they are close neighbors. */
const MAX_NEIGHBOR_COUNT = 50;

/** Groups of assets with the same values, and groups with the same returns up to rounding. */
export function findDuplicateSeries(panel: Panel): { identical: string[][]; rescaledCopies: string[][] } {
  const histories = panel.assets.map((security, assetIndex) => {
    const series = getSeries(panel, assetIndex);
    return { security, series, ...findValueRange(series) };
  });
  // The end points distinguish nearly all series, so few need to be hashed.
  const identical = groupDuplicates(histories, ({ series, from, to }) =>
    [from, to, series[from], series[to - 1]].join(),
  ).flatMap((group) => groupDuplicates(group, ({ series }) => computeSeriesHash(series)));
  const repeated = new Set(identical.flatMap((group) => group.slice(1)));
  const candidates = histories.filter(
    (history) => !repeated.has(history) && history.to - history.from > MIN_SHARED_RETURN_COUNT,
  );
  const rescaled = groupDuplicates(candidates, ({ to }) => String(to)).flatMap((group) =>
    groupRescaledCopies(group, panel.kind),
  );
  const listNames = (group: History[]): string[] => group.map(({ security }) => security);
  return { identical: identical.map(listNames), rescaledCopies: rescaled.map(listNames) };
}

function groupDuplicates<Item>(items: Item[], getKey: (item: Item) => string): Item[][] {
  return [...Map.groupBy(items, getKey).values()].filter((group) => group.length > 1);
}

/** Sorts by the sum of the last returns, and compares each series with its next neighbors. */
function groupRescaledCopies(histories: History[], kind: Panel['kind']): History[][] {
  const sorted = histories
    .map((history, index) => {
      let key = 0;
      for (let t = history.to - MIN_SHARED_RETURN_COUNT; t < history.to; t++)
        key += getRawReturn(history.series, kind, t) || 0;
      return { history, index, key, isGrouped: false };
    })
    .sort((a, b) => a.key - b.key);
  return sorted.flatMap((first, i) => {
    if (first.isGrouped) return [];
    const group = [first];
    for (let j = i + 1; j < Math.min(i + MAX_NEIGHBOR_COUNT + group.length, sorted.length); j++) {
      const other = sorted[j];
      if (other.key - first.key > ROUNDING_TOLERANCE.single) break;
      if (other.isGrouped || !hasSameReturns(first.history, other.history, kind)) continue;
      other.isGrouped = true;
      group.push(other);
    }
    return group.length > 1 ? [group.sort((a, b) => a.index - b.index).map(({ history }) => history)] : [];
  });
}

function hasSameReturns(a: History, b: History, kind: Panel['kind']): boolean {
  let [moveCount, squaredDifferences, squaredReturns] = [0, 0, 0];
  for (let t = a.to - 1; t >= Math.max(a.from, b.from); t--) {
    const value = getRawReturn(a.series, kind, t);
    const difference = value - getRawReturn(b.series, kind, t);
    if (Number.isNaN(difference)) continue;
    if (Math.abs(difference) > ROUNDING_TOLERANCE.single) return false;
    if (value !== 0) moveCount++;
    squaredDifferences += difference * difference;
    squaredReturns += value * value;
  }
  return (
    moveCount >= MIN_SHARED_RETURN_COUNT &&
    Math.sqrt(squaredDifferences / squaredReturns) < ROUNDING_TOLERANCE.relative
  );
}
