import { Refusal } from '../common/finding.ts';
import type { Audit } from '../engine/backtest/audit.ts';
import type { Backtest } from '../engine/backtest/result.ts';
import type { Market } from '../engine/panel/market.ts';
import type { LoadedMarket, Source } from '../io/loaded-market.ts';
import { InlinePool } from '../runtime/backtest/inline-pool.ts';
import { auditRebalance, createExportFiles } from '../runtime/backtest/replay.ts';
import { runBacktest } from '../runtime/backtest/run-backtest.ts';
import type { BacktestInput } from '../settings/backtest.ts';
import { adaptCustomModel, type CustomRiskModel } from './custom-model.ts';
import { withLoadedMarket, type Data } from './read-panel.ts';
import type { RunOptions } from './run.ts';

export interface BacktestRequest extends BacktestInput {
  /** A file of dated weights, traded beside the models. Its run comes first. */
  weights?: Source;
  /** Risk functions that compete with the built-in models. The backtest then runs on the calling thread. */
  customModels?: CustomRiskModel[];
}

/** Trades every chosen model, window and factor count on the same dates. */
export function backtest(
  data: Data,
  { weights, customModels, ...settings }: BacktestRequest = {},
  options: RunOptions = {},
): Promise<Backtest> {
  const inputs = { weights, customModels: customModels?.map(adaptCustomModel) };
  return withLoadedMarket(data, options, (loaded, context) => {
    const pool = customModels?.length ? new InlinePool(context.pool) : context.pool;
    return runBacktest(loaded, settings, { ...context, pool }, inputs);
  });
}

/** The first run's rebalance on `date`, or the latest before it, in full. */
export function backtestAudit(
  data: Data,
  result: Backtest,
  date: string,
  options: RunOptions = {},
): Promise<Audit> {
  return withLoadedMarket(data, options, (loaded, context) =>
    auditRebalance(getMatchingMarket(loaded, result), result, result.runs[0], date, context),
  );
}

/** The text of equity.csv, weights.csv, trades.csv, sector-weights.csv, settings.json and report.html, by name. */
export function backtestFiles(
  data: Data,
  result: Backtest,
  options: RunOptions = {},
): Promise<Record<string, string>> {
  return withLoadedMarket(data, options, async (loaded, context) => {
    const { renderBacktestReport } = await import('../presentation/backtest/report.ts');
    const files: Record<string, string> = {};
    const streams = createExportFiles(getMatchingMarket(loaded, result).panel, result, context);
    for (const [name, chunks] of Object.entries(streams))
      files[name] = (await Array.fromAsync(chunks)).join('');
    return { ...files, 'report.html': [...renderBacktestReport(result)].join('') };
  });
}

/** Trades are replayed on the data, so different data would silently give different trades. */
function getMatchingMarket({ market, hash }: LoadedMarket, result: Backtest): Market {
  if (hash === result.data.hash) return market;
  throw new Refusal({
    code: 'other-data',
    message: `data.hash (${hash}) differs from result.data.hash (${result.data.hash}).`,
    remedy: 'Pass the data that was passed to backtest().',
  });
}
