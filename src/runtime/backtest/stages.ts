import { sum } from 'd3-array';
import { chunk as splitArray } from 'es-toolkit';
import type { RiskEstimate, Skip } from '../../engine/backtest/estimate.ts';
import type { ExecutionChunk, ExecutionOptions, Ledger } from '../../engine/backtest/execution/execute.ts';
import type { Allocation } from '../../engine/backtest/execution/orders.ts';
import { alignVariantStartDates, isTarget, type Target } from '../../engine/backtest/optimize.ts';
import type { BacktestOptions } from '../../engine/backtest/overrides.ts';
import { listVariants } from '../../engine/backtest/resolve-settings.ts';
import {
  findSnapshotBefore,
  selectCandidates,
  type ScheduledRebalance,
  type UniverseOptions,
} from '../../engine/backtest/schedule.ts';
import type { PerformanceSeries } from '../../engine/backtest/scoring/score.ts';
import type { PendingChunk } from '../../engine/backtest/turnover.ts';
import { assignSectors } from '../../engine/optimizer/sectors.ts';
import type { Market } from '../../engine/panel/market.ts';
import type { Panel } from '../../engine/panel/panel.ts';
import type { JobContext } from '../pool.ts';
import { iterateCooperatively } from '../scheduler.ts';

/** What fitting under a turnover limit takes besides the rebalances. */
export interface SequenceOptions {
  /** Every variant holds cash on this date index. By default, the first on which all can trade. */
  startIndex?: number;
  /** Each variant's estimate by date index. Those present are reused, and others are added up to a size limit. */
  estimateCache?: Map<number, (RiskEstimate | Skip)[]>;
}

const MAX_REBALANCES_PER_TASK = 200;
const MAX_ESTIMATE_BYTES = 64 * 2 ** 20;
const MAX_WEIGHTS_PER_CHUNK = 100_000;

/** The function adds their candidates to date indexes. It yields to the event loop, as a universe may have hundreds of snapshots. */
export function createScheduler(
  { panel, universe }: Market,
  options: UniverseOptions & Pick<BacktestOptions, 'sectorCap'>,
): (dateIndexes: number[]) => Promise<ScheduledRebalance[]> {
  const selectionsBySnapshot = new Map<string, Omit<ScheduledRebalance, 'dateIndex'>>();
  return async (dateIndexes) => {
    if (!universe) return dateIndexes.map((dateIndex) => ({ dateIndex }));
    return Array.fromAsync(iterateCooperatively(dateIndexes), (dateIndex) => {
      const snapshot = findSnapshotBefore(universe, panel.dates[dateIndex]);
      if (!snapshot) return { dateIndex, candidates: new Int32Array() };
      const selection = selectionsBySnapshot.get(snapshot.date) ?? {
        candidates: selectCandidates(snapshot, panel.assets, options),
        snapshotDate: snapshot.date,
        sectorIndexes: options.sectorCap ? assignSectors(snapshot.members, panel.assets).indexes : undefined,
      };
      selectionsBySnapshot.set(snapshot.date, selection);
      return { dateIndex, ...selection };
    });
  };
}

/** For each rebalance, each variant's outcome. The assignment of rebalances to workers changes nothing. */
export async function fitAllTargets(
  panel: Panel,
  options: BacktestOptions,
  rebalances: ScheduledRebalance[],
  context: JobContext,
  stage = 'rebalances',
  sequenceOptions: SequenceOptions = {},
): Promise<(Target | Skip)[][]> {
  const { pool, signal, onProgress } = context;
  let done = 0;
  const onFitted = (count: number): void =>
    onProgress?.({ done: (done += count), total: rebalances.length, stage });
  if (options.maxTurnover === undefined)
    return distributeRebalances(rebalances, pool.size, onFitted, (batch) =>
      pool.run('backtest.fitTargetsUntilDeadline', [panel, options, batch], signal),
    );

  const outcomes = await fitInSequence(panel, options, rebalances, sequenceOptions, context, onFitted);
  if (sequenceOptions.startIndex !== undefined) return outcomes;
  // A variant that must wait for another starts from cash then, so its later targets are not valid.
  const { startIndex } = alignVariantStartDates(listVariants(options), outcomes);
  const earlier = outcomes.filter((_, i) => rebalances[i].dateIndex < startIndex);
  if (!earlier.flat().some(isTarget)) return outcomes;
  const later = rebalances.slice(earlier.length);
  return [
    ...earlier,
    ...(await fitAllTargets(panel, options, later, context, stage, { ...sequenceOptions, startIndex })),
  ];
}

/** Estimates in parallel, a group at a time since all fits could take gigabytes; then optimises each variant in order. */
async function fitInSequence(
  panel: Panel,
  options: BacktestOptions,
  rebalances: ScheduledRebalance[],
  { startIndex, estimateCache }: SequenceOptions,
  { pool, signal }: JobContext,
  onFitted: (count: number) => void,
): Promise<(Target | Skip)[][]> {
  const variants = listVariants(options);
  const groupSize = Math.max(Math.floor(MAX_ESTIMATE_BYTES / estimateFitBytes(panel, options)), pool.size);
  const pendingChunks = variants.map((): PendingChunk | undefined =>
    startIndex === undefined ? undefined : { from: startIndex, allocations: [] },
  );
  const outcomesByVariant = variants.map((): (Target | Skip)[] => []);
  for (const group of splitArray(rebalances, groupSize)) {
    const cached = group.map(({ dateIndex }) => estimateCache?.get(dateIndex));
    const missing = group.filter((_, i) => !cached[i]);
    onFitted(group.length - missing.length);
    const fitted = await distributeRebalances(missing, pool.size, onFitted, (batch) =>
      pool.run('backtest.collectEstimatesUntilDeadline', [panel, options, batch], signal),
    );
    let fittedCount = 0;
    const estimates = cached.map((entry) => entry ?? fitted[fittedCount++]);
    for (const [i, { dateIndex }] of missing.entries())
      if (estimateCache && estimateCache.size < groupSize) estimateCache.set(dateIndex, fitted[i]);
    const optimizeVariant = async (outcomes: (Target | Skip)[], v: number): Promise<void> => {
      const remaining = group.map(({ sectorIndexes }, i) => ({ estimate: estimates[i][v], sectorIndexes }));
      while (remaining.length > 0) {
        const sequence = { steps: remaining.slice(0, MAX_REBALANCES_PER_TASK), pending: pendingChunks[v] };
        const result = await pool.run(
          'backtest.optimizeInSequenceUntilDeadline',
          [panel, options, sequence],
          signal,
        );
        pendingChunks[v] = result.pending;
        outcomes.push(...result.outcomes);
        remaining.splice(0, result.outcomes.length);
      }
    };
    await Promise.all(outcomesByVariant.map(optimizeVariant));
  }
  return rebalances.map((_, i) => outcomesByVariant.map((outcomes) => outcomes[i]));
}

/** Splits date indexes `from` to `to` − 1 into chunks that are each a short task and a small message. */
export function splitIntoChunks(
  allocations: Allocation[],
  from: number,
  to: number,
  maxWeightCount = MAX_WEIGHTS_PER_CHUNK,
): ExecutionChunk[] {
  const chunks: ExecutionChunk[] = [{ from, to, allocations: [] }];
  let weightCount = 0;
  for (const { row, held, weights } of allocations) {
    if (weightCount > maxWeightCount) {
      chunks[chunks.length - 1].to = row;
      chunks.push({ from: row, to, allocations: [] });
      weightCount = 0;
    }
    chunks[chunks.length - 1].allocations.push({ row, held, weights });
    weightCount += held.length;
  }
  return chunks;
}

/** Executes chunks in sequence, and returns their concatenated ledger and the final portfolio. */
export async function executeChunks(
  panel: Panel,
  options: ExecutionOptions,
  chunks: ExecutionChunk[],
  { pool, signal }: JobContext,
  onChunk?: () => void,
): Promise<Ledger & Pick<ExecutionChunk, 'portfolio'>> {
  const parts: Ledger[] = [];
  let portfolio: ExecutionChunk['portfolio'];
  for (const chunk of chunks) {
    const { portfolio: next, ...part } = await pool.run(
      'backtest.executeChunk',
      [panel, options, { ...chunk, portfolio }],
      signal,
    );
    portfolio = next;
    parts.push(part);
    onChunk?.();
  }
  return {
    equity: parts.flatMap(({ equity }) => equity),
    cash: parts.flatMap(({ cash }) => cash),
    trading: parts.flatMap(({ trading }) => trading),
    incidents: parts.flatMap(({ incidents }) => incidents),
    cappedCommissions: sum(parts, ({ cappedCommissions }) => cappedCommissions),
    portfolio,
  };
}

export function createPerformanceSeries(
  label: string,
  targets: Target[],
  { equity, cash, trading }: Ledger,
  startIndex: number,
): PerformanceSeries {
  const rebalances = targets.map(({ row, forecastVolatility }, i) => ({
    ...trading[i],
    day: row - startIndex,
    forecastVolatility,
  }));
  return { label, equity, cash, rebalances };
}

/** `runBatch` returns the results of as many of its first rebalances as its deadline allows. The rest are requeued. */
async function distributeRebalances<Result>(
  rebalances: ScheduledRebalance[],
  workerCount: number,
  onFitted: (count: number) => void,
  runBatch: (batch: ScheduledRebalance[]) => Promise<Result[]>,
): Promise<Result[]> {
  const results = new Array<Result>(rebalances.length);
  const pending = [...rebalances.keys()];
  let isSettled = false;
  const drainQueue = async (): Promise<void> => {
    while (pending.length > 0 && !isSettled) {
      // Consecutive rebalances reuse the sliding Gram matrix, so each task gets a contiguous batch.
      const batch = pending.splice(
        0,
        Math.min(Math.ceil(pending.length / workerCount), MAX_REBALANCES_PER_TASK),
      );
      const fitted = await runBatch(batch.map((i) => rebalances[i]));
      fitted.forEach((result, i) => (results[batch[i]] = result));
      pending.unshift(...batch.slice(fitted.length));
      onFitted(fitted.length);
    }
  };
  await Promise.all(Array.from({ length: workerCount }, drainQueue)).finally(() => (isSettled = true));
  return results;
}

/** An upper bound on the size of one rebalance's fits. Ledoit–Wolf has a factor for each date of its window. */
function estimateFitBytes({ assets }: Panel, options: BacktestOptions): number {
  const factorCount = Math.max(...[options.factors].flat(), options.maxFactors, options.longFactors);
  return sum(listVariants(options), ({ model, window }) => {
    const columnCount = ['ledoit-wolf', 'custom'].includes(model) ? window + options.anchor : factorCount;
    return Float64Array.BYTES_PER_ELEMENT * assets.length * (columnCount + 2);
  });
}
