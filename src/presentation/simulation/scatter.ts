// Scatter plots of two measures with one point per path, and the diagonal on which they are equal.

import { extent, max, mean, range } from 'd3-array';
import { formatNumber } from '../../common/format.ts';
import {
  samplesOf,
  type DirectionMeasure,
  type ErrorMeasure,
  type PathMeasure,
  type Samples,
} from '../../engine/simulation/samples.ts';
import type { Mark, PlotSpec } from '../charts/frame/spec.ts';
import { annotation, area, COLORS, getFactorColor, line, points } from '../charts/marks.ts';
import {
  createErrorAxis,
  ERROR_STYLES,
  ERROR_UNITS,
  formatDirection,
  getMeasureName,
  getTheoremLabel,
  type ErrorUnit,
} from './format.ts';

const ESTIMATORS = ['floor', 'correctedFloor', 'estimatedError'] as const;
const SQUARE_PANEL = { square: true, height: 400, pointer: 'xy' } as const;

/** More points than this in one chart add time and no detail. */
export const MAX_POINT_COUNT = 3000;

/** Each path's angle against its own floor, for the first `directionCount` directions. */
export function buildAngleFloorChart(samples: Samples, directionCount: number): PlotSpec {
  const series = range(directionCount).map((j) => ({
    floors: getPlottedSamples(samples, 'floorDeg', j, directionCount),
    angles: getPlottedSamples(samples, 'angleDeg', j, directionCount),
  }));
  const meanFloors = series.map(({ floors }) => mean(floors) ?? NaN);
  const labelStyle = { anchor: 'start', dx: 16, dy: 14, bold: true } as const;
  const labels = meanFloors.map((x, j) => {
    const y = Math.min(mean(series[j].angles) ?? NaN, x);
    return annotation(formatDirection(j), { x, y, color: getFactorColor(j), ...labelStyle });
  });
  // Direct labels must clear each other and the right edge.
  const hasDirectLabels =
    directionCount <= 3 && meanFloors.every((x, j) => x < 45 && (j === 0 || x - meanFloors[j - 1] > 4.5));
  const maxFloor = max(series, ({ floors }) => max(floors)) ?? 90;
  const maxDegrees = Math.min(90, 30 * Math.ceil(maxFloor / 30 + 0.2));
  const color = COLORS.floor;
  return {
    height: 400,
    pointer: 'xy',
    labels: hasDirectLabels ? 'none' : 'legend',
    x: {
      ...createErrorAxis('degrees', 'Floor, from the eigenvalues'),
      domain: [0, maxDegrees],
      ticks: undefined,
    },
    y: createErrorAxis('degrees', 'Measured miss'),
    marks: [
      area([0, maxDegrees], { x: (v) => v, y: (v) => v, color, opacity: 0.1, tip: false }),
      diagonal(maxDegrees, color),
      annotation('below the floor', { x: maxDegrees, dx: -8, y: 5, color, anchor: 'end' }),
      series.map(({ floors, angles }, j) =>
        pathScatter(floors, angles, { label: formatDirection(j), color: getFactorColor(j) }),
      ),
      hasDirectLabels && labels,
    ],
  };
}

/** Theorem 2: the floor, and the other estimators that the run computed, against the true error. */
export function buildFloorAccuracyChart(samples: Samples, direction: number, unit: ErrorUnit): PlotSpec {
  const estimators = ESTIMATORS.filter((error) => samples.layout.first.has(error));
  const getErrors = (error: ErrorMeasure): Float64Array =>
    getPlottedSamples(samples, getMeasureName(unit, error), direction, estimators.length);
  const trueErrors = getErrors('outOfSubspace');
  const series = estimators.map((error) => ({ ...ERROR_STYLES[error], y: getErrors(error) }));
  const [, maxError] = ERROR_UNITS[unit].domain;
  const domain = computePaddedDomain([trueErrors, ...series.map(({ y }) => y)], maxError);
  return {
    ...SQUARE_PANEL,
    title: formatDirection(direction),
    x: { ...createErrorAxis(unit, 'True out-of-subspace error'), domain, ticks: undefined },
    y: { ...createErrorAxis(unit, 'Read from the data'), domain, ticks: undefined },
    marks: [
      series.map(({ y, label, color }) => pathScatter(trueErrors, y, { label, color })),
      diagonal(maxError),
    ],
  };
}

export function buildSubspaceDistanceChart(samples: Samples): PlotSpec {
  const distances = getPlottedSamples(samples, 'subspaceDistance');
  const sums = getPlottedSamples(samples, 'floorSum');
  const maxValue = 1.05 * (max([...distances, ...sums]) ?? 1);
  const axis = { domain: [0, maxValue], format: (value: number): string => formatNumber(value, 3) };
  return {
    height: 360,
    pointer: 'xy',
    labels: 'none',
    x: { label: 'Subspace distance', ...axis },
    y: { label: 'Sum of the floors, Σq', ...axis },
    marks: [pathScatter(distances, sums, { label: 'Path', color: COLORS.floor }), diagonal(maxValue)],
  };
}

export function buildRotationLimitChart(
  samples: Samples,
  directions: number[],
  unit: ErrorUnit,
  theoremsApply: boolean,
): PlotSpec {
  const scatters = directions.map((j) => {
    const [limits, measured] = (['limitRotation', 'rotation'] as const).map((error) =>
      getPlottedSamples(samples, getMeasureName(unit, error), j, directions.length),
    );
    return pathScatter(limits, measured, { label: formatDirection(j), color: getFactorColor(j) });
  });
  return {
    ...SQUARE_PANEL,
    height: 490,
    x: createErrorAxis(unit, getTheoremLabel(theoremsApply)),
    y: createErrorAxis(unit, 'Measured rotation'),
    marks: [scatters, diagonal(ERROR_UNITS[unit].domain[1])],
  };
}

/** One point per path. Radius and opacity fall continuously with the count, so that streaming looks smooth. */
export function pathScatter(x: Float64Array, y: Float64Array, style: { label: string; color: string }): Mark {
  const density = Math.min(1, Math.log10(x.length) / 3);
  return points(x, { x, y, ...style, r: 4.5 - 2.5 * density, opacity: 1 - 0.6 * density });
}

/** The leading paths of a measure, limited so that `seriesCount` series total at most `MAX_POINT_COUNT` points. */
function getPlottedSamples(
  samples: Samples,
  measure: DirectionMeasure | PathMeasure,
  direction = 0,
  seriesCount = 1,
): Float64Array {
  return samplesOf(samples, measure, direction).subarray(0, Math.floor(MAX_POINT_COUNT / seriesCount));
}

/** The extent of `columns`, widened to multiples of `maxValue`/18 (5° for angles). */
function computePaddedDomain(columns: Float64Array[], maxValue: number): number[] {
  const step = maxValue / 18;
  const [low = 0, high = maxValue] = extent(columns.flatMap((values) => extent(values) as number[]));
  return [
    Math.max(0, step * (Math.ceil(low / step) - 1)),
    Math.min(maxValue, step * (Math.floor(high / step) + 1)),
  ];
}

function diagonal(maxValue: number, color = COLORS.muted): Mark {
  return line([0, maxValue], { x: (v) => v, y: (v) => v, color, width: 1.25, tip: false });
}
