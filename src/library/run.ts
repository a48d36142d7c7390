import { spawnWorker } from '#platform';
import { getDefaultThreadCount, Pool, type JobContext, type Progress } from '../runtime/pool.ts';

export interface RunOptions<Partial = never> {
  /** Workers to use. The default is one per core, up to eight. Results do not depend on it. */
  threads?: number;
  /** Aborting it rejects the call at once, with the signal's reason. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** The result so far, from calls that stream. */
  onPartial?: (partial: Partial) => void;
}

interface SharedPool {
  pool: Pool;
  referenceCount: number;
  idleTimer?: ReturnType<typeof setTimeout>;
}

/** Idle workers are kept this long, so that consecutive calls reuse them and the process can still exit. */
const IDLE_TIMEOUT_MS = 100;

const pools = new Map<number, SharedPool>();

export async function withWorkers<Result, Partial>(
  { threads = getDefaultThreadCount(), signal, onProgress, onPartial }: RunOptions<Partial>,
  job: (context: JobContext<Partial>) => Promise<Result>,
): Promise<Result> {
  signal?.throwIfAborted();
  const shared = pools.get(threads) ?? { pool: new Pool(spawnWorker, threads), referenceCount: 0 };
  pools.set(threads, shared);
  clearTimeout(shared.idleTimer);
  shared.referenceCount++;
  try {
    return await job({ pool: shared.pool, signal, onProgress, onPartial });
  } finally {
    if (--shared.referenceCount === 0) {
      shared.idleTimer = setTimeout(() => {
        pools.delete(threads);
        shared.pool.close();
      }, IDLE_TIMEOUT_MS);
    }
  }
}
