// The fivefold rule for bad ticks. It needs no statistics, and looks ahead, so it belongs to the import.

import { findLargeSteps } from './irregular-rows.ts';
import { getSeries, type Panel } from './panel.ts';
import type { Repair } from './repairs.ts';

/** A bad tick differs from the last good close by at least this factor, and the series then reverts. */
export const MIN_BAD_TICK_FACTOR = 5;
export const MAX_CLOSES_TO_REVERT = 5;
/** Pence for pounds, and thousands for units. */
const UNIT_RATIOS = [100, 1000, 1 / 100, 1 / 1000];

/**
 * Sets the bad ticks of a panel of closes to NaN, and returns one repair for each run of them. With
 * `keepUnitChanges`, a run of several closes in another unit is left for rescaling, which leaves no gap.
 */
export function removeBadTicks(panel: Panel, keepUnitChanges: boolean): Repair[] {
  const { dates } = panel;
  return panel.assets.flatMap((security, assetIndex) => {
    const series = getSeries(panel, assetIndex);
    if (findLargeSteps(series, 'prices', MIN_BAD_TICK_FACTOR).length === 0) return [];
    return findTickRuns(series).flatMap(({ dateIndexes, endIndex, lastGoodClose }): Repair[] => {
      const closes = dateIndexes.map((t) => ({ date: dates[t], close: series[t] }));
      const step = closes[0].close / lastGoodClose;
      const ratio = matchUnitRatio(step);
      const isUnitChange = ratio && closes.every(({ close }) => isSameLevel((close * ratio) / lastGoodClose));
      if (keepUnitChanges && isUnitChange && closes.length > 1) return [];
      for (const t of dateIndexes) series[t] = NaN;
      return [
        {
          kind: 'bad-tick',
          security,
          date: closes[0].date,
          endDate: dates[endIndex],
          move: step - 1,
          ratio: 1 / step,
          removed: { lastGoodClose, closes },
          applied: true,
          status: isUnitChange ? 'certain' : 'ambiguous',
        },
      ];
    });
  });
}

/** The ratio that converts a close back to its unit, if `step` is near a change of unit. */
export function matchUnitRatio(step: number): number | undefined {
  return UNIT_RATIOS.find((ratio) => isSameLevel(step * ratio));
}

export function isSameLevel(step: number): boolean {
  return step > 0.8 && step < 1.25;
}

export function isJump(step: number): boolean {
  return step >= MIN_BAD_TICK_FACTOR || step <= 1 / MIN_BAD_TICK_FACTOR;
}

function findTickRuns(
  closes: Float64Array,
): { dateIndexes: number[]; endIndex: number; lastGoodClose: number }[] {
  const runs = [];
  let dateIndexes: number[] = [];
  let lastGoodClose = NaN;
  for (let t = 0; t < closes.length; t++) {
    if (Number.isNaN(closes[t])) continue;
    if (isJump(closes[t] / lastGoodClose) && hasReversion(closes, t, lastGoodClose)) {
      dateIndexes.push(t);
      continue;
    }
    if (dateIndexes.length > 0) {
      runs.push({ dateIndexes, endIndex: t, lastGoodClose });
      dateIndexes = [];
    }
    lastGoodClose = closes[t];
  }
  return runs;
}

function hasReversion(closes: Float64Array, jumpIndex: number, level: number): boolean {
  for (let t = jumpIndex + 1, closeCount = 0; t < closes.length && closeCount < MAX_CLOSES_TO_REVERT; t++) {
    if (Number.isNaN(closes[t])) continue;
    if (isSameLevel(closes[t] / level)) return true;
    closeCount++;
  }
  return false;
}
