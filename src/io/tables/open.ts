import { sum } from 'd3-array';
import type { ImportSettings } from '../../settings/import.ts';
import { checkByteLimit } from '../limits.ts';
import type { Source } from '../loaded-market.ts';
import { createParseError } from '../parse-error.ts';
import { CHUNK_BYTES, createByteSource, readAllBytes, readBytes, type FileContent } from './bytes.ts';
import { openDelimitedTable } from './delimited.ts';
import { deriveAssetNames, isIgnoredPath } from './file-names.ts';
import { decompressGzip } from './gzip.ts';
import { addPartitionColumns } from './partitions.ts';
import type { ProgressCallback, SourceTable, TableLabels } from './table.ts';

interface OpenContext {
  encoding: ImportSettings['encoding'];
  /** Bytes of all files so far, with archives counted uncompressed. */
  total: { bytes: number };
  /** How many archives enclose the file. */
  depth: number;
}

/** A file that is listed, and whose content is not loaded yet. */
interface PendingFile {
  name: string;
  size: number;
  load(): Promise<FileContent>;
}

const MAX_ARCHIVE_DEPTH = 2;
const TAIL_BYTES = 64;

/** Signatures, as Latin-1 text, of unsupported formats that are often loaded by mistake. */
const UNSUPPORTED_FORMATS: [RegExp, string][] = [
  [/^\xD0\xCF.\xE0/, 'an old-style (.xls) or password-protected Excel workbook'],
  [/^%PDF/, 'a PDF'],
  [/^(\x89PNG|\xFF\xD8\xFF|GIF8)/, 'an image'],
  [/^(7z\xBC\xAF|Rar!|BZh\d|\xFD7zXZ|\x28\xB5\x2F\xFD)/, 'an archive other than zip or gzip'],
  [/^.{257}ustar/s, 'a tar archive'],
  [
    /^(\xEF\xBB\xBF)?\s*<(!doctype|html|\?xml|head|table)/i,
    'a web page or XML, as a failed download often is',
  ],
  [/^(\xEF\xBB\xBF)?\s*(\{\s*"|\[\s*[{[])/, 'JSON'],
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer, not the data it stands for'],
];

/** Yields the tables of each file (several for a workbook). The format is detected from the content. */
export async function* openFiles(
  sources: Source[],
  encoding: ImportSettings['encoding'],
  onProgress: ProgressCallback = () => {},
): AsyncGenerator<SourceTable[]> {
  const dataSources = sources.length > 1 ? sources.filter(({ name }) => !isIgnoredPath(name)) : sources;
  const files = dataSources.map(({ name, data }): PendingFile => {
    const content = typeof data === 'string' ? new TextEncoder().encode(data) : (data as FileContent);
    const { size } = createByteSource(content, name);
    // A file's signature, head and tail are read before its body, so a file of one chunk is loaded once.
    const load = async (): Promise<FileContent> =>
      size <= CHUNK_BYTES ? readBytes(content, 0, size, name) : content;
    return { name, size, load };
  });
  yield* openPendingFiles(files, '', { encoding, total: { bytes: 0 }, depth: 0 }, onProgress);
}

async function* openPendingFiles(
  files: PendingFile[],
  archivePath: string,
  context: OpenContext,
  onProgress: ProgressCallback,
): AsyncGenerator<SourceTable[]> {
  const totalBytes = sum(files, ({ size }) => size);
  context.total.bytes += totalBytes;
  checkByteLimit(context.total.bytes, archivePath || (files.length === 1 ? files[0].name : 'The data'));
  const assetNames = deriveAssetNames(files.map(({ name }) => name));
  let bytesDone = 0;
  let prefetched: Promise<FileContent> | undefined;
  for (const [index, { name, size, load }] of files.entries()) {
    const loading = prefetched ?? load();
    // The next file loads while this one is parsed. Its error, if any, is thrown when it is awaited.
    prefetched = files[index + 1]?.load();
    prefetched?.catch(() => {});
    const offset = bytesDone;
    const labels = { file: archivePath ? `${archivePath}/${name}` : name, name: assetNames[index] };
    yield* openFile(await loading, labels, context, (fraction) =>
      onProgress((offset + fraction * size) / totalBytes),
    );
    bytesDone += size;
  }
}

async function* openFile(
  content: FileContent,
  labels: TableLabels,
  context: OpenContext,
  onProgress: ProgressCallback,
): AsyncGenerator<SourceTable[]> {
  const { file } = labels;
  let bytes = createByteSource(content, file);
  let header = decodeLatin1(await readBytes(content, 0, 512, file));
  const isGzip = header.startsWith('\x1F\x8B');
  if (isGzip) {
    bytes = await decompressGzip(content, file);
    header = '';
    for await (const chunk of bytes.readChunks()) if ((header = decodeLatin1(chunk))) break;
  }

  if (header.startsWith('PAR1')) {
    const { openParquetTable } = await import('./parquet.ts');
    yield [await addPartitionColumns(openParquetTable(await readAllBytes(bytes), labels, onProgress))];
  } else if (header.startsWith('PK\x03\x04') || header.startsWith('PK\x05\x06')) {
    yield* openArchive(await readAllBytes(bytes), labels, context, onProgress);
  } else {
    const unsupportedFormat = UNSUPPORTED_FORMATS.find(([signature]) => signature.test(header));
    if (unsupportedFormat) throw createUnsupportedError(file, unsupportedFormat[1]);
    const table = openDelimitedTable(bytes, labels, context.encoding, onProgress);
    const { size } = bytes;
    if (!isGzip)
      table.readTail = async () =>
        decodeLatin1(await readBytes(content, Math.max(size - TAIL_BYTES, 0), size, file));
    yield [await addPartitionColumns(table)];
  }
}

async function* openArchive(
  archive: Uint8Array,
  labels: TableLabels,
  context: OpenContext,
  onProgress: ProgressCallback,
): AsyncGenerator<SourceTable[]> {
  const { file } = labels;
  const { listZipEntries } = await import('./zip.ts');
  const entries = await listZipEntries(archive, file);
  const hasEntry = (pattern: RegExp): boolean => entries.some(({ name }) => pattern.test(name));
  if (hasEntry(/^xl\/workbook\.xml$/)) {
    const { openWorkbookTables } = await import('./workbook.ts');
    yield await openWorkbookTables(entries, labels);
    return;
  }
  if (hasEntry(/^(\[Content_Types\]\.xml|content\.xml|Index\/Document\.iwa)$/))
    throw createUnsupportedError(file, 'an office document other than an xlsx workbook');
  if (context.depth >= MAX_ARCHIVE_DEPTH)
    throw createUnsupportedError(file, `an archive nested more than ${MAX_ARCHIVE_DEPTH} levels deep`);
  const dataEntries = entries.filter(({ name }) => !isIgnoredPath(name));
  yield* openPendingFiles(dataEntries, file, { ...context, depth: context.depth + 1 }, onProgress);
}

function decodeLatin1(bytes: Uint8Array): string {
  return String.fromCharCode(...bytes.subarray(0, 512));
}

function createUnsupportedError(file: string, description: string): Error {
  return createParseError({ file }, 'unsupported-format', `this is ${description}.`, {
    remedy: 'Provide the table as CSV, TSV, xlsx or Parquet, plain or in a zip or gzip file.',
  });
}
