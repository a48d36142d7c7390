// Volatilities are yearly. Weights and turnover are fractions of the equity; amounts are money.

import type { Finding } from '../../common/finding.ts';
import type { TradeSettings } from '../../settings/trades.ts';
import type { ResolvedModelSettings } from './fit-model.ts';
import type { Book } from './holdings.ts';
import type { RiskAttribution } from './result.ts';
import type { SuspectPrice } from './suspect-prices.ts';

export type ResolvedTradeSettings = TradeSettings & ResolvedModelSettings & { costBps: number };

export interface Trade {
  security: string;
  /** `cover` buys back a short position. */
  action: 'sell' | 'cover' | 'buy';
  /** Negative for a sale. Null, like `price`, if the data are returns. */
  shares: number | null;
  price: number | null;
  /** Shares × price. */
  amount: number;
  commission: number;
  /** −amount − commission. */
  cashFlow: number;
}

export interface PlannedPosition {
  security: string;
  sector: string | null;
  weightBefore: number;
  targetWeight: number;
  weightAfter: number;
  /** Null if the security has no close on the last date, or the data are returns. */
  sharesBefore: number | null;
  sharesAfter: number | null;
  suspect: SuspectPrice | null;
}

export interface BookSummary {
  equity: number;
  cash: number;
  holdingCount: number;
  /** The model's √(w'Σw). */
  forecastVolatility: number;
}

export interface TradePlan {
  /** The number of securities that the optimiser chose from. */
  assets: number;
  /** The date of the last return of the fit, and of the closes that price the orders. */
  end: string;
  /** The universe's snapshot in force; null without a universe. */
  snapshotDate: string | null;
  /** The target, by name, before rounding to shares. */
  weights: Record<string, number>;
  /** The model's √(w'Σw) of the target. */
  forecastVolatility: number;
  /** From the returns of a backtest with the same settings through `end`; null if it has too few, or was not run. */
  calibratedVolatility: number | null;
  /** That backtest. */
  calibration: { start: string; rebalanceCount: number } | null;
  /** The calibrated formula on the target's own past, which it was optimised on: a lower bound, not a forecast. */
  inSampleVolatility: number | null;
  /** Sales, then covers, then purchases. */
  trades: Trade[];
  /** Every holding and target, largest target first. */
  positions: PlannedPosition[];
  /** Largest target first. Empty if no position has a sector; null collects those without one. */
  sectors: Pick<PlannedPosition, 'sector' | 'weightBefore' | 'targetWeight' | 'weightAfter'>[];
  /** `calibratedVolatility` is from the current weights' own past. */
  before: BookSummary & Pick<RiskAttribution, 'calibratedVolatility' | 'covered' | 'omitted'>;
  /** After the trades and their commissions. */
  after: BookSummary;
  commissions: number;
  /** Half of the value bought and sold, as in a backtest. */
  turnover: number;
  /** The value bought, without covers: what `maxTurnover` limits. */
  purchases: number;
  /** With `maxTurnover`: the least purchases that the caps and the cash force. If larger, it was the limit. */
  forcedTurnover: number | null;
  /** No allowed portfolio has a variance lower than the target's by more than this fraction. */
  optimalityGap: number;
  /** Null without holdings. */
  holdingsUnit: Book['unit'] | null;
  settings: ResolvedTradeSettings;
  findings: Finding[];
}
