import {
  formatCount,
  formatDegrees,
  formatNumber,
  formatPercent,
  formatSignificant,
} from '../../common/format.ts';
import type { FloorComparison, OutlierAnalysis, QuarterAnalysis } from '../../engine/lesson/paths.ts';
import type { PlotSpec } from '../charts/frame/spec.ts';
import { bars, COLORS, points, ruleY, text } from '../charts/marks.ts';
import { createErrorAxis, ERROR_STYLES, formatDirection } from '../simulation/format.ts';

const DISPLAYED_ASSET_COUNT = 5;
const BY_ORDINAL = { x: (_: number, i: number) => i + 1, y: (value: number) => value };
const BY_DIRECTION = { y: (_: unknown, j: number) => formatDirection(j) };

export function buildSpectrumChart({ eigenvalues, noiseLevel, directions }: QuarterAnalysis): PlotSpec {
  const retained = eigenvalues.map((theta, j) => (j < directions.length ? theta : NaN));
  const noise = eigenvalues.map((theta, j) => (j < directions.length ? NaN : theta));
  return {
    height: 250,
    x: { label: 'Component', format: formatCount },
    y: { label: 'Eigenvalue θ', format: formatSignificant },
    marks: [
      bars(retained, { ...BY_ORDINAL, label: 'Kept as a factor', color: COLORS.muted }),
      bars(noise, { ...BY_ORDINAL, label: 'Left as noise', color: COLORS.floor, opacity: 0.35 }),
      ruleY(noiseLevel, { label: 'noise level ℓ', color: COLORS.floor, dash: 'dashed' }),
    ],
  };
}

/** Each retained eigenvalue normalised to 1, with the fraction of it that is noise. */
export function buildNoiseFractionChart({ directions }: QuarterAnalysis): PlotSpec {
  return {
    height: 150,
    x: { label: 'Noise as a share of the eigenvalue', domain: [0, 1], format: formatNumber },
    labels: 'none',
    marks: [
      bars(directions, { ...BY_DIRECTION, x: 1, color: COLORS.muted, opacity: 0.15, tip: false }),
      bars(directions, { ...BY_DIRECTION, x: 'floor', label: 'Large-p floor', color: COLORS.floor }),
      text(directions, {
        ...BY_DIRECTION,
        x: 'floor',
        text: ({ floor, floorDeg }) => `${formatNumber(floor)}, or ${formatDegrees(floorDeg, 0)}`,
        color: COLORS.floor,
        anchor: 'start',
        dx: 6,
        bold: true,
      }),
    ],
  };
}

export function buildDateVarianceChart({ dateVariances }: QuarterAnalysis): PlotSpec {
  return {
    height: 190,
    x: { label: 'Day of one quarter', format: formatCount },
    y: { format: (ratio) => `${formatNumber(ratio, 1)}×` },
    labels: 'none',
    marks: [bars(dateVariances, { ...BY_ORDINAL, label: 'Against the median day', color: COLORS.muted })],
  };
}

export function buildConcentrationChart(analysis: OutlierAnalysis): PlotSpec {
  const { fractions, directionIndex, maxFraction } = analysis;
  const largest = fractions
    .map((fraction, assetIndex) => ({ fraction, name: assetIndex === 0 ? 'Wild' : String(assetIndex + 1) }))
    .sort((a, b) => b.fraction - a.fraction)
    .slice(0, DISPLAYED_ASSET_COUNT);
  return {
    title: `What you could check: who holds direction ${directionIndex + 1}`,
    height: 210,
    x: { label: 'Its largest stocks, by number', type: 'band' },
    y: { domain: [0, 1], ticks: [0, 0.5, 1], format: formatPercent },
    labels: 'none',
    marks: [
      bars(largest, { x: 'name', y: 'fraction', label: 'Share', color: COLORS.muted }),
      ruleY(maxFraction, {
        label: 'above this, one stock is the component',
        color: COLORS.warning,
        dash: 'dashed',
      }),
    ],
  };
}

/** One row per direction: the true out-of-subspace angle as a bar, and its floor and estimate as points. */
export function buildFloorComparisonChart(directions: FloorComparison[]): PlotSpec {
  return {
    x: createErrorAxis('degrees', 'Out-of-subspace error'),
    marks: [
      bars(directions, { ...BY_DIRECTION, x: 'outOfSubspaceDeg', ...ERROR_STYLES.outOfSubspace }),
      points(directions, { ...BY_DIRECTION, x: 'floorDeg', ...ERROR_STYLES.floor }),
      points(directions, { ...BY_DIRECTION, x: 'estimatedErrorDeg', ...ERROR_STYLES.estimatedError }),
    ],
  };
}
