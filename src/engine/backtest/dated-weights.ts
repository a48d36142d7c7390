// A caller's dated weights as targets. A row dated t is known at t's close, and is traded at the next close.

import { bisectRight } from 'd3-array';
import type { Panel } from '../panel/panel.ts';
import type { Allocation } from './execution/orders.ts';
import type { Target } from './optimize.ts';

/** The whole portfolio on one date: weights are positive, and what they leave of 1 is cash. */
export interface WeightsRow extends Omit<Allocation, 'row'> {
  date: string;
}

export interface WeightsSchedule {
  targets: Target[];
  /** Rows that a later row replaced before the run's first close. */
  earlyDates: string[];
  /** Rows that a later row replaced before the next close, within the run. */
  supersededDates: string[];
  /** Rows with no later close in the run. */
  lateDates: string[];
}

/** The index of the first date after `date`. */
export function getTradeIndex({ dates }: Pick<Panel, 'dates'>, date: string): number {
  return bisectRight(dates, date);
}

/** At each close from `startIndex` to `endIndex` − 1, the latest of the ascending `rows` that is newly known. */
export function scheduleWeights(
  panel: Pick<Panel, 'dates'>,
  rows: WeightsRow[],
  startIndex: number,
  endIndex: number,
): WeightsSchedule {
  const schedule: WeightsSchedule = { targets: [], earlyDates: [], supersededDates: [], lateDates: [] };
  const tradeIndexes = rows.map(({ date }) => Math.max(getTradeIndex(panel, date), startIndex));
  rows.forEach(({ date, held, weights }, i) => {
    const row = tradeIndexes[i];
    if (row >= endIndex) schedule.lateDates.push(date);
    else if (row === tradeIndexes[i + 1])
      schedule[row === startIndex ? 'earlyDates' : 'supersededDates'].push(date);
    else schedule.targets.push({ row, assets: held.length, held, weights, forecastVolatility: null });
  });
  return schedule;
}
