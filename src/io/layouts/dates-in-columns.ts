import { greatest, range } from 'd3-array';
import type { ImportSettings } from '../../settings/import.ts';
import { parseDate } from '../cells/date.ts';
import { parseName } from '../cells/name.ts';
import { getCellText, isBlankRow, type SourceRow } from '../tables/table.ts';
import {
  classifyColumn,
  describeColumn,
  detectDateFormat,
  getColumnTexts,
  isDateSequence,
} from './columns.ts';
import { findFieldNameColumn, findLabelIndex } from './field.ts';
import type { TableLayout } from './table-layout.ts';
import { findBestLabelIndex, IDENTIFIER_ROLES } from './vocabulary.ts';

const MAX_TITLE_ROW_COUNT = 30;

/** Detects the `across` layout: a header row of dates, then one row per asset. */
export function detectDatesInColumns(
  head: SourceRow[],
  { layout, idColumn }: ImportSettings,
): TableLayout | undefined {
  const getRowsBelow = (rowIndex: number): SourceRow[] =>
    head.slice(rowIndex + 1).filter((row) => !isBlankRow(row));
  const headerIndex = head
    .slice(0, MAX_TITLE_ROW_COUNT)
    .findIndex((row, rowIndex) => isDateHeader(row, () => getRowsBelow(rowIndex), layout === 'across'));
  if (headerIndex < 0) return undefined;
  const dataRows = getRowsBelow(headerIndex);
  const labels = head[headerIndex].map(parseName);
  // R writes no header cell above row names.
  if (parseDate(labels[0]) && dataRows[0].length > labels.length) labels.unshift('');
  const start = labels.findIndex((label) => parseDate(label));
  const end = labels.findLastIndex((label) => parseDate(label)) + 1;
  const valueColumns = range(start, end).filter(
    (column) => labels[column] !== '' || classifyColumn(dataRows, column) !== 'blank',
  );

  const otherColumns = [...range(start), ...range(end, labels.length)];
  const infos = otherColumns.map((column) => describeColumn(dataRows, labels, column));
  const fieldNameColumn = findFieldNameColumn(infos, dataRows);
  const getTexts = (column: number): string[] => getColumnTexts(dataRows, column);
  const candidates = infos.filter(
    ({ column }) => column !== fieldNameColumn && getTexts(column).some(Boolean),
  );
  const names = candidates.map(({ label }) => label);
  const countDistinct = (column: number): number => new Set(getTexts(column)).size;
  const id =
    (idColumn === undefined ? undefined : candidates[findLabelIndex(names, idColumn)]) ??
    candidates[findBestLabelIndex(names, IDENTIFIER_ROLES)] ??
    greatest(candidates, ({ column, kind }) => countDistinct(column) + (kind === 'number' ? 0 : 0.5));
  return {
    kind: 'across',
    firstRow: headerIndex + 1,
    headerRowIndexes: [headerIndex],
    columnCount: labels.length,
    blocks: [{ dateColumns: [], values: valueColumns.map((column) => ({ column, label: labels[column] })) }],
    assetId: id && { columns: [id.column], fillDown: fieldNameColumn !== undefined },
    fieldNameColumn,
    numericColumns: valueColumns,
    labels,
    ignoredLabels: [],
  };
}

function isDateHeader(row: SourceRow, getRowsBelow: () => SourceRow[], isLayoutForced: boolean): boolean {
  const columns = range(row.length).filter((column) => detectDateFormat(row[column]));
  const dates = columns.map((column) => row[column]);
  const nonBlankCount = row.filter((cell) => getCellText(cell) !== '').length;
  const span = columns[columns.length - 1] - columns[0] + 1;
  if (dates.length < 2 || dates.length < nonBlankCount / 3 || dates.length < 0.8 * span) return false;
  const dataRows = getRowsBelow();
  const isNumeric = (column: number): boolean =>
    ['number', 'blank'].includes(classifyColumn(dataRows, column));
  if (dataRows.length === 0 || !columns.slice(0, 20).every(isNumeric)) return false;
  if (new Set(dates).size < 0.8 * dates.length) return false;
  if (isLayoutForced) return true;

  // Identifiers and prices can parse as numeric dates, and a title may contain a first and a last date.
  const hasDateColumn = range(columns[0] + 1).some((column) => {
    const cells = dataRows.slice(0, 5).map((dataRow) => dataRow[column]);
    if (cells.every((cell) => detectDateFormat(cell) === 'text')) return true;
    return isDateSequence(cells) && detectDateFormat(cells[0]) !== 'serial';
  });
  if (detectDateFormat(dates[0]) === 'text') return !hasDateColumn || dates.length >= 5;
  return !hasDateColumn && isDateSequence(dates);
}
