import { sum } from 'd3-array';
import type { ChunkResult } from '../../engine/diagnosis/rolling.ts';
import { checkRollingRange, planRolling } from '../../engine/diagnosis/rolling-plan.ts';
import { summarizeRolling, type RollingDiagnosis } from '../../engine/diagnosis/rolling-result.ts';
import type { Market } from '../../engine/panel/market.ts';
import { getCentring } from '../../engine/windows/panel-window.ts';
import {
  describeEmptyStudy,
  describeSkippedWindows,
  describeUnfilledWindows,
} from '../../presentation/diagnosis/findings.ts';
import { createRefusal } from '../../presentation/errors.ts';
import { rollingSettings, type RollingInput } from '../../settings/diagnosis.ts';
import { resolveSettings } from '../../settings/schema.ts';
import type { JobContext } from '../pool.ts';
import { createThrottle } from '../scheduler.ts';
import type { TaskArguments } from '../tasks.ts';
import { createMarketArguments } from './market-arguments.ts';

/** Partial results come at most this often, since each one redraws every chart. */
const PARTIAL_INTERVAL_MS = 150;

/** Floors and checks through time. A partial result is the study up to some date. */
export async function runRollingDiagnosis(
  market: Market,
  input: RollingInput,
  { pool, signal, onProgress, onPartial }: JobContext<RollingDiagnosis>,
): Promise<RollingDiagnosis> {
  const settings = resolveSettings(rollingSettings, input);
  await pool.prepare('diagnosis');
  const start = performance.now();
  const { panel } = market;
  const marketArguments = await createMarketArguments(market, settings);
  const { windows, chunks } = planRolling(panel, settings);

  const createResult = (parts: ChunkResult[]): RollingDiagnosis => {
    const series = windows.map((window) => {
      const points = parts.flatMap((part) => part.points.filter((point) => point.window === window));
      return { window, points, summaries: summarizeRolling(points) };
    });
    return {
      centring: getCentring(settings),
      series,
      ...describeSkippedWindows(parts.flatMap((part) => part.skipped)),
      settings,
      elapsedMs: performance.now() - start,
    };
  };

  const received: ChunkResult[] = [];
  let done = 0;
  const emitPartial = createThrottle(onPartial, PARTIAL_INTERVAL_MS);
  const parts = await pool.map(
    'diagnosis.diagnoseChunk',
    chunks.map((chunk): TaskArguments<'diagnosis.diagnoseChunk'> => [
      ...marketArguments,
      windows,
      chunk,
      settings,
    ]),
    {
      signal,
      onResult(part, index) {
        received[index] = part;
        while (received[done]) done++;
        onProgress?.({ done, total: chunks.length, stage: 'windows' });
        if (done > 0 && done < chunks.length) emitPartial(() => createResult(received.slice(0, done)));
      },
    },
  );

  const result = createResult(parts);
  if (sum(parts, ({ points }) => points.length) === 0) {
    const last = result.skipped.findLast(({ window }) => window === windows[0]);
    const fixes = await pool.run(
      'diagnosis.findRollingFixes',
      [...marketArguments, settings, windows[0]],
      signal,
    );
    throw createRefusal(describeEmptyStudy(last ?? checkRollingRange(panel, settings, windows[0])), fixes);
  }
  const unfilled = result.series.filter(({ points }) => points.length === 0).map(({ window }) => window);
  if (unfilled.length > 0) result.findings.push(describeUnfilledWindows(unfilled));
  return result;
}
