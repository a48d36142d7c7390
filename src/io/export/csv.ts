import { csvFormatRows } from 'd3-dsv';

export type CsvCell = string | number | boolean | null | undefined;

const FORMULA = /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/;
const NUMERAL = /^-\d+(\.\d+)?(e[+-]?\d+)?$/;

/** Numbers keep every digit; null and NaN are empty cells; text cannot become a spreadsheet formula. */
export function formatCsv(header: readonly string[], rows: readonly (readonly CsvCell[])[]): string {
  return formatCsvRows([header]) + formatCsvRows(rows);
}

/** Rows without a header, each with its line ending, for a table that is written in chunks. */
export function formatCsvRows(rows: readonly (readonly CsvCell[])[]): string {
  return rows.map((row) => `${row.map(formatCsvCell).join(',')}\n`).join('');
}

function formatCsvCell(cell: CsvCell): string {
  if (typeof cell === 'number') return Number.isFinite(cell) ? String(cell) : '';
  if (typeof cell !== 'string') return String(cell ?? '');
  // Where the list separator is a semicolon or a tab, a spreadsheet starts a new cell after one.
  const escaped = cell.replace(/([;\t])(?=\s*[=+\-@])/g, "$1'");
  return csvFormatRows([[FORMULA.test(escaped) && !NUMERAL.test(escaped) ? `'${escaped}` : escaped]]);
}
