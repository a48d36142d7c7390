// From a user's holdings and target weights to orders at the last closes, by the backtest's rules of execution.

import { sum } from 'd3-array';
import {
  computeCommission,
  executeOrders,
  type Allocation,
  type Order,
  type OrderOptions,
} from '../backtest/execution/orders.ts';
import { createPortfolioState, getCloses } from '../backtest/execution/portfolio-state.ts';
import { EngineError } from '../errors.ts';
import type { Panel } from '../panel/panel.ts';

/** A holding, a target, or both. */
export interface BookEntry {
  /** −1 if the panel has no such asset. */
  assetIndex: number;
  /** The value held, in money; negative if short. */
  amount: number;
  targetWeight: number;
}

export interface RebalancedBook {
  /** Sales, then covers of short positions, then purchases. */
  orders: (Order & { action: 'sell' | 'cover' | 'buy' })[];
  /** One for each entry. With no close there is no share count, and the amount is unchanged. */
  positions: { sharesBefore: number | null; sharesAfter: number | null; amountAfter: number }[];
  cashBefore: number;
  cash: number;
}

interface RebalanceOptions extends OrderOptions {
  /** The date index of the closes that trade. */
  dateIndex: number;
  equity: number;
  /** False if the amounts were given as weights or money, so that share counts must be inferred. */
  hasShareCounts: boolean;
}

/** A target this near the current weight is the optimiser's decision not to trade. */
const UNCHANGED_WEIGHT_TOLERANCE = 1e-8;
/** Statements round amounts to the cent. */
const AMOUNT_ROUNDING = 0.005;
/** Relative. Without it, a target of exactly n shares can round down to n − 1. */
const FLOOR_GUARD = 1e-13;
/** Relative to the equity. */
const CASH_TOLERANCE = 1e-11;

/** `entries` ascend by asset index. Throws if selling every tradable holding cannot repay negative cash. */
export function rebalanceBook(panel: Panel, entries: BookEntry[], options: RebalanceOptions): RebalancedBook {
  // A debit balance or a cover's commission can exceed what the target's own sales raise: then invest less.
  for (let reserve = 0; ;) {
    const book = tradeEntries(panel, entries, options, reserve);
    if (book.cash >= -CASH_TOLERANCE * options.equity) return { ...book, cash: Math.max(book.cash, 0) };
    if (reserve >= options.equity) throw new EngineError({ code: 'negative-cash', cash: book.cash });
    reserve = Math.min(2 * reserve - book.cash, options.equity);
  }
}

/** The targets are fractions of the equity less `reserve`. The cash may be negative. */
function tradeEntries(
  panel: Panel,
  entries: BookEntry[],
  options: RebalanceOptions,
  reserve: number,
): RebalancedBook {
  const { dateIndex, equity, fractional } = options;
  const closes = getCloses(panel);
  const rows = entries.map((entry) => {
    const price = closes[entry.assetIndex * panel.dates.length + dateIndex];
    return { ...entry, price, shares: price > 0 ? countShares(entry.amount, price, options) : null };
  });
  const cashBefore =
    equity -
    sum(rows, ({ amount, shares, price }) =>
      shares === null ? amount : Math.min(shares * price, Math.abs(amount)),
    );

  // `executeOrders` gets only what may be traded: no short, no unchanged holding and no fraction of a kept one.
  const portfolio = createPortfolioState(panel.assets.length, cashBefore);
  const covers: RebalancedBook['orders'] = [];
  const targetAmounts = new Map<number, number>();
  let tradableValue = 0;
  for (const { assetIndex, amount, targetWeight, price, shares } of rows) {
    const isUnchanged =
      targetWeight > 0 && Math.abs(targetWeight - amount / equity) <= UNCHANGED_WEIGHT_TOLERANCE;
    if (shares === null || (isUnchanged && reserve === 0)) continue;
    if (shares < 0) {
      const commission = computeCommission(-shares, price, options);
      covers.push({ action: 'cover', assetIndex, shares: -shares, price, commission });
      portfolio.cash += shares * price - commission;
    }
    const longShares = Math.max(shares, 0);
    const targetAmount = targetWeight * (equity - reserve);
    const keptShares = fractional || targetAmount < (longShares % 1) * price ? 0 : longShares % 1;
    portfolio.assetIndexes.push(assetIndex);
    portfolio.shares[assetIndex] = longShares - keptShares;
    portfolio.lastCloses[assetIndex] = price;
    tradableValue += portfolio.shares[assetIndex] * price;
    targetAmounts.set(assetIndex, targetAmount - keptShares * price);
  }
  const tradableEquity = portfolio.cash + tradableValue;
  const allocation: Allocation = {
    row: dateIndex,
    held: Int32Array.from(targetAmounts.keys()),
    weights: Float64Array.from(targetAmounts.values(), (amount) =>
      tradableEquity > 0 ? (amount / tradableEquity) * (fractional ? 1 : 1 + FLOOR_GUARD) : 0,
    ),
  };
  const executed = executeOrders(portfolio, panel, allocation, options).orders;
  const orders: RebalancedBook['orders'] = [
    ...executed.filter(({ shares }) => shares < 0).map((order) => ({ ...order, action: 'sell' as const })),
    ...covers,
    ...executed.filter(({ shares }) => shares > 0).map((order) => ({ ...order, action: 'buy' as const })),
  ];

  const ordersByAsset = Map.groupBy(orders, ({ assetIndex }) => assetIndex);
  const positions = rows.map(({ assetIndex, amount, price, shares }) => {
    if (shares === null) return { sharesBefore: null, sharesAfter: null, amountAfter: amount };
    const sharesAfter = shares + sum(ordersByAsset.get(assetIndex) ?? [], (order) => order.shares);
    return { sharesBefore: shares, sharesAfter, amountAfter: sharesAfter * price };
  });
  return { orders, positions, cashBefore, cash: cashBefore + sum(orders, computeCashFlow) };
}

export function computeCashFlow({ shares, price, commission }: Order): number {
  return -shares * price - commission;
}

/** An inferred count is rounded toward zero, so that no order sells more than `amount`; the rest counts as cash. */
function countShares(
  amount: number,
  price: number,
  { fractional, hasShareCounts }: RebalanceOptions,
): number {
  // `amount` is a product of the count and the price, so the quotient has a rounding error.
  if (hasShareCounts) return Number((amount / price).toPrecision(14));
  if (fractional) return amount / price;
  return Math.sign(amount) * Math.floor((Math.abs(amount) + Math.min(AMOUNT_ROUNDING, price / 2)) / price);
}
