import type { SpawnedWorker } from '../src/runtime/worker-handle.ts';
import { watchLivenessLock } from './liveness-lock.ts';
import { startWorker } from './start-worker.ts';

export const CAN_CLONE_BLOBS = true;

export function spawnWorker(): SpawnedWorker {
  const worker = startWorker();
  return {
    endpoint: worker,
    onDeath(listener) {
      worker.addEventListener('error', (event) => listener(event.message || 'it could not be started'));
      worker.addEventListener('messageerror', () => listener('its reply could not be read'));
      watchLivenessLock(worker, () => listener('the browser ended it'));
    },
    terminate: () => worker.terminate(),
  };
}
