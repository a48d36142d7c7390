import { max, quantile } from 'd3-array';
import { formatCount, formatNumber, formatPercent } from '../../common/format.ts';
import { samplesOf, type Samples } from '../../engine/simulation/samples.ts';
import type { CellSummary, FactorSummary } from '../../engine/simulation/summary.ts';
import { bars, COLORS, histogram, text, type PlotSpec } from '../charts/marks.ts';
import { formatDirection } from './format.ts';

export const VOLATILITY_SERIES = [
  { measure: 'forecastVolatility', label: 'Forecast by PCA', color: COLORS.accent },
  { measure: 'bestVolatility', label: 'Best possible', color: COLORS.good },
  { measure: 'trueVolatility', label: 'True volatility', color: COLORS.measured },
] as const;

/** A forecast within this relative error is described as accurate. */
const FORECAST_TOLERANCE = 0.05;

/** The minimum-variance portfolio's volatility over the paths of a run with `costs`. */
export function buildVolatilityChart(samples: Samples): PlotSpec {
  const columns = VOLATILITY_SERIES.map(({ measure }) => samplesOf(samples, measure));
  const domain: [number, number] = [0, 1.1 * (max(columns, (values) => quantile(values, 0.995)) ?? 1)];
  return {
    height: 300,
    x: { label: 'Volatility of the portfolio', format: (fraction) => formatPercent(fraction, 2), domain },
    y: { label: 'Paths', format: formatCount },
    marks: VOLATILITY_SERIES.map(({ label, color }, i) =>
      histogram(columns[i], { domain, bins: 80, label, color }),
    ),
  };
}

/** The fraction of each true direction's volatility that remains after each hedge. */
export function buildHedgeChart(factors: FactorSummary[]): PlotSpec {
  const kinds = [
    { measure: 'hedgeOne', label: 'Hedged with its own estimate', color: COLORS.rotation },
    { measure: 'hedgeAll', label: 'Hedged with every estimate', color: COLORS.outOfSubspace },
  ] as const;
  const y = factors.map((_, j) => formatDirection(j));
  const fractions = kinds.map(({ measure }) => factors.map((factor) => factor[measure]?.mean ?? NaN));
  const domain = [0, Math.max(1, 1.15 * (max(fractions.flat()) ?? 0))];
  const valueLabel = {
    text: (fraction: number) => formatPercent(fraction, 0),
    anchor: 'start',
    dx: 6,
  } as const;
  return {
    height: 100 + 52 * factors.length,
    x: { label: 'Factor volatility left', format: formatPercent, domain },
    marks: kinds.flatMap(({ label, color }, i) => [
      bars(fractions[i], { y, x: fractions[i], label, color, dodge: [i, 2] }),
      text(fractions[i], { y, x: fractions[i], color, dy: i ? 10 : -10, ...valueLabel }),
    ]),
  };
}

export function formatPortfolioHeading({ forecastVolatility, trueVolatility }: CellSummary): string {
  const ratio = (trueVolatility?.mean ?? NaN) / (forecastVolatility?.mean ?? NaN);
  if (Math.abs(ratio - 1) < FORECAST_TOLERANCE)
    return 'Here the portfolio is about as risky as PCA forecasts';
  return ratio > 1
    ? `The portfolio is ${formatNumber(ratio, ratio < 10 ? 1 : 0)} times as volatile as PCA forecasts`
    : 'Here the portfolio is less volatile than PCA forecasts';
}

export function describeHedges(factors: FactorSummary[], direction: number): string {
  const { hedgeOne, hedgeAll } = factors[direction];
  const [one, all] = [hedgeOne, hedgeAll].map((estimate) => formatPercent(estimate?.mean, 0));
  const others =
    factors.length > 1 ? `; selling all ${factors.length} estimated directions leaves ${all}` : '';
  return `Hold true direction ${direction + 1} and sell its estimate, and ${one} of its factor volatility is still there${others}.`;
}
