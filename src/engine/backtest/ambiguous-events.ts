// Events that the data alone do not settle, and the settings that settle each of them either way.

import { bisectLeft, bisector, max, mean, range, sort, sum } from 'd3-array';
import { getSeries, type Panel } from '../panel/panel.ts';
import type { Quality } from '../panel/quality.ts';
import { getRepairKey, toggleRepairs, type Repair } from '../panel/repairs.ts';
import { getReturn, type DateRange } from '../panel/returns.ts';
import { findEligibleAssets } from '../windows/eligibility.ts';
import { getWindowRanges } from './estimate.ts';
import type { Allocation } from './execution/orders.ts';
import type { PortfolioState } from './execution/portfolio-state.ts';
import {
  getRepairSpan,
  indexAssets,
  isInSpans,
  type BacktestOptions,
  type NameListKey,
  type Overrides,
} from './overrides.ts';
import type { ResolvedBacktestSettings } from './resolve-settings.ts';
import type { AmbiguousEvent, HoldingEvent, Run } from './result.ts';
import type { Metrics } from './scoring/metrics.ts';

/** A run repeated with `events` read the other way. */
export interface Reading {
  events: AmbiguousEvent[];
  metrics: Metrics;
  isMaterial: boolean;
}

/** An event that concerns a run. */
export interface EventCandidate {
  event: AmbiguousEvent;
  /** Whether the run held its asset on its date, or while it was in the windows. */
  isHeld: boolean;
  /** Whether it was a large holding then, so that the other reading may shift the weights appreciably. */
  isLarge: boolean;
  /** For the others: what `predictLargeHoldings` needs to tell whether it would be. */
  probe?: HoldingProbe;
}

/** A repair, and the first rebalance whose windows contain it. */
export interface HoldingProbe {
  repair: Repair;
  assetIndex: number;
  dateIndex: number;
  /** The largest holdings of that rebalance. Absent for equal weight, which holds every eligible asset. */
  peerIndexes?: number[];
}

/** One way to settle an event: an entry for a list setting. */
export type Answer = 'real' | 'false' | 'settle-jump' | 'full-payout' | 'partial-payout' | 'total-loss';

type ReadingOptions = Pick<BacktestOptions, 'anchor' | 'screens' | 'overrides'>;

/** The other reading of a delisting: one for poor performance rather than a takeover at the last close. */
export const OTHER_READING_HAIRCUT = 0.3;
/** Two readings differ materially beyond either of these: in total return, and as a fraction of the volatility. */
export const MAX_RETURN_DIFFERENCE = 0.01;
export const MAX_VOLATILITY_DIFFERENCE = 0.05;

/** The answer that the run assumed, that of the other reading, and any further one. */
export const ANSWERS: Record<AmbiguousEvent['kind'], Answer[]> = {
  jump: ['settle-jump', 'real', 'false'],
  'suspected-split': ['real', 'false'],
  'adjusted-split': ['false', 'real'],
  fall: ['real', 'false'],
  rise: ['real', 'false'],
  'bad-tick': ['false', 'real'],
  delisting: ['full-payout', 'partial-payout', 'total-loss'],
};

const MAX_PEER_COUNT = 10;
/** A smaller holding would have to beat the portfolio by half to add a point of return. */
const MIN_LARGE_WEIGHT = 0.02;

const allocationBisector = bisector((allocation: Allocation) => allocation.row);

/** The unsettled events of `run`'s holdings, and those in its windows. `isHaircutChosen` settles every delisting. */
export function findAmbiguousEvents(
  panel: Panel,
  repairs: Repair[],
  run: Run,
  { anchor, overrides }: ReadingOptions,
  { endIndex, isHaircutChosen }: { endIndex: number; isHaircutChosen: boolean },
): EventCandidate[] {
  const { rebalances } = run;
  const assetIndexes = indexAssets(panel);
  const isSettled = (assetIndex: number, dateIndex: number): boolean =>
    isInSpans(overrides.settledMoves[assetIndex], dateIndex);
  const heldEvents = new Set(
    run.events.filter(({ kind, asset, row }) =>
      kind === 'delisting'
        ? !isHaircutChosen && overrides.haircuts[asset] === undefined
        : kind !== 'write-off' && !isSettled(asset, row),
    ),
  );
  const heldEventsByAsset = Map.groupBy(heldEvents, ({ asset }) => asset);
  const peersByRebalance = new Map<Allocation, number[]>();
  const getPeers = (allocation: Allocation): number[] | undefined => {
    if (run.model !== 'equal-weight' && !peersByRebalance.has(allocation))
      peersByRebalance.set(allocation, listLargestHoldings(allocation));
    return peersByRebalance.get(allocation);
  };
  const candidates: EventCandidate[] = [];

  for (const repair of repairs) {
    const assetIndex = assetIndexes.get(repair.security);
    if (repair.status !== 'ambiguous' || assetIndex === undefined) continue;
    const [first, last] = getRepairSpan(panel, repair);
    if (first >= endIndex || isSettled(assetIndex, first)) continue;
    const covered = (heldEventsByAsset.get(assetIndex) ?? []).filter(
      ({ kind, row }) => kind !== 'delisting' && row >= first && row <= last,
    );
    // The jump rule has already taken the move out of the run, so the jump is the event.
    if (covered.some(({ kind }) => kind === 'jump')) continue;
    for (const event of covered) heldEvents.delete(event);

    const weight = getWeight(rebalances[allocationBisector.left(rebalances, first) - 1], assetIndex);
    const inWindows =
      run.model === 'weights' ? [] : listAllocationsBetween(rebalances, first, last + run.window + anchor);
    const maxWeight = Math.max(weight, max(inWindows, (target) => getWeight(target, assetIndex)) ?? 0);
    const effect =
      covered.length > 0 ? -covered[0].effect : weight && (repair.applied ? 1 : -1) * weight * repair.move;
    const isLarge = maxWeight >= MIN_LARGE_WEIGHT;
    const next = isLarge ? undefined : inWindows.find(({ row }) => row > last);
    candidates.push({
      event: convertRepair(repair, effect),
      isHeld: covered.length > 0 || maxWeight > 0,
      isLarge,
      probe: next && { repair, assetIndex, dateIndex: next.row, peerIndexes: getPeers(next) },
    });
  }
  for (const event of heldEvents)
    candidates.push({ event: convertHoldingEvent(event, run), isHeld: true, isLarge: true });
  return candidates;
}

/**
 * For each probe, whether its asset might be a large holding under the other reading: it is then eligible, and no
 * more volatile than one of the largest holdings. This spares the refits for nearly every event of an ordinary panel.
 */
export function predictLargeHoldings(
  panel: Panel,
  { anchor, screens }: ReadingOptions,
  shortLength: number,
  probes: HoldingProbe[],
): boolean[] {
  const maxVariances = new Map<number, number>();
  return probes.map(({ repair, assetIndex, dateIndex, peerIndexes }) => {
    const ranges = getWindowRanges(dateIndex, shortLength, anchor);
    const single = { ...panel, assets: [repair.security], values: getSeries(panel, assetIndex) };
    const toggled = toggleRepairs(single, [repair]);
    if (findEligibleAssets(toggled, undefined, [ranges.short, ranges.anchor], screens).length === 0)
      return false;
    if (!peerIndexes) return true;
    const maxVariance =
      maxVariances.get(dateIndex) ?? max(peerIndexes, (i) => computeMeanSquare(panel, i, ranges.long)) ?? 0;
    maxVariances.set(dateIndex, maxVariance);
    return computeMeanSquare(toggled, 0, ranges.long) <= maxVariance;
  });
}

/** Whether any of `allocations` holds the event's asset from its date until it has left windows of `windowLength`. */
export function isHeldAfter(
  panel: Panel,
  { security, date }: AmbiguousEvent,
  allocations: Allocation[],
  windowLength: number,
): boolean {
  const [assetIndex, dateIndex] = [panel.assets.indexOf(security), bisectLeft(panel.dates, date)];
  return listAllocationsBetween(allocations, dateIndex, dateIndex + windowLength).some(
    (allocation) => getWeight(allocation, assetIndex) > 0,
  );
}

/** Held assets whose close went to zero for good before `endIndex`, and whose payout no setting gives. */
export function findUnsettledZeroEndings(
  panel: Panel,
  zeroEndings: Quality['zeroEndings'],
  ledgers: { incidents: { kind: string; asset: number }[]; portfolio?: PortfolioState }[],
  { haircuts, writeOffIndexes }: Overrides,
  endIndex: number,
): Quality['zeroEndings'] {
  if (zeroEndings.length === 0) return [];
  const assetIndexes = indexAssets(panel);
  const heldToEnd = new Set(
    ledgers.flatMap(({ incidents, portfolio }) => [
      ...incidents.filter(({ kind }) => kind === 'delisting').map(({ asset }) => asset),
      ...(portfolio?.assetIndexes ?? []),
    ]),
  );
  return zeroEndings.filter(({ security, date }) => {
    const assetIndex = assetIndexes.get(security) ?? -1;
    const isSettled = assetIndex in haircuts || assetIndex in writeOffIndexes;
    return heldToEnd.has(assetIndex) && !isSettled && bisectLeft(panel.dates, date) < endIndex;
  });
}

/** The list settings that change when each event gets its answer, with the entries that they already had. */
export function applyAnswers<Event extends { security: string; date: string }>(
  settings: Pick<ResolvedBacktestSettings, NameListKey>,
  events: Event[],
  getAnswer: (event: Event) => Answer,
): Partial<Record<NameListKey, string[]>> {
  const change: Partial<Record<NameListKey, string[]>> = {};
  for (const event of events) {
    const [setting, entry] = encodeAnswer(event, getAnswer(event));
    (change[setting] ??= [...settings[setting]]).push(entry);
  }
  return change;
}

export function isMaterialDifference(metrics: Metrics, other: Metrics): boolean {
  const getDifference = (name: 'totalReturn' | 'volatility'): number =>
    Math.abs((other[name] ?? 0) - (metrics[name] ?? 0));
  return (
    getDifference('totalReturn') > MAX_RETURN_DIFFERENCE ||
    getDifference('volatility') > MAX_VOLATILITY_DIFFERENCE * (metrics.volatility ?? 0)
  );
}

/** Whether the first-order effects alone come to half of the threshold, so that the events may be material. */
export function hasLargeEffect(events: AmbiguousEvent[]): boolean {
  return Math.abs(sum(events, ({ effect }) => effect)) > MAX_RETURN_DIFFERENCE / 2;
}

/** The sets of events to read the other way, in turn: all, then the gains and the losses, which could cancel. */
export function listEventGroups(events: AmbiguousEvent[]): AmbiguousEvent[][] {
  const all = sort(events, ({ effect }) => -Math.abs(effect));
  const [gains, losses] = [1, -1].map((sign) => all.filter(({ effect }) => sign * effect > 0));
  if (gains.length === 0 || losses.length === 0) return [all];
  const sides = [gains, losses].filter(hasLargeEffect);
  return [all, ...sort(sides, (group) => -Math.abs(sum(group, ({ effect }) => effect)))];
}

function encodeAnswer(event: { security: string; date: string }, answer: Answer): [NameListKey, string] {
  switch (answer) {
    case 'real':
      return ['realMoves', getRepairKey(event)];
    case 'false':
      return ['falseMoves', getRepairKey(event)];
    case 'settle-jump':
      return ['settledJumps', getRepairKey(event)];
    default: {
      const haircut = { 'full-payout': 0, 'partial-payout': OTHER_READING_HAIRCUT, 'total-loss': 1 }[answer];
      return ['haircuts', `${event.security}=${haircut}`];
    }
  }
}

function convertRepair(
  { kind, applied, security, date, endDate, move }: Repair,
  effect: number,
): AmbiguousEvent {
  const unrepairedKind = kind === 'split' ? 'suspected-split' : move < 0 ? 'fall' : 'rise';
  const repairedKind = kind === 'bad-tick' || endDate ? 'bad-tick' : 'adjusted-split';
  return { kind: applied ? repairedKind : unrepairedKind, security, date, move, effect };
}

function convertHoldingEvent(event: HoldingEvent, { equity, rebalances }: Run): AmbiguousEvent {
  const { security, date, row, shares, before, after, effect } = event;
  const kind = event.kind as AmbiguousEvent['kind'];
  if (kind !== 'delisting')
    return { kind, security, date, move: after / before - 1, effect: kind === 'jump' ? effect : -effect };
  const weight = (shares * before) / equity[row - rebalances[0].row];
  return { kind, security, date, move: -OTHER_READING_HAIRCUT, effect: -OTHER_READING_HAIRCUT * weight };
}

/** The allocations on date indexes `after` + 1 to `last`. */
function listAllocationsBetween(allocations: Allocation[], after: number, last: number): Allocation[] {
  return allocations.slice(
    allocationBisector.right(allocations, after),
    allocationBisector.right(allocations, last),
  );
}

function getWeight(allocation: Allocation | undefined, assetIndex: number): number {
  if (!allocation) return 0;
  const index = bisectLeft(allocation.held, assetIndex);
  return allocation.held[index] === assetIndex ? allocation.weights[index] : 0;
}

function listLargestHoldings({ held, weights }: Allocation): number[] {
  return sort(held.keys(), (i) => -weights[i])
    .slice(0, MAX_PEER_COUNT)
    .map((i) => held[i]);
}

function computeMeanSquare(panel: Panel, assetIndex: number, { from, to }: DateRange): number {
  return mean(range(from, to), (dateIndex) => getReturn(panel, assetIndex, dateIndex) ** 2) ?? Infinity;
}
