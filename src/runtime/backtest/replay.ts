// Jobs that replay a finished backtest's trades, since its result keeps only totals.

import { Refusal } from '../../common/finding.ts';
import { listUniverseExclusions, type Audit } from '../../engine/backtest/audit.ts';
import type { PortfolioState } from '../../engine/backtest/execution/portfolio-state.ts';
import type { Backtest, Run } from '../../engine/backtest/result.ts';
import type { Market } from '../../engine/panel/market.ts';
import type { Panel } from '../../engine/panel/panel.ts';
import { formatEquityCsv } from '../../io/export/backtest-equity.ts';
import { formatSettingsJson } from '../../io/export/backtest-json.ts';
import { formatSectorWeightsCsv } from '../../io/export/backtest-sectors.ts';
import { describeAudit } from '../../presentation/backtest/findings.ts';
import type { JobContext } from '../pool.ts';
import { createScheduler, executeChunks, splitIntoChunks } from './stages.ts';

export type TextChunks = Iterable<string> | AsyncIterable<string>;

/** About a megabyte of text. */
const MAX_WEIGHTS_PER_TEXT_CHUNK = 15_000;

/** The rebalance scheduled on `date`, executed or skipped, or else the latest before it. */
export async function auditRebalance(
  market: Market,
  { settings, overrides, dates }: Backtest,
  run: Run,
  date: string,
  context: JobContext,
): Promise<Audit> {
  const { panel, universe } = market;
  const options = { ...settings, overrides };
  const scheduled = listScheduledRebalances(run);
  const dateIndex = scheduled.findLast((rebalance) => rebalance.date <= date)?.row;
  if (dateIndex === undefined) {
    const message = `There is no rebalance on or before ${date}: the first is on ${scheduled[0].date}.`;
    throw new Refusal({ code: 'no-such-rebalance', message });
  }
  const startIndex = panel.dates.indexOf(dates[0]);
  const earlier = run.rebalances.filter(({ row }) => row <= dateIndex);
  const chunks = dateIndex < startIndex ? [] : splitIntoChunks(earlier, startIndex, dateIndex + 1);
  const lastChunk = chunks.pop();
  const { portfolio } = await executeChunks(panel, options, chunks, context);
  const [rebalance] = await createScheduler(market, settings)([dateIndex]);
  const audit = await context.pool.run(
    'backtest.auditChunk',
    [panel, options, run.window, rebalance, lastChunk && { ...lastChunk, portfolio }],
    context.signal,
  );
  // Neither the screens nor the universe apply to a file's weights.
  if (run.model === 'weights') return describeAudit({ ...audit, leftOut: [] });
  const exclusions = universe ? listUniverseExclusions(universe, audit.date, panel.assets, settings) : [];
  return describeAudit({ ...audit, leftOut: audit.leftOut.concat(exclusions) });
}

/** Executed and skipped rebalances, in date order. */
export function listScheduledRebalances({
  rebalances,
  skipped,
}: Run): (Run['rebalances'][0] | Run['skipped'][0])[] {
  return [...rebalances, ...skipped].sort((a, b) => a.row - b.row);
}

/** The first run's tables and its settings, by file name. The long tables are generated as they are read. */
export function createExportFiles(
  panel: Panel,
  backtest: Backtest,
  { pool, signal, onProgress }: JobContext,
): Record<string, TextChunks> {
  const { settings, overrides, dates, runs } = backtest;
  const startIndex = panel.dates.indexOf(dates[0]);
  const chunks = splitIntoChunks(
    runs[0].rebalances,
    startIndex,
    startIndex + dates.length,
    MAX_WEIGHTS_PER_TEXT_CHUNK,
  );
  const reportProgress = (done: number): void =>
    onProgress?.({ done, total: 2 * chunks.length, stage: 'export' });

  async function* generateWeights(): AsyncGenerator<string> {
    for (const [i, chunk] of chunks.entries()) {
      yield await pool.run('backtest.formatWeightLines', [panel, chunk, i === 0], signal);
      reportProgress(i + 1);
    }
  }

  async function* generateTrades(): AsyncGenerator<string> {
    let portfolio: PortfolioState | undefined;
    for (const [i, chunk] of chunks.entries()) {
      const result = await pool.run(
        'backtest.formatTradeLines',
        [panel, { ...settings, overrides }, { ...chunk, portfolio }],
        signal,
      );
      portfolio = result.portfolio;
      yield result.text;
      reportProgress(chunks.length + i + 1);
    }
  }

  return {
    'settings.json': [formatSettingsJson(backtest)],
    'equity.csv': [formatEquityCsv(backtest)],
    'weights.csv': generateWeights(),
    'trades.csv': generateTrades(),
    // Written even if empty, so that an earlier run's is never left beside these files.
    'sector-weights.csv': [formatSectorWeightsCsv(backtest.sectorWeights ?? { dates: [], sectors: [] })],
  };
}
