// Holdings and targets whose last close may not be a price at which they trade, or may hide their risk.

import { findPinnedHoldings } from '../backtest/pinned.ts';
import { findPreviousIndex, getSeries, type Panel } from '../panel/panel.ts';
import { getReturn } from '../panel/returns.ts';

export interface SuspectPrice {
  /** `pinned`: a sharp rise, then almost no movement. `stale`: an unchanged close. `no-close`: none on the last date. */
  kind: 'pinned' | 'stale' | 'no-close';
  /** Of the rise, of the last change, or of the last close; null if there is no close at all. */
  date: string | null;
}

/** Consecutive zero returns, through the last date, that make a close stale. */
export const MIN_STALE_RETURN_COUNT = 5;

/** Judges the asset on the dates before index `to`. */
export function findSuspectPrice(
  panel: Panel,
  assetIndex: number,
  to: number,
  { periodsPerYear, window }: { periodsPerYear: number; window: number },
): SuspectPrice | undefined {
  if (assetIndex < 0) return { kind: 'no-close', date: null };
  const series = getSeries(panel, assetIndex);
  const lastIndex = findPreviousIndex(series, to);
  if (lastIndex < to - 1) return { kind: 'no-close', date: panel.dates[lastIndex] ?? null };
  const allocation = { row: to, held: Int32Array.of(assetIndex), weights: Float64Array.of(1) };
  const [pinned] = findPinnedHoldings(panel, { periodsPerYear, window: [window] }, [allocation]).assets;
  if (pinned) return { kind: 'pinned', date: pinned.date };
  let changeIndex = lastIndex;
  while (changeIndex > 0 && getReturn(panel, assetIndex, changeIndex) === 0) changeIndex--;
  return lastIndex - changeIndex >= MIN_STALE_RETURN_COUNT
    ? { kind: 'stale', date: panel.dates[changeIndex] }
    : undefined;
}
