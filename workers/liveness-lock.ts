// No event reports that a worker has terminated, but a Web Lock that it holds is then released.
// Locks need a secure context, so over plain HTTP and from file:// only a worker's errors are detected.

/** In the worker. */
export function acquireLivenessLock(): void {
  const lockName = `eigenfloor-worker-${Math.random()}`;
  const holdLock = (): Promise<never> => new Promise(() => self.postMessage({ lockName }));
  navigator.locks?.request(lockName, holdLock).catch(() => {});
}

/** In the page. */
export function watchLivenessLock(worker: Worker, onRelease: () => void): void {
  worker.addEventListener('message', ({ data }: MessageEvent<{ lockName?: string }>) => {
    if (data?.lockName) navigator.locks.request(data.lockName, onRelease).catch(() => {});
  });
}
