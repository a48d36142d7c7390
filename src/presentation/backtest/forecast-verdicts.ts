// How a run's two risk forecasts scored, in sentences and as a table.

import { formatCount, formatCountWithNoun, formatNumber, formatPercent } from '../../common/format.ts';
import type { Backtest, Run } from '../../engine/backtest/result.ts';
import { BIAS_INTERVAL_LEVEL, type BiasInterval } from '../../engine/backtest/scoring/bias.ts';
import type { Table } from '../table.ts';
import { METRICS } from './score-tables.ts';

interface ScoredForecast extends BiasInterval {
  run: Run;
  kind: keyof Run['biasIntervals'];
  meanForecast: number | null;
  biasStatistic: number | null;
}

export const FORECAST_LABELS = { model: "Model's forecast", calibrated: METRICS.calibratedVolatility.label };
const INTERVAL_LABEL = `${formatPercent(BIAS_INTERVAL_LEVEL, 0)} interval`;
export const VERDICT_LABELS = {
  understates: 'Understates risk',
  consistent: 'Within noise of 1',
  overstates: 'Overstates risk',
};

/** One paragraph for each forecast that the run can have. */
export function describeForecasts(run: Run): string[] {
  const scored = listScoredForecasts(run);
  const [model, calibrated] = (['model', 'calibrated'] as const).map((kind) =>
    scored.find((forecast) => forecast.kind === kind),
  );
  const cause =
    model?.verdict === 'understates'
      ? ' An optimiser seeks out just the risks that its model has missed.'
      : '';
  return [
    model
      ? `Divided by the forecasts of ${run.label}, its returns have a deviation of ${formatNumber(model.biasStatistic)} (the bias statistic; 1 is right). ${describeVerdict(model)}${cause}`
      : `${run.label} has no forecast of its own to score.`,
    calibrated
      ? `The calibrated forecast (ours) uses only the portfolio's own earlier returns, and its bias statistic is ${formatNumber(calibrated.biasStatistic)}. ${describeVerdict(calibrated)}`
      : "The calibrated forecast (ours) uses the portfolio's own earlier returns, and the run has too few to score it.",
  ];
}

/** A row for each forecast of each run. */
export function buildForecastsTable({ runs }: Backtest): Table<ScoredForecast> {
  return {
    label: 'Each forecast against its returns',
    rows: runs.flatMap(listScoredForecasts),
    columns: [
      { label: 'Run', value: ({ run }) => run.label },
      { label: 'Forecast', value: ({ kind }) => FORECAST_LABELS[kind] },
      { label: 'Mean', value: (row) => row.meanForecast, format: formatPercent },
      { ...METRICS.biasStatistic, value: (row) => row.biasStatistic },
      {
        label: INTERVAL_LABEL,
        value: formatInterval,
        definition:
          'The true bias statistics that the returns are consistent with. Few returns, heavy tails and clustered volatility each widen it.',
      },
      { label: 'Returns', value: (row) => row.returnCount, format: formatCount },
      { label: 'Verdict', value: ({ verdict }) => VERDICT_LABELS[verdict] },
    ],
  };
}

/** The model's forecast, then the calibrated one, without any that has no bias statistic. */
function listScoredForecasts(run: Run): ScoredForecast[] {
  const { metrics, biasIntervals } = run;
  const forecasts = [
    ['model', metrics.forecastVolatility, metrics.biasStatistic],
    ['calibrated', metrics.calibratedVolatility, metrics.calibratedBiasStatistic],
  ] as const;
  return forecasts.flatMap(([kind, meanForecast, biasStatistic]) => {
    const interval = biasIntervals[kind];
    return interval ? { ...interval, run, kind, meanForecast, biasStatistic } : [];
  });
}

function describeVerdict(interval: BiasInterval): string {
  const { verdict, returnCount } = interval;
  const conclusion = verdict === 'consistent' ? 'that is within noise of 1' : `it ${verdict} risk`;
  return `Over ${formatCountWithNoun(returnCount, 'return')}, ${conclusion} (${INTERVAL_LABEL} ${formatInterval(interval)}).`;
}

function formatInterval({ low, high }: BiasInterval): string {
  return `${formatNumber(low)} to ${formatNumber(high)}`;
}
