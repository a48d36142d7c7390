import { CAN_CLONE_BLOBS } from '#platform';
import type { Universe } from '../engine/panel/market.ts';
import type { PanelArrays } from '../io/in-memory-market.ts';
import type { LoadedMarket, MarketFiles, Source } from '../io/loaded-market.ts';
import { runImport, runSynthetic } from '../runtime/data/load-market.ts';
import type { JobContext } from '../runtime/pool.ts';
import type { ImportInput } from '../settings/import.ts';
import { withWorkers, type RunOptions } from './run.ts';
import { takeSnapshot } from './snapshot.ts';

export interface MarketArrays extends PanelArrays {
  universe?: Universe;
}

/** The result of `readPanel`, or plain arrays, which are screened with the defaults. */
export type Data = LoadedMarket | MarketArrays;

/** Reads and screens one file, several, files with their side files, or plain arrays. */
export function readPanel(
  input: Source | Source[] | MarketFiles | MarketArrays,
  settings: ImportInput = {},
  options: RunOptions = {},
): Promise<LoadedMarket> {
  return withWorkers(options, (context) => {
    if ('rows' in input) return readArrays(input, settings, context);
    return runImport(
      'prices' in input ? input : { prices: [input].flat() },
      settings,
      context,
      CAN_CLONE_BLOBS,
    );
  });
}

/** The lab's synthetic market, with a universe and a benchmark. */
export function syntheticPanel(seed = 1, options: RunOptions = {}): Promise<LoadedMarket> {
  return withWorkers(options, (context) => runSynthetic(seed, context));
}

export function withLoadedMarket<Result, Partial>(
  data: Data,
  options: RunOptions<Partial>,
  job: (loaded: LoadedMarket, context: JobContext<Partial>) => Promise<Result>,
): Promise<Result> {
  return withWorkers(options, async (context) =>
    job('market' in data ? takeSnapshot(data, context.pool) : await readArrays(data, {}, context), context),
  );
}

function readArrays(
  { dates, assets, rows, kind, universe }: MarketArrays,
  settings: ImportInput,
  { pool, signal }: JobContext,
): Promise<LoadedMarket> {
  return pool.run('data.loadArrays', [{ dates, assets, rows, kind }, universe, settings], signal);
}
