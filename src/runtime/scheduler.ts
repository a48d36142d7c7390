import { clamp } from 'es-toolkit';
import type { JobContext } from './pool.ts';

type StreamingJob<Inputs, Result> = (inputs: Inputs, context: JobContext<Result>) => Promise<Result>;

const TIME_SLICE_MS = 30;
/** The maximum fraction of the elapsed time spent creating and emitting partial results. */
const MAX_DUTY_CYCLE = 0.1;
/** The interval between redraws: a fraction of the job's elapsed time, clamped. */
const REDRAW_INTERVAL = { fraction: 1 / 6, minMs: 50, maxMs: 500 };

/** Iterates over `items`, yielding to the event loop whenever the consumer has run for `TIME_SLICE_MS`. */
export async function* iterateCooperatively<T>(items: Iterable<T>, signal?: AbortSignal): AsyncGenerator<T> {
  let sliceStart = performance.now();
  for (const item of items) {
    yield item;
    if (performance.now() - sliceStart < TIME_SLICE_MS) continue;
    await new Promise((resolve) => setTimeout(resolve));
    signal?.throwIfAborted();
    sliceStart = performance.now();
  }
}

/**
 * Returns a function that passes `create()` to `onPartial` at most once per interval. A call within the interval is
 * dropped without running `create`. If `trailingSignal` is given, the latest such call runs at the end of the
 * interval instead, unless the signal aborts first.
 */
export function createThrottle<Result>(
  onPartial: ((partial: Result) => void) | undefined,
  intervalMs: number | (() => number),
  trailingSignal?: AbortSignal,
): (create: () => Result) => void {
  if (!onPartial) return () => {};
  let dueTime = 0;
  let timer: ReturnType<typeof setTimeout> | undefined;
  trailingSignal?.addEventListener('abort', () => clearTimeout(timer));
  const emit = (create: () => Result): void => {
    const start = performance.now();
    onPartial(create());
    const minIntervalMs = typeof intervalMs === 'number' ? intervalMs : intervalMs();
    dueTime = start + Math.max(minIntervalMs, (performance.now() - start) / MAX_DUTY_CYCLE);
  };
  return (create) => {
    clearTimeout(timer);
    const delayMs = dueTime - performance.now();
    if (delayMs <= 0) emit(create);
    else if (trailingSignal) timer = setTimeout(emit, delayMs, create);
  };
}

/** Throttles `runJob` at a growing interval: late partial results change little, and redraws slow the workers. */
export function throttlePartialResults<Inputs, Result>(
  runJob: StreamingJob<Inputs, Result>,
): StreamingJob<Inputs, Result> {
  return (inputs, context) => {
    const start = performance.now();
    const { fraction, minMs, maxMs } = REDRAW_INTERVAL;
    const getIntervalMs = (): number => clamp(fraction * (performance.now() - start), minMs, maxMs);
    const controller = new AbortController();
    const emit = createThrottle(context.onPartial, getIntervalMs, controller.signal);
    const onPartial = (partial: Result): void => emit(() => partial);
    return runJob(inputs, { ...context, onPartial }).finally(() => controller.abort());
  };
}
