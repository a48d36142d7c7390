import { greatest, range } from 'd3-array';
import type { ImportSettings } from '../../settings/import.ts';
import { createChoiceFixes, createParseError, quoteCell } from '../parse-error.ts';
import { getCellText, type SourceRow, type SourceTable } from '../tables/table.ts';
import { describeColumn, getColumnName, parseColumnNumbers, type ColumnInfo } from './columns.ts';
import { findDataRegion, type DataRegion } from './data-region.ts';
import { addAdjustmentColumns, findFieldNameColumn, selectField } from './field.ts';
import { parseHeader } from './header.ts';
import { findAssetIdColumns } from './id-column.ts';
import { assertSeparateAssets, findReturnColumns } from './single-asset.ts';
import type { ColumnBlock, TableLayout } from './table-layout.ts';
import { getLabelRole, hasRole } from './vocabulary.ts';

/** Detects a layout with a date in each row: `long` if a column names the asset, otherwise `wide` or `single`. */
export async function detectDatesInRows(
  table: SourceTable,
  head: SourceRow[],
  settings: ImportSettings,
): Promise<TableLayout | undefined> {
  const { dateColumn } = settings;
  const region = findDataRegion(head, dateColumn);
  if (!region) return undefined;
  const { file } = table;
  const { firstRow, columnCount, dateColumns, datedRows, headerRows } = region;
  // The nearest header row may hold units instead of names.
  const header = greatest(
    headerRows.slice(0, 3),
    ({ cells }) => cells.slice(0, 50).filter(getLabelRole).length,
  );
  const labels = range(columnCount).map((column) => header?.cells[column] ?? '');
  if (dateColumn !== undefined && !headerRows.some(({ cells }) => cells[dateColumns[0]] === dateColumn)) {
    const dateLabels = region.allDateColumns.map((column) => labels[column]);
    throw createParseError(
      { file },
      'unknown-date-column',
      `no date column is named ${quoteCell(dateColumn)}.`,
      {
        remedy: 'Choose the date column.',
        offers: createChoiceFixes('dateColumn', dateLabels),
      },
    );
  }

  const allInfos = range(columnCount)
    .filter((column) => !region.allDateColumns.includes(column))
    .map((column) => describeColumn(datedRows, labels, column))
    .filter((info) => !isRowNumberColumn(info, datedRows) && !isPaddingColumn(info, region));
  const fieldNameColumn = findFieldNameColumn(allInfos, datedRows);
  const infos = allInfos.filter(({ column }) => column !== fieldNameColumn);
  // With stacked fields, `valueColumn` names a cell of `fieldNameColumn`, not a column.
  const columnSettings = fieldNameColumn === undefined ? settings : { ...settings, valueColumn: undefined };

  const assetId = await findAssetIdColumns(table, region, infos, settings);
  const idColumns = [...(assetId?.columns ?? []), assetId?.tickerColumn];
  const dataInfos = infos.filter(({ column }) => !idColumns.includes(column));
  const numericInfos = dataInfos.filter((info) => isValueColumn(info, assetId !== undefined));
  if (numericInfos.length === 0) return undefined;
  const numericColumns = numericInfos.map(({ column }) => column);
  const common = { firstRow, columnCount, fieldNameColumn, numericColumns };

  if (!assetId) {
    const layout = detectWideOrSingle(region, numericColumns, columnSettings, file);
    const ignored = layout.field
      ? []
      : dataInfos.filter(({ kind, label }) => kind === 'text' && !getLabelRole(label));
    return { ...common, ...layout, ignoredLabels: ignored.map(getColumnName) };
  }
  const names = numericInfos.map(getColumnName);
  const field = addAdjustmentColumns(selectField(names, columnSettings, file), labels);
  const blocks = [{ dateColumns, values: [{ column: numericColumns[names.indexOf(field.name)] }] }];
  const headerRowIndexes = header ? [header.rowIndex] : [];
  return { ...common, kind: 'long', headerRowIndexes, blocks, assetId, field, labels, ignoredLabels: [] };
}

/** Each of `columns` is an asset, a field of the only asset, or one field of one of several assets. */
function detectWideOrSingle(
  region: DataRegion,
  columns: number[],
  settings: ImportSettings,
  file: string,
): Pick<TableLayout, 'kind' | 'headerRowIndexes' | 'blocks' | 'field' | 'labels'> {
  const { rowIndexes, assetNames, fieldNames } = parseHeader(region, columns, settings, file);
  const headerLabels = assetNames ?? fieldNames ?? [];
  const names = columns.map((column, i) => getColumnName({ column, label: headerLabels[i] ?? '' }));
  const isForcedWide = settings.layout === 'wide' && !(assetNames && fieldNames);
  const returnColumns = findReturnColumns(region.datedRows, columns);
  const isSingle =
    settings.layout === 'single' ||
    settings.valueColumn !== undefined ||
    // A name such as "value" is also a portfolio's, but not beside a column of its own returns.
    returnColumns.some(({ closeColumn }) => hasRole(names[columns.indexOf(closeColumn)], ['value']));
  const fields = isForcedWide ? undefined : (fieldNames ?? (isSingle ? names : undefined));
  const labels = range(region.columnCount).map((column) => region.headerRows[0]?.cells[column] ?? '');
  columns.forEach((column, i) => (labels[column] = (fields ?? names)[i]));
  const common = { headerRowIndexes: rowIndexes, labels };

  if (!fields) {
    if (!isForcedWide) assertSeparateAssets(region.datedRows, columns, names, file);
    const values = columns.map((column, i) => ({ column, label: names[i] }));
    return { ...common, kind: 'wide', blocks: groupByDateColumn(region, values) };
  }
  const field = selectField(fields, settings, file);
  const valueLabels = fieldNames && settings.layout !== 'single' ? assetNames : undefined;
  const values = columns.map((column, i) => ({ column, label: valueLabels?.[i] }));
  const selectedValues = values.filter((_, i) => fields[i] === field.name);
  const blocks = groupByDateColumn(region, selectedValues);
  if (selectedValues.length > 1) return { ...common, kind: 'wide', blocks, field };
  const adjustedField = addAdjustmentColumns(field, labels);
  const { adjustmentColumns } = adjustedField;
  const column = returnColumns.find(
    ({ closeColumn }) => closeColumn === selectedValues[0].column,
  )?.returnColumn;
  if (column !== undefined && !adjustmentColumns?.some((other) => other.column === column))
    adjustmentColumns?.push({ role: 'statedReturn', column });
  return { ...common, kind: 'single', blocks, field: adjustedField };
}

/** If date columns alternate with value columns, each value column uses the nearest one to its left. */
function groupByDateColumn(region: DataRegion, values: ColumnBlock['values']): ColumnBlock[] {
  const { dateColumns } = region;
  const starts = region.allDateColumns.toSorted((a, b) => a - b);
  const groups = Map.groupBy(values, ({ column }) => starts.findLast((start) => start < column));
  if (dateColumns.length > 1 || groups.size === 1) return [{ dateColumns, values }];
  return [...groups].map(([start, group]) => ({ dateColumns: [start ?? dateColumns[0]], values: group }));
}

function isValueColumn({ kind, label }: ColumnInfo, isLongLayout: boolean): boolean {
  // DD and DAY are tickers too.
  if (hasRole(label, ['year', 'month', 'day', 'other']) && !/^[A-Z]{2,4}$/.test(label)) return false;
  // A column of returns may start with a vendor's letter codes.
  return kind === 'number' || kind === 'blank' || (isLongLayout && getLabelRole(label) === 'totalReturn');
}

/** pandas and R number the rows in a column whose name is empty or generated. */
function isRowNumberColumn({ column, label, kind }: ColumnInfo, rows: SourceRow[]): boolean {
  const hasGeneratedName = getLabelRole(label) === 'rowNumber';
  if (kind !== 'number' || (column > 0 && !hasGeneratedName)) return false;
  const numbers = parseColumnNumbers(rows, column);
  if (!numbers.every(Number.isInteger)) return false;
  if (label === '' || (hasGeneratedName && label.length > 'index'.length)) return true;
  const isConsecutive =
    numbers.length > 2 && numbers.every((number, i) => Math.abs(number - numbers[0]) === i);
  return isConsecutive && (hasGeneratedName || Math.min(...numbers) <= 1);
}

function isPaddingColumn({ column, kind }: ColumnInfo, { headerRows, datedRows }: DataRegion): boolean {
  if (kind !== 'blank' || headerRows.some(({ cells }) => cells[column])) return false;
  return datedRows.every((row) => getCellText(row[column]) === '');
}
