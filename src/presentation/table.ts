import { formatSignificant } from '../common/format.ts';
import { formatCsv, type CsvCell } from '../io/export/csv.ts';

/** The one table type: the page, the report and the command line each render it. */
export interface Table<Row> {
  label: string;
  rows: readonly Row[];
  columns: Column<Row>[];
}

export interface Column<Row> {
  /** Stable identifier for code that treats one column specially. Never displayed. */
  key?: string;
  label: string;
  /** The sort key, and the value exported to CSV. */
  value(row: Row): CsvCell;
  /** Formats a numeric `value`. */
  format?(value: number): string;
  /** Replaces the formatted value. */
  text?(row: Row): string;
  definition?: string;
}

/** Builds a table from rows that are arrays with one cell per column. */
export function buildArrayTable(
  label: string,
  columns: readonly Omit<Column<CsvCell[]>, 'value'>[],
  rows: readonly CsvCell[][],
): Table<CsvCell[]> {
  return { label, rows, columns: columns.map((column, i) => ({ value: (row) => row[i], ...column })) };
}

export function formatCell<Row>({ value, format = formatSignificant, text }: Column<Row>, row: Row): string {
  const cell = text?.(row) ?? value(row) ?? '–';
  return typeof cell === 'number' ? format(cell) : String(cell);
}

export function formatCells<Row>({ rows, columns }: Table<Row>): { header: string[]; cells: string[][] } {
  const cells = rows.map((row) => columns.map((column) => formatCell(column, row)));
  return { header: columns.map(({ label }) => label), cells };
}

/** For each column, whether every value is a string. Such columns are left-aligned. */
export function findTextColumns<Row>({ rows, columns }: Table<Row>): boolean[] {
  return columns.map(({ value }) => rows.every((row) => typeof value(row) === 'string'));
}

/** The table's unformatted values. */
export function serializeTableCsv<Row>({ rows, columns }: Omit<Table<Row>, 'label'>): string {
  const header = columns.map(({ label }) => label);
  const cells = rows.map((row) => columns.map((column) => column.value(row)));
  return formatCsv(header, cells);
}

/** Missing values come last in either direction. */
export function sortRows<Row>(rows: readonly Row[], column: Column<Row>, descending: boolean): Row[] {
  const entries = rows.map((row) => ({ row, key: column.value(row) ?? NaN }));
  const missing = entries.filter(({ key }) => Number.isNaN(key));
  const present = entries.filter(({ key }) => !Number.isNaN(key));
  present.sort((a, b) => (a.key === b.key ? 0 : a.key < b.key === descending ? 1 : -1));
  return [...present, ...missing].map(({ row }) => row);
}
