import { mean, median, pairs } from 'd3-array';
import { formatTruncatedList } from '../../common/format.ts';
import { createChoiceFixes, createParseError, quoteCell, type ImportFix } from '../parse-error.ts';
import type { SourceRow } from '../tables/table.ts';
import { agreesWithCloses } from '../series/price-adjustments.ts';
import { parseColumnNumbers } from './columns.ts';

const MAX_BAR_COLUMN_COUNT = 24;
const RETURN_SAMPLE_ROW_COUNT = 60;
/** A day's high-low range is a few median moves; the spread between separate assets is far larger. */
const MAX_RANGE_IN_MOVES = 8;
/** With fewer rows, two assets that start at the same level can resemble an open and a close by chance. */
const MIN_OPEN_CLOSE_ROW_COUNT = 15;
const SEPARATE_ASSETS_FIX: ImportFix = {
  label: 'They are separate securities',
  settings: { layout: 'wide' },
};

/** Throws if `columns`, whose `labels` are not known field names, behave like the fields of a single asset. */
export function assertSeparateAssets(
  rows: SourceRow[],
  columns: number[],
  labels: string[],
  file: string,
): void {
  const closeColumns = findReturnColumns(rows, columns).map(({ closeColumn }) => closeColumn);
  const pattern = closeColumns.length > 0 ? 'a close and its return' : describeBarPattern(rows, columns);
  if (!pattern) return;
  const closeLabels = labels.filter((_, i) => closeColumns.includes(columns[i]));
  const cause = `the columns ${formatTruncatedList(labels, quoteCell, 8)} behave like ${pattern} of one security, but no name is recognised as the close.`;
  throw createParseError({ file }, 'unknown-value-column', cause, {
    remedy: 'Choose the column that holds the close.',
    offers: [
      ...createChoiceFixes('valueColumn', closeColumns.length > 0 ? closeLabels : labels),
      ...(closeColumns.length > 0 ? [] : [SEPARATE_ASSETS_FIX]),
    ],
  });
}

/** The pairs of `columns` in which one holds the returns of the other, as decimals or in percent. */
export function findReturnColumns(
  rows: SourceRow[],
  columns: number[],
): { closeColumn: number; returnColumn: number }[] {
  if (columns.length > MAX_BAR_COLUMN_COUNT) return [];
  const series = columns.map((column) => ({
    column,
    values: parseColumnNumbers(rows.slice(0, RETURN_SAMPLE_ROW_COUNT), column),
  }));
  const signedSeries = series.filter(({ values }) => values.some((value) => value < 0));
  // The rows may be newest first.
  const areReturns = (closes: number[], values: number[]): boolean =>
    [1, 0.01].some((unit) => {
      const grossReturns = values.map((value) => 1 + unit * value);
      return (
        agreesWithCloses(closes, grossReturns) ||
        agreesWithCloses(closes.toReversed(), grossReturns.toReversed())
      );
    });
  return series
    .filter((candidate) => !signedSeries.includes(candidate))
    .flatMap((closes) =>
      signedSeries
        .filter(({ values }) => areReturns(closes.values, values))
        .map(({ column }) => ({ closeColumn: closes.column, returnColumn: column })),
    );
}

function describeBarPattern(rows: SourceRow[], columns: number[]): string | undefined {
  if (columns.length > MAX_BAR_COLUMN_COUNT || rows.length < 3) return undefined;
  const prices = columns
    .map((column) => parseColumnNumbers(rows, column))
    .filter((values) => values.some((value) => value > 0) && !values.some((value) => value < 0));
  const minInsideCount = prices.length >= 5 ? 2 : 1;
  for (const high of prices) {
    for (const low of prices) {
      if (high === low) continue;
      const inside = prices.filter((other) => other !== high && other !== low && isBetween(other, low, high));
      if (inside.length >= minInsideCount && isDailyRange(low, high, inside[inside.length - 1]))
        return 'an open, high, low and close';
    }
  }
  if (prices.length === 2 && rows.length >= MIN_OPEN_CLOSE_ROW_COUNT && isOpenAndClose(prices))
    return 'an open and a close';
  const hasPrice = prices.some(
    (values) => computeMedianMove(values) < 0.05 && values.some((value) => value % 1 > 0),
  );
  return columns.length <= 4 && hasPrice && prices.some(isVolume) ? 'a price and a volume' : undefined;
}

function isBetween(values: number[], low: number[], high: number[]): boolean {
  const indexes = [...values.keys()].filter((i) => values[i] > 0 && low[i] > 0 && high[i] > 0);
  const insideCount = indexes.filter((i) => low[i] <= values[i] && values[i] <= high[i]).length;
  return indexes.length >= 3 && insideCount >= 0.95 * indexes.length;
}

function isDailyRange(low: number[], high: number[], close: number[]): boolean {
  const range = median(close, (value, i) => (high[i] - low[i]) / value) ?? 0;
  return range > 0 && range < 0.3 && range < MAX_RANGE_IN_MOVES * computeMedianMove(close);
}

/**
 * An open splits the close-to-close move into an overnight and an intraday move. Two share classes of one company
 * are equally near each other within a row, but a full move away from each other's next row.
 */
function isOpenAndClose([first, second]: number[][]): boolean {
  const computeMeanMove = (from: number[], to: number[], lag: number): number =>
    mean(from, (value, i) => Math.abs(to[i + lag] / value - 1)) ?? NaN;
  const fullMove = computeMeanMove(second, second, 1);
  const intraday = computeMeanMove(first, second, 0);
  // The rows may be newest first, and either column may be the open.
  const overnight = Math.min(computeMeanMove(first, second, 1), computeMeanMove(second, first, 1));
  return overnight < 0.8 * fullMove && intraday > 0.4 * fullMove && intraday < 1.3 * fullMove;
}

function isVolume(values: number[]): boolean {
  const areIntegers = values.every((value) => Number.isNaN(value) || Number.isInteger(value));
  return areIntegers && (median(values) ?? 0) >= 1000 && computeMedianMove(values) > 0.12;
}

function computeMedianMove(values: number[]): number {
  return median(pairs(values, (previous, next) => Math.abs(next / previous - 1))) ?? 0;
}
