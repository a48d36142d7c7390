import { range } from 'd3-array';
import type { Diagnosis, FactorDiagnosis, FactorStatistics } from '../../../engine/diagnosis/result.ts';
import { getTextColor } from '../../charts/colors.ts';
import { DASHES } from '../../charts/frame/paths.ts';
import {
  angleTooltips,
  MIN_LABELLED_RADIUS,
  protractorFace,
  type PolarPlane,
} from '../../charts/frame/polar.ts';
import type { FigureSpec, Shape } from '../../charts/frame/spec.ts';
import { COLORS, type PlotSpec } from '../../charts/marks.ts';
import {
  describeIntervalScaling,
  describeWindow,
  findLeadingStatistics,
  formatAngleInterval,
  formatWholeDegrees,
} from '../summary-text.ts';

interface FloorAngle {
  degrees: number;
  applies: boolean;
}

const AXIS_EXTENT = 1.08;
/** Space for the labels below the baseline, in radii. */
const LABEL_MARGIN = 0.1;
const FADE_STEPS = 24;
/** In pixels. */
const MIN_RADIUS_FOR_LONG_LABELS = 205;

/** One protractor per factor. */
export function buildVerdictFigure(diagnosis: Diagnosis): FigureSpec {
  return {
    id: 'verdict',
    title: describeWindow(diagnosis),
    caption:
      'How far each component leans out of the true factors’ span. The arrow is our estimate, which holds out each date to measure its noise; the floor is the paper’s lower bound for very many securities. Rotation within that span adds to both, and one window cannot show it. ' +
      describeIntervalScaling(diagnosis),
    panels: diagnosis.factors.map((factor, j) => {
      const leading = findLeadingStatistics(factor);
      const angles = leading
        ? `${formatWholeDegrees(leading.estimatedErrorDeg)} (${formatAngleInterval(leading.interval)})`
        : 'no estimate';
      return { ...buildProtractorChart(factor), title: `Factor ${j + 1}: ${angles}` };
    }),
    sideBySide: true,
  };
}

/** Draws the estimate and the floor as angles from the true factors' span. A floor that does not apply is dashed. */
function buildProtractorChart(factor: FactorDiagnosis): PlotSpec {
  const leading = findLeadingStatistics(factor);
  const { floorDeg, status } = leading ?? factor;
  const floor = { degrees: floorDeg, applies: status !== 'unreliable' };
  const face = protractorFace((plane) => [
    ...(leading ? drawEstimate(plane, leading, floor.applies ? floorDeg : 0) : []),
    ...drawFloor(plane, floor),
    { d: plane.ray(0, 0, 1), stroke: COLORS.ink, width: 2 },
    ...drawLabels(plane, floor, leading?.estimatedErrorDeg),
  ]);
  return {
    square: true,
    height: 280,
    margin: { left: 2, right: 0 },
    pointer: 'xy',
    x: { hidden: true, domain: [0, AXIS_EXTENT + LABEL_MARGIN] },
    y: { hidden: true, domain: [-LABEL_MARGIN, AXIS_EXTENT] },
    marks: [
      face,
      floor.applies
        ? angleTooltips('Large-p floor', COLORS.floor, [floorDeg], 0.6)
        : angleTooltips('Misleading floor', COLORS.error, [floorDeg], 0.6),
      leading && angleTooltips('Estimate', COLORS.estimate, [leading.estimatedErrorDeg], 0.95),
    ],
  };
}

/** The estimate's wedge starts at `fromDeg`, where the floor's ends. */
function drawEstimate(
  { wedge, arc, arrow }: PolarPlane,
  { estimatedErrorDeg, interval }: FactorStatistics,
  fromDeg: number,
): Shape[] {
  // Overlapping wedges approximate a gradient toward 90°, because rotation has no known upper bound.
  const fade = range(1, FADE_STEPS + 1).map((step) => ({
    d: wedge(estimatedErrorDeg, estimatedErrorDeg + ((90 - estimatedErrorDeg) * step) / FADE_STEPS, 1),
    fill: COLORS.rotation,
    opacity: 0.012,
  }));
  return [
    ...fade,
    { d: wedge(fromDeg, Math.max(fromDeg, estimatedErrorDeg), 1), fill: COLORS.estimate, opacity: 0.2 },
    { d: arrow(estimatedErrorDeg, 0.99), stroke: COLORS.estimate, width: 2.5 },
    { d: arc(interval.lowDeg, interval.highDeg, 1.045), stroke: COLORS.estimate, width: 5 },
  ];
}

function drawFloor({ wedge, ray }: PolarPlane, { degrees, applies }: FloorAngle): Shape[] {
  if (!applies) return [{ d: ray(degrees, 0, 1), stroke: COLORS.error, width: 1.5, dash: DASHES.dashed }];
  return [
    { d: wedge(0, degrees, 1), fill: COLORS.floor, opacity: 0.22 },
    { d: ray(degrees, 0, 1), stroke: COLORS.floor, width: 1.5 },
  ];
}

function drawLabels(
  { project, pixelsPerUnit }: PolarPlane,
  floor: FloorAngle,
  estimateDeg?: number,
): Shape[] {
  const end = project(0, 1);
  const shapes: Shape[] = [
    { text: 'true factors', x: end.x, y: end.y + 14, anchor: 'end', fill: COLORS.ink },
  ];
  if (pixelsPerUnit < MIN_LABELLED_RADIUS) return shapes;
  const addLabel = (text: string, color: string, { x, y }: typeof end, anchor: 'start' | 'end'): number =>
    shapes.push({
      text,
      x,
      y,
      anchor,
      fill: getTextColor(color),
      bold: color !== COLORS.rotation,
      plain: true,
    });
  const floorText = formatWholeDegrees(floor.degrees);
  if (!floor.applies)
    addLabel(`not ${floorText}`, COLORS.error, { x: project(0, 0).x, y: end.y + 14 }, 'start');
  else if (floor.degrees > 12)
    addLabel(`floor ${floorText}`, COLORS.floor, { x: project(0, 0.95).x, y: end.y - 11 }, 'end');
  if (estimateDeg !== undefined && estimateDeg < 52) {
    const text = pixelsPerUnit < MIN_RADIUS_FOR_LONG_LABELS ? '+ rotation' : '+ rotation, unknown';
    addLabel(text, COLORS.rotation, project(85, 0.76), 'start');
  }
  return shapes;
}
