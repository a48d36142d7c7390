// Today's trades: the target that a backtest would set on the next date, and the orders that reach it.

import { sort, sum } from 'd3-array';
import { withScratch } from '../../linalg/memory.ts';
import { getMinAssetRequirement } from '../backtest/estimate.ts';
import { isExcluded, type BacktestOptions } from '../backtest/overrides.ts';
import { EngineError } from '../errors.ts';
import { solveTargetWeights } from '../optimizer/target-weights.ts';
import type { Panel } from '../panel/panel.ts';
import { attachModelFixes } from './analyze-risk.ts';
import { computeRiskAttributions } from './attribution.ts';
import { createModelFitter, selectModelSample, type ModelScope } from './fit-model.ts';
import { valueBook, type Book } from './holdings.ts';
import { computeCashFlow, rebalanceBook, type BookEntry } from './rebalance-book.ts';
import { findSuspectPrice } from './suspect-prices.ts';
import type { PlannedPosition, ResolvedTradeSettings, Trade, TradePlan } from './trade-plan.ts';

export interface TradeProblem {
  /** Undefined is all cash. */
  book: Book | undefined;
  /** Its candidates include the excluded assets. */
  scope: ModelScope;
  /** The sector of each of the panel's assets, for the solver. Absent without a universe. */
  sectorIndexes?: Int32Array;
  settings: ResolvedTradeSettings;
  /** `settings` as a backtest through the same date has them. */
  backtestOptions: BacktestOptions;
  /** The windows end before this date index. */
  to: number;
}

export type UncalibratedPlan = Omit<TradePlan, 'calibratedVolatility' | 'calibration' | 'findings'>;

type NamedEntry = BookEntry & { security: string };
type WeightKey = 'weightBefore' | 'targetWeight' | 'weightAfter';

const WEIGHT_KEYS: WeightKey[] = ['weightBefore', 'targetWeight', 'weightAfter'];

export function planTrades(panel: Panel, problem: TradeProblem): UncalibratedPlan {
  const { book, settings, backtestOptions, to } = problem;
  const candidates = (problem.scope.candidates ?? Int32Array.from(panel.assets.keys())).filter(
    (assetIndex) => !isExcluded(backtestOptions, assetIndex, to),
  );
  const scope = { ...problem.scope, candidates };
  const { equity, holdings } = valueHoldings(panel, problem);
  const { entries, ...target } = solveTarget(panel, { ...problem, scope }, holdings, equity);
  const rebalanced = rebalanceBook(panel, entries, {
    ...settings,
    dateIndex: to - 1,
    equity,
    hasShareCounts: book?.unit === 'shares',
  });

  const hasPrices = panel.kind === 'prices';
  const trades = rebalanced.orders.map((order): Trade => ({
    security: panel.assets[order.assetIndex],
    action: order.action,
    shares: hasPrices ? order.shares : null,
    price: hasPrices ? order.price : null,
    amount: order.shares * order.price,
    commission: order.commission,
    cashFlow: computeCashFlow(order),
  }));
  const commissions = sum(trades, ({ commission }) => commission);
  const equityAfter = equity - commissions;
  const positions = entries.map(({ security, assetIndex, amount, targetWeight }, i): PlannedPosition => {
    const { sharesBefore, sharesAfter, amountAfter } = rebalanced.positions[i];
    return {
      security,
      sector: scope.sectors?.[assetIndex] || null,
      weightBefore: amount / equity,
      targetWeight,
      weightAfter: amountAfter / equityAfter,
      sharesBefore: hasPrices ? sharesBefore : null,
      sharesAfter: hasPrices ? sharesAfter : null,
      suspect: findSuspectPrice(panel, assetIndex, to, settings) ?? null,
    };
  });
  const sortedPositions = sortByTarget(positions);
  const holdingLists = WEIGHT_KEYS.map((key) =>
    sortedPositions
      .filter((row) => row[key] !== 0)
      .map((row) => ({ security: row.security, weight: row[key] })),
  );
  const [before, targetRisk, after] = computeRiskAttributions(panel, problem.scope, settings, holdingLists);
  return {
    end: panel.dates[to - 1],
    snapshotDate: scope.snapshotDate ?? null,
    weights: Object.fromEntries(holdingLists[1].map(({ security, weight }) => [security, weight])),
    ...target,
    inSampleVolatility: targetRisk.calibratedVolatility,
    trades,
    positions: sortedPositions,
    sectors: sumSectors(positions),
    before: {
      equity,
      cash: rebalanced.cashBefore,
      holdingCount: holdingLists[0].length,
      forecastVolatility: before.forecastVolatility,
      calibratedVolatility: before.calibratedVolatility,
      covered: before.covered,
      omitted: before.omitted,
    },
    after: {
      equity: equityAfter,
      cash: rebalanced.cash,
      holdingCount: holdingLists[2].length,
      forecastVolatility: after.forecastVolatility,
    },
    commissions,
    turnover: sum(trades, ({ amount }) => Math.abs(amount)) / equity / 2,
    purchases: sum(trades, ({ action, amount }) => (action === 'buy' ? amount : 0)) / equity,
    holdingsUnit: book?.unit ?? null,
    settings,
  };
}

/** The equity is `capital` for a book of weights, and otherwise the net value of the positions and the cash. */
function valueHoldings(
  panel: Panel,
  { book, settings: { capital }, to }: TradeProblem,
): { equity: number; holdings: NamedEntry[] } {
  if (!book) return { equity: capital, holdings: [] };
  const valued = valueBook(panel, book, to);
  const holdings = valued.holdings.map(({ security, assetIndex, weight }) => ({
    security,
    assetIndex,
    amount: weight * (valued.value ?? capital),
    targetWeight: 0,
  }));
  const equity = valued.value === null ? capital : sum(holdings, ({ amount }) => amount) + valued.cash;
  if (!(equity > 0)) throw new EngineError({ code: 'no-equity', equity });
  return { equity, holdings };
}

/** `entries` has the holdings and the targets, ascending by asset index. */
function solveTarget(
  panel: Panel,
  { scope, sectorIndexes, settings, backtestOptions, to }: TradeProblem,
  holdings: NamedEntry[],
  equity: number,
): Pick<TradePlan, 'assets' | 'forecastVolatility' | 'forcedTurnover' | 'optimalityGap'> & {
  entries: NamedEntry[];
} {
  const sample = attachModelFixes(panel, scope, settings, () => selectModelSample(panel, scope, settings));
  const { assetIndexes } = sample;
  const assetCount = assetIndexes.length;
  // A backtest skips such a date. The fit and the solver report a count that is too low for `factors` or `cap`.
  const { setting, count } = getMinAssetRequirement(
    panel,
    { dateIndex: to, candidates: scope.candidates },
    backtestOptions,
  );
  if (setting === 'minAssets' && assetCount < count)
    throw new EngineError(
      { code: 'below-min-assets', end: panel.dates[to - 1], assetCount, minAssets: count },
      [{ minAssets: assetCount }],
    );

  const entriesByName = new Map(holdings.map((holding) => [holding.security, holding]));
  const getCurrentWeight = (assetIndex: number): number =>
    Math.max(entriesByName.get(panel.assets[assetIndex])?.amount ?? 0, 0) / equity;
  return withScratch(() => {
    const fit = attachModelFixes(panel, scope, settings, () =>
      createModelFitter(panel, sample, settings)(settings.model),
    );
    const solution = solveTargetWeights(fit, {
      cap: settings.cap,
      sectorCap: settings.sectorCap,
      maxTurnover: settings.maxTurnover,
      sectorIndexes: sectorIndexes && assetIndexes.map((assetIndex) => sectorIndexes[assetIndex]),
      currentWeights: Float64Array.from(assetIndexes, getCurrentWeight),
    });
    assetIndexes.forEach((assetIndex, i) => {
      const [security, targetWeight] = [panel.assets[assetIndex], solution.weights[i]];
      if (targetWeight > settings.zeroWeight)
        entriesByName.set(security, {
          security,
          assetIndex,
          amount: 0,
          ...entriesByName.get(security),
          targetWeight,
        });
    });
    return {
      assets: assetCount,
      forecastVolatility: Math.sqrt(settings.periodsPerYear * solution.variance),
      forcedTurnover: settings.maxTurnover === undefined ? null : (solution.forcedTurnover ?? null),
      optimalityGap: solution.gap,
      entries: sort(entriesByName.values(), ({ assetIndex }) => assetIndex),
    };
  });
}

function sumSectors(positions: PlannedPosition[]): TradePlan['sectors'] {
  if (positions.every(({ sector }) => sector === null)) return [];
  const groups = Map.groupBy(positions, ({ sector }) => sector);
  return sortByTarget(
    Array.from(groups, ([sector, rows]) => {
      const [weightBefore, targetWeight, weightAfter] = WEIGHT_KEYS.map((key) =>
        sum(rows, (row) => row[key]),
      );
      return { sector, weightBefore, targetWeight, weightAfter };
    }),
  );
}

function sortByTarget<Row extends Record<WeightKey, number>>(rows: Row[]): Row[] {
  return rows.toSorted((a, b) => b.targetWeight - a.targetWeight || b.weightBefore - a.weightBefore);
}
