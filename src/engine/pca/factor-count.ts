import { maxIndex, minIndex, range, sum } from 'd3-array';
import { log, pow } from '../../linalg/scalar.ts';
import { RANK_TOLERANCE, type Spectrum } from './spectrum.ts';

const MAX_FACTOR_COUNT = 8;
const EDGE_POINT_COUNT = 5;
const MAX_ITERATION_COUNT = 5;

export interface FactorCounts {
  /** The other two rules miss weak factors in short windows. */
  onatski: number;
  ahnHorenstein: number;
  baiNg: number;
  /** The largest count considered. */
  most: number;
}

/** k by three rules, from a full spectrum; null if it is too short for them. */
export function estimateFactorCounts(spectrum: Spectrum): FactorCounts | null {
  const { eigenvalues } = spectrum;
  const kMax = getMaxFactorCount(eigenvalues);
  if (kMax === 0) return null;
  return {
    onatski: estimateOnatskiCount(eigenvalues, kMax),
    ahnHorenstein: estimateAhnHorensteinCount(eigenvalues, kMax),
    baiNg: estimateBaiNgCount(spectrum, kMax),
    most: kMax,
  };
}

/** The largest count that the rules can consider on this many eigenvalues. */
export function getMaxFactorCount(eigenvalues: Float64Array, limit = MAX_FACTOR_COUNT): number {
  return Math.max(0, Math.min(limit, eigenvalues.length - EDGE_POINT_COUNT));
}

/** Onatski's rule on a full spectrum: the last gap that is twice as wide as the edge of the noise would make. */
export function estimateOnatskiCount(
  eigenvalues: Float64Array,
  kMax: number = getMaxFactorCount(eigenvalues),
): number {
  let count = kMax;
  for (let iteration = 0; iteration < MAX_ITERATION_COUNT && kMax > 0; iteration++) {
    const threshold = Math.max(
      2 * Math.abs(computeEdgeSlope(eigenvalues, count)),
      RANK_TOLERANCE * eigenvalues[0],
    );
    let next = kMax;
    while (next > 0 && !(eigenvalues[next - 1] - eigenvalues[next] >= threshold)) next--;
    if (next === count) break;
    count = next;
  }
  return count;
}

/** The k with the largest ratio θ_k/θ_{k+1}. With θ_0 = Σθ/ln min(p, m), pure noise gives 0. */
function estimateAhnHorensteinCount(eigenvalues: Float64Array, kMax: number): number {
  const values = [sum(eigenvalues) / log(eigenvalues.length), ...eigenvalues.subarray(0, kMax + 1)];
  return maxIndex(
    range(kMax + 1),
    (k) => values[k] / Math.max(values[k + 1], RANK_TOLERANCE * eigenvalues[0]),
  );
}

/** Bai and Ng's ICp2: the k at which the log residual variance plus a penalty per factor is smallest. */
function estimateBaiNgCount({ eigenvalues, assetCount, dimensionCount }: Spectrum, kMax: number): number {
  const penalty =
    ((assetCount + dimensionCount) / (assetCount * dimensionCount)) *
    log(Math.min(assetCount, dimensionCount));
  const computeResidualVariance = (k: number): number =>
    Math.max(sum(eigenvalues.subarray(k)), RANK_TOLERANCE * eigenvalues[0]);
  return minIndex(range(kMax + 1), (k) => log(computeResidualVariance(k)) + k * penalty);
}

/** The least-squares slope of the five eigenvalues after the first k, against their index to the power ⅔. */
function computeEdgeSlope(eigenvalues: Float64Array, k: number): number {
  const xs = Array.from({ length: EDGE_POINT_COUNT }, (_, i) => pow(k + i, 2 / 3));
  const mean = sum(xs) / EDGE_POINT_COUNT;
  const covariation = sum(xs, (x, i) => (x - mean) * eigenvalues[k + i]);
  return covariation / sum(xs, (x) => (x - mean) ** 2);
}
