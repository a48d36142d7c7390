// The sentences and tables of a rolling diagnosis.

import {
  formatCount,
  formatCountWithNoun,
  formatDegrees,
  formatNumber,
  formatPercent,
  formatTruncatedList,
} from '../../common/format.ts';
import { doesEstimateApply, getCheckStatus, type FlagCode } from '../../engine/diagnosis/checks.ts';
import type {
  RollingDiagnosis,
  RollingFactor,
  RollingPoint,
  RollingSeries,
  RollingSummary,
} from '../../engine/diagnosis/rolling-result.ts';
import type { Column, Table } from '../table.ts';
import { FLAG_LABELS, formatReturnKind, formatUniverseLimit } from './summary-text.ts';

/** A mean overlap above this fraction of its prediction counts as consistent with it. */
const MIN_CONSISTENT_RATIO = 0.9;
const MIN_WINDOW_COUNT = 12;

/** The statistics whose estimate is quoted for factor j: the window's own or, if that does not apply, the repaired. */
export function findLeadingRollingFactor(
  { factors, repair }: RollingPoint,
  j: number,
): RollingFactor | undefined {
  return [factors[j], repair?.factors[j]].find((factor) => factor && doesEstimateApply(factor.flags));
}

/** "Rolling monthly windows of uncentred returns, k = 3" */
export function describeRollingStudy({ centring, settings }: RollingDiagnosis): string {
  return `Rolling ${settings.step} windows of ${formatReturnKind(centring, settings)}${formatUniverseLimit(settings)}, k = ${settings.factors}`;
}

/** The status of factor j and the checks that it fails, before and after any repair. */
export function describeRollingFlags({ factors, dominant, repair }: RollingPoint, j: number): string {
  const formatFlag = (code: FlagCode): string =>
    FLAG_LABELS[code] + (code === 'one-security' ? ` (${formatTruncatedList(dominant)})` : '');
  const formatStatus = ({ status, flags }: RollingFactor): string =>
    status === 'passed' ? status : `${status}: ${flags.map(formatFlag).join(', ')}`;
  return formatStatus(factors[j]) + (repair ? `; once repaired, ${formatStatus(repair.factors[j])}` : '');
}

export function formatOverlapHeadline({ summaries: [{ windows, splitHalf }] }: RollingSeries): string {
  if (!splitHalf || windows < MIN_WINDOW_COUNT) return 'There are too few windows to test the estimate';
  if (splitHalf.overlap < MIN_CONSISTENT_RATIO * splitHalf.predictedByEstimatedError)
    return 'On these data the errors are larger than our estimate';
  if (splitHalf.overlap < MIN_CONSISTENT_RATIO * splitHalf.predictedByFloor)
    return 'On these data the floor is too low, and our estimate is not';
  return 'On these data the errors are no larger than the floor says';
}

export function describeMeanOverlap({
  window,
  summaries: [{ windows, splitHalf }],
}: RollingSeries): string | null {
  return (
    splitHalf &&
    `Over ${formatCountWithNoun(windows, 'window')} of ${window} returns, the spans from odd and even dates overlap by ${formatNumber(splitHalf.overlap)} on average. ` +
      `Our estimates predict ${formatNumber(splitHalf.predictedByEstimatedError)} and the floors ${formatNumber(splitHalf.predictedByFloor)}. Less overlap than predicted means larger errors.`
  );
}

/** Means by volatility regime, for factor j. `detailed` counts unreliable windows by cause and gives all three k. */
export function buildRegimesTable(
  { summaries }: RollingSeries,
  j: number,
  { detailed = false } = {},
): Table<RollingSummary> {
  const formatAngle = (degrees: number): string => formatDegrees(degrees, 0);
  const formatK = (k: number): string => formatNumber(k, 1);
  const unreliableColumns: Column<RollingSummary>[] = detailed
    ? [
        { label: 'One security', value: (row) => row.oneSecurity },
        { label: 'Date spike', value: (row) => row.dateSpike },
      ]
    : [{ label: 'Unreliable floor', value: (row) => row.unreliable }];
  return {
    label: 'Means by regime',
    rows: summaries,
    columns: [
      {
        label: 'Regime',
        value: (row) => row.regime,
        definition: 'All windows, and thirds of them by volatility.',
      },
      { label: 'Windows', value: (row) => row.windows },
      ...unreliableColumns,
      { label: 'Volatility', value: (row) => row.volatility, format: (value) => formatPercent(value, 0) },
      {
        label: detailed ? 'k: On / AH / BN' : 'Onatski’s k',
        value: (row) => row.factorCounts?.onatski,
        text: ({ factorCounts: counts }) =>
          counts
            ? [counts.onatski, ...(detailed ? [counts.ahnHorenstein, counts.baiNg] : [])]
                .map(formatK)
                .join(' / ')
            : '–',
      },
      { label: `Estimate ${j + 1}`, value: (row) => row.estimatedErrorDeg[j], format: formatAngle },
      {
        label: `Floor ${j + 1}`,
        value: (row) => row.floorDeg[j],
        format: formatAngle,
        definition: 'The large-p floor. A window in which it does not apply counts as repaired.',
      },
      { label: 'Overlap', value: (row) => row.splitHalf?.overlap, format: formatNumber },
      {
        label: 'By estimate',
        value: (row) => row.splitHalf?.predictedByEstimatedError,
        format: formatNumber,
      },
      { label: 'By floor', value: (row) => row.splitHalf?.predictedByFloor, format: formatNumber },
    ],
  };
}

/** One row per window end. A floor that does not apply is "–", and a doubtful one is marked "?". */
export function buildRollingPointsTable({ points }: RollingSeries): Table<RollingPoint> {
  const formatFactor = (point: RollingPoint, j: number): string => {
    const { status, floorDeg } = point.factors[j];
    const estimate = formatDegrees(findLeadingRollingFactor(point, j)?.estimatedErrorDeg, 0);
    const floor = formatDegrees(status === 'unreliable' ? null : floorDeg, 0);
    return `${estimate.padStart(3)} / ${floor.padStart(3)}${status === 'doubtful' ? '?' : ' '}`;
  };
  const formatCauses = ({ dominant, factors: [{ flags }] }: RollingPoint): string => {
    const windowFlags = flags.filter(
      (code) => code !== 'one-security' && getCheckStatus(code) === 'unreliable',
    );
    return [formatTruncatedList(dominant), ...windowFlags.map((code) => FLAG_LABELS[code])]
      .filter(Boolean)
      .join(', ');
  };
  return {
    label: 'Windows',
    rows: points,
    columns: [
      { label: 'End', value: (row) => row.end },
      { label: 'p', value: (row) => row.assets, format: formatCount },
      { label: 'k̂', value: (row) => row.factorCounts?.onatski },
      {
        label: 'Estimate / floor, by factor',
        value: (row) => row.factors.map((_, j) => formatFactor(row, j)).join('  '),
      },
      { label: 'No floor because of', value: formatCauses },
    ],
  };
}
