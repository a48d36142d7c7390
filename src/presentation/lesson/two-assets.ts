import { range } from 'd3-array';
import { formatCount, formatCountWithNoun, formatDegrees, formatNumber } from '../../common/format.ts';
import type { AngleDistribution, TwoAssetSimulation } from '../../engine/lesson/paths.ts';
import { getRow } from '../../linalg/matrix.ts';
import { createPolarPlane } from '../charts/frame/polar.ts';
import type { Axis, Mark, PlotSpec, Scales } from '../charts/frame/spec.ts';
import { COLORS, DASHES, drawing, histogram, points, ruleX } from '../charts/marks.ts';

/** In percent: more than three standard deviations of either asset. */
const AXIS_EXTENT = 4.5;
/** Overlapping lines of one SVG path do not accumulate opacity, so the lines are split across several paths. */
const LINE_LAYER_COUNT = 40;
const BIN_COUNT = 60;
/** A lower bound on the histogram's y domain, so that the first few samples do not fill the chart. */
const MIN_HISTOGRAM_HEIGHT = 8;

/** The last of `sampleCount` samples and its estimated direction, over the directions of the earlier ones. */
export function buildSampleScatterChart(simulation: TwoAssetSimulation, sampleCount: number): PlotSpec {
  const { trueDirection, samples, distributions } = simulation;
  const { anglesDeg } = distributions[0];
  const truthDeg = (Math.atan2(trueDirection[1], trueDirection[0]) * 180) / Math.PI;
  const drawLine = (angleDeg: number, scales: Scales): string =>
    createPolarPlane(scales).ray(truthDeg + angleDeg, -AXIS_EXTENT, AXIS_EXTENT);
  const directionLine = (angleDeg: number, label: string, color: string, dash?: string): Mark => ({
    ...drawing((scales) => [{ d: drawLine(angleDeg, scales), stroke: color, width: 2.25, dash }]),
    legendEntry: { label, color, swatch: 'line', dash },
  });
  const earlierCount = sampleCount - 1;
  const earlierLines = drawing((scales) =>
    range(Math.min(LINE_LAYER_COUNT, earlierCount)).map((layer) => ({
      d: range(layer, earlierCount, LINE_LAYER_COUNT)
        .map((sample) => drawLine(anglesDeg[sample], scales))
        .join(''),
      stroke: COLORS.outOfSubspace,
      width: 0.75,
      opacity: 0.6 / Math.cbrt(earlierCount),
    })),
  );
  const returns = samples[sampleCount - 1];
  const createAxis = (assetName: string): Axis => ({
    label: `Return of stock ${assetName}`,
    domain: [-AXIS_EXTENT, AXIS_EXTENT],
    format: (value) => `${formatNumber(value, 1)}%`,
    grid: false,
  });
  return {
    square: true,
    height: 400,
    x: createAxis('A'),
    y: createAxis('B'),
    pointer: 'xy',
    marks: [
      earlierLines,
      directionLine(0, 'True direction', COLORS.ink, DASHES.dashed),
      directionLine(anglesDeg[sampleCount - 1], 'Estimate', COLORS.accent),
      points(getRow(returns, 0), { x: (a) => a, y: getRow(returns, 1), r: 3.5, label: 'A day' }),
    ],
  };
}

/** A histogram of the first `sampleCount` angles. */
export function buildAngleHistogram(
  { dateCount, anglesDeg }: AngleDistribution,
  sampleCount: number,
): PlotSpec {
  return {
    title: `${formatCountWithNoun(sampleCount, 'sample')} of ${dateCount} days`,
    height: 190,
    labels: 'none',
    x: {
      label: 'Miss, anticlockwise',
      domain: [-90, 90],
      ticks: [-90, -45, 0, 45, 90],
      format: formatDegrees,
    },
    y: { hidden: true, format: formatCount },
    marks: [
      { x: [], y: [[MIN_HISTOGRAM_HEIGHT]], draw: () => [] },
      histogram(anglesDeg.subarray(0, sampleCount), {
        domain: [-90, 90],
        bins: BIN_COUNT,
        label: 'Samples',
        color: COLORS.outOfSubspace,
        opacity: 0.85,
      }),
      ruleX(0, { color: COLORS.ink, dash: 'dashed' }),
    ],
  };
}
