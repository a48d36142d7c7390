// Stage 3 of a backtest: from target weights to trades, cash and equity. It reads no returns window and no model.

import { pow } from '../../../linalg/scalar.ts';
import type { Panel } from '../../panel/panel.ts';
import type { ResolvedBacktestSettings } from '../resolve-settings.ts';
import { markToMarket, type HoldingIncident, type SettlementRules } from './mark-to-market.ts';
import { executeOrders, type Allocation, type OrderExecution, type OrderOptions } from './orders.ts';
import { computeEquity, createPortfolioState, type PortfolioState } from './portfolio-state.ts';

export type ExecutionOptions = OrderOptions &
  SettlementRules &
  Pick<ResolvedBacktestSettings, 'capital' | 'cashRate' | 'periodsPerYear'>;

/** Date indexes `from` to `to` − 1 of a run, and the allocations on those dates. */
export interface ExecutionChunk {
  from: number;
  to: number;
  allocations: Allocation[];
  /** The state after the previous chunk. The first chunk starts from `capital`. */
  portfolio?: PortfolioState;
}

/** The totals of one rebalance's trading. */
export interface TradingTotals {
  orders: number;
  skippedOrders: number;
  commissions: number;
  /** Half of the value bought and sold, over the equity. */
  turnover: number;
  /** After trading. */
  cash: number;
  equity: number;
  /** 1/Σw² over what is held: the number of equal holdings that would be as concentrated. */
  effectiveHoldings: number;
}

export interface Ledger {
  /** At each date's close, after trading. */
  equity: number[];
  cash: number[];
  /** One for each allocation. */
  trading: TradingTotals[];
  incidents: HoldingIncident[];
  /** The costs of the orders on which `maxCommission` was below the commission by the share. */
  cappedCommissions: number;
}

/** Called for each date, after its trading. */
export type ExecutionObserver = (day: {
  dateIndex: number;
  portfolio: PortfolioState;
  equity: number;
  interest: number;
  incidents: HoldingIncident[];
  execution?: OrderExecution;
}) => void;

/** A long run is split into chunks so that it can be cancelled. The result does not depend on the split. */
export function executeChunk(
  panel: Panel,
  options: ExecutionOptions,
  chunk: ExecutionChunk,
  observe?: ExecutionObserver,
): Ledger & { portfolio: PortfolioState } {
  const portfolio =
    structuredClone(chunk.portfolio) ?? createPortfolioState(panel.assets.length, options.capital);
  const ledger: Ledger = { equity: [], cash: [], trading: [], incidents: [], cappedCommissions: 0 };
  const rate = getRatePerPeriod(options.cashRate, options.periodsPerYear);
  for (let dateIndex = chunk.from; dateIndex < chunk.to; dateIndex++) {
    const isFirstDate = dateIndex === chunk.from && !chunk.portfolio;
    const interest = isFirstDate ? 0 : portfolio.cash * rate;
    portfolio.cash += interest;
    const incidents = markToMarket(portfolio, panel, dateIndex, options);
    for (const incident of incidents) ledger.incidents.push(incident);

    const allocation = chunk.allocations.at(ledger.trading.length);
    const execution =
      allocation?.row === dateIndex ? executeOrders(portfolio, panel, allocation, options) : undefined;
    const equity = computeEquity(portfolio);
    if (execution) ledger.trading.push(sumExecution(execution, portfolio, equity));
    for (const { price, commission } of execution?.orders ?? [])
      if (options.maxCommission * price < options.commission) ledger.cappedCommissions += commission;
    ledger.equity.push(equity);
    ledger.cash.push(portfolio.cash);
    observe?.({ dateIndex, portfolio, equity, interest, incidents, execution });
  }
  return { ...ledger, portfolio };
}

export function getRatePerPeriod(yearlyRate: number, periodsPerYear: number): number {
  return yearlyRate === 0 ? 0 : pow(1 + yearlyRate, 1 / periodsPerYear) - 1;
}

function sumExecution(
  { orders, untradable, equityBefore }: OrderExecution,
  portfolio: PortfolioState,
  equity: number,
): TradingTotals {
  let commissions = 0;
  let traded = 0;
  for (const order of orders) {
    commissions += order.commission;
    traded += Math.abs(order.shares) * order.price;
  }
  let squares = 0;
  for (const assetIndex of portfolio.assetIndexes)
    squares += (portfolio.shares[assetIndex] * portfolio.lastCloses[assetIndex]) ** 2;
  return {
    orders: orders.length,
    skippedOrders: untradable.length,
    commissions,
    turnover: traded && traded / equityBefore / 2,
    cash: portfolio.cash,
    equity,
    effectiveHoldings: squares && (equity - portfolio.cash) ** 2 / squares,
  };
}
