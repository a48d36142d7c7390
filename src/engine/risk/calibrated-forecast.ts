/**
 * An optimiser selects the risks that its model has missed, so w'Σw is too low for its portfolio. The portfolio's
 * own out-of-sample returns have no such bias. The calibrated volatility is √(N × the mean of two exponentially
 * weighted means of their squares), for N periods per year.
 */
import { pow } from '../../linalg/scalar.ts';
import type { Frequency } from '../panel/calendar.ts';

export interface CalibrationOptions {
  frequency: Frequency;
  periodsPerYear: number;
}

/** In rows. */
export const CALIBRATION_PARAMETERS: Record<Frequency, { halfLives: number[]; minReturnCount: number }> = {
  daily: { halfLives: [10, 63], minReturnCount: 21 },
  weekly: { halfLives: [4, 26], minReturnCount: 8 },
  monthly: { halfLives: [3, 12], minReturnCount: 6 },
};

/** The yearly volatility forecast from `returns`, oldest first; null if there are fewer than `minReturnCount`. */
export function computeCalibratedVolatility(
  returns: ArrayLike<number>,
  options: CalibrationOptions,
): number | null {
  return listCalibratedVolatilities(returns, options)[returns.length];
}

/** Element i is the forecast from the first i returns, for i from 0 to `returns.length`. Takes linear time. */
export function listCalibratedVolatilities(
  returns: ArrayLike<number>,
  { frequency, periodsPerYear }: CalibrationOptions,
): (number | null)[] {
  const { halfLives, minReturnCount } = CALIBRATION_PARAMETERS[frequency];
  const variances = new Float64Array(returns.length + 1);
  for (const halfLife of halfLives) {
    const decay = pow(0.5, 1 / halfLife);
    let [weightedSquares, totalWeight] = [0, 0];
    for (let t = 0; t < returns.length; t++) {
      weightedSquares = decay * weightedSquares + returns[t] * returns[t];
      totalWeight = decay * totalWeight + 1;
      variances[t + 1] += weightedSquares / totalWeight / halfLives.length;
    }
  }
  return Array.from(variances, (variance, returnCount) =>
    returnCount < minReturnCount ? null : Math.sqrt(periodsPerYear * variance),
  );
}
