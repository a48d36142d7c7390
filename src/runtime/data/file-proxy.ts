// The bytes stay on the caller's thread, and the worker requests slices, so that no file is copied whole.

import { transfer } from 'comlink';
import { Refusal } from '../../common/finding.ts';
import type { BlobLike, MarketFiles, Source } from '../../io/loaded-market.ts';

export type FileHandles = MarketFiles<Source | { name: string; index: number; size: number }>;

export type ReadSlice = (index: number, start: number, end: number) => Promise<ArrayBuffer>;

/** Strings are sent to the worker directly, and so are Blobs if `canCloneBlobs`. */
export function createFileHandles(
  files: MarketFiles,
  canCloneBlobs: boolean,
): { handles: FileHandles; readSlice: ReadSlice } {
  const contents: Exclude<Source['data'], string>[] = [];
  return {
    handles: mapFiles(files, ({ name, data }) => {
      if (typeof data === 'string' || (canCloneBlobs && data instanceof Blob)) return { name, data };
      const size = data instanceof Uint8Array ? data.length : data?.size;
      if (size === undefined) {
        throw new Refusal({
          code: 'bad-setting',
          message: `The data of ${name} must be a string, a Uint8Array or a Blob; got ${typeof data}.`,
        });
      }
      return { name, index: contents.push(data) - 1, size };
    }),
    async readSlice(index, start, end) {
      const data = contents[index];
      // Buffer.slice returns a view, and transferring that would detach the caller's buffer.
      const slice =
        'size' in data
          ? await data.slice(start, end).arrayBuffer()
          : new Uint8Array(data.subarray(start, end)).buffer;
      return transfer(slice, [slice]);
    },
  };
}

export function openFileProxies(handles: FileHandles, readSlice: ReadSlice): MarketFiles {
  return mapFiles(handles, (file): Source => {
    if ('data' in file) return file;
    const { name, index, size } = file;
    const slice: BlobLike['slice'] = (start, end) => ({ arrayBuffer: () => readSlice(index, start, end) });
    return { name, data: { size, slice } };
  });
}

export function mapFiles<From, To>(
  { prices, universe, benchmark, riskFree }: MarketFiles<From>,
  transform: (file: From) => To,
): MarketFiles<To> {
  const mapOptional = (file?: From): To | undefined => (file ? transform(file) : undefined);
  return {
    prices: prices.map(transform),
    universe: mapOptional(universe),
    benchmark: mapOptional(benchmark),
    riskFree: mapOptional(riskFree),
  };
}
