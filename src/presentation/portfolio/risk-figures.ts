import { sort, sum } from 'd3-array';
import { formatCount, formatNumber, formatPercent } from '../../common/format.ts';
import type {
  ForecastName,
  RiskAnalysis,
  RiskAttribution,
  WalkForward,
} from '../../engine/portfolio/result.ts';
import type { FigureSpec } from '../charts/frame/spec.ts';
import {
  bars,
  COLORS,
  errorBars,
  getModelColor,
  line,
  points,
  ruleX,
  type PlotSpec,
} from '../charts/marks.ts';
import { formatContribution } from './risk-tables.ts';
import { BIAS_INTERVAL_LABEL, getForecastLabel, NO_SECTOR_LABEL, RISK_DEFINITIONS } from './risk-text.ts';

export type ContributionGrouping = 'holding' | 'sector' | 'factor';

interface Bar {
  name: string;
  value: number;
  note?: string;
}

const MAX_BAR_COUNT = 15;
const MAX_FACTOR_BAR_COUNT = 8;
const AXIS_PIXELS = 60;
const ROW_PIXELS = 24;

export function buildContributionsFigure(
  attribution: RiskAttribution,
  grouping: ContributionGrouping,
): FigureSpec {
  return {
    id: `contributions-by-${grouping}`,
    title: `Contributions by ${grouping}`,
    caption: `The bars sum to the model’s ${formatPercent(attribution.forecastVolatility)} a year.`,
    panels: [buildBarChart(listContributionBars(attribution, grouping), 'Contribution to yearly volatility')],
  };
}

export function buildModelFactorsFigure({ factors }: RiskAnalysis): FigureSpec {
  const shares = factors.map(({ varianceShare }) => varianceShare);
  return {
    id: 'model-factors',
    title: 'What each factor explains',
    caption: 'The factors are uncorrelated, and in order of variance.',
    panels: [buildBarChart(listFactorBars(shares, 1 - sum(shares)), 'Share of the securities’ variance')],
  };
}

export function buildBiasFigure({ scores }: WalkForward): FigureSpec {
  const names = scores.map(({ model }) => getForecastLabel(model));
  return {
    id: 'bias',
    title: 'Would the forecast have been right?',
    caption: `${RISK_DEFINITIONS.bias} Whiskers are the ${BIAS_INTERVAL_LABEL}.`,
    panels: [
      {
        height: AXIS_PIXELS + ROW_PIXELS * (scores.length + 1),
        labels: 'none',
        x: { label: 'Bias statistic', format: formatNumber },
        y: { type: 'band', domain: names },
        marks: [
          ruleX(1, { dash: 'dashed' }),
          errorBars(scores, {
            y: names,
            low: ({ biasInterval }) => biasInterval?.low,
            high: ({ biasInterval }) => biasInterval?.high,
            label: BIAS_INTERVAL_LABEL,
            color: COLORS.muted,
          }),
          points(scores, { x: 'biasStatistic', y: names, label: 'Bias statistic', color: COLORS.accent }),
        ],
      },
    ],
  };
}

/** `model`'s forecasts and the calibrated ones, against the volatility that followed each. */
export function buildForecastHistoryFigure(
  { periods, scores }: WalkForward,
  model: ForecastName,
): FigureSpec {
  return {
    id: 'forecast-history',
    title: 'Forecasts, and what followed',
    caption: 'Each dot is the volatility from one refit to the next.',
    panels: [
      {
        height: 300,
        labels: 'legend',
        y: { label: 'Yearly volatility', format: formatPercent, zero: true },
        marks: [
          points(periods, {
            x: 'date',
            y: 'realizedVolatility',
            label: 'Realised',
            color: COLORS.muted,
            r: 2.5,
          }),
          scores
            .filter((score) => score.model === model || score.model === 'calibrated')
            .map(({ model: name, forecasts }) =>
              line(periods, {
                x: 'date',
                y: forecasts,
                label: getForecastLabel(name),
                color: name === 'calibrated' ? COLORS.corrected : getModelColor(name),
                step: true,
              }),
            ),
        ],
      },
    ],
  };
}

function listContributionBars(attribution: RiskAttribution, grouping: ContributionGrouping): Bar[] {
  const { holdings, sectors, factors, specificContribution } = attribution;
  if (grouping === 'factor')
    return listFactorBars(
      factors.map(({ contribution }) => contribution),
      specificContribution,
    );
  const rows =
    grouping === 'holding'
      ? holdings.map((row) => ({ name: row.security, ...row }))
      : sectors.map((row) => ({ name: row.sector ?? NO_SECTOR_LABEL, ...row }));
  const bySize = sort(
    rows.map(({ name, contribution, weight }): Bar => ({
      name,
      value: contribution,
      note: `Weight ${formatPercent(weight)}`,
    })),
    ({ value }) => -Math.abs(value),
  );
  return sumExcessBars(bySize, MAX_BAR_COUNT, (count) => `${formatCount(count)} others`);
}

function listFactorBars(values: number[], specificValue: number): Bar[] {
  const factorBars = values.map((value, j) => ({ name: `Factor ${j + 1}`, value }));
  return [
    ...sumExcessBars(
      factorBars,
      MAX_FACTOR_BAR_COUNT,
      () => `Factors ${MAX_FACTOR_BAR_COUNT + 1} to ${values.length}`,
    ),
    { name: 'Specific', value: specificValue },
  ];
}

/** The first `maxCount` bars, then one for the sum of the rest. A single further bar is kept as it is. */
function sumExcessBars(allBars: Bar[], maxCount: number, formatName: (count: number) => string): Bar[] {
  const rest = allBars.slice(maxCount);
  if (rest.length <= 1) return allBars;
  return [
    ...allBars.slice(0, maxCount),
    { name: formatName(rest.length), value: sum(rest, ({ value }) => value) },
  ];
}

function buildBarChart(rows: Bar[], label: string): PlotSpec {
  return {
    height: AXIS_PIXELS + ROW_PIXELS * Math.max(rows.length, 2),
    labels: 'none',
    x: { label, format: formatContribution, zero: true },
    y: { type: 'band', domain: rows.map(({ name }) => name) },
    marks: [bars(rows, { x: 'value', y: 'name', note: 'note', label, horizontal: true }), ruleX(0)],
  };
}
