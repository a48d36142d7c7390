// This entry point uses DecompressionStream, and has no worker or wasm, which the page's CSP would block.
import {
  Uint8ArrayReader,
  Uint8ArrayWriter,
  ZipReader,
  type Entry,
  type FileEntry,
} from '@zip.js/zip.js/lib/zip-core-custom.js';
import { inflateSync } from 'fflate';
import { createParseError } from '../parse-error.ts';
import { createDamagedFileError } from './bytes.ts';
import { Crc32 } from './crc32.ts';

export interface ZipEntry {
  name: string;
  /** The declared uncompressed size. `load` never returns more. */
  size: number;
  /** Decompresses the entry and verifies its CRC-32. */
  load(): Promise<Uint8Array<ArrayBuffer>>;
}

const [STORED, DEFLATED] = [0, 8];
const MAX_SMALL_ENTRY_BYTES = 2 ** 17;

/** Lists the files of an archive without decompressing any. Of two entries with one name, the later is kept. */
export async function listZipEntries(archive: Uint8Array, file: string): Promise<ZipEntry[]> {
  const throwDamaged = (): never => {
    throw createDamagedFileError(file, 'zip or xlsx');
  };
  const reader = new ZipReader(new Uint8ArrayReader(archive), {
    useWebWorkers: false,
    checkCrc32: true,
    // Nothing is written to disk, so a path such as ../a.csv is harmless.
    strictness: 'tolerant',
  });
  const entries = new Map<string, ZipEntry>();
  for (const entry of await reader.getEntries().catch(throwDamaged)) {
    const name = decodeEntryName(entry);
    if (entry.directory || name.endsWith('/')) continue;
    if (entry.encrypted || ![STORED, DEFLATED].includes(entry.compressionMethod)) {
      const cause = entry.encrypted
        ? 'this zip is encrypted with a password.'
        : `this zip is compressed by another method (${entry.compressionMethod}) than deflate (8).`;
      throw createParseError({ file }, 'unsupported-format', cause, {
        remedy: 'Extract it, and load its files.',
      });
    }
    entries.set(name, {
      name,
      size: Math.max(entry.compressedSize, entry.uncompressedSize),
      load: () => extractEntry(entry).catch(throwDamaged),
    });
  }
  return [...entries.values()];
}

/** zip.js detects UTF-8, with or without its flag, and otherwise assumes code page 437. */
function decodeEntryName({ filename, filenameUTF8, rawFilename }: Entry): string {
  // Code page 437 has its accented letters at 0x80 to 0xA5, where Latin-1 has no letter.
  const isLatin1 = !filenameUTF8 && !rawFilename.some((byte) => byte >= 0x80 && byte <= 0xa5);
  // Windows PowerShell separates directories with backslashes.
  return (isLatin1 ? String.fromCharCode(...rawFilename) : filename).replaceAll('\\', '/');
}

/**
 * The streams that zip.js sets up take about 1 ms per entry, which slows an archive of thousands of small files by
 * 20%. Small entries are therefore inflated synchronously, by fflate.
 */
async function extractEntry(entry: FileEntry): Promise<Uint8Array<ArrayBuffer>> {
  if (entry.compressionMethod !== DEFLATED || entry.uncompressedSize > MAX_SMALL_ENTRY_BYTES)
    return entry.getData(new Uint8ArrayWriter());
  const deflated = await entry.getData(new Uint8ArrayWriter(), { passThrough: true, checkCrc32: false });
  const data = inflateSync(deflated, { out: new Uint8Array(entry.uncompressedSize) });
  const crc32 = new Crc32().update(data).finish();
  if (crc32 !== entry.crc32) throw new Error(`CRC-32 is ${crc32}; expected ${entry.crc32}.`);
  return data;
}
