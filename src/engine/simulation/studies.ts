// Results and numerical steps of the studies that run several simulations.

import type { SimulationCell } from '../../settings/simulation-design.ts';
import type { Estimate } from './summary.ts';

export interface HistoryPoint {
  dates: number;
  angleDeg: Estimate;
}

export interface HistoryNeeded {
  direction: number;
  angle: number;
  assets: number;
  paths: number;
  /** The smallest date count tried whose mean angle is below `angle`; null if there is none. */
  dates: number | null;
  /** The Monte Carlo standard error of `dates`. */
  se: number | null;
  /** Every date count tried, ascending. */
  points: HistoryPoint[];
  elapsedMs: number;
}

export interface LoadingSpread extends SimulationCell {
  paths: number;
  /** The mean angle of each direction, in degrees, for draw 0, 1, … of the loadings. */
  angles: number[][];
  /** Over the draws. The deviation is null until there are two. */
  factors: { mean: number; deviation: number | null }[];
  elapsedMs: number;
}

/** The search stops at a bracket of this relative width, which is about the standard error of the result. */
const RELATIVE_TOLERANCE = 0.02;

/** Interpolates in 1/angle², which is nearly linear in n. Returns undefined when the search is complete. */
export function findNextDateCount(
  points: HistoryPoint[],
  angle: number,
  minDateCount: number,
  maxDateCount: number,
): number | undefined {
  const upper = points.find(({ angleDeg }) => angleDeg.mean < angle);
  const lower = points.findLast(({ dates }) => !upper || dates < upper.dates);
  const computeGain = ({ angleDeg }: HistoryPoint): number => (angle / angleDeg.mean) ** 2;
  const clampGuess = (guess: number, low: number, high: number): number | undefined =>
    low > high ? undefined : Math.min(Math.max(Math.round(guess), low), high);

  if (!upper)
    return lower && clampGuess((1.1 * lower.dates) / computeGain(lower), lower.dates + 1, maxDateCount);
  if (!lower) return clampGuess((0.9 * upper.dates) / computeGain(upper), minDateCount, upper.dates - 1);
  const width = upper.dates - lower.dates;
  if (width <= RELATIVE_TOLERANCE * upper.dates) return undefined;
  const margin = Math.ceil((RELATIVE_TOLERANCE * upper.dates) / 2.5);
  return clampGuess(
    lower.dates + (width * (1 - computeGain(lower))) / (computeGain(upper) - computeGain(lower)),
    lower.dates + margin,
    upper.dates - margin,
  );
}
