import Papa from 'papaparse';
import { formatCount } from '../../common/format.ts';
import type { ImportSettings } from '../../settings/import.ts';
import { MAX_CELL_COUNT } from '../limits.ts';
import { createParseError } from '../parse-error.ts';
import type { ByteSource } from './bytes.ts';
import {
  HEAD_SIZE,
  type ProgressCallback,
  type RowBatch,
  type SourceRow,
  type SourceTable,
  type SplitLines,
  type TableLabels,
} from './table.ts';

/** In order of precedence: commas also occur inside numbers and names. */
const DELIMITERS = ['\t', ';', '|', ','];
const SPACES = ' ';
const SAMPLE_LINES = 60;
const MAX_ROW_LENGTH = 2 ** 24;
/** The kernel allocates 20 bytes per character. */
const MAX_KERNEL_TEXT_LENGTH = 2 ** 22;

type Encoding = ImportSettings['encoding'];

const SUGGESTED_ENCODINGS: Partial<Record<Encoding, string>> = {
  'utf-8': 'Unicode',
  'windows-1252': 'Western European',
  'utf-16le': 'Excel’s "Unicode Text"',
  'windows-1250': 'Central European',
  'windows-1251': 'Cyrillic',
  gb18030: 'Chinese',
  shift_jis: 'Japanese',
};

/** Decode 64 KiB at a time, so that a chunk's cell strings are collected in the young generation. */
const DECODE_CHUNK_BYTES = 2 ** 16;

interface ParsedChunk<Rows> {
  rows: Rows;
  /** The unparsed remainder of the text. */
  rest: string;
  malformedRowIndex?: number;
}

type ChunkParser<Rows> = (
  text: string,
  delimiter: string,
  isLast: boolean,
  rowsRead: number,
) => ParsedChunk<Rows>;

/** CSV, TSV and other delimited text, parsed by Papa Parse. */
export function openDelimitedTable(
  bytes: ByteSource,
  labels: TableLabels,
  encoding: Encoding,
  onProgress: ProgressCallback,
): SourceTable {
  const { file } = labels;
  const table: SourceTable = {
    ...labels,
    // The first batch is limited, because many callers need only the head.
    readBatches: () =>
      parseBatches((text, delimiter, isLast, rowsRead) =>
        parseRows(text, delimiter, isLast, rowsRead > 0 ? 0 : HEAD_SIZE.maxRows),
      ),
    readKernelBatches: (splitLines) => parseBatches(createKernelParser(splitLines)),
    countRows: bytes.size > MAX_CELL_COUNT ? countRows : undefined,
  };
  return table;

  async function* parseBatches<Rows extends RowBatch>(parse: ChunkParser<Rows>): AsyncGenerator<Rows> {
    let pending = '';
    let rowsRead = 0;
    const parsePending = (isLast: boolean): Rows => {
      table.delimiter ??= detectDelimiter(pending);
      const isSpaced = table.delimiter === SPACES;
      const end = isLast ? pending.length : pending.lastIndexOf('\n') + 1;
      const lines = isSpaced ? replaceSpacesWithTabs(pending.slice(0, end)) : pending.slice(0, end);
      const delimiter = isSpaced ? '\t' : table.delimiter;
      const { rows, rest, malformedRowIndex } = parse(lines, delimiter, isLast, rowsRead);
      if (malformedRowIndex !== undefined) {
        const location = { file, row: rowsRead + malformedRowIndex + 1 };
        throw createParseError(location, 'broken-quotes', 'a quotation mark is misplaced or unterminated.', {
          remedy: 'Correct that row. If it is the last, the file may be truncated.',
        });
      }
      pending = rest + pending.slice(end);
      rowsRead += rows.length;
      return rows;
    };
    // Doubling this threshold keeps the time linear when a row spans many chunks.
    let minPendingLength = 2 ** 16;
    for await (const text of decodeTextChunks(bytes, file, encoding, onProgress)) {
      // join() returns a flat string, which V8 reads much faster than the rope that + creates.
      pending = [pending, text].join('');
      if (pending.length < minPendingLength) continue;
      yield parsePending(false);
      minPendingLength = 2 * pending.length;
      if (pending.length > MAX_ROW_LENGTH) {
        const cause = `row length exceeds the limit of ${formatCount(MAX_ROW_LENGTH)} characters.`;
        throw createParseError({ file, row: rowsRead + 1 }, 'row-too-long', cause, {
          remedy: 'Check for an unterminated quoted field or missing line breaks.',
        });
      }
    }
    do yield parsePending(true);
    while (pending !== '');
  }

  async function countRows(maxRowCount: number): Promise<number> {
    let count = 0;
    let characterCount = 0;
    for await (const text of decodeTextChunks(bytes, file, encoding)) {
      for (let offset = text.indexOf('\n'); offset >= 0; offset = text.indexOf('\n', offset + 1)) count++;
      characterCount += text.length;
      // Stop early if the extrapolated count is far below the limit, which is enforced again while parsing.
      const estimatedCount = (count * bytes.size) / characterCount;
      if (count > maxRowCount || (count > SAMPLE_LINES && estimatedCount < maxRowCount / 2)) break;
    }
    return count;
  }
}

/** Unless `isLast`, the last row may be incomplete. A `maxRowCount` of 0 means no limit. */
function parseRows(
  lines: string,
  delimiter: string,
  isLast: boolean,
  maxRowCount = 0,
): ParsedChunk<SourceRow[]> {
  // Only Papa's undocumented Parser can retain an incomplete row, so its version is pinned.
  // Its fast mode takes twice as long on short rows.
  const parser = new Papa.Parser({ delimiter, newline: '\n', fastMode: false, preview: maxRowCount });
  const { data, errors, meta }: Papa.ParseResult<SourceRow> = parser.parse(lines, 0, !isLast);
  return { rows: data, rest: lines.slice(meta.cursor), malformedRowIndex: errors[0]?.row };
}

function createKernelParser(splitLines: SplitLines): ChunkParser<RowBatch> {
  return (lines, delimiter, isLast) =>
    lines.length <= MAX_KERNEL_TEXT_LENGTH && splitLines.split(isLast ? `${lines}\n` : lines, delimiter)
      ? { rows: splitLines, rest: '' }
      : parseRows(lines, delimiter, isLast);
}

function replaceSpacesWithTabs(lines: string): string {
  return lines.replace(/^ +/gm, '').replace(/("[^"\n]*")| +/g, (_, inQuotes) => inQuotes ?? '\t');
}

/** Titles and decimal commas mislead Papa's own detection, so only lines with digits are counted. */
function detectDelimiter(text: string): string {
  const declared = /^"?sep=(.)/i.exec(text);
  if (declared && DELIMITERS.includes(declared[1])) return declared[1];
  const lines = text
    .split('\n', SAMPLE_LINES)
    .filter((line) => /\d/.test(line))
    .map((line) => line.replace(/"[^"]*"/g, 'x').trim());
  const counts = DELIMITERS.map((delimiter) => lines.filter((line) => line.includes(delimiter)).length);
  const maxCount = Math.max(...counts);
  const spacedCount = lines.filter(
    (line) => / (-?[\d.]+(e[+-]?\d+)?|NA|NaN)$/i.test(line) && !/[\t;|,]/.test(line),
  ).length;
  if (spacedCount > maxCount) return SPACES;
  return maxCount === 0
    ? (DELIMITERS.find((other) => text.includes(other)) ?? ',')
    : DELIMITERS[counts.findIndex((count) => count >= 0.6 * maxCount)];
}

/** The file's text in chunks, with line endings normalised to \n. */
async function* decodeTextChunks(
  bytes: ByteSource,
  file: string,
  encoding: Encoding,
  onProgress?: ProgressCallback,
): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  const decode = (encoded?: Uint8Array): string => {
    try {
      return decoder.decode(encoded, { stream: encoded !== undefined });
    } catch {
      throw createNotTextError(file, encoding);
    }
  };
  let endsWithCarriageReturn = false;
  for await (const chunk of bytes.readChunks(onProgress)) {
    for (let start = 0; start < chunk.length; start += DECODE_CHUNK_BYTES) {
      let text = decode(chunk.subarray(start, start + DECODE_CHUNK_BYTES));
      if (text.includes('\0')) throw createNotTextError(file, encoding);
      if (endsWithCarriageReturn && text[0] === '\n') text = text.slice(1);
      endsWithCarriageReturn = text.endsWith('\r');
      yield text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
    }
  }
  yield decode();
}

function createNotTextError(file: string, encoding: Encoding): Error {
  const cause = `this is not ${encoding.toUpperCase()} text. It is a binary file, or text in another encoding.`;
  return createParseError({ file }, 'not-text', cause, {
    remedy: 'Save it as "CSV UTF-8" or xlsx, or specify its encoding.',
    offers: Object.entries(SUGGESTED_ENCODINGS)
      .filter(([other]) => other !== encoding)
      .map(([other, label]) => ({ label: `${label} (${other})`, settings: { encoding: other as Encoding } })),
  });
}
