// A File is a handle: it becomes unreadable when the file on disk is moved or modified. A snapshot is a Blob with
// the same bytes, so that the files can be read again with other settings.

import { chunk } from 'es-toolkit';
import type { MarketFiles, Source } from '../../io/loaded-market.ts';
import type { Pool } from '../pool.ts';
import { mapFiles } from './file-proxy.ts';

/** The limit for one market's files. Those beyond it are read from IndexedDB's copy, once it exists. */
const MAX_SNAPSHOT_BYTES = 512 * 2 ** 20;
const FILES_PER_TASK = 32;

/** Snapshots by original Blob. Each is released with its original. */
export class FileSnapshots {
  readonly #pool: Pool;
  readonly #copies = new WeakMap<Blob, Promise<Blob | undefined>>();
  readonly #storedCopies = new WeakMap<Blob, Blob>();

  constructor(pool: Pool) {
    this.#pool = pool;
  }

  /** Starts to copy the files that have no snapshot, on one worker at a time. */
  captureFiles(files: MarketFiles): void {
    let totalBytes = 0;
    const blobs = listContents(files)
      .filter((data) => data instanceof Blob)
      .filter((blob) => (totalBytes += blob.size) <= MAX_SNAPSHOT_BYTES && !this.#copies.has(blob));
    let previousBatch: Promise<unknown> = Promise.resolve();
    for (const batch of chunk(blobs, FILES_PER_TASK)) {
      const copies = previousBatch.then(() => this.#pool.run('data.copyBlobs', [batch])).catch(() => []);
      for (const [index, blob] of batch.entries())
        this.#copies.set(
          blob,
          copies.then((results) => results[index]),
        );
      previousBatch = copies;
    }
  }

  /** `storedFiles` are `files` as IndexedDB returns them. They replace the files that could not be copied. */
  registerStoredFiles(files: MarketFiles, storedFiles: MarketFiles): void {
    const storedContents = listContents(storedFiles);
    for (const [index, data] of listContents(files).entries()) {
      const stored = storedContents[index];
      if (data instanceof Blob && stored instanceof Blob) this.#storedCopies.set(data, stored);
    }
  }

  /** `files` with each Blob replaced by its snapshot, if it has one. Waits for pending copies. */
  async resolveFiles(files: MarketFiles): Promise<MarketFiles> {
    const snapshots = new Map<Source['data'], Blob | undefined>();
    for (const data of listContents(files))
      if (data instanceof Blob)
        snapshots.set(data, (await this.#copies.get(data)) ?? this.#storedCopies.get(data));
    return mapFiles(files, ({ name, data }) => ({ name, data: snapshots.get(data) ?? data }));
  }
}

function listContents({ prices, universe, benchmark, riskFree }: MarketFiles): Source['data'][] {
  return [universe, benchmark, riskFree, ...prices].flatMap((source) => (source ? [source.data] : []));
}
