import { max, range } from 'd3-array';
import { formatCount, formatDegrees } from '../../common/format.ts';
import { buildSymbolPath, DASHES } from '../charts/frame/paths.ts';
import {
  angleTooltips,
  MIN_LABELLED_RADIUS,
  protractorFace,
  type PolarPlane,
} from '../charts/frame/polar.ts';
import { COLORS, getTextColor, type PlotSpec, type Shape } from '../charts/marks.ts';

/** One direction's angles to its true direction, in degrees. */
interface FanData {
  angles: Float64Array;
  mean: number;
  floor?: number;
  published?: number;
  pinned?: number;
  /** The direction is beyond the true k, so it has no true counterpart. */
  isNoise?: boolean;
  /** The run's final path count, so that the histogram grows to its full height as paths arrive. */
  finalPathCount?: number;
}

const BIN_DEGREES = 2;
const HISTOGRAM = { from: 1.035, height: 0.15 };
const OUTER_RADIUS = HISTOGRAM.from + HISTOGRAM.height;
/** Opacity does not accumulate within one SVG path, so the rays are distributed over several. */
const RAYS = { maxCount: 500, layerCount: 20 };

/** A polar chart with the true direction at 0°, a ray for each path's estimate, and their histogram on the rim. */
export function buildFanChart(data: FanData): PlotSpec {
  const counts = countAnglesByBin(data.angles);
  const markers = [
    angleTooltips('Mean miss', COLORS.measured, [data.mean], 0.95),
    data.floor !== undefined && angleTooltips('Floor', COLORS.floor, [data.floor], 0.6),
    data.published !== undefined && angleTooltips('Published', COLORS.published, [data.published], 1),
    data.pinned !== undefined && angleTooltips('Pinned run', COLORS.accent, [data.pinned], 0.8),
  ];
  const nonEmptyBins = range(counts.length).filter((bin) => counts[bin] > 0);
  const histogram = angleTooltips(
    `Paths within ${BIN_DEGREES / 2}°`,
    COLORS.measured,
    nonEmptyBins.map((bin) => (bin + 0.5) * BIN_DEGREES),
    HISTOGRAM.from,
    [{ name: 'Paths', values: nonEmptyBins.map((bin) => counts[bin]), format: formatCount }],
  );
  const drawing = protractorFace((plane) => [
    { d: data.floor ? plane.wedge(0, data.floor, 1) : '', fill: COLORS.floor, opacity: 0.22 },
    ...drawPathRays(plane, data, counts),
    ...drawMarkers(plane, data),
    ...drawLabels(plane, data),
  ]);
  return {
    square: true,
    height: 330,
    margin: { left: 2, right: 0 },
    pointer: 'xy',
    x: { label: 'Along the truth', hidden: true, domain: [0, OUTER_RADIUS] },
    y: { label: 'Across it', hidden: true, domain: [0, OUTER_RADIUS] },
    marks: [drawing, ...markers, histogram],
  };
}

/** Bins cover 0° to 90°. */
export function countAnglesByBin(angles: Float64Array): number[] {
  const counts = new Array<number>(90 / BIN_DEGREES).fill(0);
  for (const angle of angles) counts[Math.min(counts.length - 1, Math.floor(angle / BIN_DEGREES))]++;
  return counts;
}

function drawPathRays({ ray, pixelsPerUnit }: PolarPlane, data: FanData, counts: number[]): Shape[] {
  const { angles, finalPathCount = angles.length } = data;
  const visibleAngles = angles.subarray(0, RAYS.maxCount);
  const layers = new Array<string>(Math.min(RAYS.layerCount, visibleAngles.length)).fill('');
  visibleAngles.forEach((angle, path) => (layers[path % layers.length] += ray(angle, 0, 1)));
  const rayCount = Math.min(finalPathCount, RAYS.maxCount);
  const opacity = Math.min(0.5, (Math.min(1, pixelsPerUnit / 220) * 1.5) / Math.sqrt(rayCount));
  const perPath = (HISTOGRAM.height * Math.sqrt(angles.length / finalPathCount)) / (max(counts) || 1);
  const histogram = counts.map((count, bin) =>
    count ? ray((bin + 0.5) * BIN_DEGREES, HISTOGRAM.from, HISTOGRAM.from + count * perPath) : '',
  );
  return [
    ...layers.map((d) => ({ d, stroke: COLORS.measured, width: 0.7, opacity })),
    { d: histogram.join(''), stroke: COLORS.measured, width: pixelsPerUnit / 55, opacity: 0.5 },
  ];
}

function drawMarkers({ ray, arc, arrow, project, pixelsPerUnit }: PolarPlane, data: FanData): Shape[] {
  const { mean, floor, published, pinned } = data;
  const width = pixelsPerUnit < MIN_LABELLED_RADIUS ? 1.75 : 2.5;
  const shapes: Shape[] = [
    { d: floor ? ray(floor, 0, 1) : '', stroke: COLORS.floor, width: 0.6 * width },
    { d: arrow(mean, 0.96), stroke: 'var(--paper)', width: width + 2, opacity: 0.7 },
    { d: arrow(0, 1) + arrow(mean, 0.96), stroke: COLORS.measured, width },
    { d: arc(0, mean, 0.3), stroke: COLORS.measured, width: 0.6 * width },
  ];
  if (pinned !== undefined)
    shapes.push({ d: ray(pinned, 0, 1), stroke: COLORS.accent, width: 0.8 * width, dash: DASHES.dashed });
  if (published !== undefined) {
    const { x, y } = project(published, 1);
    shapes.push(
      buildSymbolPath('diamond', [[x, y]], 2 * width + 1.5, 'var(--paper)'),
      buildSymbolPath('diamond', [[x, y]], 2 * width, COLORS.published),
    );
  }
  return shapes;
}

function drawLabels({ project, pixelsPerUnit }: PolarPlane, { mean, floor = 0, isNoise }: FanData): Shape[] {
  const [end, top] = [project(0, 1), project(90, 1)];
  const text = isNoise ? 'nothing to find' : 'true direction';
  const shapes: Shape[] = [{ text, x: end.x, y: end.y + 14, anchor: 'end', fill: COLORS.ink }];
  if (pixelsPerUnit < MIN_LABELLED_RADIUS) return shapes;

  const position =
    mean < 55 ? { ...project(mean + 7, 0.8), anchor: 'end' as const } : project(mean - 9, 0.58);
  shapes.push({ text: `PCA: ${formatDegrees(mean, 0)} off`, ...position, fill: COLORS.ink, bold: true });
  if (mean < 80) shapes.push({ text: '90°', x: top.x + 3, y: top.y + 13, plain: true });
  if (Math.min(floor, mean) > 10) {
    const style = { anchor: 'end', fill: getTextColor(COLORS.floor), bold: true, plain: true } as const;
    shapes.push({ text: `floor ${formatDegrees(floor, 0)}`, x: project(0, 0.92).x, y: end.y - 14, ...style });
  }
  return shapes;
}
