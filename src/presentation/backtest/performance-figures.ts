import { extent } from 'd3-array';
import { formatCount, formatMoney, formatNumber, formatPercent } from '../../common/format.ts';
import type { Backtest, Run } from '../../engine/backtest/result.ts';
import { BOOTSTRAP_LEVEL } from '../../engine/backtest/scoring/bootstrap.ts';
import type { Score } from '../../engine/backtest/scoring/score.ts';
import type { FigureSpec, Mark, PlotSpec } from '../charts/frame/spec.ts';
import {
  area,
  cells,
  COLORS,
  errorBars,
  getFactorColor,
  getModelColor,
  line,
  points,
  ruleX,
} from '../charts/marks.ts';

/** Aligns the x axes of stacked panels. */
export const STACKED_MARGIN = { left: 64, right: 8 };
/** Above this ratio of maximum to minimum equity, the y axis is logarithmic. */
const MAX_LINEAR_RATIO = 6;
const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
const SIGNIFICANCE_STYLES = [
  { noise: true, label: 'Within noise', color: COLORS.muted, symbol: 'ring' },
  { noise: false, label: 'More than noise', color: COLORS.accent, symbol: 'dot' },
] as const;
const compactFormat = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 4 });

export function buildEquityFigure(backtest: Backtest): FigureSpec {
  const { runs, dates, settings, data } = backtest;
  const [{ model, drawdown }] = runs;
  const [minEquity = 0, maxEquity = 0] = extent(runs.flatMap(({ equity }) => extent(equity) as number[]));
  const isLogScale = minEquity > 0 && maxEquity > MAX_LINEAR_RATIO * minEquity;
  return {
    id: 'equity',
    title: `What ${formatMoney(settings.capital)} became${data.synthetic ? ', in a synthetic market' : ''}`,
    caption: 'Cash plus holdings at each close, after costs; below, the fall from the highest level so far.',
    panels: [
      {
        height: 320,
        margin: STACKED_MARGIN,
        labels: 'legend',
        y: {
          label: isLogScale ? 'Equity (log scale)' : 'Equity',
          type: isLogScale ? 'log' : 'linear',
          format: formatMoney,
          tickFormat: formatCompactMoney,
        },
        marks: [splitRule(backtest, 'Out of sample'), runLines(backtest, ({ equity }) => equity)],
      },
      {
        height: 150,
        margin: STACKED_MARGIN,
        labels: 'none',
        y: { label: 'Drawdown', format: formatPercent },
        marks: [
          area(dates, { x: dates, y: drawdown, color: getModelColor(model), opacity: 0.15, tip: false }),
          splitRule(backtest),
          runLines(backtest, (score) => score.drawdown),
        ],
      },
    ],
  };
}

export function buildMonthlyFigure({ label, monthly, yearly }: Run): FigureSpec {
  return {
    id: 'monthly-returns',
    title: `${label}: return in each month`,
    caption: 'Blue is a gain and orange a loss. The first and last months may be partial.',
    panels: [
      {
        height: 60 + Math.min(28 * yearly.length, 640),
        x: { label: 'Month', type: 'band', domain: MONTHS },
        y: { label: 'Year', type: 'band' },
        marks: [
          cells(monthly, {
            x: ({ period }) => MONTHS[Number(period.slice(5)) - 1],
            y: ({ period }) => period.slice(0, 4),
            value: 'return',
            label: 'Return',
            format: formatPercent,
          }),
        ],
      },
    ],
  };
}

export function buildRollingVolatilityFigure(backtest: Backtest): FigureSpec {
  return {
    id: 'rolling-volatility',
    title: 'Rolling volatility',
    caption: `The deviation of the last ${backtest.runs[0].rollingRows} returns, a year.`,
    panels: [
      {
        y: { label: 'Volatility a year', format: formatPercent, zero: true },
        marks: [splitRule(backtest, 'Out of sample'), runLines(backtest, (score) => score.rollingVolatility)],
      },
    ],
  };
}

export function buildDifferencesFigure({ differences, runs, settings }: Backtest): FigureSpec {
  const buildPanel = (metric: 'volatility' | 'sharpe', label: string, scale: number): PlotSpec => {
    const rows = differences.flatMap(({ label: run, [metric]: interval }) =>
      interval ? [{ run, ...interval }] : [],
    );
    return {
      height: 90 + 28 * differences.length,
      x: { label, format: (value) => formatNumber(value), zero: true },
      y: { type: 'band', domain: differences.map((difference) => difference.label) },
      marks: [
        ruleX(0),
        SIGNIFICANCE_STYLES.flatMap(({ noise, ...style }) => {
          const groupRows = rows.filter((row) => row.noise === noise);
          if (groupRows.length === 0) return [];
          const [x, low, high] = (['estimate', 'low', 'high'] as const).map((key) =>
            groupRows.map((row) => scale * row[key]),
          );
          return [
            errorBars(groupRows, { y: 'run', low, high, ...style }),
            points(groupRows, { y: 'run', x, r: 4.5, ...style }),
          ];
        }),
      ],
    };
  };
  return {
    id: 'differences',
    title: `Each run minus ${runs[0].label}`,
    caption: `${formatPercent(BOOTSTRAP_LEVEL, 0)} intervals from ${formatCount(settings.resamples)} paired resamples, in blocks of ${settings.block} returns. An interval that crosses zero is noise; and among many that are noise, one in ${formatCount(1 / (1 - BOOTSTRAP_LEVEL))} will miss zero by chance.`,
    sideBySide: true,
    panels: [
      buildPanel('volatility', 'Difference in volatility (percentage points)', 100),
      buildPanel('sharpe', 'Difference in Sharpe ratio', 1),
    ],
  };
}

export function splitRule({ runs, settings }: Backtest, label?: string): Mark | undefined {
  return runs[0].outOfSample && ruleX(settings.split, { label, dash: 'dashed' });
}

/** One line per model, per other window and factor count of the first model, and for the weights and the benchmark. */
function runLines(
  { runs, benchmark, dates }: Backtest,
  getSeries: (score: Score) => (number | null)[],
): Mark[] {
  const [first] = runs;
  const groups = [...Map.groupBy(runs, ({ model, name }) => `${model}:${name}`).values()];
  const expandedGroup = groups.find(([{ model }]) => model !== 'weights');
  const factorGroup = groups.find(([{ factors }]) => factors !== undefined);
  const customGroups = groups.filter(([{ model }]) => model === 'custom');
  const lines = runs.flatMap((run) => {
    const group = groups.find((members) => members.includes(run)) ?? [];
    const styleIndex = group.indexOf(run);
    const isOtherFactorCount = group === factorGroup && run.window === group[0].window;
    if (styleIndex > 0 && group !== expandedGroup && !isOtherFactorCount) return [];
    const customIndex = customGroups.indexOf(group);
    return line(dates, {
      x: dates,
      y: getSeries(run),
      label: run.label,
      color: customIndex > 0 ? getFactorColor(customIndex) : getModelColor(run.model),
      width: run === first ? 2.25 : 1.25,
      opacity: styleIndex > 2 ? 0.45 : undefined,
      dash: ([undefined, 'dashed', 'dotted'] as const)[styleIndex % 3],
    });
  });
  if (benchmark) {
    const style = { color: getModelColor('benchmark'), width: 1, dash: 'dotted' as const };
    lines.push(line(dates, { x: dates, ...style, y: getSeries(benchmark), label: benchmark.label }));
  }
  // The first run is first in the legend, so it is drawn a second time to be on top.
  return [...lines, { ...lines[0], series: undefined, legendEntry: undefined }];
}

function formatCompactMoney(amount: number): string {
  return `$${compactFormat.format(amount)}`;
}
