import { max } from 'd3-array';
import { formatNumber } from '../../common/format.ts';
import type { FirstFactor, JacobiTrace, RotatedFactors } from '../../engine/lesson/small-panel.ts';
import { buildRectanglePath } from '../charts/frame/paths.ts';
import type { Axis, Mark, PlotSpec } from '../charts/frame/spec.ts';
import { bars, cells, COLORS, drawing, points, ruleX, ruleY, text } from '../charts/marks.ts';

export const formatAssetName = (assetIndex: number): string => String.fromCharCode(65 + assetIndex);
export const formatDayName = (dateIndex: number): string => `Day ${dateIndex + 1}`;

/** G after `rotationCount` rotations. The pair of entries that the next rotation zeroes is outlined. */
export function buildJacobiMatrixChart({ steps }: JacobiTrace, rotationCount: number): PlotSpec {
  const { matrix, next } = steps[rotationCount];
  const formatIndex = (i: number): string => String(i + 1);
  const outline = drawing(({ x, y }) => {
    if (!next) return [];
    const drawCellOutline = (i: number, j: number): string => {
      const [cellX, cellY, half] = [x(formatIndex(j)), y(formatIndex(i)), x.step / 2 - 2];
      return buildRectanglePath(cellX - half, cellY - half, cellX + half, cellY + half);
    };
    const d = drawCellOutline(next.row, next.column) + drawCellOutline(next.column, next.row);
    return [{ d, stroke: COLORS.ink, width: 2 }];
  });
  return {
    title:
      rotationCount === 0 ? 'G, days by days' : `G after ${rotationCount} of ${steps.length - 1} rotations`,
    square: true,
    height: 270,
    x: { type: 'band' },
    y: { type: 'band' },
    marks: [heatMap(matrix, formatIndex, formatIndex, 3, max(steps.at(-1)?.matrix.flat() ?? [])), outline],
  };
}

/** The diagonal of G after `rotationCount` rotations, against the eigenvalues of the assets × assets matrix. */
export function buildJacobiSpectrumChart(
  { steps, assetEigenvalues }: JacobiTrace,
  rotationCount: number,
): PlotSpec {
  const diagonal = steps[rotationCount].matrix.map((values, i) => values[i]).sort((a, b) => b - a);
  const channels = { x: (_: number, i: number) => String(i + 1), y: (value: number) => value };
  const assetCount = assetEigenvalues.length;
  return {
    height: 230,
    x: { label: 'Largest first', type: 'band' },
    y: { domain: [0, 1.1 * assetEigenvalues[0] || 1], format: (value) => formatNumber(value, 3) },
    marks: [
      bars(assetEigenvalues, {
        ...channels,
        label: `Eigenvalues of the ${assetCount} × ${assetCount} matrix`,
        opacity: 0.4,
      }),
      points(diagonal, { ...channels, label: 'Diagonal of G so far', r: 5 }),
    ],
  };
}

export function buildFactorReturnsChart(
  { factorReturns, meanReturn }: FirstFactor,
  centring: string,
): PlotSpec {
  return {
    title: `${centring}: mean ${formatNumber(meanReturn)}`,
    height: 230,
    x: { type: 'band' },
    // Factor returns have a mean square of 1, so over three dates none exceeds √3 in magnitude.
    y: { domain: [-1.8, 1.8], format: formatNumber },
    labels: 'none',
    marks: [
      bars(factorReturns, {
        x: (_, i) => formatDayName(i),
        y: (value) => value,
        label: 'Factor 1',
        opacity: 0.6,
      }),
      ruleY(meanReturn, { color: COLORS.ink, dash: 'dashed' }),
    ],
  };
}

export function buildLoadingsChart({ loadings }: RotatedFactors): PlotSpec {
  const extent = 1.2 * (max(loadings, (pair) => Math.hypot(...pair)) ?? 1);
  const createAxis = (factor: number): Axis => ({
    label: `On factor ${factor}`,
    domain: [-extent, extent],
    format: formatNumber,
    grid: false,
  });
  const channels = { x: ([first]: number[]) => first, y: ([, second]: number[]) => second };
  const getLabel = (_: number[], assetIndex: number): string => formatAssetName(assetIndex);
  return {
    title: 'The loadings turn',
    square: true,
    height: 320,
    x: createAxis(1),
    y: createAxis(2),
    pointer: 'xy',
    labels: 'none',
    marks: [
      ruleX(0, { color: 'var(--rule)' }),
      ruleY(0, { color: 'var(--rule)' }),
      points(loadings, { ...channels, color: COLORS.accent, label: 'Loadings', note: getLabel }),
      text(loadings, { ...channels, text: getLabel, dx: 10, dy: -4 }),
    ],
  };
}

export function buildFittedReturnsChart({ fittedReturns }: RotatedFactors): PlotSpec {
  return {
    title: 'The fitted returns stay (%)',
    height: 280,
    marks: [heatMap(fittedReturns, formatAssetName, formatDayName, 2)],
  };
}

function heatMap(
  rows: number[][],
  formatRow: (i: number) => string,
  formatColumn: (j: number) => string,
  digits: number,
  limit?: number,
): Mark {
  const entries = rows.flatMap((values, i) => values.map((value, j) => ({ i, j, value })));
  return cells(entries, {
    x: ({ j }) => formatColumn(j),
    y: ({ i }) => formatRow(i),
    value: 'value',
    format: (value) => formatNumber(value, digits),
    limit,
  });
}
