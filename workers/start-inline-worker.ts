import InlineWorker from './browser.ts?worker&inline';

/** Replaces start-worker.ts in the single-file build. */
export function startWorker(): Worker {
  return new InlineWorker();
}
