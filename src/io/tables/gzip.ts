import { Refusal } from '../../common/finding.ts';
import { checkByteLimit } from '../limits.ts';
import {
  createByteSource,
  createDamagedFileError,
  readBytes,
  type ByteSource,
  type FileContent,
} from './bytes.ts';

type ByteChunks = ReturnType<ByteSource['readChunks']>;

/** Deflate can expand its input 1,000 times, and a chunk is decompressed whole. */
const COMPRESSED_CHUNK_BYTES = 2 ** 17;
/** A member ends with its CRC-32 and its uncompressed size modulo 2³², both little-endian. */
const TRAILER_BYTES = 8;

/** Reads a gzip file of one member or several, as `cat a.gz b.gz` and bgzip write, and verifies every checksum. */
export async function decompressGzip(data: FileContent, file: string): Promise<ByteSource> {
  const compressed = createByteSource(data, file, COMPRESSED_CHUNK_BYTES);
  if (compressed.size < TRAILER_BYTES) throw createDamagedFileError(file, 'gzip');
  return {
    size: (await readTrailer(data, compressed.size, file)).size,
    async *readChunks(onProgress) {
      let yieldedBytes = 0;
      // The native decoder is faster, but fails at a second member. The other restarts, and skips what was yielded.
      const decoders = [decodeSingleMember, (input: ByteChunks) => decodeMembers(input, data, file)];
      for (const decode of decoders) {
        let decodedBytes = 0;
        try {
          for await (const chunk of decode(compressed.readChunks(onProgress))) {
            checkByteLimit((decodedBytes += chunk.length), file);
            if (decodedBytes <= yieldedBytes) continue;
            yield chunk.subarray(yieldedBytes - decodedBytes);
            yieldedBytes = decodedBytes;
          }
          return;
        } catch (error) {
          if (error instanceof Refusal) throw error;
        }
      }
      throw createDamagedFileError(file, 'gzip');
    },
  };
}

async function* decodeSingleMember(input: ByteChunks): ByteChunks {
  const { readable, writable } = new DecompressionStream('gzip');
  const reader = readable.getReader();
  const writer = writable.getWriter();
  const writeInput = async (): Promise<void> => {
    for await (const chunk of input) await writer.write(chunk);
    await writer.close();
  };
  // Aborting the writer also fails the reader, which reports the error.
  writeInput().catch((error) => writer.abort(error).catch(() => {}));
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
  } finally {
    reader.cancel().catch(() => {});
  }
}

/** fflate's `Gunzip` verifies no checksum, so each member is compared with its trailer here. */
async function* decodeMembers(input: ByteChunks, data: FileContent, file: string): ByteChunks {
  const [{ Gunzip }, { Crc32 }] = await Promise.all([import('fflate'), import('./crc32.ts')]);
  /** Decompressed chunks, and between them the offset in `data` at which a member ends. */
  const pending: (Uint8Array<ArrayBuffer> | number)[] = [];
  const gunzip = new Gunzip((chunk) => pending.push(chunk));
  gunzip.onmember = (offset) => pending.push(offset);
  let member = { checksum: new Crc32(), size: 0 };

  async function* drainPending(): ByteChunks {
    for (const item of pending.splice(0)) {
      if (typeof item !== 'number') {
        member.checksum.update(item);
        member.size += item.length;
        yield item;
        continue;
      }
      const trailer = await readTrailer(data, item, file);
      if (trailer.crc32 !== member.checksum.finish() || trailer.size !== member.size % 2 ** 32)
        throw createDamagedFileError(file, 'gzip');
      member = { checksum: new Crc32(), size: 0 };
    }
  }

  let inputBytes = 0;
  for await (const chunk of input) {
    inputBytes += chunk.length;
    gunzip.push(chunk);
    yield* drainPending();
  }
  gunzip.push(new Uint8Array(), true);
  pending.push(inputBytes);
  yield* drainPending();
}

async function readTrailer(
  data: FileContent,
  end: number,
  file: string,
): Promise<{ crc32: number; size: number }> {
  const bytes = await readBytes(data, end - TRAILER_BYTES, end, file);
  const view = new DataView(bytes.buffer, bytes.byteOffset, TRAILER_BYTES);
  return { crc32: view.getUint32(0, true), size: view.getUint32(4, true) };
}
