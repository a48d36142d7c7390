import { range, transpose } from 'd3-array';
import { findValidDecimalMarks, isMissing } from '../cells/number.ts';
import { findBestLabelIndex, type LabelRole } from '../layouts/vocabulary.ts';
import { createParseError, quoteCell } from '../parse-error.ts';
import { getCellText, isBlankRow, type SourceCell, type SourceRow } from '../tables/table.ts';
import {
  describeColumn,
  findMarketValueColumn,
  isAmountHeading,
  isCountHeading,
  isOwnerHeading,
  isSharesHeading,
  isWeightHeading,
  selectWeightColumn,
  type ColumnPreference,
} from './weight-column.ts';

/** The location of the holdings in a table, normalised to one holding per row. */
export interface WeightsLayout {
  rows: SourceRow[];
  firstRow: number;
  nameColumn: number;
  weightColumn: number;
  /** The column of market values, if there is one: a table of share counts may give cash only there. */
  amountColumn?: number;
  /** The weight column's heading; empty if there is no header. */
  heading: string;
  /** The weight column, as the reading names it; undefined if it is the only choice and has no heading. */
  columnLabel?: string;
  /** True if the file has one column per asset, so that `rows` is its transpose. */
  isTransposed: boolean;
}

const IDENTIFIERS: LabelRole[] = ['ticker', 'permanentId', 'name'];
/** Surrounds a table that was copied from Markdown. */
const CODE_FENCE = /^```\w*$/;

export function detectWeightsLayout(
  file: string,
  table: SourceRow[],
  requestedColumn?: string,
  preference?: ColumnPreference,
): WeightsLayout {
  const cells = table.map((row) => (CODE_FENCE.test(getCellText(row[0])) ? [] : splitSingleCell(row)));
  const nonBlankRows = cells.filter((row) => !isBlankRow(row));
  if (nonBlankRows.length === 0) throw createLayoutError(file, 'the table has no weights.');
  const isTransposed = isTransposedLayout(nonBlankRows);
  const rows = isTransposed
    ? transpose<SourceCell>(nonBlankRows).map((row, i) =>
        i > 0 || row.slice(1).some(isNumber) || nonBlankRows.length > 2 ? row : [],
      )
    : cells;

  const headerRow = findHeaderRowIndex(rows);
  const firstRow = headerRow >= 0 ? headerRow + 1 : rows.findIndex((row) => countNonEmptyCells(row) > 1);
  const firstHolding = rows.slice(firstRow).find((row) => countNonEmptyCells(row) > 1 && row.some(isNumber));
  if (!firstHolding) throw createLayoutError(file, 'no row has both a name and a number.');
  const header = getHeadings(rows, headerRow);
  const dateColumn = findBestLabelIndex(header, ['date']);
  const dates = new Set(rows.slice(firstRow).map((row) => getCellText(row[dateColumn])));
  dates.delete('');
  if (dates.size > 1) {
    const cause = `the table has weights for several dates (${dates.size}); expected one.`;
    throw createLayoutError(file, cause, 'Keep the rows of one date.');
  }

  const columns = range(firstHolding.length).filter(
    (column) => column !== dateColumn && getCellText(firstHolding[column]) !== '',
  );
  const identifier = findBestLabelIndex(header, IDENTIFIERS);
  const nameColumn =
    identifier >= 0 ? identifier : (columns.find((column) => !isNumber(firstHolding[column])) ?? columns[0]);
  const body = rows.slice(firstRow);
  // A column headed as weights counts even if its first cell is empty or mistyped.
  const holdsNumbers = (column: number): boolean =>
    isNumber(firstHolding[column]) ||
    (isValueHeading(header[column] ?? '') && body.some((row) => isNumber(row[column])));
  const numericColumns = range(Math.max(firstHolding.length, header.length))
    .filter((column) => column !== nameColumn && column !== dateColumn && holdsNumbers(column))
    .map((index) => ({ index, heading: header[index] ?? '' }));
  if (numericColumns.length === 0) throw createLayoutError(file, 'no row has both a name and a number.');
  const selected = selectWeightColumn(file, numericColumns, requestedColumn, preference);
  const { index: weightColumn, heading } = selected;
  if (!isValueHeading(heading) && isCountHeading(heading)) {
    const cause = `${quoteCell(heading)} is not a weight, an amount of money or a share count.`;
    throw createLayoutError(file, cause, 'Provide weights, market values or share counts.');
  }
  const columnLabel =
    heading || numericColumns.length > 1 ? describeColumn(selected, numericColumns) : undefined;
  const amountColumn = findMarketValueColumn(numericColumns)?.index;
  return { rows, firstRow, nameColumn, weightColumn, amountColumn, heading, columnLabel, isTransposed };
}

/** A title or a row of group names may resemble a header, so one that labels both names and values is preferred. */
function findHeaderRowIndex(rows: SourceRow[]): number {
  const firstIndex = rows.findIndex(isHeader);
  if (firstIndex < 0) return -1;
  // A number under a heading starts the table; any later header belongs to another one.
  const valueColumn = rows[firstIndex].findIndex(
    (cell) => isValueHeading(cell) && !isOwnerHeading(getCellText(cell)),
  );
  for (let i = firstIndex; i < rows.length && !isNumber(rows[i][valueColumn]); i++) {
    if (isHeader(rows[i]) && hasIdentifierHeading(rows[i]) && rows[i].some(isValueHeading)) return i;
  }
  return firstIndex;
}

/** A repeated heading is prefixed with the group name above it, which may span several columns. */
function getHeadings(rows: SourceRow[], headerRowIndex: number): string[] {
  const headings = rows[headerRowIndex]?.map(getCellText) ?? [];
  const groups = rows[headerRowIndex - 1]?.map(getCellText) ?? [];
  const columnsByHeading = Map.groupBy(headings.keys(), (column) => headings[column]);
  let group = '';
  return headings.map((heading, column) => {
    group = groups[column] || group;
    const isRepeated = isValueHeading(heading) && columnsByHeading.get(heading)?.length !== 1;
    return isRepeated ? `${group} ${heading}`.trim() : heading;
  });
}

/** Requires a known heading, because any other row may be a holding with a mistyped weight. */
function isHeader(row: SourceRow): boolean {
  if (countNonEmptyCells(row) < 2 || row.some(isNumber)) return false;
  return row.some(isValueHeading) || hasIdentifierHeading(row);
}

function hasIdentifierHeading(row: SourceRow): boolean {
  return findBestLabelIndex(row.map(getCellText), IDENTIFIERS) >= 0;
}

function isValueHeading(cell: SourceCell): boolean {
  const heading = getCellText(cell);
  return (
    isWeightHeading(heading) ||
    isAmountHeading(heading) ||
    isSharesHeading(heading) ||
    isOwnerHeading(heading)
  );
}

/** True for a row of names above a row of numbers, which may start with a label or a date, or above several labelled rows. */
function isTransposedLayout(rows: SourceRow[]): boolean {
  if (rows.length > 2)
    return !rows[0].slice(1).some(isValueHeading) && rows.slice(1).every(([label]) => isValueHeading(label));
  if (rows.length < 2) return false;
  const [names, [corner, ...numbers]] = rows;
  if (!numbers.every((cell) => isNumber(cell) || isMissing(getCellText(cell)))) return false;
  // A name may be all digits, but it has no decimals.
  if (isNumber(corner) && /[.,%]/.test(getCellText(corner)) && !isHeader(names)) return true;
  return numbers.length > 1 && (isValueHeading(corner) || !hasIdentifierHeading(names));
}

/** Splits single-cell rows such as "AAPL 5%" and "AAPL: 0.05". */
function splitSingleCell(row: SourceRow): SourceRow {
  const parts = row.length === 1 ? /^(.{0,80}?[^\s:=])[\s:=]+(\S+ ?%?)$/.exec(getCellText(row[0])) : null;
  return parts && isNumber(parts[2]) ? [parts[1], parts[2]] : row;
}

function isNumber(cell: SourceCell): boolean {
  return typeof cell === 'number' || findValidDecimalMarks(getCellText(cell)).length > 0;
}

function countNonEmptyCells(row: SourceRow): number {
  return row.filter((cell) => getCellText(cell) !== '').length;
}

function createLayoutError(
  file: string,
  cause: string,
  remedy = 'Provide a security and its weight on each row.',
): Error {
  return createParseError({ file }, 'unreadable-weights', cause, { remedy });
}
