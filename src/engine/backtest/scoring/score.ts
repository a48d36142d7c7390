import { bisectRight } from 'd3-array';
import { detectFrequency } from '../../panel/calendar.ts';
import type { ReturnSeries } from '../../panel/market.ts';
import { listCalibratedVolatilities, type CalibrationOptions } from '../../risk/calibrated-forecast.ts';
import { getRatePerPeriod } from '../execution/execute.ts';
import type { ResolvedBacktestSettings } from '../resolve-settings.ts';
import { computeBiasInterval, standardizeReturns, type BiasInterval } from './bias.ts';
import { bootstrapDifferences, type BootstrapOptions, type Difference } from './bootstrap.ts';
import {
  computeDrawdowns,
  computeEquityReturns,
  computePeriodReturns,
  computeRollingVolatility,
  findWorstDrawdowns,
  type Drawdown,
  type PeriodReturn,
} from './curve.ts';
import { computeMetrics, type Metrics, type RebalanceSummary } from './metrics.ts';

/** The equity curve and trading of a run or a benchmark. */
export interface PerformanceSeries {
  label: string;
  equity: number[];
  cash?: number[];
  rebalances: RebalanceSummary[];
}

export interface Score {
  metrics: Metrics;
  /** Up to and including the split date, and after it, when it falls inside the run. */
  inSample?: Metrics;
  outOfSample?: Metrics;
  equity: number[];
  drawdown: number[];
  rollingVolatility: (number | null)[];
  /** The returns behind each rolling volatility. */
  rollingRows: number;
  /** The yearly volatility that the latest rebalance before each date forecast. */
  forecast: (number | null)[];
  /** The same for the calibrated forecast. */
  calibratedForecast: (number | null)[];
  /** For the two bias statistics of `metrics`. */
  biasIntervals: Record<'model' | 'calibrated', BiasInterval | null>;
  monthly: PeriodReturn[];
  yearly: PeriodReturn[];
  worstDrawdowns: Drawdown[];
}

type ScoreOptions = BootstrapOptions & Pick<ResolvedBacktestSettings, 'capital' | 'split' | 'riskFreeRate'>;

const MAX_LISTED_DRAWDOWNS = 5;
const MIN_ROLLING_LENGTH = 12;

function scoreSeries(
  series: PerformanceSeries,
  calibratedVolatilities: (number | null)[],
  dates: string[],
  riskFree: number[],
  benchmark: (number | undefined)[],
  options: ScoreOptions,
): Score {
  const { capital, periodsPerYear, split } = options;
  const { equity, cash } = series;
  const returns = computeEquityReturns(capital, equity);
  const rebalances = series.rebalances.map((rebalance, i) => ({
    ...rebalance,
    calibratedVolatility: calibratedVolatilities[i],
  }));
  const forecast = listForecastsByDate(rebalances, 'forecastVolatility', dates.length);
  const calibratedForecast = listForecastsByDate(rebalances, 'calibratedVolatility', dates.length);
  const computeInterval = (forecasts: (number | null)[]): BiasInterval | null =>
    computeBiasInterval(standardizeReturns(returns, forecasts, periodsPerYear), options.block);
  const computeSegmentMetrics = (from: number, to: number): Metrics =>
    computeMetrics(
      {
        initialEquity: from === 0 ? capital : equity[from - 1],
        // The capital is spent at the first close, so no time elapses on that date.
        periodCount: to - Math.max(from, 1),
        equity: equity.slice(from, to),
        cash: cash?.slice(from, to),
        riskFree: riskFree.slice(from, to),
        benchmark: benchmark.slice(from, to),
        forecast: forecast.slice(from, to),
        calibratedForecast: calibratedForecast.slice(from, to),
        rebalances: rebalances.filter(({ day }) => day >= from && day < to),
      },
      periodsPerYear,
    );
  const splitIndex = split === undefined ? 0 : bisectRight(dates, split);
  const drawdown = computeDrawdowns(capital, equity);
  const rollingRows = Math.max(Math.round(periodsPerYear / 4), MIN_ROLLING_LENGTH);
  return {
    metrics: computeSegmentMetrics(0, dates.length),
    ...(splitIndex > 0 &&
      splitIndex < dates.length && {
        inSample: computeSegmentMetrics(0, splitIndex),
        outOfSample: computeSegmentMetrics(splitIndex, dates.length),
      }),
    equity,
    drawdown,
    rollingVolatility: computeRollingVolatility(returns, rollingRows, periodsPerYear),
    rollingRows,
    forecast,
    calibratedForecast,
    biasIntervals: { model: computeInterval(forecast), calibrated: computeInterval(calibratedForecast) },
    monthly: computePeriodReturns(capital, equity, dates, 'month'),
    yearly: computePeriodReturns(capital, equity, dates, 'year'),
    worstDrawdowns: findWorstDrawdowns(drawdown, dates, MAX_LISTED_DRAWDOWNS),
  };
}

/** A portfolio bought at one close earns the returns after it, up to and including the next rebalance's. */
function listForecastsByDate<Key extends string>(
  rebalances: (Record<Key, number | null> & { day: number })[],
  key: Key,
  dateCount: number,
): (number | null)[] {
  const forecast = new Array<number | null>(dateCount).fill(null);
  rebalances.forEach((rebalance, i) =>
    forecast.fill(rebalance[key], rebalance.day + 1, (rebalances.at(i + 1)?.day ?? dateCount) + 1),
  );
  return forecast;
}

/** For each rebalance, from the returns after the first close and before that rebalance's date. */
function calibrateRebalances(
  { equity, rebalances }: PerformanceSeries,
  options: CalibrationOptions,
): (number | null)[] {
  const volatilities = listCalibratedVolatilities(computeEquityReturns(equity[0], equity.slice(1)), options);
  return rebalances.map(({ day }) => volatilities[Math.max(day - 1, 0)]);
}

/**
 * Scores runs that share their dates. Where `givenRiskFree` has no rate, the setting's applies. A tracking error
 * needs `givenBenchmark` on every date after the first.
 * `calibratedVolatilities` is indexed by run, then by rebalance.
 */
export function scoreRuns(
  runs: PerformanceSeries[],
  dates: string[],
  givenRiskFree: (number | undefined)[],
  options: ScoreOptions,
  givenBenchmark: (number | undefined)[] = [],
): { scores: Score[]; calibratedVolatilities: (number | null)[][]; differences: Difference[] } {
  const constant = getRatePerPeriod(options.riskFreeRate, options.periodsPerYear);
  // The first return is the cost of the initial purchase, and spans no time.
  const riskFree = dates.map((_, t) => (t === 0 ? 0 : (givenRiskFree[t] ?? constant)));
  const isCovered = givenBenchmark.every((value, t) => t === 0 || value !== undefined);
  const benchmark = isCovered ? givenBenchmark.map((value, t) => (t === 0 ? undefined : value)) : [];
  const series = runs.map(({ label, equity }) => ({
    label,
    returns: computeEquityReturns(options.capital, equity),
  }));
  const calibration = { frequency: detectFrequency(dates), periodsPerYear: options.periodsPerYear };
  const calibratedVolatilities = runs.map((run) => calibrateRebalances(run, calibration));
  return {
    scores: runs.map((run, i) =>
      scoreSeries(run, calibratedVolatilities[i], dates, riskFree, benchmark, options),
    ),
    calibratedVolatilities,
    differences: bootstrapDifferences(series, riskFree, options),
  };
}

/** The series' return on each date; undefined where it has none. */
export function alignReturns(dates: string[], series?: ReturnSeries): (number | undefined)[] {
  if (!series) return [];
  const byDate = new Map(series.dates.map((date, t) => [date, series.returns[t]]));
  return dates.map((date) => byDate.get(date));
}

/** The dates after the first close on which it has no return. */
export function findUncoveredDates(dates: string[], series: ReturnSeries): string[] {
  const covered = new Set(series.dates);
  return dates.slice(1).filter((date) => !covered.has(date));
}

/** The capital put into the benchmark at the first close, free of cost. */
export function createBenchmarkSeries(
  dates: string[],
  benchmark: ReturnSeries,
  capital: number,
): Omit<PerformanceSeries, 'label'> {
  let level = capital;
  const equity = alignReturns(dates, benchmark).map((value = 0, t) =>
    t === 0 ? level : (level *= 1 + value),
  );
  return { equity, rebalances: [] };
}
