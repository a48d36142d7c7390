import { maxIndex, range } from 'd3-array';
import { getRow } from '../../linalg/matrix.ts';
import { convertToAngleDeg } from '../pca/floor.ts';
import { RANK_TOLERANCE, type Spectrum } from '../pca/spectrum.ts';
import {
  CONCENTRATED_FRACTION,
  DOMINANT_FRACTION,
  findDominantAssets,
  getTopDateCount,
  MAX_DATE_VARIANCE_RATIO,
  type Assessment,
  type DateVariances,
  type LoadingShare,
} from './assess.ts';
import type { SplitHalf } from './split-half.ts';

/** `unreliable`: the floor does not apply. `doubtful`: it rests on an assumption that the data question. */
export type CheckStatus = 'passed' | 'doubtful' | 'unreliable';

/** A check that one factor fails, with its evidence. Date indexes count from the window's start. */
export type FailedCheck =
  | { code: 'one-security' | 'concentrated'; shares: LoadingShare[] }
  | { code: 'date-spike'; ratio: number; dateIndexes: number[] }
  | { code: 'exact-fit' }
  | { code: 'serial-correlation'; correlation: number }
  | { code: 'displaced'; assetIndexes: number[] }
  | { code: 'one-date'; dateIndex: number; fraction: number }
  | { code: 'possibly-noise'; factorCount: number }
  | { code: 'too-few-factors'; factorCount: number; floorDeg: number; estimatedErrorDeg: number }
  | { code: 'near-tie'; otherFactorIndex: number }
  | { code: 'split-half'; splitHalf: SplitHalf };

export type FlagCode = FailedCheck['code'];

/** An overlap under this fraction of the estimates' prediction does not confirm them. */
export const CONFIRMING_OVERLAP_RATIO = 0.5;
/** One window is noisy, so only an overlap under this fraction of the corrected floors' prediction is flagged. */
export const MIN_OVERLAP_RATIO = 0.05;
/** A relative change in sin² units; about half as much in the angle. */
export const MIN_RELATIVE_CHANGE = 0.1;
export const MIN_GAP_STANDARD_ERRORS = 0.5;

const UNRELIABLE_CODES: FlagCode[] = ['serial-correlation', 'one-security', 'date-spike', 'exact-fit'];
/** A repaired statistic is reported beside one that fails any of these. */
export const REPAIRABLE_CODES: FlagCode[] = ['serial-correlation', 'one-security', 'date-spike', 'displaced'];

/** The checks that factor j fails, most severe first. */
export function listFailedChecks(assessment: Assessment, j: number): FailedCheck[] {
  const {
    components,
    loadingShares,
    dateVariances,
    estimates,
    serialCorrelation,
    factorCounts,
    splitHalves,
  } = assessment;
  const shares = loadingShares[j];
  const isDominated = shares[0].fraction > DOMINANT_FRACTION;
  const displacing = findDominantAssets(loadingShares.slice(0, j));
  // A single extreme date becomes a component and leaves no residual, so `dateVariances` cannot show it.
  const dateVector = getRow(components.dateVectors, j);
  const dateIndex = maxIndex(dateVector, Math.abs);
  const fraction = dateVector[dateIndex] ** 2;
  const { ratio } = dateVariances;
  const checks: (FailedCheck | false | null | undefined)[] = [
    !serialCorrelation.passed && { code: 'serial-correlation', correlation: serialCorrelation.value },
    isDominated && { code: 'one-security', shares },
    ratio > MAX_DATE_VARIANCE_RATIO && {
      code: 'date-spike',
      ratio,
      dateIndexes: findTopDates(dateVariances),
    },
    estimates[0].floor < RANK_TOLERANCE && { code: 'exact-fit' },
    !isDominated && displacing.length > 0 && { code: 'displaced', assetIndexes: displacing },
    !isDominated && shares[0].fraction > CONCENTRATED_FRACTION && { code: 'concentrated', shares },
    !isDominated && fraction > DOMINANT_FRACTION && { code: 'one-date', dateIndex, fraction },
    factorCounts &&
      j >= factorCounts.onatski && { code: 'possibly-noise', factorCount: factorCounts.onatski },
    checkFactorCount(assessment, j),
    checkEigenvalueGap(components, j),
    // Leading factors on which the halves agree pass.
    splitHalves?.slice(j).every(isOverlapLow) && {
      code: 'split-half',
      splitHalf: splitHalves[splitHalves.length - 1],
    },
  ];
  return checks.filter((check) => !!check);
}

export function getCheckStatus(code: FlagCode | undefined): CheckStatus {
  if (!code) return 'passed';
  return UNRELIABLE_CODES.includes(code) ? 'unreliable' : 'doubtful';
}

export function getSplitHalfStatus(splitHalf: SplitHalf): 'passed' | 'inconclusive' | 'failed' {
  if (isOverlapLow(splitHalf)) return 'failed';
  return splitHalf.overlap < CONFIRMING_OVERLAP_RATIO * splitHalf.predictedByEstimatedError
    ? 'inconclusive'
    : 'passed';
}

/** The estimate stands where a floor does not, unless the noise is serially correlated or absent. */
export function doesEstimateApply(codes: FlagCode[]): boolean {
  return !codes.includes('serial-correlation') && !codes.includes('exact-fit');
}

function isOverlapLow({ overlap, predictedByCorrectedFloor }: SplitHalf): boolean {
  return overlap < MIN_OVERLAP_RATIO * predictedByCorrectedFloor;
}

/** The indexes of the dates with the largest residual variance, ascending. */
export function findTopDates({ variances }: DateVariances): number[] {
  return range(variances.length)
    .sort((s, t) => variances[t] - variances[s])
    .slice(0, getTopDateCount(variances.length))
    .sort((s, t) => s - t);
}

/** Fails if the further factors that Onatski's rule finds would materially lower factor j's estimate. */
function checkFactorCount(
  { factorCounts, estimates, estimateErrors }: Assessment,
  j: number,
): FailedCheck | undefined {
  const factorCount = factorCounts?.onatski ?? 0;
  if (factorCount <= estimates.length) return undefined;
  const { floor, estimatedError } = estimateErrors(factorCount)[j];
  if (!(estimatedError < (1 - MIN_RELATIVE_CHANGE) * estimates[j].estimatedError)) return undefined;
  return {
    code: 'too-few-factors',
    factorCount,
    floorDeg: convertToAngleDeg(floor),
    estimatedErrorDeg: convertToAngleDeg(estimatedError),
  };
}

/** Fails if an adjacent eigenvalue is too close to factor j's, whose standard error is θ√(2/m). */
function checkEigenvalueGap({ eigenvalues, dimensionCount }: Spectrum, j: number): FailedCheck | undefined {
  const isTied = (upper: number): boolean =>
    1 - eigenvalues[upper + 1] / eigenvalues[upper] < MIN_GAP_STANDARD_ERRORS * Math.sqrt(2 / dimensionCount);
  if (j > 0 && isTied(j - 1)) return { code: 'near-tie', otherFactorIndex: j - 1 };
  return isTied(j) ? { code: 'near-tie', otherFactorIndex: j + 1 } : undefined;
}
