import { max } from 'd3-array';
import type { Finding } from '../common/finding.ts';
import { formatCount } from '../common/format.ts';
import { formatFlags } from '../presentation/flags.ts';
import { findTextColumns, formatCells, type Table } from '../presentation/table.ts';

/** ASCII and the symbols of our own tables, all one column wide. */
const NARROW_TEXT = /^[ -~°±²×α-ω–−…─]*$/;

/** Aligns columns by display width under a ruled header: text columns to the left, the others to the right. */
export function renderTable<Row>(table: Table<Row>): string {
  const { header, cells } = formatCells(table);
  return formatTable(header, cells, findTextColumns(table));
}

/** The label, then at most `maxRowCount` rows. Returns an empty string for a table with no rows. */
export function renderLabelledTable<Row>({ rows, ...table }: Table<Row>, maxRowCount = Infinity): string {
  if (rows.length === 0) return '';
  const omittedCount = rows.length - maxRowCount;
  const footer = omittedCount > 0 ? `\n… and ${formatCount(omittedCount)} more (see --json)` : '';
  return `${table.label}\n${renderTable({ ...table, rows: rows.slice(0, maxRowCount) })}${footer}`;
}

export function describeFinding({ severity, message, remedy, offers = [] }: Finding): string {
  const lines = [`${severity}: ${message}${remedy ? ` ${remedy}` : ''}`];
  for (const offer of offers) lines.push(`  ${offer.label}: ${formatFlags(offer)}`);
  return lines.map(escapeControlCharacters).join('\n');
}

/** Joins the non-empty parts with blank lines. */
export function joinParagraphs(parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** Replaces control characters, so that text from a file cannot inject terminal escape sequences. */
export function escapeControlCharacters(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ');
}

function formatTable(header: string[], rows: string[][], isLeftAligned = [true]): string {
  const lines = [header, ...rows].map((row) => row.map(escapeControlCharacters));
  const widths = header.map((_, column) => max(lines, (row) => getDisplayWidth(row[column])) ?? 0);
  const padCell = (cell: string, column: number): string => {
    const padding = ' '.repeat(Math.max(widths[column] - getDisplayWidth(cell), 0));
    return isLeftAligned[column] ? cell + padding : padding + cell;
  };
  const rule = widths.map((width) => '─'.repeat(width));
  return [lines[0], rule, ...lines.slice(1)].map((row) => row.map(padCell).join('  ').trimEnd()).join('\n');
}

/** Loads string-width only if needed: it takes about 40 ms to initialise, and 7 µs for each non-ASCII cell. */
function getDisplayWidth(text: string): number {
  if (NARROW_TEXT.test(text)) return text.length;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- import() would make every renderer async.
  return (require('string-width') as typeof import('string-width')).default(text);
}
