// A repair is one large move and its two readings: as the file has it, and with the move taken out.

import { bisectLeft, sort } from 'd3-array';
import type { ImportSettings } from '../../settings/import.ts';
import { findPreviousIndex, getSeries, type Panel } from './panel.ts';

/** The fields are public and persisted. */
export interface Repair {
  /** A `jump` is a large move that no other kind explains. */
  kind: 'split' | 'unit-change' | 'bad-tick' | 'jump';
  security: string;
  /** The first date at the new level. */
  date: string;
  /** The first date back at the old level, if the series reverts. */
  endDate?: string;
  /** The unrepaired return on `date`. */
  move: number;
  /** The repair multiplies 1 + `move` by this. For a split, new shares per old share. */
  ratio: number;
  /** Present if the repair removes closes instead of rescaling them. The values are the file's. */
  removed?: { lastGoodClose: number; closes: { date: string; close: number }[] };
  /** Whether the panel holds the repaired reading. */
  applied: boolean;
  /** `ambiguous`: the data allow the other reading too. `settled`: an import setting chose the reading. */
  status: 'certain' | 'ambiguous' | 'settled';
}

export type RepairChoices = Pick<ImportSettings, 'notSplits' | 'repairMoves'>;
type RepairLocation = Pick<Repair, 'security' | 'date'>;

/** Identifies a repair in the `notSplits` and `repairMoves` settings. */
export function getRepairKey({ security, date }: RepairLocation): string {
  return `${security}@${date}`;
}

export function sortRepairs(repairs: Repair[]): Repair[] {
  return sort(repairs, getRepairKey);
}

/** The changes to the import settings under which `repairs` are applied, or not. Other choices in `current` are kept. */
export function settleRepairs(
  current: Partial<RepairChoices> | undefined,
  repairs: readonly RepairLocation[],
  apply: boolean,
): Partial<RepairChoices> {
  const keys = new Set(repairs.map(getRepairKey));
  const [addedTo, removedFrom] = apply
    ? (['repairMoves', 'notSplits'] as const)
    : (['notSplits', 'repairMoves'] as const);
  const listOtherKeys = (list: string[] = []): string[] => list.filter((key) => !keys.has(key));
  const changes = { [addedTo]: [...listOtherKeys(current?.[addedTo]), ...keys] };
  // An unchanged list is left out, so that an offer is one flag.
  if (current?.[removedFrom]?.some((key) => keys.has(key)))
    changes[removedFrom] = listOtherKeys(current[removedFrom]);
  return changes;
}

/** A copy of `panel` under the other reading of each of `repairs`. */
export function toggleRepairs(panel: Panel, repairs: readonly Repair[]): Panel {
  const copy = { ...panel, values: panel.values.slice() };
  toggleRepairsInPlace(copy, repairs);
  return copy;
}

/** Undoes each repair that is `applied`, and applies each other one. */
export function toggleRepairsInPlace(panel: Panel, repairs: readonly Repair[]): void {
  if (repairs.length === 0) return;
  const indexesByAsset = new Map(panel.assets.map((security, assetIndex) => [security, assetIndex]));
  for (const { security, date, endDate, ratio, removed, applied } of repairs) {
    const series = getSeries(panel, indexesByAsset.get(security) as number);
    const from = bisectLeft(panel.dates, date);
    const to = endDate === undefined ? undefined : bisectLeft(panel.dates, endDate);
    const factor = applied ? 1 / ratio : ratio;
    if (removed) {
      // A split's repair may have rescaled the neighboring closes since these were removed.
      const scale = series[findPreviousIndex(series, from)] / removed.lastGoodClose;
      for (const tick of removed.closes)
        series[bisectLeft(panel.dates, tick.date)] = applied ? tick.close * scale : NaN;
    } else if (panel.kind === 'returns') {
      series[from] = (1 + series[from]) * factor - 1;
      if (to !== undefined) series[to] = (1 + series[to]) / factor - 1;
    } else if (to === undefined) {
      for (let t = 0; t < from; t++) series[t] /= factor;
    } else {
      for (let t = from; t < to; t++) series[t] *= factor;
    }
  }
}
