import { proxy, transfer, wrap, type Endpoint, type Remote } from 'comlink';
import { Refusal } from '../common/finding.ts';
import { isPanel, type Panel } from '../engine/panel/panel.ts';
import type { PanelReference, TaskModuleName, TaskOutcome, WorkerApi } from './tasks.ts';

export interface SpawnedWorker {
  endpoint: Endpoint;
  /** Calls back if the worker fails to start, throws outside a task or exits. */
  onDeath(listener: (reason: string) => void): void;
  terminate(): void;
}

const MAX_CACHED_PANELS = 2;
/** Copying this many values does not stall the page. */
const VALUES_PER_MESSAGE = 1 << 18;

/** One worker, and its cache of panel copies. */
export class WorkerHandle {
  alive = true;
  readonly #worker: SpawnedWorker;
  readonly #api: Remote<WorkerApi>;
  readonly #pendingRejects = new Set<(error: Refusal) => void>();
  /** Least recently used first. */
  #panelCache: { id: number; panel: WeakRef<Panel> }[] = [];
  #nextId = 0;

  constructor(worker: SpawnedWorker) {
    this.#worker = worker;
    this.#api = wrap<WorkerApi>(worker.endpoint);
    worker.onDeath((reason) => this.stop(reason));
  }

  hasPanel(panel: Panel): boolean {
    return this.#panelCache.some((entry) => entry.panel.deref() === panel);
  }

  prepare(moduleName: TaskModuleName): Promise<void> {
    return this.#rejectOnExit(this.#api.prepare(moduleName));
  }

  async run(name: string, args: unknown[]): Promise<unknown> {
    const messageArgs: unknown[] = [];
    for (const arg of args) {
      if (isPanel(arg)) messageArgs.push(await this.#cachePanel(arg));
      else messageArgs.push(typeof arg === 'function' ? proxy(arg) : arg);
    }
    const outcome = await this.#rejectOnExit<TaskOutcome>(this.#api.run(name, ...messageArgs));
    if ('finding' in outcome) throw new Refusal(outcome.finding);
    return outcome.value;
  }

  stop(reason: string): void {
    if (!this.alive) return;
    this.alive = false;
    this.#worker.terminate();
    for (const reject of this.#pendingRejects) reject(createWorkerDiedError(reason));
  }

  async #cachePanel(panel: Panel): Promise<PanelReference> {
    const entry = this.#panelCache.find((cached) => cached.panel.deref() === panel) ?? {
      id: await this.#sendPanel(panel),
      panel: new WeakRef(panel),
    };
    this.#panelCache = [...this.#panelCache.filter((cached) => cached !== entry), entry];
    return { cachedPanelId: entry.id };
  }

  async #sendPanel({ values, ...metadata }: Panel): Promise<number> {
    const retained = this.#panelCache.filter((cached) => cached.panel.deref()).slice(1 - MAX_CACHED_PANELS);
    const evicted = this.#panelCache.filter((cached) => !retained.includes(cached));
    this.#panelCache = retained;
    for (const { id } of evicted) await this.#rejectOnExit(this.#api.releasePanel(id));

    const id = this.#nextId++;
    await this.#rejectOnExit(this.#api.allocatePanel(id, metadata));
    // One buffer is transferred back and forth: allocating costs several times as much as copying.
    let buffer = new ArrayBuffer(8 * Math.min(values.length, VALUES_PER_MESSAGE));
    for (let offset = 0; offset < values.length; offset += VALUES_PER_MESSAGE) {
      const chunk = new Float64Array(buffer, 0, Math.min(values.length - offset, VALUES_PER_MESSAGE));
      chunk.set(values.subarray(offset, offset + chunk.length));
      buffer = await this.#rejectOnExit(this.#api.fillPanel(id, offset, transfer(chunk, [buffer])));
    }
    return id;
  }

  /** A Comlink call to a dead worker never settles by itself. */
  #rejectOnExit<T>(call: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (!this.alive) return reject(createWorkerDiedError('it was stopped'));
      this.#pendingRejects.add(reject);
      call.then(resolve, reject).finally(() => this.#pendingRejects.delete(reject));
    });
  }
}

function createWorkerDiedError(reason: string): Refusal {
  return new Refusal({
    code: 'worker-died',
    message: `A worker terminated before its task finished (${reason}).`,
    remedy: 'Your data are untouched: run it again, with smaller settings if memory is short.',
  });
}
