/*
 * Adjusts closes by the columns beside them: factors, split ratios, payouts, and stated returns. A header does not
 * say whether the closes already include such a column, so each is tested first. Its score is the log odds that
 * applying it is right: a prior from the headers, plus the log-likelihood ratio of the moves on the dates at which
 * it acts, plus the agreement of a stated return or previous close.
 */
import { greatest, median, range, sum } from 'd3-array';
import type { Finding } from '../../common/finding.ts';
import { formatCountWithNoun } from '../../common/format.ts';
import { parseDayNumber } from '../../engine/panel/calendar.ts';
import { log } from '../../linalg/scalar.ts';
import type { ImportSettings } from '../../settings/import.ts';
import type { AdjustmentRole } from '../layouts/vocabulary.ts';
import { quoteCell } from '../parse-error.ts';
import { FRIDAY, getWeekday } from './date-order.ts';
import type { AdjustmentColumn, RawPanel } from './raw-panel-builder.ts';

export interface AdjustmentResult {
  /** The labels of the columns that were applied. */
  appliedLabels: string[];
  /** The labels of the dividend columns that the closes now include, whether or not they had to be applied. */
  dividendLabels: string[];
  findings: Finding[];
}

/** The gross return from `previousIndex` to `dateIndex` is to be multiplied by `multiplier`. */
interface AdjustmentEvent {
  dateIndex: number;
  previousIndex: number;
  multiplier: number;
}

/** How a column's values act on closes. A factor is cumulative; a ratio acts once, on its own date. */
type Convention = 'multiplier' | 'divisor' | 'ratio' | 'inverse-ratio' | 'payout' | 'cumulative-payout';

type FactorRole = Exclude<AdjustmentRole, 'statedReturn' | 'previousClose'>;

/** The first convention is the usual one. `priorScore` is the log odds that a close beside it is unadjusted. */
const FACTOR_RULES: Record<FactorRole, { conventions: Convention[]; priorScore: number }> = {
  splitFactor: { conventions: ['divisor'], priorScore: 2 },
  dividendFactor: { conventions: ['multiplier', 'divisor', 'inverse-ratio'], priorScore: 2 },
  splitRatio: { conventions: ['ratio', 'inverse-ratio'], priorScore: -2 },
  payout: { conventions: ['payout'], priorScore: -5 },
  cumulativeNav: { conventions: ['cumulative-payout'], priorScore: 10 },
};
/** CRSP's and Compustat's quotes are unadjusted by definition. */
const QUOTE_PRIOR_SCORE = 30;
const UNUSUAL_CONVENTION_PENALTY = 8;
/** Below the likelihood ratio of a split, because a user may have computed the return from unadjusted closes. */
const STATED_RETURN_SCORE = 3;
/** Covers the rounding of a stated return to 0.01%, and of a close to four significant digits. */
const MIN_RETURN_TOLERANCE = 0.002;
const MIN_AGREEING_FRACTION = 0.8;
const MIN_COMPARED_COUNT = 5;
const VOLATILITY_SAMPLE_SIZE = 250;
const MIN_VOLATILITY = 0.002;
const MAX_DIVIDEND_MULTIPLIER = 1.2;
const MAX_EXAMPLE_COUNT = 3;

/** Adjusts `rawPanel.values` in place. */
export function applyPriceAdjustments(
  rawPanel: RawPanel,
  columns: AdjustmentColumn[],
  mode: ImportSettings['adjustmentColumns'],
): AdjustmentResult {
  const result: AdjustmentResult = { appliedLabels: [], dividendLabels: [], findings: [] };
  if (mode === 'ignore') return result;
  const statedColumns = columns.filter(({ role }) => !(role in FACTOR_RULES));
  const adjustedAssets = new Set<number>();
  /** Calls `adjustAsset` for each asset of `column`, and reports the events that it returns. */
  const applyColumn = (
    column: AdjustmentColumn,
    adjustAsset: (assetIndex: number) => AdjustmentEvent[],
  ): void => {
    const examples: string[] = [];
    let eventCount = 0;
    for (const assetIndex of column.assetIndexes) {
      const events = adjustAsset(assetIndex);
      eventCount += events.length;
      for (const { dateIndex } of events.slice(0, MAX_EXAMPLE_COUNT - examples.length))
        examples.push(`${rawPanel.assets[assetIndex]} on ${rawPanel.dates[dateIndex]}`);
    }
    if (eventCount === 0) return;
    result.appliedLabels.push(column.label);
    result.findings.push({
      code: 'adjustment-applied',
      severity: 'note',
      message: `The closes were adjusted by the column ${quoteCell(column.label)}, which changes ${formatCountWithNoun(eventCount, 'return')}${eventCount > examples.length ? ', starting with' : ':'} ${examples.join(', ')}.`,
      offers: [{ label: 'Use the closes as written', settings: { adjustmentColumns: 'ignore' } }],
    });
  };

  for (const role of Object.keys(FACTOR_RULES) as FactorRole[]) {
    for (const column of columns.filter((candidate) => candidate.role === role)) {
      const isDividend = role !== 'splitFactor' && role !== 'splitRatio';
      // A dividend factor already includes the payouts beside it.
      if (isDividend && !adjustedAssets.isDisjointFrom(column.assetIndexes)) continue;
      const { convention, score, eventCount } = scoreFactorColumn(rawPanel, column, statedColumns);
      if (eventCount > 0 && score <= 0 && mode === 'auto') {
        if (role === 'dividendFactor') result.dividendLabels.push(column.label);
        result.findings.push({
          code: 'adjustment-skipped',
          severity: 'note',
          message: `The column ${quoteCell(column.label)} was not applied: it would change ${formatCountWithNoun(eventCount, 'return')}, but the closes show no jump there for it to remove.`,
          offers: [{ label: 'Apply it anyway', settings: { adjustmentColumns: 'apply' } }],
        });
        continue;
      }
      applyColumn(column, (assetIndex) => {
        const [closes, values] = [getCloses(rawPanel, assetIndex), column.readSeries(assetIndex)];
        const events = findFactorEvents(closes, values, convention);
        if (isCumulativeFactor(convention)) applyFactors(closes, values, convention);
        else applyEvents(closes, events);
        if (isDividend && events.length > 0) adjustedAssets.add(assetIndex);
        return events;
      });
      if (role === 'dividendFactor' || (isDividend && eventCount > 0))
        result.dividendLabels.push(column.label);
    }
  }

  const days = statedColumns.length > 0 ? rawPanel.dates.map(parseDayNumber) : [];
  const hasFactor = (assetIndex: number): boolean =>
    adjustedAssets.has(assetIndex) ||
    columns.some(({ role, assetIndexes }) => role === 'dividendFactor' && assetIndexes.has(assetIndex));
  for (const column of statedColumns) {
    applyColumn(column, (assetIndex) => {
      if (hasFactor(assetIndex)) return [];
      const closes = getCloses(rawPanel, assetIndex);
      const stated = readStatedReturns(closes, column, assetIndex);
      const events = stated ? findStatedEvents(closes, stated, days) : [];
      applyEvents(closes, events);
      if (events.length > 0) adjustedAssets.add(assetIndex);
      return events;
    });
  }
  return result;
}

/** Scores the column's conventions over all of its assets, which share one vendor, and returns the best. */
function scoreFactorColumn(
  rawPanel: RawPanel,
  column: AdjustmentColumn,
  statedColumns: AdjustmentColumn[],
): { convention: Convention; score: number; eventCount: number } {
  const { conventions, priorScore } = FACTOR_RULES[column.role as FactorRole];
  const isQuote = column.valueRole === 'quote';
  const results = conventions.slice(0, isQuote ? 1 : undefined).map((convention, i) => ({
    convention,
    score: (isQuote ? QUOTE_PRIOR_SCORE : priorScore) - (i > 0 ? UNUSUAL_CONVENTION_PENALTY : 0),
    eventCount: 0,
  }));
  for (const assetIndex of column.assetIndexes) {
    const [closes, values] = [getCloses(rawPanel, assetIndex), column.readSeries(assetIndex)];
    const eventLists = results.map(({ convention }) => findFactorEvents(closes, values, convention));
    if (eventLists.every((events) => events.length === 0)) continue;
    const volatility = estimateVolatility(closes);
    const stated = statedColumns
      .filter(({ assetIndexes }) => assetIndexes.has(assetIndex))
      .map((statedColumn) => readStatedReturns(closes, statedColumn, assetIndex))
      .find((returns) => returns);
    const scoreEvent = (event: AdjustmentEvent): number => {
      const growth = closes[event.dateIndex] / closes[event.previousIndex];
      const [rawError, adjustedError] = [growth, growth * event.multiplier].map((value) =>
        Math.abs(value - (stated?.[event.dateIndex] ?? NaN)),
      );
      const isInformative = Math.abs(rawError - adjustedError) > MIN_RETURN_TOLERANCE / 2;
      const agreement = isInformative ? Math.sign(rawError - adjustedError) : 0;
      // Agreement with the adjusted return cannot be an artefact of the closes, so it counts for more.
      const statedScore = STATED_RETURN_SCORE * (agreement > 0 ? 5 : agreement);
      return computeLogLikelihoodRatio(closes, event, volatility) + statedScore;
    };
    eventLists.forEach((events, i) => {
      results[i].score += sum(events, scoreEvent);
      results[i].eventCount += events.length;
    });
  }
  const best = greatest(results, ({ score }) => score) ?? results[0];
  return best.score > 0 && results[0].eventCount > 0 ? best : results[0];
}

function findFactorEvents(
  closes: Float64Array,
  values: Float64Array,
  convention: Convention,
): AdjustmentEvent[] {
  const events: AdjustmentEvent[] = [];
  let previousIndex = -1;
  let previousLevel = NaN;
  for (let dateIndex = 0; dateIndex < closes.length; dateIndex++) {
    const close = closes[dateIndex];
    const value = values[dateIndex];
    if (!(close > 0)) continue;
    if (value > 0) {
      const level = convention === 'cumulative-payout' ? value - close : value;
      const multiplier = computeMultiplier(convention, level, previousLevel, close);
      if (previousIndex >= 0 && multiplier > 0 && multiplier !== 1)
        events.push({ dateIndex, previousIndex, multiplier });
      previousLevel = level;
    }
    // A factor may have changed on any date where it is blank.
    if (value > 0 || !isCumulativeFactor(convention)) previousIndex = dateIndex;
  }
  return events;
}

function isCumulativeFactor(convention: Convention): boolean {
  return convention === 'multiplier' || convention === 'divisor';
}

function computeMultiplier(convention: Convention, level: number, previous: number, close: number): number {
  switch (convention) {
    case 'multiplier':
      return level / previous;
    case 'divisor':
      return previous / level;
    case 'ratio':
      return level;
    case 'inverse-ratio':
      return 1 / level;
    case 'payout':
      return 1 + level / close;
    case 'cumulative-payout':
      return level - previous > MIN_RETURN_TOLERANCE * close ? 1 + (level - previous) / close : 1;
  }
}

/** A blank factor is the last one, or else the first. Across a split it is unknown, and so is the close. */
function applyFactors(closes: Float64Array, factors: Float64Array, convention: Convention): void {
  let factor = factors.find((value) => value > 0) ?? 1;
  let firstBlankIndex = 0;
  for (let dateIndex = 0; dateIndex < closes.length; dateIndex++) {
    const value = factors[dateIndex];
    if (value > 0) {
      if (Math.max(value / factor, factor / value) > MAX_DIVIDEND_MULTIPLIER)
        closes.fill(NaN, firstBlankIndex, dateIndex);
      factor = value;
      firstBlankIndex = dateIndex + 1;
    }
    closes[dateIndex] = convention === 'divisor' ? closes[dateIndex] / factor : closes[dateIndex] * factor;
  }
}

/** Rescales the closes before each event, so that the last close stays as written. */
function applyEvents(closes: Float64Array, events: AdjustmentEvent[]): void {
  let divisor = 1;
  for (let i = events.length - 1; i >= 0; i--) {
    divisor *= events[i].multiplier;
    for (let dateIndex = events[i - 1]?.dateIndex ?? 0; dateIndex < events[i].dateIndex; dateIndex++)
      closes[dateIndex] /= divisor;
  }
}

/** The gross returns that the column states, in the unit that agrees with the closes; undefined if none does. */
function readStatedReturns(
  closes: Float64Array,
  column: AdjustmentColumn,
  assetIndex: number,
): Float64Array | undefined {
  const values = column.readSeries(assetIndex);
  const stated = new Float64Array(values.length);
  const isPreviousClose = column.role === 'previousClose';
  for (const unit of isPreviousClose ? [1] : [0.01, 1]) {
    for (let i = 0; i < values.length; i++)
      stated[i] = isPreviousClose ? closes[i] / values[i] : 1 + unit * values[i];
    if (agreesWithCloses(closes, stated)) return stated;
  }
  return undefined;
}

/** Whether `grossReturns` are those of `closes` on most dates. Both are in date order. */
export function agreesWithCloses(closes: ArrayLike<number>, grossReturns: ArrayLike<number>): boolean {
  let [comparedCount, agreeingCount] = [0, 0];
  for (let i = 1; i < closes.length; i++) {
    const move = closes[i] / closes[i - 1] - 1;
    const error = Math.abs(1 + move - grossReturns[i]);
    if (move === 0 || !Number.isFinite(error)) continue;
    comparedCount++;
    if (error <= Math.min(MIN_RETURN_TOLERANCE, 0.25 * Math.abs(move) + 1e-4)) agreeingCount++;
  }
  return comparedCount >= MIN_COMPARED_COUNT && agreeingCount >= MIN_AGREEING_FRACTION * comparedCount;
}

/** The dates on which a stated return reveals a payout or a split that the closes do not include. */
function findStatedEvents(closes: Float64Array, stated: Float64Array, days: number[]): AdjustmentEvent[] {
  const differences: AdjustmentEvent[] = [];
  const errors: number[] = [];
  for (let dateIndex = 1; dateIndex < closes.length; dateIndex++) {
    const multiplier = (stated[dateIndex] * closes[dateIndex - 1]) / closes[dateIndex];
    if (!(closes[dateIndex] > 0 && multiplier > 0 && multiplier < Infinity)) continue;
    if (Math.abs(multiplier - 1) > MIN_RETURN_TOLERANCE)
      differences.push({ dateIndex, previousIndex: dateIndex - 1, multiplier });
    if (errors.length < VOLATILITY_SAMPLE_SIZE) errors.push(Math.abs(multiplier - 1));
  }
  if (differences.length === 0) return [];
  const volatility = estimateVolatility(closes);
  const maxRoundingError = 10 * (median(errors) ?? 0);
  const usualGap = median(days, (day, i) => day - days[i - 1]) ?? 1;
  return differences.filter((event, i) => {
    const { dateIndex, previousIndex, multiplier } = event;
    // Two consecutive differences are one wrong close, and a difference after a gap may be a missing row.
    const isIsolated =
      differences[i - 1]?.dateIndex !== previousIndex && differences[i + 1]?.previousIndex !== dateIndex;
    const weekendDays = getWeekday(days[previousIndex]) === FRIDAY ? 2 : 0;
    const isConsecutive = days[dateIndex] - days[previousIndex] <= 1.5 * usualGap + weekendDays;
    const isSplit = Math.max(multiplier, 1 / multiplier) > MAX_DIVIDEND_MULTIPLIER;
    const score = computeLogLikelihoodRatio(closes, event, volatility);
    if (!isIsolated || Math.abs(multiplier - 1) <= maxRoundingError) return false;
    return isSplit
      ? score > STATED_RETURN_SCORE
      : multiplier > 1 && isConsecutive && score > -STATED_RETURN_SCORE;
  });
}

/** How much likelier the event's move is with the adjustment than without, under Student's t with 4 degrees. */
function computeLogLikelihoodRatio(closes: Float64Array, event: AdjustmentEvent, volatility: number): number {
  const growth = closes[event.dateIndex] / closes[event.previousIndex];
  const computeLogDensity = (value: number): number => -2.5 * log(1 + (log(value) / volatility) ** 2 / 4);
  return computeLogDensity(growth * event.multiplier) - computeLogDensity(growth);
}

/** A robust standard deviation of one period's return, from evenly spaced moves. */
function estimateVolatility(closes: Float64Array): number {
  const valid: number[] = [];
  for (let i = 0; i < closes.length; i++) if (closes[i] > 0) valid.push(closes[i]);
  const indexes = range(1, valid.length, Math.ceil(valid.length / VOLATILITY_SAMPLE_SIZE));
  const moves = indexes.map((i) => Math.abs(valid[i] / valid[i - 1] - 1)).filter((move) => move > 0);
  // With few moves, the median may be the event itself.
  const medianMove = moves.length >= MIN_COMPARED_COUNT ? (median(moves) as number) : 0.015;
  return Math.max(1.35 * medianMove, MIN_VOLATILITY);
}

function getCloses({ dates, values }: RawPanel, assetIndex: number): Float64Array {
  return values.subarray(assetIndex * dates.length, (assetIndex + 1) * dates.length);
}
