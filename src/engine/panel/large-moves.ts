// Classifies every large move of a panel as a unit change, a bad tick, a split or an unexplained jump.

import { log } from '../../linalg/scalar.ts';
import { isJump, isSameLevel, matchUnitRatio, MAX_CLOSES_TO_REVERT } from './bad-ticks.ts';
import { getPeriodsPerYear, TRADING_DAYS_PER_YEAR } from './calendar.ts';
import { findLargeSteps, type Step } from './irregular-rows.ts';
import { createContextMeter, type ContextMeter, type MoveContext } from './move-context.ts';
import { findPreviousIndex, getSeries, type Panel } from './panel.ts';
import type { Repair } from './repairs.ts';
import {
  computeSplitProbability,
  fitSplitFraction,
  MIN_SPLIT_FACTOR,
  NO_SPLIT_EVIDENCE,
  scoreSplit,
  type SplitEvidence,
} from './splits.ts';

/** A repair that is not yet in the panel. `recommended` says that the evidence for it is strong. */
export type ProposedRepair = Omit<Repair, 'applied'> & { recommended: boolean };

interface ScoredMove extends Step, SplitEvidence {
  security: string;
  /** False after a halt or with too few returns around it, where news and splits look alike. */
  isTestable: boolean;
}

/** An unexplained move by this factor is listed. */
export const MIN_LISTED_FACTOR = 2;
/** The probability of a split from which it is listed, is adjusted, and is no longer ambiguous. */
const SPLIT_PROBABILITY = { possible: 0.1, recommended: 0.8, certain: 0.99 };
/** Possible splits are listed as if at least this fraction of moves were splits, since vendors do miss some. */
const MIN_LISTING_FRACTION = 0.03;
/** More missing rows than this before a move are a halt, and not a holiday. */
const MAX_HOLIDAY_ROW_COUNT = 2;
const MIN_FOLLOWING_COUNT = 2;
/** In units of the asset's scale: a tick's minimum size, and the maximum net move per √row across it. */
const TICK = { minSize: 20, maxNetMove: 3, maxVolatilityRatio: 2.5 };

export function proposeRepairs(panel: Panel): ProposedRepair[] {
  const measureContext = createContextMeter(panel);
  const rowDays = Math.max(TRADING_DAYS_PER_YEAR / getPeriodsPerYear(panel.dates), 1);
  const reversals: ProposedRepair[] = [];
  const moves: ScoredMove[] = [];
  panel.assets.forEach((security, assetIndex) => {
    const series = getSeries(panel, assetIndex);
    const steps = findLargeSteps(series, panel.kind, MIN_SPLIT_FACTOR);
    const lastIndex = findPreviousIndex(series, series.length);
    const pairedIndexes = new Set<number>();
    steps.forEach((start, i) => {
      if (pairedIndexes.has(i)) return;
      const match = matchUnitChange(steps, i) ?? matchTick(assetIndex, steps, i, measureContext, rowDays);
      if (match) {
        const { endStepIndex, ...repair } = match;
        pairedIndexes.add(endStepIndex);
        const endDate = panel.dates[steps[endStepIndex].dateIndex];
        reversals.push({
          ...repair,
          security,
          date: panel.dates[start.dateIndex],
          endDate,
          move: start.step - 1,
        });
        return;
      }
      const context = measureContext(assetIndex, start.dateIndex, start.dateIndex);
      const missingCount = start.dateIndex - findPreviousIndex(series, start.dateIndex) - 1;
      const isTestable =
        missingCount <= MAX_HOLIDAY_ROW_COUNT &&
        context.followingCount >= MIN_FOLLOWING_COUNT &&
        context.scale >= 0;
      // The last move of a delisted asset is a takeover's premium or a failure's loss.
      const isDelisting = start.dateIndex === lastIndex && lastIndex < series.length - 1;
      const evidence = isDelisting ? NO_SPLIT_EVIDENCE : scoreSplit(start.step, context, rowDays);
      moves.push({ ...start, ...evidence, security, isTestable });
    });
  });
  const splitFraction = fitSplitFraction(moves.map(({ likelihoodRatio }) => likelihoodRatio));
  return [...reversals, ...moves.flatMap((move) => classifyMove(move, splitFraction, panel.dates))];
}

type Reversal = Pick<ProposedRepair, 'kind' | 'ratio' | 'recommended' | 'status'> & { endStepIndex: number };

/** A step to another unit that the next such step reverses, after any number of rows. */
function matchUnitChange(steps: Step[], startIndex: number): Reversal | undefined {
  const ratio = matchUnitRatio(steps[startIndex].step);
  if (!ratio) return undefined;
  let endStepIndex = startIndex + 1;
  while (endStepIndex < steps.length && !matchUnitRatio(steps[endStepIndex].step)) endStepIndex++;
  if (endStepIndex === steps.length || !isSameLevel(steps[endStepIndex].step / ratio)) return undefined;
  return { kind: 'unit-change', ratio, recommended: true, status: 'certain', endStepIndex };
}

/** A step far outside the asset's range that the next one reverses within a few rows, with no volatility after. */
function matchTick(
  assetIndex: number,
  steps: Step[],
  startIndex: number,
  measureContext: ContextMeter,
  rowDays: number,
): Reversal | undefined {
  const [start, end] = [steps[startIndex], steps.at(startIndex + 1)];
  if (!end || !isSameLevel(start.step * end.step)) return undefined;
  const rowCount = end.dateIndex - start.dateIndex;
  if (rowCount > MAX_CLOSES_TO_REVERT) return undefined;
  const context = measureContext(assetIndex, start.dateIndex, end.dateIndex);
  const { marketStep } = measureContext(assetIndex, start.dateIndex, start.dateIndex);
  if (!isTick(start.step / marketStep, start.step * end.step, rowCount, context)) return undefined;
  // Several closes at one wrong level may be a real crash and rebound, unless they are a misdated split.
  const split = scoreSplit(start.step, { ...context, marketStep }, rowDays);
  const isSplitRatio = computeSplitProbability(split.likelihoodRatio, 0.5) > SPLIT_PROBABILITY.recommended;
  return {
    kind: 'bad-tick',
    ratio: isSplitRatio ? split.ratio : 1 / start.step,
    recommended: rowCount === 1 || isSplitRatio,
    status: rowCount === 1 && isSplitRatio ? 'certain' : 'ambiguous',
    endStepIndex: startIndex + 1,
  };
}

function isTick(step: number, netStep: number, rowCount: number, context: MoveContext): boolean {
  const { scale, volatilityRatio } = context;
  const netMove = Math.min(Math.abs(log(netStep)), Math.abs(log(netStep / context.marketStep)));
  return (
    Math.abs(log(step)) > TICK.minSize * scale &&
    netMove < TICK.maxNetMove * scale * Math.sqrt(rowCount + 1) &&
    !(volatilityRatio > TICK.maxVolatilityRatio)
  );
}

function classifyMove(move: ScoredMove, splitFraction: number, dates: readonly string[]): ProposedRepair[] {
  const { security, step, ratio, likelihoodRatio, isTestable } = move;
  const location = { security, date: dates[move.dateIndex], move: step - 1 };
  const listingFraction = Math.max(splitFraction, MIN_LISTING_FRACTION);
  if (computeSplitProbability(likelihoodRatio, listingFraction) > SPLIT_PROBABILITY.possible) {
    const probability = isTestable ? computeSplitProbability(likelihoodRatio, splitFraction) : 0;
    return [
      {
        kind: matchUnitRatio(step) ? 'unit-change' : 'split',
        ...location,
        ratio,
        recommended: probability > SPLIT_PROBABILITY.recommended,
        status: probability > SPLIT_PROBABILITY.certain ? 'certain' : 'ambiguous',
      },
    ];
  }
  if (Math.max(step, 1 / step) < MIN_LISTED_FACTOR) return [];
  const status = isJump(step) ? 'ambiguous' : 'certain';
  return [{ kind: 'jump', ...location, ratio: 1 / step, recommended: false, status }];
}
