import { formatCount, formatPercent } from '../../common/format.ts';
import type { CellSummary } from '../../engine/simulation/summary.ts';
import type { Axis, Mark, PlotSpec } from '../charts/frame/spec.ts';
import { getFactorColor, line, points } from '../charts/marks.ts';
import type { Channel } from '../charts/marks/channel.ts';
import { VOLATILITY_SERIES } from '../simulation/costs.ts';
import { createErrorAxis, formatDirection } from '../simulation/format.ts';

/** Mean angles by asset count. If `maxAssetCount` is given, larger cells and the large-p limits are hidden. */
export function buildAngleSweepChart(cells: CellSummary[], maxAssetCount?: number): PlotSpec {
  const visibleCells = cells.filter(({ assets }) => assets <= (maxAssetCount ?? Infinity));
  return {
    height: 300,
    x: createAssetAxis(cells),
    y: createErrorAxis('degrees', 'Mean miss'),
    labels: 'legend',
    marks: cells[0].factors.flatMap((_, j) => [
      maxAssetCount === undefined &&
        line(visibleCells, {
          x: 'assets',
          y: ({ factors }) => factors[j].limitTotalDeg.mean,
          color: getFactorColor(j),
          label: `Limit of direction ${j + 1}`,
          legend: false,
          dash: 'dashed',
          width: 1,
        }),
      lineWithPoints(
        visibleCells,
        ({ factors }) => factors[j].angleDeg.mean,
        formatDirection(j),
        getFactorColor(j),
      ),
    ]),
  };
}

/** The minimum-variance portfolio's forecast volatility and, if `revealed`, its true and optimal ones. */
export function buildPortfolioRiskChart(cells: CellSummary[], revealed: boolean): PlotSpec {
  return {
    height: 340,
    x: createAssetAxis(cells),
    y: { label: 'Volatility, a year', zero: true, format: formatPercent },
    marks: VOLATILITY_SERIES.filter(({ measure }) => revealed || measure === 'forecastVolatility').map(
      ({ measure, label, color }) =>
        lineWithPoints(cells, (cell) => cell[measure]?.mean ?? NaN, label, color),
    ),
  };
}

function createAssetAxis(cells: CellSummary[]): Axis {
  const ticks = cells.map(({ assets }) => assets);
  const domain = [ticks[0], ticks[ticks.length - 1]];
  return { label: 'Stocks, p', type: 'log', domain, ticks, format: formatCount };
}

function lineWithPoints(cells: CellSummary[], y: Channel<CellSummary>, label: string, color: string): Mark[] {
  const series = { x: 'assets', y, color } as const;
  return [line(cells, { ...series, label }), points(cells, { ...series, r: 3, tip: false })];
}
