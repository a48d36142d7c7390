import type { Finding } from '../../common/finding.ts';
import { parseName } from '../cells/name.ts';
import { NumberReader, type DecimalMark } from '../cells/number.ts';
import { classifyCell } from '../layouts/columns.ts';
import type { TableLayout } from '../layouts/table-layout.ts';
import { hasRole } from '../layouts/vocabulary.ts';
import { quoteCell } from '../parse-error.ts';
import { getCellText, isBlankRow, type SourceCell, type SourceRow } from '../tables/table.ts';
import type { CellErrorPolicy } from './cell-error-policy.ts';

const MAX_FOOTER_ROW_COUNT = 12;
const DATE_LIKE = /^(\d+[-/.]\w+([-/.]\w*)?|\d{6,8})(\s.*)?$/;

/** Classifies rows with no valid date: notes, totals, a repeated header, a second table, or an error. */
export class NonDataRowHandler {
  /** Whether a non-data row has occurred since the last data row. */
  hasPendingRows = false;
  readonly #isLongLayout: boolean;
  readonly #numberReader: NumberReader;
  readonly #headerSignatures: string[];
  readonly #file: string;
  readonly #errorPolicy: CellErrorPolicy;
  #hasPendingTitle = false;
  #pendingHeader?: { rowIndex: number; isRepeat: boolean };
  /** A footer if the table ends here, errors if data rows follow. */
  #pendingNumericRows: { rowIndex: number; dateColumn: number; dateCell: SourceCell }[] = [];
  #secondTableRowIndex?: number;

  constructor(
    layout: TableLayout,
    head: SourceRow[],
    mark: DecimalMark,
    file: string,
    errorPolicy: CellErrorPolicy,
  ) {
    this.#numberReader = new NumberReader(mark);
    this.#isLongLayout = layout.kind === 'long';
    this.#headerSignatures = head
      .slice(Math.min(layout.firstRow, ...layout.headerRowIndexes), layout.firstRow)
      .map((row) => this.#computeSignature(row));
    this.#file = file;
    this.#errorPolicy = errorPolicy;
  }

  /** Call on a row whose `dateCell` is not a date. Returns false if a second table has started. */
  addRow(
    row: SourceRow,
    rowIndex: number,
    dateColumn: number,
    dateCell: SourceCell,
    valueColumns: number[],
  ): boolean {
    if (isBlankRow(row)) return true;
    this.hasPendingRows = true;
    if (this.#headerSignatures.includes(this.#computeSignature(row))) {
      this.#pendingHeader = { rowIndex, isRepeat: true };
      return true;
    }
    const dateText = getCellText(dateCell);
    const kinds = valueColumns.map((column) => classifyCell(row[column]));
    if (!kinds.includes('number')) {
      const hasLabels = !kinds.includes('blank') && kinds.includes('text');
      const isHeader = hasLabels && (dateText === '' || hasRole(dateText, ['date']));
      if (isHeader) this.#pendingHeader = { rowIndex, isRepeat: false };
      else this.#hasPendingTitle = true;
      return true;
    }
    if (this.#detectSecondTable(this.#hasPendingTitle)) return false;
    const rowCount = this.#pendingNumericRows.push({ rowIndex, dateColumn, dateCell });
    if (DATE_LIKE.test(dateText) || rowCount > MAX_FOOTER_ROW_COUNT) this.#reportPendingRows();
    return true;
  }

  /**
   * Call on the first data row after non-data rows. `isDateSeen` is true if the row's date already occurred in this
   * table. Returns false if the row belongs to a second table, in which case parsing must stop.
   */
  resumeData(isDateSeen: boolean): boolean {
    if (this.#detectSecondTable(this.#hasPendingTitle && isDateSeen && !this.#isLongLayout)) return false;
    this.#reportPendingRows();
    this.hasPendingRows = this.#hasPendingTitle = false;
    this.#pendingHeader = undefined;
    return true;
  }

  /** Call when parsing has stopped. */
  collectFindings(): Finding[] {
    const file = this.#file;
    if (this.#secondTableRowIndex !== undefined) {
      const row = this.#secondTableRowIndex + 1;
      const message = `Another table starts at row ${row} of ${file}. Only the first was read.`;
      const remedy = 'To use another, put it in a file of its own.';
      return [{ code: 'several-tables', severity: 'warning', message, remedy, place: { file, row } }];
    }
    if (this.#pendingNumericRows.length === 0) return [];
    const [{ rowIndex, dateCell }] = this.#pendingNumericRows;
    const message = `In ${file}, the rows from ${rowIndex + 1} (${quoteCell(dateCell)}) on have no date, and were skipped.`;
    return [{ code: 'footer', severity: 'note', message, place: { file, row: rowIndex + 1 } }];
  }

  /** A different header always starts a second table; a repeated header does so only if `isRestart`. */
  #detectSecondTable(isRestart: boolean): boolean {
    if (!this.#pendingHeader || (this.#pendingHeader.isRepeat && !isRestart)) return false;
    this.#secondTableRowIndex = this.#pendingHeader.rowIndex;
    return true;
  }

  #reportPendingRows(): void {
    for (const { rowIndex, dateColumn, dateCell } of this.#pendingNumericRows.splice(0))
      this.#errorPolicy.reportBadDate(
        { file: this.#file, row: rowIndex + 1, column: dateColumn + 1 },
        dateCell,
      );
  }

  /** Compares numbers by value: a name such as 000001 is a string in the head but a number in later batches. */
  #computeSignature(row: SourceRow): string {
    const cells = row.map((cell) => {
      const value = this.#numberReader.read(cell);
      return Number.isFinite(value) ? value : parseName(cell);
    });
    return cells.join('\n').trimEnd();
  }
}
