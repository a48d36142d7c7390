import { splitCells, type CellBuffer } from '../../linalg/cells.ts';

/** Text, or a number from a format that has types. An empty cell is ''. */
export type SourceCell = string | number;
export type SourceRow = SourceCell[];
export type RowBatch = SourceRow[] | SplitLines;

export interface TableLabels {
  /** The path that messages show. */
  file: string;
  /** The asset's name, if the table's content gives none. */
  name: string;
}

/** A grid of cells from any kind of file. Blank rows are kept, so that row numbers match the user's. */
export interface SourceTable extends TableLabels {
  sheet?: string;
  delimiter?: string;
  /** Reads from the first row, one batch at a time, so that a large file is never held as cells. */
  readBatches(): AsyncGenerator<SourceRow[]>;
  /** For text files: the same rows, several times faster, once the numeric columns are known. */
  readKernelBatches?(splitLines: SplitLines): AsyncGenerator<RowBatch>;
  /** A row count that exceeds `maxRowCount` only if the true count does. Absent if the file is small. */
  countRows?(maxRowCount: number): Promise<number>;
  /** The file's last characters. Absent for formats that detect truncation themselves. */
  readTail?(): Promise<string>;
}

export interface NumberColumns {
  /** 1 or 0 for each column. */
  isNumeric: Uint8Array;
  mark: keyof typeof MARKS;
}

/** Receives the completed fraction, from 0 to 1. */
export type ProgressCallback = (fraction: number) => void;

export interface PeekedTable<Rows = SourceRow[]> {
  head: SourceRow[];
  /** All batches, including those of the head. Can be iterated once. */
  batches: AsyncGenerator<Rows>;
}

export const HEAD_SIZE = { minRows: 40, maxRows: 400, cells: 40_000 };
const MARKS = { point: '.', comma: ',' };
const QUOTE = 34;

/** Reads enough leading rows to detect the table's layout. */
export async function peekTable(table: SourceTable): Promise<PeekedTable> {
  const rest = table.readBatches();
  const headBatches: SourceRow[][] = [];
  const head: SourceRow[] = [];
  let cellCount = 0;
  const isFull = (): boolean =>
    head.length >= HEAD_SIZE.maxRows || (head.length >= HEAD_SIZE.minRows && cellCount >= HEAD_SIZE.cells);
  while (!isFull()) {
    const { done, value: rows } = await rest.next();
    if (done) break;
    headBatches.push(rows);
    for (let i = 0; i < rows.length && !isFull(); i++) {
      head.push(rows[i]);
      cellCount += rows[i].length;
    }
  }
  async function* replayBatches(): AsyncGenerator<SourceRow[]> {
    yield* headBatches.splice(0);
    yield* rest;
  }
  return { head, batches: replayBatches() };
}

export function getCellText(cell: SourceCell | undefined): string {
  return String(cell ?? '').trim();
}

export function isBlankRow(row: SourceRow): boolean {
  return row.every((cell) => getCellText(cell) === '');
}

/** Converts a workbook or Parquet value. Dates become ISO text, so that one parser reads all dates. */
export function convertTypedCell(value: unknown): SourceCell {
  if (typeof value === 'number') return Number.isFinite(value) ? value : '';
  if (typeof value === 'string') return value;
  if (typeof value === 'bigint') return Number(value);
  if (value instanceof Date) return value.toJSON()?.replace('T00:00:00.000Z', '') ?? '';
  return value === null || value === undefined ? '' : String(value);
}

/** Reads the table's batches again, starting at `firstRowIndex`. */
export async function* readRowsFrom(table: SourceTable, firstRowIndex: number): AsyncGenerator<SourceRow[]> {
  let skipCount = firstRowIndex;
  for await (const rows of table.readBatches()) {
    yield rows.slice(Math.max(skipCount, 0));
    skipCount -= rows.length;
  }
}

/**
 * A batch of lines whose numbers a kernel has parsed; other cells are sliced from the text on demand. Creating a
 * string for every cell, as Papa Parse does, takes ten times as long. Each `split` overwrites the previous batch.
 */
export class SplitLines {
  readonly #cells: CellBuffer;
  readonly #columns: NumberColumns;
  #text = '';

  /** The `cells` buffers are reused for all files of an import. */
  constructor(columns: NumberColumns, cells: CellBuffer) {
    this.#cells = cells;
    this.#columns = columns;
  }

  get length(): number {
    return this.#cells.lineCount;
  }

  /** One value per cell, in row-major order: NaN if it is empty, Infinity if it must be parsed as text. */
  get numbers(): Float64Array {
    return this.#cells.numbers;
  }

  /** Returns false if the quoting in `text` requires a full CSV parser. */
  split(text: string, delimiter: string): boolean {
    this.#text = text;
    return splitCells(text, delimiter, MARKS[this.#columns.mark], this.#cells);
  }

  /** The index in `numbers` of the line's first cell. */
  getFirstCellIndex(line: number): number {
    return this.#cells.firstCells[line];
  }

  getCellCount(line: number): number {
    return this.getFirstCellIndex(line + 1) - this.getFirstCellIndex(line);
  }

  getCell(line: number, column: number): SourceCell {
    const { numbers, starts } = this.#cells;
    const index = this.getFirstCellIndex(line) + column;
    if (this.#columns.isNumeric[column] === 1 && Number.isFinite(numbers[index])) return numbers[index];
    const quotes = this.#text.charCodeAt(starts[index]) === QUOTE ? 1 : 0;
    return this.#text.slice(starts[index] + quotes, starts[index + 1] - 1 - quotes);
  }

  at(line: number): SourceRow {
    const row: SourceRow = [];
    for (let column = 0, width = this.getCellCount(line); column < width; column++)
      row.push(this.getCell(line, column));
    return row;
  }

  /** Removes and returns the last `count` lines. */
  popRows(count: number): SourceRow[] {
    const remainingCount = Math.max(this.length - count, 0);
    const rows = Array.from({ length: this.length - remainingCount }, (_, i) => this.at(remainingCount + i));
    this.#cells.lineCount = remainingCount;
    return rows;
  }
}
