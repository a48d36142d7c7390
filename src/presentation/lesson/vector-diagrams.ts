// Estimated and true directions drawn as arrows: in three dimensions over the true span, and in a plane.

import { range } from 'd3-array';
import { formatDegrees } from '../../common/format.ts';
import type { Dial } from '../../engine/simulation/dial.ts';
import { COLORS, getTextColor } from '../charts/colors.ts';
import { estimateTextWidth, LINE_HEIGHT } from '../charts/frame/layout.ts';
import { buildCurvePath, buildSegmentPath, type Point } from '../charts/frame/paths.ts';
import { convertPolarToCartesian, createPolarPlane } from '../charts/frame/polar.ts';
import type { Axis, PathShape, PlotSpec, Scales, Shape, TextShape } from '../charts/frame/spec.ts';

export interface ErrorAngles {
  outOfSubspaceDeg: number;
  rotationDeg: number;
  /** The total angle, which is not drawn if omitted. */
  angleDeg?: number;
}

export interface Camera {
  /** Degrees about the vertical axis. */
  yaw: number;
  /** Degrees of elevation: 0 is a side view, 90 a top view. */
  pitch: number;
}

type Vector3 = [number, number, number];

const MARGIN = 26;
const LABEL_GAP = 20;
const EDGE_ON_PITCH = 15;
const PIVOT_DISTANCE = 0.4;
const DISC_RADIUS = 0.8;
const GRID_STEP = 0.25;
const ARC_SEGMENT_COUNT = 32;
const ARROWHEAD = { length: 11, halfWidth: 4.5 };
const BOLD_WIDTH_RATIO = 1.15;
/** Candidate vertical offsets for a label, in lines, in order of preference. */
const LABEL_OFFSETS = [0, 0.5, -0.5, 1, -1, 1.5, -1.5, 2, -2, 3, -3];
const SUBSCRIPT_ZERO = 0x2080;

/**
 * The span is the plane z = 0, and the true direction is the x axis. The three vectors span at most three
 * dimensions, so their angles are exact for any number of assets.
 */
export function computeSpanVectors(
  angles: ErrorAngles,
): Record<'truth' | 'projection' | 'estimate', Vector3> {
  const estimate = createUnitVector(angles.rotationDeg, angles.outOfSubspaceDeg);
  return { truth: [1, 0, 0], projection: [estimate[0], estimate[1], 0], estimate };
}

export function buildSpanScene(angles: ErrorAngles, camera: Camera, width: number, height: number): Shape[] {
  const { outOfSubspaceDeg, rotationDeg, angleDeg } = angles;
  const { truth, projection, estimate } = computeSpanVectors(angles);
  // All arrows lie to one side of the origin, so the camera orbits a point between them.
  const pivot = convertPolarToCartesian(rotationDeg / 2, PIVOT_DISTANCE);
  const extent = Math.max(
    DISC_RADIUS,
    Math.hypot(estimate[0] - pivot[0], estimate[1] - pivot[1], estimate[2]),
  );
  const [cosYaw, sinYaw] = convertPolarToCartesian(camera.yaw);
  const [cosPitch, sinPitch] = convertPolarToCartesian(camera.pitch);
  const discDepth = DISC_RADIUS * sinPitch;
  const scale = Math.min((width - MARGIN) / (2 * DISC_RADIUS), (height - 2 * MARGIN) / (extent + discDepth));
  const pivotY = (height + scale * (extent - discDepth)) / 2;
  const projectOffset = ([x, y, z]: Vector3): Point => [
    width / 2 + scale * (x * cosYaw - y * sinYaw),
    pivotY - scale * ((x * sinYaw + y * cosYaw) * sinPitch + z * cosPitch),
  ];
  const projectPoint = ([x, y, z]: Vector3): Point => projectOffset([x - pivot[0], y - pivot[1], z]);
  const origin = projectPoint([0, 0, 0]);

  // Draws the sector that `getDirection` sweeps from 0 to `degrees`, labelled with its angle.
  const drawSector = (
    getDirection: (degrees: number) => Vector3,
    degrees: number,
    radius: number,
    color: string,
  ): Shape[] => {
    const projectPolar = (angle: number, distance: number): Point =>
      projectPoint(getDirection(angle).map((x) => distance * x) as Vector3);
    const arc = range(ARC_SEGMENT_COUNT + 1).map((i) =>
      projectPolar((degrees * i) / ARC_SEGMENT_COUNT, radius),
    );
    const [x, y] = projectPolar(degrees / 2, radius + LABEL_GAP / scale);
    const opacity = color === COLORS.measured ? 0.06 : 0.3;
    return [
      { d: `${buildCurvePath([origin, ...arc])}Z`, fill: color, opacity },
      { d: buildCurvePath(arc), stroke: color, width: 2 },
      { text: formatDegrees(degrees, 0), x, y, anchor: 'middle', fill: getTextColor(color), bold: true },
    ];
  };
  const tilt = Math.atan2(estimate[2], estimate[1]);
  const rotateTowardEstimate = (degrees: number): Vector3 => {
    const [cosine, sine] = convertPolarToCartesian(degrees);
    return [cosine, sine * Math.cos(tilt), sine * Math.sin(tilt)];
  };
  const rotateOutOfSpan = (degrees: number): Vector3 => createUnitVector(rotationDeg, degrees);
  const drawVector = (tip: Vector3, name: string, color: string): Shape[] => {
    // Edge on, the span projects to a line, and labels of vectors in it would cover their arrows.
    const labelOffset = tip[2] === 0 && camera.pitch < EDGE_ON_PITCH ? LABEL_GAP / 1.5 : 0;
    return drawLabelledArrow(origin, projectPoint(tip), name, color, labelOffset);
  };

  const captionY = pivotY + scale * DISC_RADIUS * sinPitch + 15;
  const shapes: Shape[] = [
    ...drawDisc(([x, y]) => projectOffset([DISC_RADIUS * x, DISC_RADIUS * y, 0])),
    { text: 'the true span', x: width / 2, y: captionY, anchor: 'middle', plain: true },
    ...drawSector((angle) => createUnitVector(angle, 0), rotationDeg, 0.52, COLORS.rotation),
    ...drawSector(rotateOutOfSpan, outOfSubspaceDeg, 0.42, COLORS.outOfSubspace),
    ...(angleDeg === undefined ? [] : drawSector(rotateTowardEstimate, angleDeg, 1, COLORS.measured)),
    {
      d: buildSegmentPath(...projectPoint(projection), ...projectPoint(estimate)),
      stroke: COLORS.outOfSubspace,
      width: 1.5,
      dash: '4 4',
    },
    ...drawVector(truth, 'true direction', COLORS.ink),
    ...drawVector(projection, 'projection', COLORS.muted),
    ...drawVector(estimate, 'estimate', COLORS.accent),
  ];
  const labels = shapes.filter((shape) => 'text' in shape);
  return [...shapes.filter((shape) => 'd' in shape), ...layOutLabels(labels, width, height)];
}

/** Top view of the rotation plane in the large-p limit: the true directions rotate, the projections are fixed. */
export function buildRotationPlaneChart({ plane, factors }: Dial, angleDeg: number): PlotSpec {
  function draw(scales: Scales): Shape[] {
    const { arc, wedge } = createPolarPlane(scales);
    const drawVector = (angle: number, length: number, name: string, color: string): Shape[] => {
      const [x, y] = convertPolarToCartesian(angle, length);
      return drawLabelledArrow([scales.x(0), scales.y(0)], [scales.x(x), scales.y(y)], name, color);
    };
    const vectors = plane.flatMap((factor, i) => {
      const [startDeg, subscript] = [90 * i, String.fromCharCode(SUBSCRIPT_ZERO + factor)];
      const projectionLength = Math.sqrt(1 - factors[factor - 1].limitFloor);
      return [
        { d: wedge(startDeg, startDeg + angleDeg, 0.4), fill: COLORS.rotation, opacity: 0.35 },
        ...drawVector(startDeg + angleDeg, 1, `b${subscript}`, COLORS.ink),
        ...drawVector(startDeg, projectionLength, `h${subscript}`, COLORS.accent),
      ];
    });
    const disc = { d: arc(0, 180, 1) + arc(180, 360, 1), fill: 'var(--surface)', stroke: 'var(--edge)' };
    return [disc, ...vectors];
  }
  const axis: Axis = { domain: [-1.15, 1.15], hidden: true };
  const marks = [{ x: [], y: [], draw }];
  return { title: 'What is true: turned', square: true, height: 320, x: axis, y: axis, marks };
}

function createUnitVector(azimuthDeg: number, elevationDeg: number): Vector3 {
  const [radius, z] = convertPolarToCartesian(elevationDeg);
  return [...convertPolarToCartesian(azimuthDeg, radius), z];
}

/** Draws the unit disc of the plane z = 0, with a grid. */
function drawDisc(projectPoint: (vector: Vector3) => Point): Shape[] {
  const outline = buildCurvePath(range(0, 361, 3).map((angle) => projectPoint(createUnitVector(angle, 0))));
  const chords = range(GRID_STEP - 1, 1, GRID_STEP).flatMap((offset) => {
    const halfLength = Math.sqrt(1 - offset * offset);
    return [
      buildSegmentPath(...projectPoint([offset, -halfLength, 0]), ...projectPoint([offset, halfLength, 0])),
      buildSegmentPath(...projectPoint([-halfLength, offset, 0]), ...projectPoint([halfLength, offset, 0])),
    ];
  });
  return [
    { d: outline, fill: 'var(--surface)', stroke: 'var(--edge)' },
    { d: chords.join(''), stroke: 'var(--rule)' },
  ];
}

/** Draws an arrow, in pixels, with `text` just beyond its tip and `labelOffset` lower. */
function drawLabelledArrow(tail: Point, tip: Point, text: string, color: string, labelOffset = 0): Shape[] {
  const length = Math.hypot(tip[0] - tail[0], tip[1] - tail[1]) || 1;
  const [dx, dy] = [(tip[0] - tail[0]) / length, (tip[1] - tail[1]) / length];
  const anchor = dx > 0.4 ? 'start' : dx < -0.4 ? 'end' : 'middle';
  const [x, y] = [tip[0] + 7 * dx, tip[1] + 11 * dy + labelOffset];
  return [...drawArrow(tail, tip, color), { text, x, y, anchor, fill: getTextColor(color), bold: true }];
}

function drawArrow([x1, y1]: Point, [x2, y2]: Point, color: string): PathShape[] {
  const length = Math.hypot(x2 - x1, y2 - y1);
  if (length < 1) return [];
  // Shrink the head of a foreshortened arrow, so that it is never longer than the arrow.
  const headScale = Math.min(1, length / ARROWHEAD.length);
  const [dx, dy] = [(headScale * (x2 - x1)) / length, (headScale * (y2 - y1)) / length];
  const [x, y] = [x2 - ARROWHEAD.length * dx, y2 - ARROWHEAD.length * dy];
  const corners = [ARROWHEAD.halfWidth, -ARROWHEAD.halfWidth].map((offset): Point => [
    x + offset * dy,
    y - offset * dx,
  ]);
  return [
    { d: buildSegmentPath(x1, y1, x, y), stroke: color, width: 2.5 },
    { d: `${buildCurvePath([[x2, y2], ...corners])}Z`, fill: color },
  ];
}

/** Clamps each label to the viewport, and shifts it vertically until it overlaps no earlier label. */
function layOutLabels(labels: TextShape[], width: number, height: number): TextShape[] {
  const boxes: { x: number; y: number; halfWidth: number }[] = [];
  return labels.map((label) => {
    const halfWidth = (BOLD_WIDTH_RATIO * estimateTextWidth(label.text)) / 2;
    const centerX = label.x + halfWidth * { start: 1, middle: 0, end: -1 }[label.anchor ?? 'start'];
    const x = Math.max(halfWidth, Math.min(centerX, width - halfWidth));
    const isFree = (y: number): boolean =>
      Math.abs(y - height / 2) <= (height - LINE_HEIGHT) / 2 &&
      boxes.every(
        (box) => Math.abs(x - box.x) > halfWidth + box.halfWidth || Math.abs(y - box.y) > 0.9 * LINE_HEIGHT,
      );
    const y = LABEL_OFFSETS.map((lines) => label.y + lines * LINE_HEIGHT).find(isFree) ?? label.y;
    boxes.push({ x, y, halfWidth });
    return { ...label, x, y, anchor: 'middle' };
  });
}
