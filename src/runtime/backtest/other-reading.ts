// Repeats a finished run under another reading of the data, refitting only the rebalances that the change reaches.

import { bisectLeft, sort } from 'd3-array';
import {
  ANSWERS,
  applyAnswers,
  findAmbiguousEvents,
  hasLargeEffect,
  isHeldAfter,
  isMaterialDifference,
  listEventGroups,
  type EventCandidate,
  type HoldingProbe,
  type Reading,
} from '../../engine/backtest/ambiguous-events.ts';
import type { Allocation } from '../../engine/backtest/execution/orders.ts';
import { isTarget } from '../../engine/backtest/optimize.ts';
import {
  getRepairSpan,
  indexAssets,
  isExcluded,
  resolveOverrides,
  type BacktestOptions,
} from '../../engine/backtest/overrides.ts';
import { listVariants, selectVariant } from '../../engine/backtest/resolve-settings.ts';
import type { AmbiguousEvent, Run } from '../../engine/backtest/result.ts';
import { getEndIndex, type ScheduledRebalance } from '../../engine/backtest/schedule.ts';
import { alignReturns, type Score } from '../../engine/backtest/scoring/score.ts';
import { getRepairKey } from '../../engine/panel/repairs.ts';
import type { LoadedMarket } from '../../io/loaded-market.ts';
import type { JobContext } from '../pool.ts';
import {
  createPerformanceSeries,
  executeChunks,
  fitAllTargets,
  splitIntoChunks,
  type SequenceOptions,
} from './stages.ts';

/** The backtest that a run belongs to. */
export interface RerunJob extends Required<SequenceOptions> {
  loaded: LoadedMarket;
  options: BacktestOptions;
  rebalances: ScheduledRebalance[];
  context: JobContext;
}

/** Undefined if no ambiguous event touches an asset that `run` holds under either reading. */
export async function runOtherReading(
  job: RerunJob,
  run: Run,
  isHaircutChosen: boolean,
): Promise<Reading | undefined> {
  const { options } = job;
  const { panel } = job.loaded.market;
  const candidates = await selectEvents(job, run, isHaircutChosen);
  if (candidates.length === 0) return undefined;
  const [all, ...sides] = listEventGroups(candidates.map(({ event }) => event));
  // A first pass refits only for large holdings, unless the events are already expected to be material.
  const large = hasLargeEffect(all)
    ? all
    : candidates.filter(({ isLarge }) => isLarge).map(({ event }) => event);
  const { allocations, ...first } = await rerunWithEvents(job, run, all, large);
  const neverHeld = new Set(
    candidates
      .filter(
        ({ event, isHeld }) =>
          !isHeld && !isHeldAfter(panel, event, allocations, run.window + options.anchor),
      )
      .map(({ event }) => event),
  );
  const touched = all.filter((event) => !neverHeld.has(event));
  if (touched.length === 0) return undefined;
  // A material reading is reported with its figures, which must be exactly those of the events that it names.
  const isExact = neverHeld.size === 0 && large.length === all.length;
  const reading =
    first.isMaterial && !isExact ? await rerunWithEvents(job, run, touched) : { ...first, events: touched };
  if (reading.isMaterial) return reading;
  for (const side of sides) {
    const sideReading = await rerunWithEvents(job, run, side);
    if (sideReading.isMaterial) return sideReading;
  }
  return reading;
}

/** Runs the variant of `run` on the same dates under `options`. It keeps its targets, except those of `changed`. */
export async function rerunVariant(
  job: RerunJob,
  run: Run,
  options: BacktestOptions,
  changed: ScheduledRebalance[],
): Promise<{ score: Score; allocations: Allocation[] }> {
  const {
    loaded: { market },
    startIndex,
    context,
  } = job;
  // Under a turnover limit, any change of the holdings reaches every later target.
  const refitted = options.maxTurnover === undefined ? changed : job.rebalances;
  const { panel } = market;
  const { pool, signal } = context;
  // A file's weights do not depend on the prices.
  const rebalances =
    run.model === 'weights' ? [] : refitted.filter(({ dateIndex }) => dateIndex >= startIndex);
  const variantOptions = selectVariant(options, run);
  const outcomes = await fitAllTargets(panel, variantOptions, rebalances, context, 'other reading', {
    startIndex,
    estimateCache: selectUnchangedEstimates(job, run, changed),
  });
  const refittedIndexes = new Set(rebalances.map(({ dateIndex }) => dateIndex));
  const targets = sort(
    [...run.rebalances.filter(({ row }) => !refittedIndexes.has(row)), ...outcomes.flat().filter(isTarget)],
    ({ row }) => row,
  );
  const endIndex = getEndIndex(panel, options);
  const ledger = await executeChunks(panel, options, splitIntoChunks(targets, startIndex, endIndex), context);
  const dates = panel.dates.slice(startIndex, endIndex);
  const series = createPerformanceSeries(run.label, targets, ledger, startIndex);
  const { scores } = await pool.run(
    'backtest.scoreRuns',
    [[series], dates, alignReturns(dates, market.riskFree), options, alignReturns(dates, market.benchmark)],
    signal,
  );
  return { score: scores[0], allocations: targets };
}

/** The cached estimates of `run`'s variant, without those of `changed`. */
function selectUnchangedEstimates(
  { options, estimateCache }: RerunJob,
  run: Run,
  changed: ScheduledRebalance[],
): RerunJob['estimateCache'] {
  const variantIndex = listVariants(options).findIndex((variant) =>
    (['model', 'window', 'factors', 'name'] as const).every((key) => variant[key] === run[key]),
  );
  const selected = new Map(
    estimateCache.entries().map(([dateIndex, estimates]) => [dateIndex, [estimates[variantIndex]]]),
  );
  for (const { dateIndex } of changed) selected.delete(dateIndex);
  return selected;
}

/** The events whose asset is held, or would be a large holding under the other reading. */
async function selectEvents(
  { loaded, options, rebalances, context }: RerunJob,
  run: Run,
  isHaircutChosen: boolean,
): Promise<EventCandidate[]> {
  const { panel } = loaded.market;
  const scope = { endIndex: getEndIndex(panel, options), isHaircutChosen };
  const candidates = findAmbiguousEvents(panel, loaded.quality.repairs, run, options, scope);
  const rebalancesByDate = new Map(rebalances.map((rebalance) => [rebalance.dateIndex, rebalance]));
  const probes = candidates
    .flatMap(({ probe }) => probe ?? [])
    .filter(
      ({ assetIndex, dateIndex }) =>
        isInUniverse(rebalancesByDate.get(dateIndex), assetIndex) &&
        !isExcluded(options, assetIndex, dateIndex),
    );
  const predictions =
    probes.length === 0
      ? []
      : await context.pool.run(
          'backtest.predictLargeHoldings',
          [panel, options, run.window, probes],
          context.signal,
        );
  const likelyLarge = new Set<HoldingProbe | undefined>(probes.filter((_, i) => predictions[i]));
  return candidates
    .map((candidate) => ({ ...candidate, isLarge: candidate.isLarge || likelyLarge.has(candidate.probe) }))
    .filter(({ isHeld, isLarge }) => isHeld || isLarge);
}

/**
 * Goes through the settings that the offers give, so that taking an offer gives these figures. Only the windows
 * that contain one of `refittedEvents` are refitted.
 */
async function rerunWithEvents(
  job: RerunJob,
  run: Run,
  events: AmbiguousEvent[],
  refittedEvents = events,
): Promise<Reading & { allocations: Allocation[] }> {
  const { loaded, options } = job;
  const { panel } = loaded.market;
  const settings = { ...options, ...applyAnswers(options, events, ({ kind }) => ANSWERS[kind][1]) };
  const { overrides } = resolveOverrides(panel, loaded.quality, settings, options.overrides.maxMissing);
  const refittedKeys = new Set(refittedEvents.map(getRepairKey));
  const assetIndexes = indexAssets(panel);
  const changes = overrides.toggledRepairs
    .filter((repair) => refittedKeys.has(getRepairKey(repair)))
    .map((repair) => ({
      assetIndex: assetIndexes.get(repair.security) ?? -1,
      span: getRepairSpan(panel, repair),
    }));
  // A window of n returns reads n + 1 closes.
  const closeCount = run.window + options.anchor + 1;
  const refitted = job.rebalances.filter((rebalance) =>
    changes.some(
      ({ assetIndex, span: [first, last] }) =>
        rebalance.dateIndex > first &&
        rebalance.dateIndex <= last + closeCount &&
        isInUniverse(rebalance, assetIndex),
    ),
  );
  const { score, allocations } = await rerunVariant(job, run, { ...settings, overrides }, refitted);
  const { metrics } = score;
  return { events, metrics, isMaterial: isMaterialDifference(run.metrics, metrics), allocations };
}

function isInUniverse(rebalance: ScheduledRebalance | undefined, assetIndex: number): boolean {
  const candidates = rebalance?.candidates;
  return !candidates || candidates[bisectLeft(candidates, assetIndex)] === assetIndex;
}
