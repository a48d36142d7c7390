/**
 * The bias statistic B is the deviation of z, the returns each divided by its forecast. By the delta method,
 * Var(ln B) = V/4n, where V is the long-run variance of u = z²/mean(z²). V is 2 for independent normal returns;
 * heavy tails and clustered volatility raise it.
 */
import { deviation, mean } from 'd3-array';
import { exp } from '../../../linalg/scalar.ts';

/** The range of true bias statistics that the returns are consistent with, at BIAS_INTERVAL_LEVEL. */
export interface BiasInterval {
  low: number;
  high: number;
  /** The returns that had a forecast. */
  returnCount: number;
  /** `consistent` if the interval contains 1. */
  verdict: 'understates' | 'consistent' | 'overstates';
}

export const BIAS_INTERVAL_LEVEL = 0.95;
const NORMAL_QUANTILE = 1.96;
/** A short sample rarely contains its tails, so V is never taken below its value for normal returns. */
const MIN_LONG_RUN_VARIANCE = 2;

/** z for each return whose forecast (a yearly volatility) is positive. */
export function standardizeReturns(
  returns: number[],
  forecasts: (number | null)[],
  periodsPerYear: number,
): number[] {
  const root = Math.sqrt(periodsPerYear);
  return returns.flatMap((value, t) => {
    const forecast = forecasts[t];
    return forecast ? (value * root) / forecast : [];
  });
}

/** `blockLength` is the Bartlett kernel's bandwidth, in returns. Null if B is undefined or zero. */
export function computeBiasInterval(standardized: number[], blockLength: number): BiasInterval | null {
  const bias = deviation(standardized);
  if (!bias) return null;
  const returnCount = standardized.length;
  const center = mean(standardized) ?? 0;
  const meanSquare = (bias * bias * (returnCount - 1)) / returnCount;
  const residuals = standardized.map((z) => ((z - center) * (z - center)) / meanSquare - 1);
  const variance = Math.max(
    MIN_LONG_RUN_VARIANCE,
    estimateLongRunVariance(residuals, 1),
    estimateLongRunVariance(residuals, blockLength),
  );
  // The first Cornish–Fisher term of Student's quantile, since V is itself estimated.
  const quantile = NORMAL_QUANTILE * (1 + (NORMAL_QUANTILE * NORMAL_QUANTILE + 1) / (4 * (returnCount - 1)));
  const ratio = exp(quantile * Math.sqrt(variance / (4 * (returnCount - 1))));
  const [low, high] = [bias / ratio, bias * ratio];
  return {
    low,
    high,
    returnCount,
    verdict: low > 1 ? 'understates' : high < 1 ? 'overstates' : 'consistent',
  };
}

/** Newey–West for a series of zero mean, in linear time: the squared sums over every window of `blockLength`. */
function estimateLongRunVariance(values: number[], blockLength: number): number {
  let [windowSum, squares] = [0, 0];
  for (let t = 0; t < values.length + blockLength - 1; t++) {
    if (t < values.length) windowSum += values[t];
    if (t >= blockLength) windowSum -= values[t - blockLength];
    squares += windowSum * windowSum;
  }
  return squares / (blockLength * values.length);
}
