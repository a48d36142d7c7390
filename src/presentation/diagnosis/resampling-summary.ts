// The sentences and tables of resampling: the paper's Monte Carlo on the user's own returns.

import { greatest, least } from 'd3-array';
import {
  formatCount,
  formatCountWithNoun,
  formatDegrees,
  formatNumber,
  formatPercent,
} from '../../common/format.ts';
import type { ResampledFactor } from '../../engine/diagnosis/resampling.ts';
import type { Resampling } from '../../engine/diagnosis/result.ts';
import { INTERVAL_LEVEL } from '../../engine/pca/cross-validation.ts';
import { PUBLISHED_VALUES } from '../../engine/simulation/published.ts';
import type { Estimate } from '../../engine/simulation/summary.ts';
import type { FitSettings } from '../../settings/diagnosis.ts';
import { COLORS } from '../charts/colors.ts';
import { addPlusSign, formatList, formatMeanWithError } from '../simulation/format.ts';
import type { Column, Table } from '../table.ts';
import { formatScale, formatWholeDegrees } from './summary-text.ts';

/** The paper's mean angles at one size of its model. */
interface PublishedAngles {
  assets: number;
  dates: number;
  anglesDeg: number[];
}

type ResampledRow = ResampledFactor & { name: string };

export const PUBLISHED_ANGLES: PublishedAngles[] = Array.from(
  Map.groupBy(
    PUBLISHED_VALUES.filter(({ measure }) => measure === 'angleDeg'),
    ({ dates }) => dates,
  ),
  ([dates, values]) => ({
    assets: values[0].assets,
    dates,
    anglesDeg: values.map(({ published }) => published),
  }),
);

/** "Your market’s 17/39/50" */
export const RESAMPLING_TITLE = `Your market’s ${PUBLISHED_ANGLES[0].anglesDeg.join('/')}`;

export const ESTIMATORS = [
  { key: 'floor', label: 'Large-p floor', color: COLORS.floor },
  { key: 'correctedFloor', label: 'Corrected floor', color: COLORS.corrected },
  { key: 'estimatedError', label: 'Estimate', color: COLORS.estimate },
] as const;

const MAX_LISTED_ANGLES = 4;
/** Angles fall about as 1/√n, so lengths within this ratio differ by under 15% for that reason. */
const MAX_COMPARABLE_RATIO = 1.3;

/** The paper's angles at about `windowLength` dates. Empty if it published no length near enough to compare. */
export function findComparableAngles(windowLength: number): number[] {
  const { dates, anglesDeg } = findNearestPublished(windowLength);
  return Math.max(dates / windowLength, windowLength / dates) <= MAX_COMPARABLE_RATIO ? anglesDeg : [];
}

/** "With 63 returns, your market’s components miss by 16°, 59° and 72°" */
export function formatResamplingHeadline({ dates, factors }: Resampling): string {
  const angles = factors.map(({ angleDeg }) => formatWholeDegrees(angleDeg.mean));
  const subject = angles.length > 1 ? 'components miss' : 'first component misses';
  const text =
    angles.length > MAX_LISTED_ANGLES
      ? `${angles[0]} for the first and ${angles.at(-1)} for the last`
      : formatList(angles);
  return `With ${formatCount(dates)} returns, your market’s ${subject} by ${text}`;
}

export function describePublishedAngles({ dates: windowLength }: Resampling): string {
  const { assets, dates, anglesDeg } = findNearestPublished(windowLength);
  return `The paper’s model, with ${formatCount(assets)} stocks and ${dates} days, misses by ${formatList(anglesDeg.map((angle) => `${angle}°`))}.`;
}

export function describeResamplingMethod(
  { assets, poolDates, start, end, dates, paths, factors }: Resampling,
  { standardize }: Pick<FitSettings, 'standardize'>,
): string {
  return (
    `Resampling takes ${formatCount(poolDates)} ${standardize ? 'standardised ' : ''}returns of ${formatCountWithNoun(assets, 'security', 'securities')}, ${start} to ${end}, and calls their top ${formatCountWithNoun(factors.length, 'direction')} true. ` +
    `It draws ${dates} of those dates at random, fits, and measures the miss, ${formatCount(paths)} times. So this is the whole error, rotation included, of a typical window and not of the one diagnosed.`
  );
}

/** How each estimator does on the factor where the estimate's bias is largest, and the intervals' coverage. */
export function describeResamplingAccuracy({ factors }: Resampling): string {
  const worst = greatest(factors, (factor) => Math.abs(computeBias(factor, 'estimatedError'))) ?? factors[0];
  const formatMean = ({ mean }: Estimate): string => formatWholeDegrees(mean);
  const formatCoverages = (key: 'intervalCoverage' | 'scaledIntervalCoverage'): string =>
    formatList(factors.map((factor) => formatPercent(factor[key].mean, 0)));
  return (
    `The estimate is furthest off for factor ${factors.indexOf(worst) + 1}, which is ${formatMean(worst.outOfSubspaceDeg)} out of the true span on average: ` +
    `it says ${formatMean(worst.estimatedErrorDeg)}, the corrected floor ${formatMean(worst.correctedFloorDeg)} and the large-p floor ${formatMean(worst.floorDeg)}. ` +
    `The formula’s ${formatPercent(INTERVAL_LEVEL, 0)} interval holds the truth in ${formatCoverages('intervalCoverage')} of the draws, by factor; the reported one in ${formatCoverages('scaledIntervalCoverage')}.`
  );
}

/** The last factor's miss at the shortest and the longest of `lengths`, which must not be empty. */
export function describeLengths(lengths: Resampling[]): string {
  const k = lengths[0].factors.length;
  const phrases = [...new Set([lengths[0], lengths[lengths.length - 1]])].map(
    ({ dates, factors }) =>
      `${formatWholeDegrees(factors[k - 1].angleDeg.mean)} with ${formatCount(dates)} returns`,
  );
  return `Factor ${k} misses by ${formatList(phrases)}`;
}

export function describeMaxWindow(maxWindow: number): string {
  return `The pool allows windows of up to ${formatCount(maxWindow)} returns.`;
}

export function buildResampledAnglesTable(resampling: Resampling): Table<ResampledRow> {
  const { dates, anglesDeg } = findNearestPublished(resampling.dates);
  const rows = listRows(resampling);
  return {
    label: 'Mean angles over the resampled windows',
    rows,
    columns: [
      { label: 'Factor', value: (row) => row.name },
      createAngleColumn('Whole miss', (row) => row.angleDeg),
      {
        label: `Paper, n = ${dates}`,
        value: (row) => anglesDeg.at(rows.indexOf(row)),
        format: (angle) => `${angle}°`,
      },
      createAngleColumn('Out of the span', (row) => row.outOfSubspaceDeg),
      ...ESTIMATORS.toReversed().map(({ key, label }): Column<ResampledRow> => ({
        label,
        value: (row) => row[`${key}Deg`].mean,
        format: formatDegrees,
      })),
    ],
  };
}

export function buildAccuracyTable(resampling: Resampling): Table<ResampledRow> {
  const formatCoverage = (fraction: number): string => formatPercent(fraction, 0);
  return {
    label: 'Bias / RMS error against the truth in sin², and the interval’s coverage',
    rows: listRows(resampling),
    columns: [
      { label: 'Factor', value: (row) => row.name },
      {
        label: 'Truth',
        value: (row) => row.outOfSubspace.mean,
        format: formatNumber,
        definition: 'The mean out-of-subspace error, in sin².',
      },
      ...ESTIMATORS.toReversed().map(({ key, label }): Column<ResampledRow> => ({
        label,
        value: (row) => computeBias(row, key),
        text: (row) =>
          `${addPlusSign(formatNumber(computeBias(row, key)))} / ${formatNumber(row.rmsError[key])}`,
      })),
      {
        label: 'Coverage',
        value: (row) => row.intervalCoverage.mean,
        format: formatCoverage,
        definition:
          'The draws in which the formula’s interval holds the truth, before it is scaled or, for possible noise, extended to 90°.',
      },
      { label: 'Scale', value: (row) => row.intervalScale, format: formatScale },
      {
        label: 'As reported',
        value: (row) => row.scaledIntervalCoverage.mean,
        format: formatCoverage,
        definition: 'The coverage of the interval that is reported, on the draws that set its scale.',
      },
    ],
  };
}

export function buildLengthsTable(lengths: Resampling[]): Table<Resampling> {
  return {
    label: 'Whole miss by window length',
    rows: lengths,
    columns: [
      { label: 'Returns', value: (row) => row.dates, format: formatCount },
      ...lengths[0].factors.map((_, j) =>
        createAngleColumn(`Factor ${j + 1}`, (row: Resampling) => row.factors[j].angleDeg),
      ),
      {
        label: 'The paper, at its nearest size',
        value(row) {
          const { assets, dates, anglesDeg } = findNearestPublished(row.dates);
          return `${anglesDeg.map((angle) => `${angle}°`).join(' / ')} (n = ${dates}, p = ${formatCount(assets)})`;
        },
      },
    ],
  };
}

/** The published size whose number of dates is nearest to `windowLength`, by ratio. */
function findNearestPublished(windowLength: number): PublishedAngles {
  return (
    least(PUBLISHED_ANGLES, ({ dates }) => Math.abs(Math.log(dates / windowLength))) ?? PUBLISHED_ANGLES[0]
  );
}

function listRows({ factors }: Resampling): ResampledRow[] {
  return factors.map((factor, j) => ({ ...factor, name: String(j + 1) }));
}

function createAngleColumn<Row>(label: string, getAngle: (row: Row) => Estimate): Column<Row> {
  return {
    label,
    value: (row) => getAngle(row).mean,
    text: (row) => formatMeanWithError(getAngle(row), formatDegrees),
  };
}

function computeBias(factor: ResampledFactor, key: (typeof ESTIMATORS)[number]['key']): number {
  return factor[key].mean - factor.outOfSubspace.mean;
}
