import { sum } from 'd3-array';
import { Refusal } from '../../common/finding.ts';
import { findUnsettledZeroEndings } from '../../engine/backtest/ambiguous-events.ts';
import { checkPreconditions } from '../../engine/backtest/checks.ts';
import { scheduleWeights } from '../../engine/backtest/dated-weights.ts';
import { listHoldingEvents } from '../../engine/backtest/events.ts';
import type { ExecutionChunk, Ledger } from '../../engine/backtest/execution/execute.ts';
import { MAX_SAMPLED_REBALANCES } from '../../engine/backtest/left-out.ts';
import { alignVariantStartDates, type VariantTargets } from '../../engine/backtest/optimize.ts';
import {
  findContradiction,
  resolveOverrides,
  type BacktestOptions,
} from '../../engine/backtest/overrides.ts';
import type { PinnedHoldings } from '../../engine/backtest/pinned.ts';
import {
  listVariants,
  parseBacktestInput,
  resolveBacktestSettings,
  REVIEW_PRESET,
  type ResolvedBacktestSettings,
} from '../../engine/backtest/resolve-settings.ts';
import type { Backtest, Review, Run } from '../../engine/backtest/result.ts';
import { compareWithReview } from '../../engine/backtest/review.ts';
import { getEndIndex, listRebalanceIndexes } from '../../engine/backtest/schedule.ts';
import {
  alignReturns,
  createBenchmarkSeries,
  findUncoveredDates,
} from '../../engine/backtest/scoring/score.ts';
import { listFallbackSchedules, type ScheduleTrial } from '../../engine/backtest/suggest-settings.ts';
import type { Market } from '../../engine/panel/market.ts';
import type { Panel } from '../../engine/panel/panel.ts';
import type { CustomModel } from '../../engine/risk/risk-model.ts';
import type { LoadedMarket, Source } from '../../io/loaded-market.ts';
import {
  describeBacktestFindings,
  describeIdleRun,
  describeOmittedRun,
  describePreconditionFailure,
  describeReview,
  describeSkip,
  formatBenchmarkLabel,
  formatRunLabel,
  sortFindings,
  type ScoredBacktest,
} from '../../presentation/backtest/findings.ts';
import { describeWeightsSchedule } from '../../presentation/backtest/findings-dated-weights.ts';
import {
  describeContradiction,
  describeLeftOut,
  describeOtherReading,
  describePinnedHoldings,
  describeReadings,
  describeUnknownNames,
  describeZeroEndings,
} from '../../presentation/backtest/findings-market-events.ts';
import { describeMandateFindings } from '../../presentation/backtest/mandate.ts';
import { createRefusal, type ErrorText } from '../../presentation/errors.ts';
import type { BacktestInput } from '../../settings/backtest.ts';
import type { JobContext } from '../pool.ts';
import { assertSectorsKnown, checkMandate, computeSectorWeights } from './mandate.ts';
import { rerunVariant, runOtherReading, type RerunJob } from './other-reading.ts';
import {
  createPerformanceSeries,
  createScheduler,
  executeChunks,
  fitAllTargets,
  splitIntoChunks,
} from './stages.ts';
import { loadWeightsFile } from './weights-file.ts';

type ExecutedVariant = Omit<VariantTargets, 'skips'> &
  Pick<Run, 'label' | 'skipped'> & { ledger: Ledger & Pick<ExecutionChunk, 'portfolio'> };

/** The caller's own competitors, whose runs come before those of the built-in models. */
export interface CustomInputs {
  /** A file of dated weights. */
  weights?: Source;
  /** These need an `InlinePool`. The caller provides it, because importing it here would put the engine in the page's bundle. */
  customModels?: CustomModel[];
}

const TRIAL_REBALANCE_COUNT = 16;

/** Runs every selected model and window on the same dates. Rejects if one of the caller's own, or the first built-in one, cannot trade. */
export async function runBacktest(
  loaded: LoadedMarket,
  input: BacktestInput,
  context: JobContext,
  { weights, customModels }: CustomInputs = {},
): Promise<Backtest> {
  const { market, quality } = loaded;
  const { panel } = market;
  await context.pool.prepare('backtest');
  const startTime = performance.now();
  const chosenSettings = parseBacktestInput(input);
  const settings = resolveBacktestSettings(panel, chosenSettings);
  assertSectorsKnown(settings, market);
  const contradiction = findContradiction(settings);
  if (contradiction) throw new Refusal(describeContradiction(contradiction));
  const usesReviewGaps = settings.preset === 'review' && loaded.importSettings?.maxMissing === undefined;
  const maxMissing = usesReviewGaps ? REVIEW_PRESET.maxMissing : undefined;
  const { overrides, unknownNames } = resolveOverrides(panel, quality, settings, maxMissing);
  const options = { ...settings, overrides, customModels };
  const failure = checkPreconditions(panel, settings);
  if (failure)
    throw await createRefusalWithFix(
      describePreconditionFailure(failure, panel, settings),
      market,
      options,
      context,
    );

  const weightsFile = weights && (await loadWeightsFile(weights, panel, settings, context));
  const rebalanceIndexes = listRebalanceIndexes(panel, {
    ...settings,
    from: weightsFile?.from ?? settings.from,
  });
  const rebalances = await createScheduler(market, settings)(rebalanceIndexes);
  const estimateCache: RerunJob['estimateCache'] = new Map();
  const outcomes = await fitAllTargets(panel, options, rebalances, context, 'rebalances', { estimateCache });
  const { aligned, startIndex } = alignVariantStartDates(listVariants(options), outcomes);
  const mandateWarnings = checkMandate(aligned, panel, settings);
  const endIndex = getEndIndex(panel, settings);
  const weightsSchedule = weightsFile && scheduleWeights(panel, weightsFile.rows, startIndex, endIndex);
  if (weightsSchedule) {
    const { targets } = weightsSchedule;
    aligned.unshift({
      model: 'weights',
      window: settings.window[0],
      name: weightsFile.name,
      targets,
      skips: [],
    });
  }
  const executed = await executeVariants(panel, options, aligned, startIndex, context);
  const errors = executed.map((variant) =>
    variant.ledger.trading.some(({ orders }) => orders > 0)
      ? undefined
      : describeIdleRun(variant, variant.targets.length, settings),
  );
  const builtInIndex = executed.findIndex(({ name }) => name === undefined);
  const builtInError = errors[builtInIndex];
  if (builtInError) throw await createRefusalWithFix(builtInError, market, options, context);
  const customError = errors.slice(0, builtInIndex).find((error) => !!error);
  if (customError) throw new Refusal(customError);
  const traded = executed.filter((_, v) => !errors[v]);
  const ledgers = traded.map(({ ledger }) => ledger);
  const zeroEndings = findUnsettledZeroEndings(panel, quality.zeroEndings, ledgers, overrides, endIndex);
  if (zeroEndings.length > 0) throw new Refusal(describeZeroEndings(zeroEndings, settings));

  const [scored, leftOut, pinned, sectorWeights] = await Promise.all([
    assembleResult(loaded, settings, traded, startIndex, context),
    context.pool.run(
      'backtest.findOftenLeftOut',
      [panel, options, sampleEvenly(rebalances, MAX_SAMPLED_REBALANCES)],
      context.signal,
    ),
    findPinned(panel, options, traded, context),
    computeSectorWeights(market, traded[0].targets),
  ]);
  const job: RerunJob = { loaded, options, rebalances, startIndex, estimateCache, context };
  const readings = await Promise.all(
    scored.runs.map((run) => runOtherReading(job, run, chosenSettings.haircut !== undefined)),
  );
  const runs = scored.runs.map((run, v): Run => {
    const reading = readings[v];
    return reading?.isMaterial ? { ...run, otherReading: describeOtherReading(reading, settings) } : run;
  });
  const result = {
    ...scored,
    chosenSettings,
    overrides,
    runs,
    leftOut,
    sectorWeights,
    ...(weightsFile && { weightsFile: { name: weightsFile.name, hash: weightsFile.hash } }),
  };
  const findings = sortFindings([
    ...errors.filter((error) => !!error).map(describeOmittedRun),
    ...(weightsFile?.findings ?? []),
    ...(weightsSchedule ? describeWeightsSchedule(weightsSchedule, runs[0]) : []),
    ...describeUnknownNames(unknownNames, settings),
    ...mandateWarnings,
    ...describeMandateFindings(result),
    ...describeReadings(runs, readings),
    ...describePinnedHoldings(pinned, settings),
    ...describeBacktestFindings(result, market, loaded.findings, ledgers[0].cappedCommissions),
    ...describeLeftOut(leftOut, runs[builtInIndex]),
  ]);
  const review = settings.preset === 'review' && { review: await reviewResult(job, result) };
  return { ...result, findings, ...review, elapsedMs: performance.now() - startTime };
}

/** Examines the first run that has a risk model: equal weight does not seek out calm prices. */
async function findPinned(
  panel: Panel,
  options: BacktestOptions,
  variants: ExecutedVariant[],
  { pool, signal }: JobContext,
): Promise<PinnedHoldings | undefined> {
  const variant = variants.find(({ model }) => model !== 'equal-weight' && model !== 'weights');
  if (!variant) return undefined;
  const allocations = variant.targets.map(({ row, held, weights }) => ({ row, held, weights }));
  return pool.run('backtest.findPinnedHoldings', [panel, options, allocations], signal);
}

async function reviewResult(job: RerunJob, result: ScoredBacktest): Promise<Review> {
  const { loaded, options } = job;
  const otherOptions = { ...options, screens: !options.screens };
  const { score } = await rerunVariant(job, result.runs[0], otherOptions, job.rebalances);
  const comparison = compareWithReview(result, loaded.quality, {
    maxMissing: options.overrides.maxMissing ?? loaded.market.panel.maxMissing ?? 0,
    otherScreensReturn: (score.inSample ?? score.metrics).totalReturn,
  });
  return describeReview(comparison, result);
}

function executeVariants(
  panel: Panel,
  settings: BacktestOptions,
  variants: VariantTargets[],
  startIndex: number,
  context: JobContext,
): Promise<ExecutedVariant[]> {
  const endIndex = getEndIndex(panel, settings);
  const chunks = variants.map(({ targets }) =>
    targets.length > 0 ? splitIntoChunks(targets, startIndex, endIndex) : [],
  );
  const total = sum(chunks, ({ length }) => length);
  let done = 0;
  const onChunk = (): void => context.onProgress?.({ done: ++done, total, stage: 'trading' });
  return Promise.all(
    variants.map(async ({ skips, ...variant }, v) => ({
      ...variant,
      label: formatRunLabel(variant, settings),
      skipped: skips.map((skip) => describeSkip(skip, panel)),
      ledger: await executeChunks(panel, settings, chunks[v], context, onChunk),
    })),
  );
}

async function assembleResult(
  { market, quality, name, hash, synthetic, importSettings = {} }: LoadedMarket,
  settings: ResolvedBacktestSettings,
  variants: ExecutedVariant[],
  startIndex: number,
  { pool, signal }: JobContext,
): Promise<ScoredBacktest & Pick<Backtest, 'importSettings' | 'benchmark' | 'differences'>> {
  const { panel, benchmark, riskFree, universe } = market;
  const dates = panel.dates.slice(startIndex, getEndIndex(panel, settings));
  const series = variants.map(({ label, targets, ledger }) =>
    createPerformanceSeries(label, targets, ledger, startIndex),
  );
  const benchmarkSeries =
    benchmark && findUncoveredDates(dates, benchmark).length === 0
      ? {
          label: formatBenchmarkLabel(benchmark.name),
          ...createBenchmarkSeries(dates, benchmark, settings.capital),
        }
      : undefined;
  if (benchmarkSeries) series.push(benchmarkSeries);
  const { scores, calibratedVolatilities, differences } = await pool.run(
    'backtest.scoreRuns',
    [series, dates, alignReturns(dates, riskFree), settings, alignReturns(dates, benchmark)],
    signal,
  );
  const runs = variants.map(({ targets, ledger, ...variant }, v): Run => ({
    ...variant,
    ...scores[v],
    cash: ledger.cash,
    rebalances: targets.map((target, i) => ({
      date: panel.dates[target.row],
      ...target,
      ...ledger.trading[i],
      calibratedVolatility: calibratedVolatilities[v][i],
    })),
    events: listHoldingEvents(
      ledger.incidents,
      (dateIndex) => ledger.equity[dateIndex - startIndex],
      panel,
      quality.repairs,
      settings.listedFactor,
    ),
  }));
  return {
    settings,
    importSettings,
    data: { name, hash, synthetic, assets: panel.assets, universe: !!universe },
    dates,
    runs,
    benchmark: benchmarkSeries && { label: benchmarkSeries.label, ...scores[variants.length] },
    differences,
  };
}

/** Adds the smallest change of settings that was verified to trade, if there is one. */
async function createRefusalWithFix(
  error: ErrorText,
  market: Market,
  settings: BacktestOptions,
  { pool, signal }: JobContext,
): Promise<Refusal> {
  const { panel } = market;
  const scheduleRebalances = createScheduler(market, settings);
  const trials: ScheduleTrial[] = [];
  for (const change of listFallbackSchedules(panel, settings)) {
    const dateIndexes = listRebalanceIndexes(panel, { ...settings, ...change });
    trials.push({
      change,
      rebalances: await scheduleRebalances(sampleEvenly(dateIndexes, TRIAL_REBALANCE_COUNT)),
    });
  }
  return createRefusal(
    error,
    await pool.run('backtest.findFeasibleSettings', [panel, settings, trials], signal),
  );
}

/** At most `maxCount` evenly spaced items, the last among them. */
function sampleEvenly<Item>(items: Item[], maxCount: number): Item[] {
  const stride = Math.ceil(items.length / maxCount);
  return items.filter((_, i) => (items.length - 1 - i) % stride === 0);
}
