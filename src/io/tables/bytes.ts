import type { Refusal } from '../../common/finding.ts';
import type { BlobLike } from '../loaded-market.ts';
import { createParseError } from '../parse-error.ts';
import type { ProgressCallback } from './table.ts';

export type FileContent = BlobLike | Uint8Array<ArrayBuffer>;

/** A file's content, which can be read from the start any number of times. */
export interface ByteSource {
  /** For a gzip file, the size that its last trailer declares. */
  size: number;
  readChunks(onProgress?: ProgressCallback): AsyncGenerator<Uint8Array<ArrayBuffer>>;
}

export const CHUNK_BYTES = 2 ** 20;

export function createByteSource(data: FileContent, file: string, chunkSize = CHUNK_BYTES): ByteSource {
  const size = 'size' in data ? data.size : data.length;
  return {
    size,
    async *readChunks(onProgress) {
      if (size === 0) return;
      const readChunk = (start: number): ReturnType<typeof readBytes> =>
        readBytes(data, start, Math.min(start + chunkSize, size), file);
      // Prefetch the next chunk while this one is parsed.
      for (let start = 0, next = readChunk(0); start < size; start += chunkSize) {
        const chunk = await next;
        if (start + chunkSize < size) (next = readChunk(start + chunkSize)).catch(() => {});
        yield chunk;
        onProgress?.(Math.min(start + chunkSize, size) / size);
      }
    },
  };
}

export async function readBytes(
  data: FileContent,
  start: number,
  end: number,
  file: string,
): Promise<Uint8Array<ArrayBuffer>> {
  if (!('size' in data)) return data.subarray(start, end);
  try {
    return new Uint8Array(await data.slice(start, end).arrayBuffer());
  } catch {
    throw createParseError(
      { file },
      'unreadable-file',
      'the file was moved or modified after it was selected.',
      {
        remedy: 'Select it again.',
      },
    );
  }
}

export async function readAllBytes(bytes: ByteSource): Promise<Uint8Array<ArrayBuffer>> {
  const parts = await Array.fromAsync(bytes.readChunks());
  if (parts.length === 1) return parts[0];
  const joined = new Uint8Array(parts.reduce((size, { length }) => size + length, 0));
  parts.reduce((offset, chunk) => (joined.set(chunk, offset), offset + chunk.length), 0);
  return joined;
}

export function createDamagedFileError(file: string, format: string): Refusal {
  return createParseError({ file }, 'damaged-file', `this ${format} file is truncated or corrupt.`, {
    remedy: 'Download or save it again.',
  });
}
