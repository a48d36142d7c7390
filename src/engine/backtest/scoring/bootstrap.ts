/**
 * A circular block bootstrap. Blocks keep the clustering of volatility, and every series is resampled on the
 * same blocks, so that what two portfolios share cancels out of their difference.
 */
import { quantileSorted } from 'd3-array';
import { drawUniforms } from '../../../linalg/random.ts';
import type { ResolvedBacktestSettings } from '../resolve-settings.ts';

export interface BootstrapInterval {
  estimate: number;
  /** The central BOOTSTRAP_LEVEL of the resamples. */
  low: number;
  high: number;
  /** Whether it contains zero, up to rounding. */
  noise: boolean;
}

/** A series minus the first; null where the statistic is undefined. */
export interface Difference {
  label: string;
  volatility: BootstrapInterval | null;
  sharpe: BootstrapInterval | null;
}

export type BootstrapOptions = Pick<
  ResolvedBacktestSettings,
  'resamples' | 'block' | 'seed' | 'periodsPerYear'
>;

const BOOTSTRAP_STREAM = 0xb007;
export const BOOTSTRAP_LEVEL = 0.95;
/** Rounded, because 1 − 0.95 is not exactly 0.05. */
const TAIL = Number(((1 - BOOTSTRAP_LEVEL) / 2).toFixed(6));
const MIN_BLOCK_COUNT = 4;
/** Two models that hold the same portfolio differ by the solver's last digits. */
const ZERO_TOLERANCE = 1e-9;

/** None if the series are shorter than four blocks, since resamples would then all look alike. */
export function bootstrapDifferences(
  series: { label: string; returns: number[] }[],
  riskFree: number[],
  options: BootstrapOptions,
): Difference[] {
  const n = riskFree.length;
  if (series.length < 2 || n < MIN_BLOCK_COUNT * options.block) return [];
  const blockCount = Math.ceil(n / options.block);
  const sums = series.map(({ returns }) => computePrefixSums(returns, riskFree));
  // Resample 0 is the sample itself.
  const statistics = series.map(() => ({
    volatility: new Float64Array(options.resamples + 1),
    sharpe: new Float64Array(options.resamples + 1),
  }));
  const starts = Int32Array.from({ length: blockCount }, (_, b) => b * options.block);
  for (let resampleIndex = 0; resampleIndex <= options.resamples; resampleIndex++) {
    if (resampleIndex > 0) {
      const drawn = drawUniforms(blockCount, {
        seed: options.seed,
        stream: BOOTSTRAP_STREAM,
        path: resampleIndex,
      });
      for (let b = 0; b < blockCount; b++) starts[b] = drawn[b] * n;
    }
    for (let s = 0; s < series.length; s++) {
      const { volatility, sharpe } = computeResampleStatistics(sums[s], starts, n, options);
      statistics[s].volatility[resampleIndex] = volatility;
      statistics[s].sharpe[resampleIndex] = sharpe;
    }
  }
  return statistics.slice(1).map(({ volatility, sharpe }, s) => ({
    label: series[s + 1].label,
    volatility: computeInterval(volatility, statistics[0].volatility),
    sharpe: computeInterval(sharpe, statistics[0].sharpe),
  }));
}

/** Σr, Σr², Σe and Σe² (e the excess return) before each date, over the series repeated twice, so that a block costs two look-ups. */
function computePrefixSums(returns: number[], riskFree: number[]): Float64Array {
  const sums = new Float64Array(4 * (2 * returns.length + 1));
  for (let t = 0, offset = 0; t < 2 * returns.length; t++, offset += 4) {
    const value = returns[t % returns.length];
    const excess = value - riskFree[t % returns.length];
    sums[offset + 4] = sums[offset] + value;
    sums[offset + 5] = sums[offset + 1] + value * value;
    sums[offset + 6] = sums[offset + 2] + excess;
    sums[offset + 7] = sums[offset + 3] + excess * excess;
  }
  return sums;
}

function computeResampleStatistics(
  sums: Float64Array,
  starts: Int32Array,
  n: number,
  { block, periodsPerYear }: BootstrapOptions,
): { volatility: number; sharpe: number } {
  let [total, squares, excess, excessSquares] = [0, 0, 0, 0];
  for (let b = 0; b < starts.length; b++) {
    const from = 4 * starts[b];
    const to = from + 4 * Math.min(block, n - b * block);
    total += sums[to] - sums[from];
    squares += sums[to + 1] - sums[from + 1];
    excess += sums[to + 2] - sums[from + 2];
    excessSquares += sums[to + 3] - sums[from + 3];
  }
  const computeDeviation = (sum: number, sumOfSquares: number): number =>
    Math.sqrt(Math.max(sumOfSquares - (sum * sum) / n, 0) / (n - 1));
  const root = Math.sqrt(periodsPerYear);
  return {
    volatility: computeDeviation(total, squares) * root,
    sharpe: (excess / n / computeDeviation(excess, excessSquares)) * root,
  };
}

function computeInterval(statistics: Float64Array, base: Float64Array): BootstrapInterval | null {
  const differences = statistics.map((statistic, resampleIndex) => statistic - base[resampleIndex]);
  if (!differences.every(Number.isFinite)) return null;
  const sorted = Array.from(differences.slice(1).sort());
  const [low, high] = [TAIL, 1 - TAIL].map((probability) => quantileSorted(sorted, probability) ?? 0);
  return { estimate: differences[0], low, high, noise: low <= ZERO_TOLERANCE && high >= -ZERO_TOLERANCE };
}
