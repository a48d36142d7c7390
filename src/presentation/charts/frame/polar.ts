import { range } from 'd3-array';
import { formatDegrees } from '../../../common/format.ts';
import { buildSegmentPath, formatPoint, type Point } from './paths.ts';
import { drawing, type Mark, type MarkSeries, type Scales, type Shape } from './spec.ts';

/** Paths about the origin of a square plot. Angles are in degrees, anticlockwise from the x axis. */
export interface PolarPlane {
  /** The length of a radius of 1, in pixels. */
  pixelsPerUnit: number;
  project(angle: number, radius: number): { x: number; y: number };
  ray(angle: number, from: number, to: number): string;
  arrow(angle: number, radius: number): string;
  /** Spans at most 180°. */
  arc(from: number, to: number, radius: number): string;
  wedge(from: number, to: number, radius: number): string;
}

const ARROWHEAD = { degrees: 24, pixels: 10 };

export function convertPolarToCartesian(angle: number, radius = 1): Point {
  const radians = (angle * Math.PI) / 180;
  return [radius * Math.cos(radians), radius * Math.sin(radians)];
}

export function createPolarPlane({ x, y }: Scales): PolarPlane {
  const pixelsPerUnit = x(1) - x(0);
  const project = (angle: number, radius: number): { x: number; y: number } => {
    const [unitX, unitY] = convertPolarToCartesian(angle, radius);
    return { x: x(unitX), y: y(unitY) };
  };
  const formatPolar = (angle: number, radius: number): string => {
    const { x, y } = project(angle, radius);
    return formatPoint(x, y);
  };
  const ray: PolarPlane['ray'] = (angle, from, to) =>
    `M${formatPolar(angle, from)}L${formatPolar(angle, to)}`;
  const arc: PolarPlane['arc'] = (from, to, radius) => {
    const size = (radius * pixelsPerUnit).toFixed(1);
    return `M${formatPolar(from, radius)}A${size},${size} 0 0 ${to > from ? 0 : 1} ${formatPolar(to, radius)}`;
  };
  return {
    pixelsPerUnit,
    project,
    ray,
    arc,
    wedge: (from, to, radius) => `${arc(from, to, radius)}L${formatPolar(0, 0)}Z`,
    arrow(angle, radius) {
      const tip = project(angle, radius);
      const headLength = Math.min(ARROWHEAD.pixels, pixelsPerUnit / 13);
      const headPaths = [-ARROWHEAD.degrees, ARROWHEAD.degrees].map((spread) => {
        const [dx, dy] = convertPolarToCartesian(angle + spread, headLength);
        return buildSegmentPath(tip.x, tip.y, tip.x - dx, tip.y + dy);
      });
      return ray(angle, 0, radius) + headPaths.join('');
    },
  };
}

/** A protractor with a smaller radius, in pixels, omits its text labels. */
export const MIN_LABELLED_RADIUS = 150;

/** A quarter circle of radius 1, with a tick every 10°, under the shapes of `drawShapes`. */
export function protractorFace(drawShapes: (plane: PolarPlane) => Shape[]): Mark {
  return drawing((scales) => {
    const plane = createPolarPlane(scales);
    const tickPaths = range(10, 91, 10).map((angle) => plane.ray(angle, angle % 30 ? 0.985 : 0.965, 1));
    return [
      { d: plane.wedge(0, 90, 1), fill: 'var(--surface)' },
      { d: plane.arc(0, 90, 1) + tickPaths.join(''), stroke: 'var(--edge)' },
      ...drawShapes(plane),
    ];
  });
}

/** An invisible mark that adds a tooltip target at each of `angles`. */
export function angleTooltips(
  label: string,
  color: string,
  angles: number[],
  radius: number,
  extras: MarkSeries['extras'] = [],
): Mark {
  const positions = angles.map((angle) => convertPolarToCartesian(angle, radius));
  const series: MarkSeries = {
    label,
    color,
    x: positions.map(([x]) => x),
    y: positions.map(([, y]) => y),
    extras: [{ name: 'Angle', values: angles, format: formatDegrees }, ...extras],
  };
  return { x: [], y: [], draw: () => [], series };
}
