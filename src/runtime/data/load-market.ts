import type { LoadedMarket, MarketFiles } from '../../io/loaded-market.ts';
import type { ImportInput } from '../../settings/import.ts';
import type { JobContext } from '../pool.ts';
import { iterateCooperatively } from '../scheduler.ts';
import { createFileHandles } from './file-proxy.ts';

/** Reads and screens the files in a worker. */
export async function runImport(
  files: MarketFiles,
  settings: ImportInput,
  { pool, signal, onProgress }: JobContext,
  canCloneBlobs = true,
): Promise<LoadedMarket> {
  const reportProgress = (fraction: number): void =>
    onProgress?.({ done: Math.round(100 * fraction), total: 100, stage: 'reading' });
  // Browsers stat a file on the first access to `size`. Cloning thousands of files would block on all at once.
  for await (const { data } of iterateCooperatively(files.prices, signal))
    if (data instanceof Blob) void data.size;
  const { handles, readSlice } = createFileHandles(files, canCloneBlobs);
  return pool.run('data.readProxiedFiles', [handles, readSlice, settings, reportProgress], signal);
}

export function runSynthetic(seed: number, { pool, signal }: JobContext): Promise<LoadedMarket> {
  return pool.run('data.loadSynthetic', [seed], signal);
}
