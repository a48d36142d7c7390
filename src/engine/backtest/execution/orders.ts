import type { Panel } from '../../panel/panel.ts';
import type { ResolvedBacktestSettings } from '../resolve-settings.ts';
import { computeEquity, getCloses, type PortfolioState } from './portfolio-state.ts';

type CommissionSchedule = Pick<
  ResolvedBacktestSettings,
  'commission' | 'minCommission' | 'maxCommission' | 'costBps'
>;
export type OrderOptions = CommissionSchedule & Pick<ResolvedBacktestSettings, 'fractional'>;

/** Target weights of the ascending asset indexes `held`, at the close of date index `row`. The names are public. */
export interface Allocation {
  row: number;
  held: Int32Array;
  weights: Float64Array;
}

export interface Order {
  assetIndex: number;
  /** Negative for a sale. */
  shares: number;
  price: number;
  commission: number;
}

export interface OrderExecution {
  /** Sales first. */
  orders: Order[];
  /** Targeted or held assets that had no close, so could not be traded. */
  untradable: number[];
  /** The factor by which the buys were scaled to fit the cash. */
  buyScale: number;
  equityBefore: number;
}

/** Trades `portfolio` toward an allocation, in place: sells first, then buys as far as the cash allows. */
export function executeOrders(
  portfolio: PortfolioState,
  panel: Panel,
  allocation: Allocation,
  options: OrderOptions,
): OrderExecution {
  const closes = getCloses(panel);
  const roundShares = options.fractional ? (shares: number): number => shares : Math.floor;
  const equityBefore = computeEquity(portfolio);
  const orders: Order[] = [];
  const buys: Order[] = [];
  const untradable: number[] = [];
  const visited: number[] = [];
  const fillOrder = (order: Order): void => {
    portfolio.cash -= order.shares * order.price + order.commission;
    portfolio.shares[order.assetIndex] += order.shares;
    portfolio.lastCloses[order.assetIndex] = order.price;
    portfolio.lastCloseIndexes[order.assetIndex] = allocation.row;
    orders.push(order);
  };

  let cost = 0;
  let reserved = 0;
  forEachHeldOrTargeted(portfolio.assetIndexes, allocation, (assetIndex, weight) => {
    visited.push(assetIndex);
    const price = closes[assetIndex * panel.dates.length + allocation.row];
    if (!(price > 0)) return void untradable.push(assetIndex);
    const shares = roundShares((weight * equityBefore) / price) - portfolio.shares[assetIndex];
    const order = {
      assetIndex,
      shares,
      price,
      commission: computeCommission(Math.abs(shares), price, options),
    };
    if (shares < 0) fillOrder(order);
    if (shares <= 0) return;
    buys.push(order);
    cost += shares * price;
    reserved += order.commission;
  });

  const buyScale = cost + reserved > portfolio.cash ? Math.max(portfolio.cash - reserved, 0) / cost : 1;
  for (const order of buys) {
    order.shares = roundShares(order.shares * buyScale);
    order.commission = computeCommission(order.shares, order.price, options);
    if (order.shares > 0) fillOrder(order);
  }
  // Fractional buys can spend the cash exactly, and rounding then leaves a debt in the sixteenth digit.
  portfolio.cash = Math.max(portfolio.cash, 0);
  portfolio.assetIndexes = visited.filter((assetIndex) => portfolio.shares[assetIndex] > 0);
  return { orders, untradable, buyScale, equityBefore };
}

/** Visits each held or targeted asset, ascending, with its target weight. */
function forEachHeldOrTargeted(
  current: number[],
  { held: targeted, weights }: Allocation,
  visit: (assetIndex: number, weight: number) => void,
): void {
  let next = 0;
  for (let i = 0; i < targeted.length; i++) {
    for (; next < current.length && current[next] <= targeted[i]; next++) {
      if (current[next] < targeted[i]) visit(current[next], 0);
    }
    visit(targeted[i], weights[i]);
  }
  while (next < current.length) visit(current[next++], 0);
}

/** The cost of an order for `shares` (not negative). On tiny orders `maxCommission` overrides `minCommission`. */
export function computeCommission(shares: number, price: number, schedule: CommissionSchedule): number {
  const value = shares * price;
  const perShare = Math.max(schedule.commission * shares, schedule.minCommission);
  return Math.min(perShare, schedule.maxCommission * value) + (schedule.costBps / 10_000) * value;
}
