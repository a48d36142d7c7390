import { deviation, mean, min, sum } from 'd3-array';
import { pow } from '../../../linalg/scalar.ts';
import { standardizeReturns } from './bias.ts';
import { computeDrawdowns, computeEquityReturns } from './curve.ts';

/** Null where a metric is undefined, such as the volatility of a single return. */
export interface Metrics {
  totalReturn: number | null;
  annualReturn: number | null;
  volatility: number | null;
  sharpe: number | null;
  sortino: number | null;
  maxDrawdown: number | null;
  forecastVolatility: number | null;
  biasStatistic: number | null;
  calibratedVolatility: number | null;
  calibratedBiasStatistic: number | null;
  turnover: number | null;
  commissions: number | null;
  cashShare: number | null;
  effectiveHoldings: number | null;
  trackingError: number | null;
}

/** Consecutive dates of a run. */
export interface PerformanceSegment {
  /** The equity before the first date. */
  initialEquity: number;
  /** The time from then to the last date, in periods. */
  periodCount: number;
  equity: number[];
  cash?: number[];
  riskFree: number[];
  /** The benchmark's return on each date; undefined on the first date of a run. */
  benchmark?: (number | undefined)[];
  /** The yearly volatility that was forecast for each date's return. */
  forecast: (number | null)[];
  calibratedForecast: (number | null)[];
  rebalances: (RebalanceSummary & { calibratedVolatility: number | null })[];
}

export interface RebalanceSummary {
  /** Counted from the run's first date. */
  day: number;
  forecastVolatility: number | null;
  turnover: number;
  commissions: number;
  effectiveHoldings: number;
}

export function computeMetrics(segment: PerformanceSegment, periodsPerYear: number): Metrics {
  const { initialEquity, periodCount, equity, cash, riskFree, rebalances } = segment;
  const root = Math.sqrt(periodsPerYear);
  const years = periodCount / periodsPerYear;
  const returns = computeEquityReturns(initialEquity, equity);
  const excess = returns.map((value, t) => value - riskFree[t]);
  const premium = (mean(excess) ?? NaN) * root;
  const growth = equity[equity.length - 1] / initialEquity;
  const keepIfTraded = (value: number | undefined): number | null => (cash ? keepIfFinite(value) : null);
  const computeBiasStatistic = (forecasts: (number | null)[]): number | null =>
    keepIfFinite(deviation(standardizeReturns(returns, forecasts, periodsPerYear)));
  return {
    totalReturn: keepIfFinite(growth - 1),
    annualReturn: years > 0 ? keepIfFinite(growth > 0 ? pow(growth, 1 / years) - 1 : growth - 1) : null,
    volatility: keepIfFinite((deviation(returns) ?? NaN) * root),
    sharpe: keepIfFinite(premium / (deviation(excess) ?? NaN)),
    sortino: keepIfFinite(premium / Math.sqrt(mean(excess, (value) => Math.min(value, 0) ** 2) ?? NaN)),
    maxDrawdown: keepIfFinite(min(computeDrawdowns(initialEquity, equity))),
    forecastVolatility: keepIfFinite(mean(rebalances, (rebalance) => rebalance.forecastVolatility)),
    biasStatistic: computeBiasStatistic(segment.forecast),
    calibratedVolatility: keepIfFinite(mean(rebalances, (rebalance) => rebalance.calibratedVolatility)),
    calibratedBiasStatistic: computeBiasStatistic(segment.calibratedForecast),
    turnover: keepIfTraded(sum(rebalances, ({ day, turnover }) => (day === 0 ? 0 : turnover)) / years),
    commissions: keepIfTraded(sum(rebalances, (rebalance) => rebalance.commissions)),
    cashShare: keepIfTraded(mean(cash ?? [], (amount, t) => amount / equity[t])),
    effectiveHoldings: keepIfFinite(mean(rebalances, (rebalance) => rebalance.effectiveHoldings)),
    trackingError: keepIfTraded(
      (deviation(segment.benchmark ?? [], (value = NaN, t) => returns[t] - value) ?? NaN) * root,
    ),
  };
}

function keepIfFinite(value: number | undefined): number | null {
  return value !== undefined && Number.isFinite(value) ? value : null;
}
