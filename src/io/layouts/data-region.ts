import { greatest, max, range } from 'd3-array';
import { parseDate } from '../cells/date.ts';
import { parseName } from '../cells/name.ts';
import { getCellText, isBlankRow, type SourceRow } from '../tables/table.ts';
import { classifyCell, detectDateFormat, getDateCell, isDateSequence } from './columns.ts';
import { findBestLabelIndex, hasRole } from './vocabulary.ts';

/** The head of a table with a date in each row, split into header rows and data rows. */
export interface DataRegion {
  firstRow: number;
  columnCount: number;
  /** The primary date: one column, or year, month and optionally day. */
  dateColumns: number[];
  /** Includes `dateColumns`. */
  allDateColumns: number[];
  headRowCount: number;
  /** The non-blank rows of the head from `firstRow` on. */
  dataRows: SourceRow[];
  datedRows: SourceRow[];
  /** The non-blank rows above `firstRow`, nearest first, aligned with the data columns. */
  headerRows: HeaderRow[];
}

export interface HeaderRow {
  rowIndex: number;
  cells: string[];
}

interface DateCandidate {
  column: number;
  rowIndexes: number[];
  /** Higher if the column is more likely to be the primary date. */
  score: number;
}

const MAX_HEADER_ROW_COUNT = 12;
const FULLY_SEARCHED_COLUMN_COUNT = 200;
const SAMPLE_ROW_COUNT = 10;
const MIN_RELIABLE_SCORE = 2;

export function findDataRegion(
  head: SourceRow[],
  dateColumnName: string | undefined,
): DataRegion | undefined {
  // In a very wide table, sampling a few rows rules out nearly every column.
  const sampleRows = [head[head.length >> 1], head[(head.length >> 1) + 1] ?? [], ...head.slice(0, 4)];
  const hasSampledDate = (column: number): boolean => sampleRows.some((row) => detectDateFormat(row[column]));
  const candidates = range(max(head, ({ length }) => length) ?? 0)
    .filter((column) => column < FULLY_SEARCHED_COLUMN_COUNT || hasSampledDate(column))
    .flatMap((column) => scoreDateColumn(head, column, dateColumnName) ?? []);
  const maxDateCount = max(candidates, ({ rowIndexes }) => rowIndexes.length) ?? 0;
  const best = greatest(
    candidates,
    ({ score, rowIndexes }) => score + (rowIndexes.length >= maxDateCount / 2 ? 10 : 0),
  );
  const dateParts = best && best.score >= MIN_RELIABLE_SCORE ? undefined : findDatePartColumns(head);
  const primary = dateParts ?? (best && { dateColumns: [best.column], rowIndexes: best.rowIndexes });
  if (!primary) return undefined;

  const { dateColumns } = primary;
  let [firstRow] = primary.rowIndexes;
  const reliableColumns = candidates
    .filter(({ score, rowIndexes }) => score >= MIN_RELIABLE_SCORE && rowIndexes.some((i) => i >= firstRow))
    .map(({ column }) => column);
  // A row of prices with a malformed date must be reported as an error, not parsed as the header.
  while (firstRow > 0 && isRowOfDecimals(head[firstRow - 1])) firstRow--;
  const datedRows = primary.rowIndexes.map((rowIndex) => head[rowIndex]);
  const dataWidth = greatest(
    datedRows.slice(0, SAMPLE_ROW_COUNT).map(({ length }) => length),
    (length) => datedRows.filter((row) => row.length === length).length,
  ) as number;
  const headerRows = range(firstRow - 1, -1, -1)
    .filter((rowIndex) => !isBlankRow(head[rowIndex]))
    .slice(0, MAX_HEADER_ROW_COUNT)
    .map((rowIndex) => ({ rowIndex, cells: head[rowIndex].map(parseName) }));
  const nearestHeader = headerRows[0]?.cells;
  if (nearestHeader && lacksCornerCell(nearestHeader, datedRows, dateColumns[0])) nearestHeader.unshift('');
  const headerWidth = max(headerRows, ({ cells }) => cells.length) ?? 0;
  // Cells past the end of the header are an error in the file, not additional columns.
  const columnCount =
    2 * headerWidth <= dataWidth
      ? dataWidth
      : Math.max(nearestHeader.findLastIndex(Boolean) + 1, Math.min(dataWidth, headerWidth));
  return {
    firstRow,
    columnCount,
    dateColumns,
    allDateColumns: [...new Set([...dateColumns, ...reliableColumns])],
    headRowCount: head.length,
    dataRows: head.slice(firstRow).filter((row) => !isBlankRow(row)),
    datedRows,
    headerRows,
  };
}

function scoreDateColumn(
  head: SourceRow[],
  column: number,
  name: string | undefined,
): DateCandidate | undefined {
  const hasValue = (row: SourceRow): boolean =>
    row.some((cell, index) => index !== column && ['number', 'missing'].includes(classifyCell(cell)));
  const firstRow = head.findIndex((row) => detectDateFormat(row[column]) !== undefined && hasValue(row));
  if (firstRow < 0) return undefined;
  const cells = head.map((row) => row[column]);
  const format = detectDateFormat(cells[firstRow]);
  const labels = cells.slice(Math.max(firstRow - MAX_HEADER_ROW_COUNT, 0), firstRow).map(getCellText);
  const rowIndexes = range(firstRow, head.length).filter((rowIndex) =>
    format === 'text' ? parseDate(cells[rowIndex]) : detectDateFormat(cells[rowIndex]) === format,
  );

  if (format !== 'text') {
    const numbers = cells.filter((cell) => classifyCell(cell) === 'number').slice(0, SAMPLE_ROW_COUNT);
    const dates = numbers.filter((cell) => detectDateFormat(cell) === format);
    if (dates.length < 0.8 * numbers.length) return undefined;
  }
  if (name !== undefined && labels.includes(name)) return { column, rowIndexes, score: 100 };
  const hasDateLabel = labels.some((label) => hasRole(label, ['date', 'month']));
  const hasDistinctiveFormat = format === 'text' || format === 'compact';
  // Prices, volumes and identifiers have the same magnitudes as serial dates.
  const isLeadingSequence =
    (column <= 1 || format === 'epoch') &&
    labels.every((label) => !hasRole(label, ['permanentId', 'ticker'])) &&
    isDateSequence([...new Set(rowIndexes.map((rowIndex) => cells[rowIndex]))]);
  if (!hasDistinctiveFormat && !hasDateLabel && !isLeadingSequence) return undefined;
  const isConstant = rowIndexes.every((rowIndex) => cells[rowIndex] === cells[firstRow]);
  const score = (hasDateLabel ? 4 : 0) + (hasDistinctiveFormat ? 2 : 0) + (isConstant ? 0 : 1);
  return { column, rowIndexes, score };
}

function findDatePartColumns(head: SourceRow[]): { dateColumns: number[]; rowIndexes: number[] } | undefined {
  for (const [headerIndex, row] of head.slice(0, MAX_HEADER_ROW_COUNT).entries()) {
    const labels = row.map(getCellText);
    const [year, month, day] = (['year', 'month', 'day'] as const).map((role) =>
      findBestLabelIndex(labels, [role]),
    );
    if (year < 0 || month < 0) continue;
    const dateColumns = day < 0 ? [year, month] : [year, month, day];
    const rowIndexes = range(headerIndex + 1, head.length).filter((i) =>
      parseDate(getDateCell(head[i], dateColumns)),
    );
    if (rowIndexes.length > 0) return { dateColumns, rowIndexes };
  }
  return undefined;
}

function isRowOfDecimals(row: SourceRow): boolean {
  if (hasRole(getCellText(row[0]), ['date'])) return false;
  const cells = row.slice(1).filter((cell) => !['blank', 'missing'].includes(classifyCell(cell)));
  const hasFraction = cells.some((cell) => /[.,]\d*[1-9]/.test(String(cell)));
  return hasFraction && cells.every((cell) => classifyCell(cell) === 'number');
}

/** R writes no header cell above row names. A trailing delimiter on each data row also leaves the header short. */
function lacksCornerCell(header: string[], rows: SourceRow[], dateColumn: number): boolean {
  const isOneCellShort = rows.every((row) => row.length === header.length + 1);
  const isAligned = hasRole(header[dateColumn] ?? '', ['date']) || header[0] === '';
  return isOneCellShort && !isAligned && rows.some((row) => getCellText(row[header.length]) !== '');
}
