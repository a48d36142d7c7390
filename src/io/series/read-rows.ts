import { median } from 'd3-array';
import { findValidDecimalMarks, isSentinel, NumberReader, UNREADABLE } from '../cells/number.ts';
import { classifyCell, getDateCell, parseColumnNumbers } from '../layouts/columns.ts';
import { MAX_FIELD_COUNT } from '../layouts/field.ts';
import type { ColumnBlock, TableLayout, ValueField } from '../layouts/table-layout.ts';
import { checkCellLimit } from '../limits.ts';
import { quoteCell } from '../parse-error.ts';
import {
  getCellText,
  SplitLines,
  type PeekedTable,
  type RowBatch,
  type SourceCell,
  type SourceRow,
  type SourceTable,
} from '../tables/table.ts';
import { NO_DATE } from './date-registry.ts';
import { createRowLengthValidator } from './malformed-rows.ts';
import { NonDataRowHandler } from './non-data-rows.ts';
import { NO_ASSET, type RawPanelBuilder } from './raw-panel-builder.ts';

interface ResolvedBlock {
  dateColumns: number[];
  columns: number[];
  /** For each of `columns`, its asset index or, in the `across` layout, its date id. */
  targets: number[];
}

type ValueReader = (row: SourceRow, column: number) => number;

/** CRSP's letter codes for why a return is missing. */
const MISSING_RETURN_CODE = /^\s*\.?[A-Z]\s*$/;
/** No stock's median return is this large as a decimal, and hardly any is this small in percent. */
const MIN_PERCENT_MAGNITUDE = 0.25;

/** Streams the table's values into `builder`, according to `layout`. */
export async function readRows(
  table: SourceTable,
  { head, batches }: PeekedTable<RowBatch>,
  layout: TableLayout,
  numberReader: NumberReader,
  builder: RawPanelBuilder,
): Promise<void> {
  const { file } = table;
  const { grid, dates, errorPolicy } = builder;
  const { assetId, fieldNameColumn } = layout;
  const hasDateHeader = layout.kind === 'across';
  const headRows = head.slice(layout.firstRow);
  const [{ dateColumns: firstDateColumns, values: firstValues }] = layout.blocks;
  const leadingDateCells = hasDateHeader
    ? firstValues.map(({ label }) => label ?? '')
    : headRows.values().map((row) => getDateCell(row, firstDateColumns));
  dates.beginTable(file, leadingDateCells, layout.labels.slice(0, MAX_FIELD_COUNT).join());
  const blocks = layout.blocks.map(resolveBlock);
  const resolveAsset = assetId && builder.createAssetResolver(assetId);
  const readVendorValue =
    layout.field && createVendorValueReader(layout.field, numberReader, headRows, firstValues[0].column);
  // Has its own `hasPercentSigns`, because a return beside a close says nothing about the close.
  const adjustmentReader = new NumberReader(numberReader.mark);
  const adjustments = (layout.field?.adjustmentColumns ?? []).map(({ role, column }) => ({
    column,
    isFactor: role === 'splitFactor' || role === 'dividendFactor',
    isZeroMissing: role !== 'statedReturn',
    writeValue: builder.createAdjustmentWriter({
      role,
      label: layout.labels[column],
      valueRole: layout.field?.role,
    }),
  }));
  const validateLength = createRowLengthValidator(table, head, layout, errorPolicy);
  const nonDataRows = new NonDataRowHandler(layout, head, numberReader.mark, file, errorPolicy);
  const isDateSeen: boolean[] = [];
  let previousDateCell: SourceCell = '';
  const canUseFastPath = !hasDateHeader && blocks.length === 1 && fieldNameColumn === undefined;
  // The fast path extracts only the cells that it needs as text, into `partialRow`.
  const keyColumns = [
    blocks[0].dateColumns,
    assetId?.columns ?? [],
    assetId?.tickerColumn ?? [],
    layout.field?.delistingReturnColumn ?? [],
    adjustments.map(({ column }) => column),
  ].flat();
  const partialRow = new Array<SourceCell>(layout.columnCount).fill('');

  let rowIndex = 0;
  batchLoop: for await (const rows of batches) {
    for (let line = 0; line < rows.length; line++, rowIndex++) {
      if (rowIndex < layout.firstRow) continue;
      if (rows instanceof SplitLines && readRowFast(rows, line, rowIndex)) continue;
      const row = rows.at(line) as SourceRow;
      if (hasDateHeader) readAssetRow(row, rowIndex);
      else if (!readDateRow(row, rowIndex)) break batchLoop;
    }
    builder.checkSize(file);
    // Blank rows add no cells, so the number of rows needs its own limit.
    checkCellLimit(rowIndex, file);
  }
  builder.findings.push(...nonDataRows.collectFindings());

  function resolveBlock({ dateColumns, values }: ColumnBlock): ResolvedBlock {
    const targets = values.map(({ column, label }) => {
      if (!hasDateHeader) return assetId ? NO_ASSET : grid.registerAsset(label ?? table.name);
      const [rowIndex] = layout.headerRowIndexes;
      const dateId = dates.registerDate(label ?? '', rowIndex, column);
      if (dateId === NO_DATE)
        errorPolicy.reportBadDate({ file, row: rowIndex + 1, column: column + 1 }, label ?? '');
      return dateId;
    });
    const isValid = (_: number, i: number): boolean => !hasDateHeader || targets[i] !== NO_DATE;
    const columns = values.map(({ column }) => column);
    return { dateColumns, columns: columns.filter(isValid), targets: targets.filter(isValid) };
  }

  /** Copies the pre-parsed numbers of a full-length dated row. Returns false if the row needs `readDateRow`. */
  function readRowFast(lines: SplitLines, line: number, rowIndex: number): boolean {
    if (!canUseFastPath || nonDataRows.hasPendingRows || lines.getCellCount(line) !== layout.columnCount)
      return false;
    for (const column of keyColumns) partialRow[column] = lines.getCell(line, column);
    const [{ dateColumns, columns, targets }] = blocks;
    const dateCell = getDateCell(partialRow, dateColumns);
    const dateId = dates.registerDate(dateCell, rowIndex, dateColumns[0]);
    if (dateId === NO_DATE) return false;
    isDateSeen[dateId] = true;
    previousDateCell = dateCell;
    if (resolveAsset) targets[0] = resolveAsset(partialRow);
    if (targets[0] === NO_ASSET) return false;
    if (adjustments.length > 0 && !readAdjustments(partialRow, rowIndex, targets[0], dateId)) return true;
    if (readVendorValue) {
      for (let i = 0; i < columns.length; i++) {
        partialRow[columns[i]] = lines.getCell(line, columns[i]);
        readValue(partialRow, rowIndex, columns[i], targets[i], dateId);
      }
      return true;
    }
    const offset = lines.getFirstCellIndex(line);
    for (
      let i = 0;
      (i = grid.storeRow(targets, dateId, lines.numbers, offset, columns, i)) < columns.length;
      i++
    ) {
      partialRow[columns[i]] = lines.getCell(line, columns[i]);
      readValue(partialRow, rowIndex, columns[i], targets[i], dateId);
    }
    return true;
  }

  /** Reads a row of the `wide`, `long` or `single` layout. Returns false if a second table has started. */
  function readDateRow(row: SourceRow, rowIndex: number): boolean {
    if (row.length < 2) return nonDataRows.addRow(row, rowIndex, 0, '', []);
    for (const { dateColumns, columns, targets } of blocks) {
      let dateCell = getDateCell(row, dateColumns);
      if (dateCell === '' && assetId?.fillDown && columns.some((column) => row[column] !== ''))
        dateCell = previousDateCell;
      const dateId = dates.registerDate(dateCell, rowIndex, dateColumns[0]);
      if (dateId === NO_DATE) {
        if (!nonDataRows.addRow(row, rowIndex, dateColumns[0], dateCell, columns)) return false;
        continue;
      }
      if (nonDataRows.hasPendingRows && !nonDataRows.resumeData(isDateSeen[dateId] === true)) return false;
      isDateSeen[dateId] = true;
      previousDateCell = dateCell;
      if (!validateLength(row, rowIndex)) break;
      const assetIndex = resolveAsset?.(row);
      if (isOtherField(row)) break;
      if (adjustments.length > 0 && !readAdjustments(row, rowIndex, assetIndex ?? targets[0], dateId)) break;
      for (let i = 0; i < columns.length; i++)
        readValue(row, rowIndex, columns[i], assetIndex ?? targets[i], dateId);
    }
    return true;
  }

  /** Reads a row of the `across` layout. */
  function readAssetRow(row: SourceRow, rowIndex: number): void {
    const [{ columns, targets }] = blocks;
    const isNote = !columns.some((column) => classifyCell(row[column]) === 'number');
    if (isNote || !validateLength(row, rowIndex)) return;
    const assetIndex = resolveAsset?.(row) ?? grid.registerAsset(table.name);
    if (isOtherField(row)) return;
    for (let i = 0; i < columns.length; i++) readValue(row, rowIndex, columns[i], assetIndex, targets[i]);
  }

  /** Stores the row's adjustment columns. Returns false if a factor is unreadable, which makes the close unknown. */
  function readAdjustments(row: SourceRow, rowIndex: number, assetIndex: number, dateId: number): boolean {
    if (assetIndex === NO_ASSET) return true;
    for (const { column, isFactor, isZeroMissing, writeValue } of adjustments) {
      const value = adjustmentReader.read(row[column]);
      if (Number.isFinite(value)) {
        if (value !== 0 || !isZeroMissing) writeValue(assetIndex, dateId, value);
      } else if (value === UNREADABLE && isFactor) {
        reportCell(row, rowIndex, column, assetIndex, dateId);
        return false;
      }
    }
    return true;
  }

  function isOtherField(row: SourceRow): boolean {
    return fieldNameColumn !== undefined && getCellText(row[fieldNameColumn]) !== layout.field?.name;
  }

  function readValue(
    row: SourceRow,
    rowIndex: number,
    column: number,
    assetIndex: number,
    dateId: number,
  ): void {
    const value = readVendorValue ? readVendorValue(row, column) : numberReader.read(row[column]);
    if (Number.isNaN(value) || isSentinel(value)) return;
    if (value === UNREADABLE || assetIndex === NO_ASSET)
      reportCell(row, rowIndex, column, assetIndex, dateId);
    else builder.addValue(assetIndex, dateId, value, file, rowIndex, column);
  }

  function reportCell(
    row: SourceRow,
    rowIndex: number,
    column: number,
    assetIndex: number,
    dateId: number,
  ): void {
    if (assetIndex === NO_ASSET) {
      const location = { file, row: rowIndex + 1, column: (assetId?.columns[0] ?? 0) + 1 };
      return errorPolicy.reportBadCell(
        location,
        'no-security',
        'this row has a value but no security identifier.',
      );
    }
    const [cell, security, date] = [row[column], grid.assetKeys[assetIndex], dates.getText(dateId)];
    const subject =
      adjustmentReader.read(cell) === UNREADABLE ? quoteCell(cell) : 'the delisting return beside this value';
    const markHint =
      findValidDecimalMarks(getCellText(cell)).length === 1 ? ` with a decimal ${numberReader.mark}` : '';
    const cause = `${subject} (${security}, ${date}) is not a number${markHint}.`;
    errorPolicy.reportBadCell(
      { file, row: rowIndex + 1, column: column + 1, security, date },
      'bad-cell',
      cause,
    );
  }
}

/** For fields with a vendor's signs, missing-value codes or delisting returns; otherwise undefined. */
function createVendorValueReader(
  { role, delistingReturnColumn }: ValueField,
  reader: NumberReader,
  headRows: SourceRow[],
  valueColumn: number,
): ValueReader | undefined {
  if (role === 'quote') return (row, column) => Math.abs(reader.read(row[column]));
  if (role !== 'totalReturn') return undefined;
  // CRSP's numeric codes are -44, -55, ..., -99. As decimal returns they are impossible, but in percent they occur.
  const isCode = (value: number): boolean => value <= -44 && value % 11 === 0;
  const sample = parseColumnNumbers(headRows, valueColumn).filter((value) => value !== 0 && !isCode(value));
  const isPercent = (median(sample, Math.abs) ?? 0) >= MIN_PERCENT_MAGNITUDE;
  const readReturn: ValueReader = (row, column) => {
    const value = reader.read(row[column]);
    if (value === UNREADABLE) return MISSING_RETURN_CODE.test(String(row[column])) ? NaN : value;
    return !isPercent && isCode(value) ? NaN : value;
  };
  if (delistingReturnColumn === undefined) return readReturn;
  const unit = isPercent ? 100 : 1;
  return (row, column) => {
    const value = readReturn(row, column);
    const delisting = readReturn(row, delistingReturnColumn);
    if (Number.isNaN(delisting)) return value;
    if (value === UNREADABLE || delisting === UNREADABLE) return UNREADABLE;
    return Number.isNaN(value) ? delisting : unit * ((1 + value / unit) * (1 + delisting / unit) - 1);
  };
}
