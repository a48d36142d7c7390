import { max, range } from 'd3-array';
import { formatCount, formatDegrees, formatNumber, formatPercent } from '../../common/format.ts';
import type { Backtest, Run } from '../../engine/backtest/result.ts';
import type { Axis, FigureSpec, PlotSpec } from '../charts/frame/spec.ts';
import { COLORS, errorBars, getFactorColor, line, points } from '../charts/marks.ts';
import { FORECAST_LABELS } from './forecast-verdicts.ts';
import { splitRule, STACKED_MARGIN } from './performance-figures.ts';

const MAX_PLOTTED_FACTORS = 10;
const MAX_POINT_COUNT = 120;
const FORECAST_SERIES = [
  {
    mean: 'forecastVolatility',
    byDate: 'forecast',
    label: FORECAST_LABELS.model,
    color: COLORS.floor,
    symbol: 'ring',
  },
  {
    mean: 'calibratedVolatility',
    byDate: 'calibratedForecast',
    label: FORECAST_LABELS.calibrated,
    color: COLORS.corrected,
    symbol: 'diamond',
  },
] as const;

/** The first run's forecasts over time if it has any, and the mean forecasts of every run if there are several. */
export function listForecastFigures(backtest: Backtest): FigureSpec[] {
  const { runs } = backtest;
  const { forecastVolatility, calibratedVolatility } = runs[0].metrics;
  return [
    ...((forecastVolatility ?? calibratedVolatility) === null ? [] : [buildForecastFigure(backtest)]),
    ...(runs.length > 1 ? [buildCalibrationFigure(backtest)] : []),
  ];
}

function buildForecastFigure(backtest: Backtest): FigureSpec {
  const { dates, runs } = backtest;
  const [run] = runs;
  return {
    id: 'forecast',
    title: `${run.label}: forecast and realised volatility`,
    caption: `Each forecast is the one made at the latest rebalance. Realised volatility is that of the last ${run.rollingRows} returns, so it trails a shock.`,
    panels: [
      {
        y: { label: 'Volatility a year', format: formatPercent, zero: true },
        marks: [
          splitRule(backtest, 'Out of sample'),
          line(dates, { x: dates, y: run.rollingVolatility, label: 'Realised', color: COLORS.measured }),
          FORECAST_SERIES.filter(({ mean }) => run.metrics[mean] !== null).map(({ byDate, label, color }) =>
            line(dates, { x: dates, y: run[byDate], label, color, width: 2.25 }),
          ),
        ],
      },
    ],
  };
}

function buildCalibrationFigure({ runs }: Backtest): FigureSpec {
  const rows = runs.map(({ label, metrics }) => ({ label, ...metrics }));
  const [modelPoints, calibratedPoints] = FORECAST_SERIES.map(({ mean, label, color, symbol }) =>
    points(rows, { y: 'label', x: mean, r: 5, label, color, symbol }),
  );
  return {
    id: 'calibration',
    title: 'What each model promised, and what it delivered',
    caption:
      "Each mean forecast against the volatility of the whole run. The bar is the error of the model's own forecast.",
    panels: [
      {
        height: 80 + 28 * rows.length,
        x: { label: 'Volatility a year', format: formatPercent, zero: true },
        y: { type: 'band', domain: rows.map(({ label }) => label) },
        marks: [
          errorBars(
            rows.filter(({ forecastVolatility }) => forecastVolatility !== null),
            { y: 'label', low: 'forecastVolatility', high: 'volatility', color: COLORS.muted, tip: false },
          ),
          modelPoints,
          points(rows, { y: 'label', x: 'volatility', r: 5, label: 'Realised', color: COLORS.measured }),
          calibratedPoints,
        ],
      },
    ],
  };
}

/** The first run that shrinks its directions toward the anchor, or else the first with floors. */
export function findRunWithFloors({ runs }: Backtest): Run | undefined {
  return runs.find((run) => run.rebalances[0].pullDeg) ?? runs.find((run) => run.rebalances[0].floors);
}

export function buildFloorsFigure({ settings }: Backtest, { label, rebalances }: Run): FigureSpec {
  const factorIndexes = range(
    Math.min(max(rebalances, ({ floors }) => floors?.length) ?? 0, MAX_PLOTTED_FACTORS),
  );
  const buildPanel = (series: 'floors' | 'pullDeg', y: Axis): PlotSpec => ({
    height: 240,
    margin: STACKED_MARGIN,
    labels: series === 'floors' ? 'legend' : 'none',
    y: { ...y, zero: true },
    marks: factorIndexes.flatMap((j) => {
      const options = {
        x: 'date' as const,
        y: rebalances.map((rebalance) => rebalance[series]?.[j]),
        color: getFactorColor(j),
      };
      const pointMarks =
        rebalances.length <= MAX_POINT_COUNT ? [points(rebalances, { ...options, r: 2, tip: false })] : [];
      return [line(rebalances, { ...options, label: `Factor ${j + 1}` }), ...pointMarks];
    }),
  });
  const panels = [
    buildPanel('floors', { label: 'Large-p floor (sin²)', format: (floor) => formatNumber(floor, 3) }),
  ];
  if (rebalances[0].pullDeg)
    panels.push(buildPanel('pullDeg', { label: 'Turn toward the anchor', format: formatDegrees }));
  if (settings.factorRule === 'onatski') {
    panels.push({
      height: 150,
      margin: STACKED_MARGIN,
      y: { label: "Factors by Onatski's rule", format: formatCount, zero: true },
      marks: [line(rebalances, { x: 'date', y: 'factors', step: true })],
    });
  }
  return {
    id: 'floors',
    title: `${label}: the short window's directions at each rebalance`,
    caption:
      "The large-p floor is the least error that a direction would have with very many securities; it is never the whole error. The turn is the angle from a direction to its blend with the anchor's, before the blends are made orthogonal.",
    panels,
  };
}
