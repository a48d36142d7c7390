import type { Book, Holding } from '../engine/portfolio/holdings.ts';
import type { TradePlan } from '../engine/portfolio/trade-plan.ts';
import { listTradeFiles } from '../io/export/trade-files.ts';
import { runTrades } from '../runtime/portfolio/trades.ts';
import type { TradeInput } from '../settings/trades.ts';
import { withLoadedMarket, type Data } from './read-panel.ts';
import type { RunOptions } from './run.ts';

type OptimizeRequest = TradeInput & { holdings?: Book | Holding[] };

/** The minimum-variance target after the last close, and the orders that reach it from `holdings`, or from cash. */
export function optimize(
  data: Data,
  { holdings, ...settings }: OptimizeRequest = {},
  options: RunOptions<TradePlan> = {},
): Promise<TradePlan> {
  return withLoadedMarket(data, options, (loaded, context) => runTrades(loaded, holdings, settings, context));
}

/** The files of `eigenfloor optimize --export` as text, by file name. */
export function optimizeFiles(
  data: Data,
  { holdings, ...settings }: OptimizeRequest = {},
  options: RunOptions<TradePlan> = {},
): Promise<Record<string, string>> {
  return withLoadedMarket(data, options, async (loaded, context) =>
    listTradeFiles(await runTrades(loaded, holdings, settings, context), loaded),
  );
}
