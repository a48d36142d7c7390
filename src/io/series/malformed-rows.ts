import { parseDate } from '../cells/date.ts';
import { classifyCell, getColumnTexts, getDateCell, parseColumnNumbers } from '../layouts/columns.ts';
import type { TableLayout } from '../layouts/table-layout.ts';
import { quoteCell } from '../parse-error.ts';
import {
  getCellText,
  type PeekedTable,
  type RowBatch,
  type SourceCell,
  type SourceRow,
  type SourceTable,
} from '../tables/table.ts';
import type { CellErrorPolicy } from './cell-error-policy.ts';

/** The sample size from which equal decimal counts imply a fixed-precision format. */
const MIN_FIXED_PRECISION_COUNT = 5;

/** The validator returns false for a text row with too many or too few cells, whose values may have shifted. */
export function createRowLengthValidator(
  { file, delimiter }: SourceTable,
  head: SourceRow[],
  { kind, firstRow, columnCount }: TableLayout,
  errorPolicy: CellErrorPolicy,
): (row: SourceRow, rowIndex: number) => boolean {
  const shortRows = head.slice(firstRow).filter(({ length }) => length > 1 && length < columnCount);
  // Some writers omit trailing empty cells, in which case a short row is valid.
  const allowsShortRows = shortRows.length >= 2 && shortRows.every((row) => row.at(-1) !== '');
  const isData = (cell: SourceCell): boolean =>
    kind === 'long' ? getCellText(cell) !== '' : classifyCell(cell) === 'number';
  return (row, rowIndex) => {
    if (row.length === columnCount || delimiter === undefined) return true;
    const isTooLong = row.length > columnCount;
    if (isTooLong ? !row.slice(columnCount).some(isData) : allowsShortRows) return true;
    // A date with a remark, such as "0.23 Dividend", has no values and is skipped without an error.
    if (!isTooLong && row.length === 2 && classifyCell(row[1]) === 'text') return false;
    const [code, remedy] = isTooLong
      ? ['long-row', 'Check for an unquoted delimiter inside a number or a name.']
      : ['short-row', 'Check for a missing cell or, if this is the last row, a truncated file.'];
    const cause = `this row has ${row.length} cells; expected ${columnCount}.`;
    errorPolicy.reportBadCell({ file, row: rowIndex + 1 }, code, cause, remedy);
    return false;
  };
}

/** Passes the rows through. If the file ends inside a value, with no line break, reports it and blanks the cell. */
export async function dropTruncatedValue(
  table: SourceTable,
  source: PeekedTable<RowBatch>,
  layout: TableLayout,
  errorPolicy: CellErrorPolicy,
): Promise<PeekedTable<RowBatch>> {
  const { head, batches } = source;
  const column = layout.columnCount - 1;
  const dateColumns = layout.blocks.find(({ values }) => values.at(-1)?.column === column)?.dateColumns;
  if (!dateColumns || !table.readTail) return source;
  const ending = await table.readTail();
  const lastText = ending.slice(ending.lastIndexOf(table.delimiter ?? '') + 1);
  if (!/^-?\d[\d.,]*$/.test(lastText)) return source;

  const sampleRows = head.slice(layout.firstRow, -1);
  const isTruncated = (previousRow: SourceRow, lastRow: SourceRow): boolean =>
    lastRow.length === layout.columnCount &&
    (dateColumns.length === 0 || parseDate(getDateCell(lastRow, dateColumns)) !== undefined) &&
    (lacksDecimals(lastText, getColumnTexts(sampleRows, column)) ||
      (!layout.assetId && lacksDigits(lastText, parseColumnNumbers([...sampleRows, previousRow], column))));

  async function* validateBatches(): AsyncGenerator<RowBatch> {
    // The last two rows are buffered until the stream ends.
    const bufferedRows: SourceRow[] = [];
    let rowCount = 0;
    for await (const rows of batches) {
      rowCount += rows.length;
      const tail = Array.isArray(rows) ? rows.splice(-2) : rows.popRows(2);
      yield bufferedRows.splice(0, bufferedRows.length + tail.length - 2);
      yield rows;
      bufferedRows.push(...tail);
    }
    const [previousRow, lastRow] = bufferedRows;
    if (lastRow && isTruncated(previousRow, lastRow)) {
      const cause = `the file ends with ${quoteCell(lastText)}, which has fewer digits than the numbers above it.`;
      const remedy = 'Download or save the file again. If the number is complete, add a line break after it.';
      errorPolicy.reportBadCell(
        { file: table.file, row: rowCount, column: column + 1 },
        'cut-number',
        cause,
        remedy,
      );
      lastRow[column] = '';
    }
    yield bufferedRows;
  }
  return { head, batches: validateBatches() };
}

/** True for 18.2 after 18.10, 18.25 and so on, and for 18. after anything. */
function lacksDecimals(lastText: string, previousTexts: string[]): boolean {
  const countDecimals = (text: string): number => /[.,](\d*)$/.exec(text)?.[1].length ?? 0;
  const numbers = previousTexts.filter((text) => /\d$/.test(text));
  const isFixedPrecision =
    numbers.length >= MIN_FIXED_PRECISION_COUNT &&
    numbers.some((text) => text.endsWith('0')) &&
    numbers.every((text) => countDecimals(text) === countDecimals(numbers[0]));
  return /[.,]$/.test(lastText) || (isFixedPrecision && countDecimals(lastText) < countDecimals(numbers[0]));
}

/** True for 23 after a close of 239.5. */
function lacksDigits(lastText: string, previousValues: number[]): boolean {
  if (previousValues.some((value) => value < 0) || !/^[1-9]\d*$/.test(lastText)) return false;
  return previousValues[previousValues.length - 1] >= 5 * Number(lastText);
}
