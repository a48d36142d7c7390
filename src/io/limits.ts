import { Refusal } from '../common/finding.ts';
import { formatCount } from '../common/format.ts';

/** Assets × dates, including empty cells: about 1 GB at 8 bytes each. */
export const MAX_CELL_COUNT = 120_000_000;
const MAX_COLUMN_COUNT = 100_000;
/** The total of all files, with archives counted uncompressed. */
const MAX_TOTAL_BYTES = 4_000_000_000;
/** A workbook's sheets are parsed whole, at many times their size in memory. */
export const MAX_WORKBOOK_BYTES = 400_000_000;

export function checkCellLimit(cellCount: number, file: string): void {
  if (cellCount <= MAX_CELL_COUNT) return;
  const actual = `${formatCount(cellCount)} cells (securities × dates)`;
  throw createTooLargeError(file, actual, `${MAX_CELL_COUNT / 1e6} million cells`);
}

export function checkColumnLimit(columnCount: number, file: string): void {
  if (columnCount > MAX_COLUMN_COUNT)
    throw createTooLargeError(file, `${formatCount(columnCount)} columns`, formatCount(MAX_COLUMN_COUNT));
}

export function checkByteLimit(byteCount: number, file: string, maxBytes = MAX_TOTAL_BYTES): void {
  if (byteCount <= maxBytes) return;
  const actual = `${formatCount(byteCount)} uncompressed bytes`;
  throw createTooLargeError(file, actual, `${formatCount(maxBytes / 1e6)} MB`);
}

function createTooLargeError(file: string, actual: string, limit: string): Refusal {
  return new Refusal({
    code: 'too-large',
    message: `${file} has at least ${actual}, which exceeds the limit of ${limit}.`,
    remedy: 'Keep fewer securities, dates or columns.',
    place: { file },
  });
}
