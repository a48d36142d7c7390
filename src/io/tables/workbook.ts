import { sum } from 'd3-array';
import { zipSync } from 'fflate';
import readXlsxFile from 'read-excel-file/universal';
import { checkByteLimit, MAX_WORKBOOK_BYTES } from '../limits.ts';
import { createDamagedFileError } from './bytes.ts';
import { convertTypedCell, type SourceTable, type TableLabels } from './table.ts';
import type { ZipEntry } from './zip.ts';

/** Valid markup that read-excel-file misreads, and an equivalent that it reads correctly. */
const REWRITES: [pattern: RegExp, replacement: string][] = [
  // It recognises the 1904 date system only as date1904="1".
  [/(<(?:\w+:)?workbookPr\s[^<>]*?\bdate1904\s*=\s*)["']true["']/g, '$1"1"'],
  // It parses an ISO date cell in the local time zone. As text, the cell goes to the parser of all other dates.
  [/(<(?:\w+:)?c\s(?:[^<>]*?\s)?t\s*=\s*)["']d["']/g, '$1"str"'],
];

/** One table for each sheet of an xlsx file. */
export async function openWorkbookTables(
  entries: ZipEntry[],
  { file, name }: TableLabels,
): Promise<SourceTable[]> {
  const parts = entries.filter((entry) => /\.(xml|rels)$/.test(entry.name));
  const byteCount = sum(parts, ({ size }) => size);
  checkByteLimit(byteCount, file, MAX_WORKBOOK_BYTES);
  // Given compressed parts, read-excel-file starts workers from blob: URLs, which the page's CSP forbids.
  const contents = await Array.fromAsync(parts, async (part) => [
    part.name,
    normalizePart(await part.load()),
  ]);
  const sheets = await readXlsxFile(zipSync(Object.fromEntries(contents), { level: 0 })).catch(() => {
    throw createDamagedFileError(file, 'xlsx');
  });
  return sheets.map(({ sheet, data }) => ({
    file: sheets.length > 1 ? `${file} (sheet ${sheet})` : file,
    name,
    sheet,
    async *readBatches() {
      yield data.map((row) => row.map(convertTypedCell));
    },
  }));
}

function normalizePart(bytes: Uint8Array): Uint8Array {
  const xml = new TextDecoder().decode(bytes);
  // This test is several times faster than the rewrites, which few workbooks need.
  if (!/["']d["']|date1904/.test(xml)) return bytes;
  return new TextEncoder().encode(REWRITES.reduce((text, rewrite) => text.replace(...rewrite), xml));
}
