import type { Market } from '../../engine/panel/market.ts';
import type { ParsedHoldings } from '../../io/weights/read-weights.ts';
import type { JobContext } from '../../runtime/pool.ts';
import { createExampleHoldings } from '../../runtime/portfolio/risk.ts';
import type { ModelInput } from '../../settings/portfolio.ts';
import type { HoldingsRequest } from './holdings-store.svelte.ts';

interface ReadOptions {
  /** Chooses a column of share counts over one of weights or amounts. */
  prefersShares?: boolean;
}

/** The user's holdings or, if `request` is undefined, an example from the securities that `settings` select. */
export function loadHoldings(
  request: HoldingsRequest | undefined,
  market: Market,
  settings: ModelInput,
  context: JobContext,
  options?: ReadOptions,
): Promise<ParsedHoldings> {
  return request
    ? readHoldingsInWorker(request, market, context, options)
    : createExampleHoldings(market, settings, context);
}

export function readHoldingsInWorker(
  { source, answers }: HoldingsRequest,
  { panel }: Market,
  { pool, signal }: JobContext,
  { prefersShares }: ReadOptions = {},
): Promise<ParsedHoldings> {
  return pool.run('diagnosis.readHoldings', [source, answers, panel.assets, prefersShares], signal);
}

/** Prefers a column that is headed as a benchmark's, so that one file can hold both. */
export function readBenchmarkInWorker(
  { source, answers }: HoldingsRequest,
  { panel }: Market,
  { pool, signal }: JobContext,
): Promise<ParsedHoldings> {
  return pool.run('diagnosis.readBenchmarkWeights', [source, answers, panel.assets], signal);
}
