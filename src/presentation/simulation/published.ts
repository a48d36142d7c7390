import { max } from 'd3-array';
import { formatCount, formatDegrees, formatNumber, formatPercent } from '../../common/format.ts';
import {
  PUBLISHED_VALUES,
  type PublishedComparison,
  type PublishedTable,
  type PublishedValue,
} from '../../engine/simulation/published.ts';
import type { Table } from '../table.ts';
import { addPlusSign, formatEstimateParts, type EstimateParts } from './format.ts';

type PublishedRow = PublishedValue & Partial<PublishedComparison>;

export function describePublishedDifferences(figures: PublishedComparison[]): string {
  const getMaxDifference = (kind: PublishedValue['measure']): number | undefined =>
    max(figures, ({ measure, difference }) => (measure === kind ? Math.abs(difference) : undefined));
  const [angle, fraction] = [getMaxDifference('angleDeg'), getMaxDifference('floorShare')];
  const fractionText =
    fraction === undefined ? '' : `, and our shares by at most ${formatPercentagePoints(fraction)}`;
  return `Our angles differ from the published ones by at most ${formatDegrees(angle)}${fractionText}.`;
}

/** Has a row for every published value, including those that a partial result lacks. */
export function buildPublishedTable({ figures }: PublishedTable): Table<PublishedRow> {
  const keys = ['assets', 'dates', 'factor', 'measure'] as const;
  const isAngle = (row: PublishedRow): boolean => row.measure === 'angleDeg';
  const formatOurs = (row: PublishedRow): EstimateParts | undefined =>
    row.ours && formatEstimateParts(row.ours, isAngle(row) ? formatDegrees : formatPercent);
  return {
    label: 'Published figures beside ours',
    rows: PUBLISHED_VALUES.map(
      (row) => figures.find((other) => keys.every((key) => other[key] === row[key])) ?? row,
    ),
    columns: [
      {
        label: 'Figure',
        value: (row) =>
          `${isAngle(row) ? 'Miss' : 'Floor’s share'} of direction ${row.factor} (p = ${formatCount(row.assets)}, n = ${row.dates})`,
      },
      {
        label: 'Published',
        value: ({ published }) => published,
        text: (row) => (isAngle(row) ? `${row.published}°` : formatPercent(row.published)),
      },
      { label: 'Ours', value: (row) => row.ours?.mean, text: (row) => formatOurs(row)?.value ?? '…' },
      { label: 'Standard error', value: (row) => row.ours?.se, text: (row) => formatOurs(row)?.aside ?? '–' },
      {
        label: 'Difference',
        value: ({ difference }) => difference,
        text: ({ difference, ...row }) =>
          difference === undefined
            ? '…'
            : addPlusSign((isAngle(row) ? formatDegrees : formatPercentagePoints)(difference)),
      },
    ],
  };
}

/** Formats a difference of two fractions. */
function formatPercentagePoints(difference: number): string {
  return `${formatNumber(100 * difference, 1)} points`;
}
