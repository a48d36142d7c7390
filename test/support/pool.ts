import { Pool } from '../../src/runtime/pool.ts';
import { spawnWorker } from '../../workers/spawn-node.ts';

export const WORKER_URL = new URL('../../dist/node/worker.js', import.meta.url);

/** Runs `job` on real worker threads, from the last `npm run build:node`. */
export async function withPool(size, job) {
  const pool = new Pool(() => spawnWorker(WORKER_URL), size);
  try {
    return await job(pool);
  } finally {
    pool.close();
  }
}
