import { mean, range } from 'd3-array';
import { formatNumber } from '../../common/format.ts';
import { getOverlaps, samplesOf, type Samples } from '../../engine/simulation/samples.ts';
import { createPolarPlane } from '../charts/frame/polar.ts';
import type { Mark, PlotSpec, Shape } from '../charts/frame/spec.ts';
import { COLORS, DASHES, drawing, getFactorColor, getTextColor } from '../charts/marks.ts';
import { MAX_POINT_COUNT, pathScatter } from './scatter.ts';

/** 0-based. */
export type DirectionPair = [number, number];

/** Each path's two estimates, projected on the plane of their true directions. */
export function buildDiskChart(samples: Samples, factorCount: number, plane: DirectionPair): PlotSpec {
  const scatters = plane.map((j) => {
    const [x, y] = plane.map((trueDirection) =>
      getOverlaps(samples, factorCount, j, trueDirection).subarray(0, MAX_POINT_COUNT / 2),
    );
    return pathScatter(x, y, { label: `Estimate of direction ${j + 1}`, color: getFactorColor(j) });
  });
  const radii = plane.map((j) => Math.sqrt(1 - (mean(samplesOf(samples, 'outOfSubspace', j)) ?? 1)));
  const [x, y] = plane.map((j) => ({
    label: `Along true direction ${j + 1}`,
    hidden: true,
    domain: [-1.06, 1.06],
    format: formatNumber,
  }));
  return {
    square: true,
    height: 490,
    margin: { left: 0, right: 36 },
    pointer: 'xy',
    x,
    y,
    marks: [diskBackground(plane, radii), scatters],
  };
}

/** The fraction of paths on which each of the two estimates is closer to the other's true direction than to its own. */
export function computeSwapFraction(samples: Samples, factorCount: number, [a, b]: DirectionPair): number {
  const [aOnA, aOnB] = [a, b].map((trueDirection) => getOverlaps(samples, factorCount, a, trueDirection));
  const [bOnA, bOnB] = [a, b].map((trueDirection) => getOverlaps(samples, factorCount, b, trueDirection));
  const swaps = aOnA.filter(
    (overlap, path) => Math.abs(aOnB[path]) > overlap && Math.abs(bOnA[path]) > bOnB[path],
  );
  return swaps.length / aOnA.length;
}

/** "1-2", "1-3", …, "2-3", … */
export function listPlaneNames(directionCount: number): string[] {
  return range(1, directionCount).flatMap((a) => range(a + 1, directionCount + 1).map((b) => `${a}-${b}`));
}

/** `name` if it is a valid plane for `directionCount` directions; otherwise the default plane. */
export function resolvePlaneName(directionCount: number, name: string): string {
  return listPlaneNames(directionCount).includes(name) ? name : directionCount > 2 ? '2-3' : '1-2';
}

export function parsePlane(directionCount: number, name: string): DirectionPair {
  const [a, b] = resolvePlaneName(directionCount, name).split('-').map(Number);
  return [a - 1, b - 1];
}

function diskBackground(plane: DirectionPair, radii: number[]): Mark {
  return drawing((scales) => {
    const { arc, arrow, ray, project, wedge } = createPolarPlane(scales);
    const axes = plane.flatMap((j, i): Shape[] => [
      { d: arc(90 * i - 90, 90 * i + 90, radii[i]), stroke: COLORS.outOfSubspace, width: 1.25 },
      { d: arrow(90 * i, 1), stroke: getFactorColor(j), width: 1.75 },
    ]);
    const createLabel = (i: number): { text: string; fill: string; bold: true } => ({
      text: `true ${plane[i] + 1}`,
      fill: getTextColor(getFactorColor(plane[i])),
      bold: true,
    });
    return [
      { d: wedge(0, 180, 1) + wedge(180, 360, 1), fill: 'var(--surface)' },
      { d: arc(0, 180, 1) + arc(180, 360, 1), stroke: 'var(--edge)' },
      { d: ray(45, -1, 1) + ray(135, -1, 1), stroke: 'var(--edge)', dash: DASHES.dashed },
      ...axes,
      { ...createLabel(0), x: project(0, 1).x + 6, y: project(0, 1).y },
      { ...createLabel(1), x: project(90, 1).x, y: project(90, 1).y - 11, anchor: 'middle' },
      { text: 'past a diagonal,', ...project(235, 0.52), anchor: 'middle' },
      { text: 'factors swap', x: project(235, 0.52).x, y: project(235, 0.52).y + 15, anchor: 'middle' },
    ];
  });
}
