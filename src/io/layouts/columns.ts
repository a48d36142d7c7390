import {
  detectNumericDateFormat,
  parseDate,
  ungroupCompactDate,
  type NumericDateFormat,
} from '../cells/date.ts';
import { findValidDecimalMarks, isMissing, NumberReader, UNREADABLE } from '../cells/number.ts';
import { getCellText, type SourceCell, type SourceRow } from '../tables/table.ts';

export type CellKind = 'blank' | 'missing' | 'number' | 'date' | 'text';

export interface ColumnInfo {
  column: number;
  label: string;
  kind: CellKind;
}

const NUMBER_READERS = [new NumberReader('point'), new NumberReader('comma')];
const SAMPLE_CELL_COUNT = 12;

/** A number that may be a date, such as 20230102, is classified as a number. */
export function classifyCell(cell: SourceCell | undefined): CellKind {
  const text = getCellText(cell);
  if (text === '') return 'blank';
  if (typeof cell === 'number' || /^-?\d+([.,]\d+)?$/.test(text)) return 'number';
  if (isMissing(text)) return 'missing';
  if (!/\p{Nd}/u.test(text)) return 'text';
  // A volume may be abbreviated, as in 336.58K.
  if (findValidDecimalMarks(text.replace(/(?<=[.,]\d+)[KMB]$/, '')).length > 0) return 'number';
  return parseDate(text) ? 'date' : 'text';
}

/** The most frequent of number, date and text among a column's first cells; blank if it has none of them. */
export function classifyColumn(rows: SourceRow[], column: number): Exclude<CellKind, 'missing'> {
  const counts = { number: 0, date: 0, text: 0 };
  for (let rowIndex = 0, cellCount = 0; rowIndex < rows.length && cellCount < SAMPLE_CELL_COUNT; rowIndex++) {
    const kind = classifyCell(rows[rowIndex][column]);
    if (kind === 'blank' || kind === 'missing') continue;
    counts[kind]++;
    cellCount++;
  }
  const max = Math.max(counts.number, counts.date, counts.text);
  return max === 0 ? 'blank' : counts.number === max ? 'number' : counts.date === max ? 'date' : 'text';
}

export function describeColumn(rows: SourceRow[], labels: string[], column: number): ColumnInfo {
  return { column, label: labels[column], kind: classifyColumn(rows, column) };
}

export function getColumnTexts(rows: SourceRow[], column: number): string[] {
  return rows.map((row) => getCellText(row[column]));
}

/** For heuristics that run before the decimal mark is known: uses the mark that parses more of the cells. */
export function parseColumnNumbers(rows: SourceRow[], column: number): number[] {
  const [point, comma] = NUMBER_READERS.map((reader) =>
    rows.map((row) => reader.read(row[column])).map((value) => (value === UNREADABLE ? NaN : value)),
  );
  return comma.filter(Number.isFinite).length > point.filter(Number.isFinite).length ? comma : point;
}

export function getColumnName({ column, label }: Omit<ColumnInfo, 'kind'>): string {
  return label || `Column ${column + 1}`;
}

/** The date of a row, with its parts joined if `dateColumns` are year, month and day. */
export function getDateCell(row: SourceRow, dateColumns: number[]): SourceCell {
  if (dateColumns.length === 1) return row[dateColumns[0]] ?? '';
  return dateColumns.map((column) => getCellText(row[column])).join('-');
}

export function detectDateFormat(cell: SourceCell | undefined): NumericDateFormat | 'text' | undefined {
  const kind = classifyCell(cell);
  if (kind !== 'number') return kind === 'date' ? 'text' : undefined;
  return detectNumericDateFormat(Number(ungroupCompactDate(getCellText(cell))));
}

/** Whether the first cells are strictly monotonic dates, at most 35 days apart. */
export function isDateSequence(cells: SourceCell[]): boolean {
  const days = cells.slice(0, SAMPLE_CELL_COUNT).map((cell) => parseDate(cell)?.days[0] ?? NaN);
  const steps = days.slice(1).map((day, i) => (day - days[i]) * Math.sign(days[1] - days[0]));
  return steps.length >= 2 && steps.every((step) => step > 0 && step <= 35);
}
