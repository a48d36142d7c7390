import { range, sum } from 'd3-array';
import { Refusal } from '../../common/finding.ts';
import { MIN_POOL_RATIO } from '../../engine/diagnosis/resampling.ts';
import type { Resampling } from '../../engine/diagnosis/result.ts';
import { detectFrequency } from '../../engine/panel/calendar.ts';
import type { Market } from '../../engine/panel/market.ts';
import { getWindowLength } from '../../engine/windows/panel-window.ts';
import { describeShortPool } from '../../presentation/diagnosis/findings.ts';
import { DEFAULT_WINDOWS } from '../../settings/default-windows.ts';
import {
  resamplingSettings,
  type DiagnosisSettings,
  type ResamplingInput,
} from '../../settings/diagnosis.ts';
import { resolveSettings } from '../../settings/schema.ts';
import type { JobContext } from '../pool.ts';
import type { TaskArguments } from '../tasks.ts';
import { createMarketArguments, type MarketArguments } from './market-arguments.ts';

/** One pool's errors at several window lengths. */
export interface ResamplingStudy {
  /** Ascending by length. A length that the pool is too short for is left out. */
  lengths: Resampling[];
  /** The longest window that the pool allows. */
  maxWindow: number;
  elapsedMs: number;
}

/** Paths per task are about this over the window length squared: 25 at n = 63. */
const TASK_SIZE = 100_000;
const MAX_PATHS_PER_TASK = 200;

/** The Monte Carlo on the panel's own dates, by window length. A partial result has the shorter lengths. */
export async function runResamplingStudy(
  market: Market,
  input: ResamplingInput,
  context: JobContext<ResamplingStudy>,
): Promise<ResamplingStudy> {
  const { windows, ...settings } = resolveSettings(resamplingSettings, input);
  const { pool, signal, onProgress, onPartial } = context;
  await pool.prepare('diagnosis');
  const startTime = performance.now();
  const marketArguments = await createMarketArguments(market, settings);
  const poolRange = await pool.run('diagnosis.locatePool', [...marketArguments, settings], signal);
  const maxWindow = Math.floor(poolRange.dateCount / MIN_POOL_RATIO);
  const defaults = DEFAULT_WINDOWS[detectFrequency(market.panel.dates)].rolling.filter(
    (length) => length > settings.factors + 1,
  );
  const requested = [...new Set(windows ?? [...defaults, getWindowLength(market.panel, settings)])].sort(
    (a, b) => a - b,
  );
  const windowLengths = requested.filter((length) => length <= maxWindow);
  if (windowLengths.length === 0) throw new Refusal(describeShortPool(poolRange, requested[0]));

  const study: ResamplingStudy = { lengths: [], maxWindow, elapsedMs: 0 };
  const computeCost = (lengths: number[]): number => sum(lengths, (length) => length ** 2);
  for (const [i, windowLength] of windowLengths.entries()) {
    const resampling = await resampleWindow(marketArguments, settings, poolRange.dateCount, windowLength, {
      pool,
      signal,
      onProgress: ({ done, total, stage }) =>
        onProgress?.({
          done: computeCost(windowLengths.slice(0, i)) + (windowLength ** 2 * done) / total,
          total: computeCost(windowLengths),
          stage,
        }),
    });
    study.lengths = [...study.lengths, resampling];
    study.elapsedMs = performance.now() - startTime;
    if (i < windowLengths.length - 1) onPartial?.({ ...study });
  }
  return study;
}

export async function resampleWindow(
  marketArguments: MarketArguments,
  settings: DiagnosisSettings,
  poolDateCount: number,
  windowLength: number,
  { pool, signal, onProgress }: Omit<JobContext, 'onPartial'>,
): Promise<Resampling> {
  const batchSize = Math.min(Math.ceil(TASK_SIZE / windowLength ** 2), MAX_PATHS_PER_TASK);
  let done = 0;
  const batches = await pool.map(
    'diagnosis.resamplePanel',
    range(0, settings.paths, batchSize).map((first): TaskArguments<'diagnosis.resamplePanel'> => [
      ...marketArguments,
      settings,
      poolDateCount,
      windowLength,
      first,
      Math.min(batchSize, settings.paths - first),
    ]),
    {
      signal,
      onResult: ({ length }) =>
        onProgress?.({ done: (done += length), total: settings.paths, stage: 'resampled windows' }),
    },
  );
  return pool.run(
    'diagnosis.summarizeResampling',
    [...marketArguments, settings, poolDateCount, windowLength, batches.flat()],
    signal,
  );
}
