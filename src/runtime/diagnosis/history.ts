import { Refusal } from '../../common/finding.ts';
import { MIN_POOL_RATIO } from '../../engine/diagnosis/resampling.ts';
import type { Diagnosis, PanelHistory } from '../../engine/diagnosis/result.ts';
import type { Market } from '../../engine/panel/market.ts';
import { getWindowLength } from '../../engine/windows/panel-window.ts';
import type { HistoryNeeded } from '../../engine/simulation/studies.ts';
import type { DiagnosisSettings } from '../../settings/diagnosis.ts';
import { resolveSettings } from '../../settings/schema.ts';
import { SIMULATION_LIMITS } from '../../settings/simulation-design.ts';
import { historySettings, type HistoryInput } from '../../settings/simulation-studies.ts';
import type { JobContext } from '../pool.ts';
import { requireDirection, runHistoryNeeded, searchHistory } from '../simulation/studies.ts';
import { createMarketArguments } from './market-arguments.ts';
import { resampleWindow } from './resample.ts';

/** Few, because long histories of a large panel are slow to fit. The answer carries its standard error. */
const HISTORY_PATH_COUNT = 60;

/**
 * The dates that this panel would need to bring a direction's whole error under an angle. Resampling answers if the
 * pool is long enough. Otherwise a simulation does, unless resampling has already measured its answer to be too short.
 */
export async function runPanelHistory(
  market: Market,
  { calibration, settings }: Pick<Diagnosis, 'calibration' | 'settings'>,
  input: HistoryInput,
  context: JobContext<PanelHistory>,
): Promise<PanelHistory> {
  const target = resolveSettings(historySettings, {
    ...input,
    direction: input.direction ?? Math.min(settings.factors, SIMULATION_LIMITS.factors),
  });
  requireDirection(target.direction, settings.factors);
  const createContext = (source: PanelHistory['source']): JobContext<HistoryNeeded> => ({
    ...context,
    onPartial: (partial) => context.onPartial?.({ ...partial, source }),
  });
  const resampled = await resampleHistory(market, settings, target, createContext('resampling'));
  if (resampled && (resampled.dates !== null || !calibration)) return { ...resampled, source: 'resampling' };
  if (!calibration) {
    throw new Refusal({
      code: 'cannot-simulate',
      message: `This window cannot be simulated: that needs at most ${SIMULATION_LIMITS.factors} factors and a non-zero specific variance.`,
      remedy: 'Use fewer factors.',
    });
  }
  const model = { ...calibration, paths: HISTORY_PATH_COUNT };
  const simulated = await runHistoryNeeded(model, target, createContext('simulation'));
  return resampled?.points.some(({ dates }) => dates >= (simulated.dates ?? Infinity))
    ? { ...resampled, source: 'resampling' }
    : { ...simulated, source: 'simulation' };
}

/** Undefined if resampling is off, or the pool is too short or cannot be decomposed. */
async function resampleHistory(
  market: Market,
  settings: DiagnosisSettings,
  target: Pick<HistoryNeeded, 'direction' | 'angle'>,
  context: JobContext<HistoryNeeded>,
): Promise<HistoryNeeded | undefined> {
  if (settings.paths === 0) return undefined;
  const marketArguments = await createMarketArguments(market, settings);
  const { dateCount: poolDateCount, assetCount } = await context.pool.run(
    'diagnosis.locatePool',
    [...marketArguments, settings],
    context.signal,
  );
  const first = getWindowLength(market.panel, settings);
  const max = Math.floor(poolDateCount / MIN_POOL_RATIO);
  if (first > max) return undefined;
  const paths = HISTORY_PATH_COUNT;
  try {
    return await searchHistory(
      { ...target, assets: assetCount, paths },
      { first, min: settings.factors + 2, max },
      async (dateCount, step) =>
        (await resampleWindow(marketArguments, { ...settings, paths }, poolDateCount, dateCount, step))
          .factors,
      context,
    );
  } catch (error) {
    if (error instanceof Refusal && error.finding.code === 'rank-too-low') return undefined;
    throw error;
  }
}
