import { createParseError, quoteCell } from '../parse-error.ts';
import { getCellText, type SourceRow, type SourceTable } from '../tables/table.ts';
import { findValidDecimalMarks, type DecimalMark } from './number.ts';

/** The cells from which the decimal mark is detected. */
interface DecimalMarkSample {
  head: SourceRow[];
  firstRow: number;
  columns: number[];
  /** Columns that are not read, consulted only if `columns` are inconclusive. */
  fallbackColumns?: number[];
}

const SUFFICIENT_VOTE_COUNT = 40;

/**
 * Detects the decimal mark by a majority of the cells that are valid under one mark only. If the head has only
 * ambiguous cells such as "1,234", scans the whole table, then falls back to `defaultMark`, then throws.
 */
export async function detectDecimalMark(
  table: SourceTable,
  { head, firstRow, columns, fallbackColumns = [] }: DecimalMarkSample,
  defaultMark?: DecimalMark,
): Promise<{ mark: DecimalMark; isCertain: boolean }> {
  const votes = { point: 0, comma: 0 };
  let ambiguousCell: { text: string; row: number; column: number } | undefined;
  let hasUngroupedIntegers = false;
  const getVoteCount = (): number => votes.point + votes.comma;
  const addVotes = (rows: SourceRow[], rowOffset: number, votingColumns = columns): void => {
    const start = Math.max(firstRow - rowOffset, 0);
    for (let i = start; i < rows.length && getVoteCount() < SUFFICIENT_VOTE_COUNT; i++) {
      for (const column of votingColumns) {
        const cell = rows[i][column];
        if (typeof cell !== 'string' || cell === '') continue;
        if (!/[.,]/.test(cell)) {
          hasUngroupedIntegers ||= /\d{3}/.test(cell);
          continue;
        }
        const marks = findValidDecimalMarks(getCellText(cell));
        if (marks.length === 1) votes[marks[0]]++;
        if (marks.length === 2) ambiguousCell ??= { text: cell, row: rowOffset + i + 1, column: column + 1 };
      }
    }
  };

  addVotes(head, 0);
  if (getVoteCount() === 0) addVotes(head, 0, fallbackColumns);
  const hasTypedCells = table.delimiter === undefined && !ambiguousCell;
  // In a comma-delimited file, a point as the thousands separator is too rare to consider.
  const isCsvWithPoint = (): boolean => table.delimiter === ',' && ambiguousCell?.text.includes('.') === true;
  if (getVoteCount() === 0 && !hasTypedCells) {
    let rowOffset = 0;
    for await (const rows of table.readBatches()) {
      addVotes(rows, rowOffset);
      rowOffset += rows.length;
      if (getVoteCount() > 0 || isCsvWithPoint()) break;
    }
  }
  if (getVoteCount() > 0) return { mark: votes.comma > votes.point ? 'comma' : 'point', isCertain: true };
  if (!ambiguousCell || isCsvWithPoint()) return { mark: 'point', isCertain: false };
  if (defaultMark) return { mark: defaultMark, isCertain: false };
  const { text, row, column } = ambiguousCell;
  const [mark, otherMark] = text.includes('.')
    ? (['point', 'comma'] as const)
    : (['comma', 'point'] as const);
  if (mark === 'point' && table.delimiter !== ';' && !hasUngroupedIntegers) return { mark, isCertain: false };

  const cause = `the ${mark} in ${quoteCell(text)} could be a decimal mark or a thousands separator, and no other number resolves it.`;
  throw createParseError({ file: table.file, row, column }, 'ambiguous-decimal-mark', cause, {
    remedy: 'Specify the decimal mark.',
    offers: [
      { label: `The ${mark} marks decimals`, settings: { decimal: mark } },
      { label: `The ${mark} groups thousands`, settings: { decimal: otherMark } },
    ],
  });
}
