import { range } from 'd3-array';
import type { SimulationSettings } from '../../settings/simulation.ts';
import { getFittedCount, type SimulationCell } from '../../settings/simulation-design.ts';
import {
  listDirectionMeasures,
  listPathMeasures,
  samplesOf,
  type BaseMeasure,
  type DirectionMeasure,
  type PathMeasure,
  type Samples,
} from './samples.ts';

export interface FactorSummary
  extends Record<BaseMeasure, Estimate>, Partial<Record<Exclude<DirectionMeasure, BaseMeasure>, Estimate>> {
  /** limitFloor ÷ limitTotal, as a ratio of means. */
  floorShare: Estimate;
  /** Against outOfSubspace. */
  floorAccuracy: Accuracy;
  correctedFloorAccuracy?: Accuracy;
  estimatedErrorAccuracy?: Accuracy;
  /** Against rescaledOutOfSubspace. */
  rescaledEstimatedErrorAccuracy?: Accuracy;
}

export interface CellSummary extends SimulationCell, Partial<Record<PathMeasure, Estimate>> {
  paths: number;
  factors: FactorSummary[];
  subspaceDistance: Estimate;
  floorSum: Estimate;
}

/** The numerical part of a simulation's result. */
export interface SimulationSummary {
  settings: SimulationSettings;
  /** Ascending by p, then by n. */
  cells: CellSummary[];
  /** The per-path results of each cell. */
  samples: Samples[];
  /** False if a stress that the theorems exclude is enabled. */
  theoremsApply: boolean;
}

/** A mean over paths, with its standard error: null for a single path. */
export interface Estimate {
  mean: number;
  se: number | null;
}

/** An estimator's per-path error against its target. */
export interface Accuracy {
  bias: Estimate;
  rms: number;
  /** The fraction of paths on which the estimate exceeds the target. */
  above: number;
}

/** Each measure that is computed from the data alone, and the true error that it is scored against. */
const ACCURACY_TARGETS: [DirectionMeasure, DirectionMeasure][] = [
  ['floor', 'outOfSubspace'],
  ['correctedFloor', 'outOfSubspace'],
  ['estimatedError', 'outOfSubspace'],
  ['rescaledEstimatedError', 'rescaledOutOfSubspace'],
];

export function summariseCell(
  cell: SimulationCell,
  samples: Samples,
  settings: SimulationSettings,
): CellSummary {
  const estimateMeasures = (measures: (DirectionMeasure | PathMeasure)[], j: number): object =>
    Object.fromEntries(measures.map((measure) => [measure, estimateMean(samplesOf(samples, measure, j))]));
  const factors = range(getFittedCount(settings)).map((j) => {
    const getSamples = (measure: DirectionMeasure): Float64Array => samplesOf(samples, measure, j);
    const accuracies = ACCURACY_TARGETS.filter(([measure]) => samples.layout.first.has(measure)).map(
      ([measure, target]) => [`${measure}Accuracy`, computeAccuracy(getSamples(measure), getSamples(target))],
    );
    return {
      ...estimateMeasures(listDirectionMeasures(settings), j),
      floorShare: estimateRatio(getSamples('limitFloor'), getSamples('limitTotal')),
      ...Object.fromEntries(accuracies),
    };
  });
  return {
    ...cell,
    paths: samples.table.columns,
    factors,
    ...estimateMeasures(listPathMeasures(settings), 0),
  } as CellSummary;
}

export function computeAccuracy(estimates: Float64Array, targets: Float64Array): Accuracy {
  const count = estimates.length;
  let squareSum = 0;
  let aboveCount = 0;
  for (let i = 0; i < count; i++) {
    const error = estimates[i] - targets[i];
    squareSum += error * error;
    aboveCount += Number(error > 0);
  }
  return {
    bias: estimateDifference(estimates, targets, 1),
    rms: Math.sqrt(squareSum / count),
    above: aboveCount / count,
  };
}

export function estimateMean(values: Float64Array): Estimate {
  return estimateDifference(values, values, 0);
}

/** mean(numerators)/mean(denominators), with the delta method's standard error. */
function estimateRatio(numerators: Float64Array, denominators: Float64Array): Estimate {
  const scale = estimateMean(denominators).mean;
  const ratio = estimateMean(numerators).mean / scale;
  const { se } = estimateDifference(numerators, denominators, ratio);
  return { mean: ratio, se: se === null ? null : se / scale };
}

/** Mean of x − multiplier·y. Single-pass, for the main thread; shifting by the first value avoids cancellation. */
function estimateDifference(x: Float64Array, y: Float64Array, multiplier: number): Estimate {
  const count = x.length;
  const first = x[0] - multiplier * y[0];
  let sum = first;
  let offsetSum = 0;
  let squareSum = 0;
  for (let i = 1; i < count; i++) {
    const value = x[i] - multiplier * y[i];
    sum += value;
    offsetSum += value - first;
    squareSum += (value - first) * (value - first);
  }
  const centredSquareSum = Math.max(squareSum - (offsetSum * offsetSum) / count, 0);
  return { mean: sum / count, se: count > 1 ? Math.sqrt(centredSquareSum / (count - 1) / count) : null };
}
