import { Worker } from 'node:worker_threads';
// @ts-expect-error Comlink ships no declarations for the adapter's ES module.
import createEndpoint from 'comlink/dist/esm/node-adapter.mjs';
import type { SpawnedWorker } from '../src/runtime/worker-handle.ts';

/** Node cannot send a file-backed Blob to a worker. */
export const CAN_CLONE_BLOBS = false;

const WORKER_PATH = './worker.js';

export function spawnWorker(script: URL = new URL(WORKER_PATH, import.meta.url)): SpawnedWorker {
  // The caller's Node flags, such as --input-type, need not apply to a worker's script.
  const worker = new Worker(script, { execArgv: [] });
  return {
    endpoint: createEndpoint(worker),
    onDeath(listener) {
      worker.on('error', (error) => listener(Error.isError(error) ? error.message : String(error)));
      worker.on('exit', (code) => listener(`exit code ${code}`));
    },
    terminate: () => void worker.terminate(),
  };
}
