import { isPanel } from '../engine/panel/panel.ts';
import type { TaskArguments, TaskModuleName, TaskName, TaskResult } from './tasks.ts';
import { WorkerHandle, type SpawnedWorker } from './worker-handle.ts';

export interface Progress {
  done: number;
  total: number;
  /** What is being counted or done, such as "paths". */
  stage: string;
}

/** The last argument of every job. A job splits its work into short tasks, and does no heavy work itself. */
export interface JobContext<Partial = never> {
  pool: Pool;
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** The result so far, for jobs that stream. */
  onPartial?: (partial: Partial) => void;
}

interface TaskRequest extends Omit<PromiseWithResolvers<unknown>, 'promise'> {
  name: string;
  args: unknown[];
  signal?: AbortSignal;
}

export const MAX_WORKER_COUNT = 64;
/** Each worker costs memory and start-up time. */
const DEFAULT_MAX_WORKER_COUNT = 8;

/** How long a cancelled task may run before its worker is terminated. */
const CANCEL_TIMEOUT_MS = 500;
/** Limits how many workers get a copy of one panel, by the copies' total size. */
const MAX_PANEL_COPY_BYTES = 512 * 2 ** 20;
const CLOSED_MESSAGE = 'The worker pool is closed.';

export function getDefaultThreadCount(): number {
  return Math.min(navigator.hardwareConcurrency || 2, DEFAULT_MAX_WORKER_COUNT);
}

/** Runs tasks on up to `size` workers, started when first needed and replaced if they die. */
export class Pool {
  readonly size: number;
  readonly #spawn: () => SpawnedWorker;
  readonly #running = new Map<WorkerHandle, TaskRequest>();
  #workers: WorkerHandle[] = [];
  #queue: TaskRequest[] = [];
  #closed = false;

  constructor(spawn: () => SpawnedWorker, size: number) {
    this.#spawn = spawn;
    this.size = size;
  }

  /** Starts every worker and loads a task module, so that a job need not wait for them. */
  async prepare(moduleName: TaskModuleName): Promise<void> {
    this.#assertOpen();
    while (this.#listLiveWorkers().length < this.size) this.#startWorker();
    // A busy worker would keep the job waiting; it loads the code with its first task instead.
    await Promise.all(this.#listIdleWorkers().map((worker) => worker.prepare(moduleName)));
  }

  /**
   * Runs one task. Among `args` (not nested inside them), a panel is copied to each worker only once, and a
   * function is called back on this thread, but never once the task has settled. Aborting `signal` rejects at once,
   * with its reason.
   */
  run<Name extends TaskName>(
    name: Name,
    args: TaskArguments<Name>,
    signal?: AbortSignal,
  ): Promise<TaskResult<Name>> {
    let onAbort = (): void => {};
    const result = new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      this.#assertOpen();
      const request = createTaskRequest({ name, args, signal, resolve, reject });
      onAbort = () => this.#cancelTask(request);
      signal?.addEventListener('abort', onAbort);
      this.#queue.push(request);
      this.#dispatchQueue();
    });
    return result.finally(() => signal?.removeEventListener('abort', onAbort)) as Promise<TaskResult<Name>>;
  }

  /**
   * Runs a task once for each argument list, queueing only `size` + 1 at a time so that other jobs are not starved.
   * `onResult` receives results as they arrive; the array is in the order given. One failure stops the rest.
   */
  async map<Name extends TaskName>(
    name: Name,
    argumentLists: readonly TaskArguments<Name>[],
    options: { signal?: AbortSignal; onResult?: (result: TaskResult<Name>, index: number) => void } = {},
  ): Promise<TaskResult<Name>[]> {
    const { signal, onResult } = options;
    const results: TaskResult<Name>[] = [];
    let nextIndex = 0;
    let failed = false;
    const drainQueue = async (): Promise<void> => {
      while (nextIndex < argumentLists.length && !failed) {
        const index = nextIndex++;
        results[index] = await this.run(name, argumentLists[index], signal);
        if (!failed && !signal?.aborted) onResult?.(results[index], index);
      }
    };
    try {
      // One more than the workers, so that none idles while `onResult` runs.
      await Promise.all(Array.from({ length: this.size + 1 }, drainQueue));
    } catch (error) {
      failed = true;
      throw error;
    }
    signal?.throwIfAborted();
    return results;
  }

  close(): void {
    this.#closed = true;
    for (const request of this.#queue.splice(0)) request.reject(new Error(CLOSED_MESSAGE));
    for (const worker of this.#workers) worker.stop('the pool was closed');
  }

  #dispatchQueue(): void {
    for (const request of [...this.#queue]) {
      if (this.#running.size >= this.size) return;
      const worker = this.#selectWorker(request);
      if (worker) this.#startTask(request, worker);
    }
  }

  #selectWorker({ args }: TaskRequest): WorkerHandle | undefined {
    const idleWorkers = this.#listIdleWorkers();
    const panel = args.find(isPanel);
    if (panel) {
      const workersWithPanel = this.#listLiveWorkers().filter(
        (worker) => worker.hasPanel(panel) || this.#running.get(worker)?.args.includes(panel),
      );
      const idleWithPanel = idleWorkers.find((worker) => workersWithPanel.includes(worker));
      const maxCopyCount = Math.max(1, Math.floor(MAX_PANEL_COPY_BYTES / panel.values.byteLength));
      if (idleWithPanel || workersWithPanel.length >= maxCopyCount) return idleWithPanel;
    }
    return idleWorkers[0] ?? this.#startWorker();
  }

  #startTask(request: TaskRequest, worker: WorkerHandle): void {
    this.#queue = this.#queue.filter((queued) => queued !== request);
    this.#running.set(worker, request);
    const releaseWorker = (): void => {
      this.#running.delete(worker);
      this.#dispatchQueue();
    };
    worker.run(request.name, request.args).finally(releaseWorker).then(request.resolve, request.reject);
  }

  #cancelTask(request: TaskRequest): void {
    request.reject(request.signal?.reason);
    this.#queue = this.#queue.filter((queued) => queued !== request);
    for (const [worker, running] of this.#running) {
      if (running !== request) continue;
      const stopIfRunning = () => this.#running.get(worker) === request && worker.stop('it was cancelled');
      setTimeout(stopIfRunning, CANCEL_TIMEOUT_MS);
    }
  }

  #assertOpen(): void {
    if (this.#closed) throw new Error(CLOSED_MESSAGE);
  }

  #listIdleWorkers(): WorkerHandle[] {
    return this.#listLiveWorkers().filter((worker) => !this.#running.has(worker));
  }

  #listLiveWorkers(): WorkerHandle[] {
    return (this.#workers = this.#workers.filter((worker) => worker.alive));
  }

  #startWorker(): WorkerHandle {
    const worker = new WorkerHandle(this.#spawn());
    this.#workers.push(worker);
    return worker;
  }
}

/** Each callback has its own message port, so a call can arrive after the task's result. Such calls are dropped. */
function createTaskRequest({ args, resolve, reject, ...request }: TaskRequest): TaskRequest {
  let isSettled = false;
  const guardCallback = (arg: unknown): unknown =>
    typeof arg === 'function' ? (...values: unknown[]) => (isSettled ? undefined : arg(...values)) : arg;
  return {
    ...request,
    args: args.map(guardCallback),
    resolve(value) {
      isSettled = true;
      resolve(value);
    },
    reject(error) {
      isSettled = true;
      reject(error);
    },
  };
}
