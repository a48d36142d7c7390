import { listBreaks } from '../../linalg/series.ts';
import { findPreviousIndex, getSeries, type Panel } from './panel.ts';

/** Must be below every factor that a screen tests for. */
const MAX_REGULAR_FACTOR = 1.8;

/**
 * The date indexes that a screen must examine, between a series' first and last value. Every other value is
 * valid and differs from the previous one, by less than `MAX_REGULAR_FACTOR`.
 */
export function findIrregularRowIndexes(series: Float64Array, kind: Panel['kind']): Int32Array {
  return listIrregularRows(series, kind, MAX_REGULAR_FACTOR);
}

/** Per asset: the ascending date indexes without a value, between its first and last value. */
export function listGaps(panel: Panel): Int32Array[] {
  return panel.assets.map((_, assetIndex) => {
    const series = getSeries(panel, assetIndex);
    return findIrregularRowIndexes(series, panel.kind).filter((t) => Number.isNaN(series[t]));
  });
}

/** The ratio of a close to the last close before it, or 1 + a return. */
export interface Step {
  dateIndex: number;
  step: number;
}

/** The steps by `minFactor` or more, up or down. A total loss is not a step. */
export function findLargeSteps(series: Float64Array, kind: Panel['kind'], minFactor: number): Step[] {
  const steps = [];
  // The margin keeps a step of exactly `minFactor` from being lost to rounding.
  for (const dateIndex of listIrregularRows(series, kind, 0.999 * minFactor)) {
    const step = getStep(series, kind, dateIndex);
    if (step >= minFactor || (step > 0 && step <= 1 / minFactor)) steps.push({ dateIndex, step });
  }
  return steps;
}

/** NaN if the date has no value, or has the first close. */
export function getStep(series: Float64Array, kind: Panel['kind'], dateIndex: number): number {
  const value = series[dateIndex];
  if (kind === 'returns' || Number.isNaN(value)) return 1 + value;
  return value / series[findPreviousIndex(series, dateIndex)];
}

function listIrregularRows(series: Float64Array, kind: Panel['kind'], factor: number): Int32Array {
  return kind === 'prices'
    ? listBreaks(series, [0, 1 / factor], [0, factor])
    : listBreaks(series, [1 / factor - 1, 0], [factor - 1, 0]);
}
