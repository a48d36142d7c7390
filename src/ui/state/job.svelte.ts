import { untrack } from 'svelte';
import { convertErrorToFinding, type Finding } from '../../common/finding.ts';
import type { JobContext, Progress } from '../../runtime/pool.ts';
import { memoizeByDeepEquality } from './deep-equal.ts';
import { pool } from './pool.ts';

export type JobStatus = 'idle' | 'running' | 'done' | 'failed' | 'cancelled';

type JobFunction<Inputs, Result, Partial> = (inputs: Inputs, context: JobContext<Partial>) => Promise<Result>;

interface JobRun<Inputs, Result, Partial> {
  request: { inputs: Inputs };
  status: JobStatus;
  result?: Result;
  partial?: Partial;
  progress?: Progress;
  remainingMs?: number;
  error?: Finding;
}

/** The remaining time is estimated only after a stage has run this long. */
const MIN_ESTIMATE_ELAPSED_MS = 700;

/**
 * Calls `runJob` whenever the content of `getInputs()` changes, cancelling the previous run; undefined runs nothing.
 * Inputs go to workers, so they must be plain: `$state.raw`, not `$state`. Call during component initialisation.
 */
export function createJob<Inputs, Result, Partial = Result>(
  getInputs: () => Inputs | undefined,
  runJob: JobFunction<Inputs, Result, Partial>,
): Job<Inputs, Result, Partial> {
  return new Job(getInputs, runJob);
}

/** Every public field but `previous` belongs to the current inputs. */
export class Job<Inputs = unknown, Result = unknown, Partial = Result> {
  #getInputs = (): Inputs | undefined => undefined;
  #attempt = $state(0);
  #run = $state.raw<JobRun<Inputs, Result, Partial>>();
  #lastValue = $state.raw<{ inputs: Inputs; value: Result | Partial }>();
  #cancelRun = (): void => {};

  readonly inputs = $derived.by(memoizeByDeepEquality(() => this.#getInputs()));
  #request = $derived(
    this.inputs === undefined ? undefined : { inputs: this.inputs, attempt: this.#attempt },
  );
  #current = $derived(this.#run?.request === this.#request ? this.#run : undefined);
  readonly status: JobStatus = $derived(this.#current?.status ?? (this.#request ? 'running' : 'idle'));
  readonly result = $derived(this.#current?.result);
  /** The result or, until it is available, the latest partial result. */
  readonly latest: Result | Partial | undefined = $derived(this.result ?? this.#current?.partial);
  /** The previous run's value, until the current run has one. It must be displayed as stale. */
  readonly previous = $derived(
    this.status === 'running' && this.latest === undefined ? this.#lastValue : undefined,
  );
  readonly progress = $derived(this.#current?.progress);
  readonly remainingMs = $derived(this.#current?.remainingMs);
  readonly error = $derived(this.#current?.error);
  readonly cancel = (): void => this.#cancelRun();
  readonly restart = (): void => void this.#attempt++;

  constructor(getInputs: () => Inputs | undefined, runJob: JobFunction<Inputs, Result, Partial>) {
    this.#getInputs = getInputs;
    const onChange = (run: JobRun<Inputs, Result, Partial>): void => {
      this.#run = run;
      const value = run.result ?? run.partial;
      if (value !== undefined) this.#lastValue = { inputs: run.request.inputs, value };
      else if (run.status !== 'running') this.#lastValue = undefined;
    };
    $effect(() => {
      const request = this.#request;
      if (!request) return void (this.#run = this.#lastValue = undefined);
      const { abort, cancel } = untrack(() => startRun({ request, status: 'running' }, runJob, onChange));
      this.#cancelRun = cancel;
      return abort;
    });
  }
}

/** Calls `onChange` when the run ends and, with progress, at most once per animation frame. */
function startRun<Inputs, Result, Partial>(
  state: JobRun<Inputs, Result, Partial>,
  runJob: JobFunction<Inputs, Result, Partial>,
  onChange: (run: typeof state) => void,
): { abort(): void; cancel(): void } {
  const controller = new AbortController();
  const { signal } = controller;
  let stage = { name: '', startTime: 0, done: 0 };
  let frame = 0;

  const publishState = (): void => {
    frame = 0;
    onChange(state);
  };
  const updateState = (changes: Omit<typeof state, 'request' | 'status'>): void => {
    if (signal.aborted) return;
    state = { ...state, ...changes };
    frame ||= requestAnimationFrame(publishState);
  };
  const abortRun = (): void => {
    cancelAnimationFrame(frame);
    controller.abort();
  };
  const finishRun = (changes: Omit<typeof state, 'request'>): void => {
    if (signal.aborted) return;
    abortRun();
    state = { ...state, ...changes, remainingMs: undefined };
    publishState();
  };
  const onProgress = (progress: Progress): void => {
    const now = performance.now();
    if (progress.stage !== stage.name) stage = { name: progress.stage, startTime: now, done: progress.done };
    const [elapsed, done] = [now - stage.startTime, progress.done - stage.done];
    const canEstimate = elapsed > MIN_ESTIMATE_ELAPSED_MS && done > 0;
    const remainingMs = canEstimate ? (elapsed / done) * (progress.total - progress.done) : undefined;
    updateState({ progress, remainingMs });
  };
  const onPartial = (partial: Partial): void => updateState({ partial });

  Promise.try(runJob, state.request.inputs, { pool, signal, onProgress, onPartial }).then(
    (result) => finishRun({ status: 'done', result, partial: undefined }),
    (error) => finishRun({ status: 'failed', error: convertErrorToFinding(error), partial: undefined }),
  );
  return { abort: abortRun, cancel: () => finishRun({ status: 'cancelled' }) };
}
