import { formatCount, formatNumber, formatPercent } from '../../../common/format.ts';
import {
  findLargestLoadings,
  type ComponentFit,
  type SectorLoadings,
} from '../../../engine/diagnosis/components.ts';
import type { PortfolioRisk } from '../../../engine/diagnosis/portfolio.ts';
import type { FigureSpec } from '../../charts/frame/spec.ts';
import {
  bars,
  cells,
  COLORS,
  errorBars,
  getFactorColor,
  histogram,
  ruleX,
  type PlotSpec,
} from '../../charts/marks.ts';
import { getSpecificVolatility } from '../tables.ts';
import { getBarChartHeight } from './checks.ts';

const MAX_LOADING_BARS = 10;
const ROW_PIXELS = 26;

export function buildFactorReturnsFigure(fit: ComponentFit): FigureSpec {
  return {
    id: 'histories',
    title: 'Factor histories',
    caption: `From ${fit.centring} returns, scaled to a mean square of 1.`,
    panels: fit.histories.map((_, j) => buildFactorReturnsChart(fit, j)),
    sideBySide: true,
  };
}

export function buildLoadingsFigure(fit: ComponentFit): FigureSpec {
  return {
    id: 'loadings',
    title: 'The largest loadings',
    caption: 'A security’s return when the factor moves by 1.',
    panels: fit.histories.map((_, j) => buildLoadingsChart(fit, j)),
    sideBySide: true,
  };
}

export function buildSectorFigure(sectors: SectorLoadings[]): FigureSpec {
  return {
    id: 'sectors',
    title: 'Mean loading by sector',
    caption: 'With the number of securities in each.',
    panels: [buildSectorChart(sectors)],
  };
}

export function buildFitFigure(fit: ComponentFit): FigureSpec {
  return {
    id: 'fit',
    title: 'What the components fit, and what they leave',
    caption: '',
    panels: [
      buildAssetHistogram(
        fit.securities.map((asset) => asset.fit),
        'Share of variance fitted',
      ),
      buildAssetHistogram(
        fit.securities.map((asset) => getSpecificVolatility(asset, fit)),
        'Yearly specific volatility',
      ),
    ],
    sideBySide: true,
  };
}

export function buildExposuresFigure(risk: PortfolioRisk): FigureSpec {
  return {
    id: 'exposures',
    title: 'Exposure to each factor',
    caption:
      'Whiskers are two standard errors of specific noise. They leave out rotation, which moves exposure between factors by an unknown amount. Weights that were optimised on this window hide more risk than shows here.',
    panels: [buildExposuresChart(risk)],
  };
}

function buildFactorReturnsChart({ dates, histories, varianceExplained }: ComponentFit, j: number): PlotSpec {
  const label = `Factor ${j + 1}`;
  return {
    title: `${label}: ${formatPercent(varianceExplained[j])} of the variance`,
    height: 190,
    labels: 'none',
    y: { format: formatNumber },
    marks: [bars(dates, { x: dates, y: histories[j], label, color: getFactorColor(j), horizontal: false })],
  };
}

function buildLoadingsChart({ securities }: ComponentFit, j: number): PlotSpec {
  const largest = findLargestLoadings(securities, j, MAX_LOADING_BARS);
  return {
    title: `Factor ${j + 1}`,
    height: 60 + ROW_PIXELS * largest.length,
    labels: 'none',
    x: { format: (loading) => formatPercent(loading, 2), zero: true },
    y: { type: 'band' },
    marks: [
      bars(largest, {
        x: ({ loadings }) => loadings[j],
        y: 'security',
        note: 'sector',
        label: 'Loading',
        color: getFactorColor(j),
      }),
    ],
  };
}

function buildSectorChart(sectors: SectorLoadings[]): PlotSpec {
  const means = sectors.flatMap(({ sector, securities, loadings }) =>
    loadings.map((loading, j) => ({
      sector: `${sector} (${securities})`,
      factor: `Factor ${j + 1}`,
      loading,
    })),
  );
  return {
    height: 60 + ROW_PIXELS * sectors.length,
    marks: [
      cells(means, {
        x: 'factor',
        y: 'sector',
        value: 'loading',
        label: 'Mean loading',
        format: (loading) => formatPercent(loading, 2),
      }),
    ],
  };
}

/** A histogram of one fraction per asset, such as its R². */
function buildAssetHistogram(fractions: number[], title: string): PlotSpec {
  return {
    title,
    height: 220,
    labels: 'none',
    x: { format: (fraction) => formatPercent(fraction, 0), zero: true },
    y: { label: 'Securities', format: formatCount },
    marks: [histogram(fractions, { label: 'Securities', color: COLORS.accent })],
  };
}

/** Each factor's signed contribution to volatility. */
function buildExposuresChart({ factors, exposureError }: PortfolioRisk): PlotSpec {
  const names = factors.map((_, j) => `Factor ${j + 1}`);
  const offsetExposures = (standardErrors: number): number[] =>
    factors.map(({ exposure }) => exposure + standardErrors * exposureError);
  return {
    height: getBarChartHeight(factors.length + 1),
    labels: 'none',
    x: { label: 'Exposure, as yearly volatility', format: formatPercent, zero: true },
    y: { type: 'band', domain: names },
    marks: [
      factors.map(({ exposure }, j) =>
        bars([exposure], { x: exposure, y: () => names[j], label: 'Exposure', color: getFactorColor(j) }),
      ),
      errorBars(names, {
        y: names,
        low: offsetExposures(-2),
        high: offsetExposures(2),
        label: 'Two standard errors',
      }),
      ruleX(0, { color: COLORS.muted }),
    ],
  };
}
