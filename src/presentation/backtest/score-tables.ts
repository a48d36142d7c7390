import { formatMoney, formatNumber, formatPercent } from '../../common/format.ts';
import type { Backtest, Review, Run } from '../../engine/backtest/result.ts';
import type { Drawdown } from '../../engine/backtest/scoring/curve.ts';
import type { Metrics } from '../../engine/backtest/scoring/metrics.ts';
import type { Score } from '../../engine/backtest/scoring/score.ts';
import { formatFlags } from '../flags.ts';
import type { Table } from '../table.ts';

type MetricName = keyof Metrics;
type LabelledScore = Score & { label: string };
type ScorePeriod = 'metrics' | 'inSample' | 'outOfSample';

interface MetricDefinition {
  label: string;
  definition: string;
  format(value: number | null): string;
}

export const METRICS: Record<MetricName, MetricDefinition> = {
  totalReturn: {
    label: 'Total return',
    definition: 'Final equity over the initial capital, less one, after all costs.',
    format: formatPercent,
  },
  annualReturn: {
    label: 'Annual return',
    definition: 'The steady yearly growth that compounds to the total return.',
    format: formatPercent,
  },
  volatility: {
    label: 'Volatility',
    definition: 'The sample deviation of the returns from row to row, times the root of the rows in a year.',
    format: formatPercent,
  },
  forecastVolatility: {
    label: 'Forecast volatility',
    definition:
      "The yearly volatility that the model gave its own portfolio, √(w'Σw), averaged over rebalances.",
    format: formatPercent,
  },
  biasStatistic: {
    label: 'Bias statistic',
    definition:
      'The deviation of the returns, each divided by its forecast. 1 is right; 2 is twice the risk.',
    format: formatNumber,
  },
  calibratedVolatility: {
    label: 'Calibrated forecast',
    definition:
      "The yearly volatility forecast from the portfolio's own earlier returns, averaged over rebalances (ours).",
    format: formatPercent,
  },
  calibratedBiasStatistic: {
    label: 'Calibrated bias statistic',
    definition: 'The deviation of the returns, each divided by its calibrated forecast. 1 is right.',
    format: formatNumber,
  },
  sharpe: {
    label: 'Sharpe ratio',
    definition: 'The mean return above the risk-free rate (zero unless given), over its deviation, a year.',
    format: formatNumber,
  },
  sortino: {
    label: 'Sortino ratio',
    definition: 'The same mean over the root mean square of the shortfalls below that rate, a year.',
    format: formatNumber,
  },
  maxDrawdown: {
    label: 'Worst drawdown',
    definition: 'The deepest fall from an earlier high. The initial capital counts as a high.',
    format: formatPercent,
  },
  turnover: {
    label: 'Turnover a year',
    definition: 'Half of the value bought and sold, over the equity, a year, after the first purchase.',
    format: (value) => formatPercent(value, 0),
  },
  commissions: {
    label: 'Commissions',
    definition: 'Everything paid to trade: commissions by the share, and any proportional cost.',
    format: formatMoney,
  },
  cashShare: {
    label: 'Share in cash',
    definition: 'Cash over equity, averaged over dates. Whole shares and settled holdings leave some.',
    format: formatPercent,
  },
  effectiveHoldings: {
    label: 'Effective holdings',
    definition: '1/Σw² after each rebalance, averaged: how many equal holdings would be as concentrated.',
    format: (value) => formatNumber(value, 1),
  },
  trackingError: {
    label: 'Tracking error',
    definition: "The deviation of the returns less the benchmark's, a year.",
    format: formatPercent,
  },
};

export const HEADLINE_METRICS = ['totalReturn', 'volatility', 'sharpe', 'maxDrawdown'] as const;

const METRIC_GROUPS: Record<string, MetricName[]> = {
  'return and risk': [
    'totalReturn',
    'annualReturn',
    'volatility',
    'sharpe',
    'sortino',
    'maxDrawdown',
    'trackingError',
  ],
  'forecast and trading': [
    'forecastVolatility',
    'biasStatistic',
    'turnover',
    'commissions',
    'cashShare',
    'effectiveHoldings',
    'calibratedVolatility',
    'calibratedBiasStatistic',
  ],
};

export function listScores({ runs, benchmark }: Backtest): LabelledScore[] {
  return benchmark ? [...runs, benchmark] : runs;
}

/** The full period, then the in-sample and out-of-sample periods if `split` is set. */
export function listPeriods({
  runs: [run],
  settings,
  dates,
}: Backtest): { period: ScorePeriod; label: string }[] {
  const fullPeriod = { period: 'metrics' as const, label: `${dates[0]} to ${dates.at(-1)}` };
  if (!run.outOfSample) return [fullPeriod];
  return [
    fullPeriod,
    { period: 'inSample', label: `In sample, to ${settings.split}` },
    { period: 'outOfSample', label: `Out of sample, after ${settings.split}` },
  ];
}

/** One table per period and metric group, so that each fits the page width. */
export function buildComparisonTables(backtest: Backtest): Table<LabelledScore>[] {
  return listPeriods(backtest).flatMap(({ period, label }) =>
    Object.entries(METRIC_GROUPS).map(([group, names]) =>
      buildRunsTable(backtest, period, `${label}: ${group}`, names),
    ),
  );
}

/** A row for each run. */
export function buildRunsTable(
  backtest: Backtest,
  period: ScorePeriod,
  label: string,
  names: readonly MetricName[],
): Table<LabelledScore> {
  return {
    label,
    rows: listScores(backtest),
    columns: [
      { label: 'Run', value: (run) => run.label },
      ...selectMetrics(backtest, names).map((name) => ({
        ...METRICS[name],
        value: (run: LabelledScore) => run[period]?.[name],
      })),
    ],
  };
}

/** A row for each metric of the first run. */
export function buildMetricsTable(backtest: Backtest, { definitions = false } = {}): Table<MetricName> {
  const [run] = backtest.runs;
  return {
    label: run.label,
    rows: selectMetrics(backtest, Object.keys(METRICS) as MetricName[]),
    columns: [
      { label: 'Metric', value: (name) => METRICS[name].label },
      ...listPeriods(backtest).map(({ period, label }) => ({
        label,
        value: (name: MetricName) => run[period]?.[name],
        text: (name: MetricName) => METRICS[name].format(run[period]?.[name] ?? null),
      })),
      ...(definitions
        ? [{ label: 'Definition', value: (name: MetricName) => METRICS[name].definition }]
        : []),
    ],
  };
}

export function buildYearlyTable(backtest: Backtest): Table<LabelledScore> {
  return {
    label: 'Return in each year',
    rows: listScores(backtest),
    columns: [
      { label: 'Run', value: (row) => row.label },
      ...backtest.runs[0].yearly.map(({ period }, i) => ({
        label: period,
        value: ({ yearly }: LabelledScore) => yearly[i].return,
        format: formatPercent,
      })),
    ],
  };
}

export function buildDrawdownsTable({ worstDrawdowns }: Run): Table<Drawdown> {
  return {
    label: 'Worst drawdowns',
    rows: worstDrawdowns,
    columns: [
      { label: 'High', value: (row) => row.peak },
      { label: 'Low', value: (row) => row.trough },
      { label: 'Back at the high', value: (row) => row.recovery ?? 'Not yet' },
      { label: 'Depth', value: (row) => row.depth, format: formatPercent },
    ],
  };
}

export function buildReviewTable({ figures }: Review): Table<Review['figures'][0]> {
  return {
    label: "The review's figures beside ours",
    rows: figures,
    columns: [
      { label: 'Figure', value: ({ metric }) => METRICS[metric].label },
      {
        label: 'The review',
        value: (row) => row.published,
        text: ({ metric, published }) =>
          metric === 'sharpe' ? String(published) : formatPercent(published, 2),
      },
      {
        label: 'This run',
        value: (row) => row.ours,
        text: ({ metric, ours }) => METRICS[metric].format(ours),
      },
    ],
  };
}

/** With `flags`, each condition's offers follow its detail, for output that has no buttons. */
export function buildConditionsTable(
  { conditions }: Review,
  { flags = false } = {},
): Table<Review['conditions'][0]> {
  return {
    label: "The review's conditions",
    rows: conditions,
    columns: [
      { label: 'Condition', value: (row) => row.name },
      { label: 'Met', value: ({ met }) => (met ? '✓ Yes' : '✗ No') },
      {
        key: 'detail',
        label: 'In this run',
        value: ({ detail, offers = [] }) =>
          [detail, ...(flags ? offers : []).map((offer) => `${offer.label}: ${formatFlags(offer)}`)].join(
            ' ',
          ),
      },
    ],
  };
}

function selectMetrics({ benchmark }: Backtest, names: readonly MetricName[]): MetricName[] {
  return names.filter((name) => benchmark || name !== 'trackingError');
}
