import { leastIndex } from 'd3-array';
import { formatSignificant } from '../../../common/format.ts';
import type { Point } from './paths.ts';
import { formatAxisValue, inferAxisType } from './scale.ts';
import {
  isPresent,
  listMarks,
  type MarkSeries,
  type NumberFormatter,
  type PlotSpec,
  type PlotValue,
  type Scale,
  type Scales,
} from './spec.ts';

/** A position that the pointer or the keyboard can select, and the data at it. */
export interface TooltipTarget {
  x: PlotValue;
  y: PlotValue;
  data: { series: MarkSeries; index: number }[];
}

export interface TooltipTargets {
  pointer: PointerMode;
  targets: TooltipTarget[];
}

type PointerMode = NonNullable<PlotSpec['pointer']>;

export interface TooltipContent {
  heading: string;
  lines: { label: string; text: string; color?: string }[];
}

/** In a scatter plot, the pointer selects a point only within this many pixels. */
const MAX_POINTER_DISTANCE = 40;

export function collectTooltipTargets(spec: PlotSpec): TooltipTargets {
  const allSeries = listMarks(spec).flatMap((mark) => mark.series ?? []);
  const horizontal = inferPlotAxisType(spec, 'y') === 'band';
  const pointer =
    spec.pointer ?? (allSeries.some((series) => series.scattered) ? 'xy' : horizontal ? 'y' : 'x');
  const targetsByKey = new Map<PlotValue, TooltipTarget>();
  for (const series of allSeries) {
    (series[pointer === 'y' ? 'y' : 'x'] ?? []).forEach((position, index) => {
      const [x, y] = [series.x?.[index], series.y?.[index]];
      if (!isPresent(position) || (pointer === 'xy' && !isPresent(y))) return;
      const key = pointer === 'xy' ? targetsByKey.size : position;
      const target = targetsByKey.get(key) ?? { x, y, data: [] };
      targetsByKey.set(key, target);
      target.data.push({ series, index });
    });
  }
  const targets = [...targetsByKey.values()];
  const ordered = pointer !== 'y' && inferPlotAxisType(spec, 'x') !== 'band';
  if (ordered) targets.sort(({ x: a }, { x: b }) => (a === b ? 0 : (a ?? 0) < (b ?? 0) ? -1 : 1));
  return { pointer, targets };
}

export function buildTooltip(spec: PlotSpec, pointer: PointerMode, target: TooltipTarget): TooltipContent {
  const lines = target.data.flatMap(({ series, index }) => {
    const note = series.notes?.[index];
    const valueLines = listSeriesColumns(spec, pointer, series)
      .filter(({ values }) => isPresent(values[index]))
      .map(({ label, values, format }) => ({
        label,
        text: formatAxisValue(values[index], format),
        color: pointer === 'xy' ? undefined : series.color,
      }));
    return note ? [...valueLines, { label: String(note), text: '' }] : valueLines;
  });
  if (pointer === 'xy') return { heading: target.data[0].series.label ?? '', lines };
  const { label, format } = spec[pointer] ?? {};
  const positionText = formatAxisValue(target[pointer], format);
  const heading = label && typeof target[pointer] === 'number' ? `${label}: ${positionText}` : positionText;
  return { heading, lines };
}

/** The index of the target nearest to the pixel (px, py). */
export function findNearestTarget(
  { pointer, targets }: TooltipTargets,
  { x, y }: Scales,
  [px, py]: Point,
): number | undefined {
  const distances = targets.map((target) =>
    Math.hypot(pointer === 'y' ? 0 : x(target.x) - px, pointer === 'x' ? 0 : y(target.y) - py),
  );
  const index = leastIndex(distances) ?? -1;
  const isTooFar = pointer === 'xy' && distances[index] > MAX_POINTER_DISTANCE + x.step / 2;
  return index < 0 || isTooFar ? undefined : index;
}

/** The index of the target that `key` selects, or undefined if it is not a navigation key. */
export function findTargetAfterKey(key: string, from: number | undefined, count: number): number | undefined {
  const pageSize = Math.ceil(count / 12);
  const offsets: Record<string, number | undefined> = {
    ArrowLeft: -1,
    ArrowUp: -1,
    ArrowRight: 1,
    ArrowDown: 1,
    PageUp: -pageSize,
    PageDown: pageSize,
    Home: -count,
    End: count,
  };
  const offset = offsets[key];
  if (offset === undefined || count === 0) return undefined;
  return Math.max(0, Math.min(count - 1, (from ?? (offset > 0 || key === 'Home' ? -1 : count)) + offset));
}

export function listSeriesColumns(
  spec: PlotSpec,
  pointer: PointerMode,
  series: MarkSeries,
): { label: string; values: PlotValue[]; format?: NumberFormatter }[] {
  const valueAxis = pointer === 'y' ? 'x' : 'y';
  const format = spec[valueAxis]?.format ?? formatSignificant;
  const label = series.label ?? getAxisName(spec, valueAxis);
  const axes: ('x' | 'y')[] = pointer === 'xy' ? ['x', 'y'] : [valueAxis];
  const primaryColumns = axes.flatMap((axis) => {
    const values = (pointer !== 'xy' && series.amounts) || series[axis];
    if (!values) return [];
    return { label: pointer === 'xy' ? getAxisName(spec, axis) : label, values, format: spec[axis]?.format };
  });
  const extras = (series.extras ?? []).map(({ name, ...extra }) => ({
    label: pointer === 'xy' ? name : `${label}, ${name}`,
    values: extra.values,
    format: extra.format ?? format,
  }));
  return [...primaryColumns, ...extras];
}

export function getAxisName(spec: PlotSpec, axis: 'x' | 'y'): string {
  const type = inferPlotAxisType(spec, axis);
  const defaultName = type === 'time' ? 'Date' : type === 'band' ? 'Name' : axis === 'y' ? 'Value' : 'x';
  return spec[axis]?.label || defaultName;
}

function inferPlotAxisType(spec: PlotSpec, axis: 'x' | 'y'): Scale['type'] {
  const lists = listMarks(spec).flatMap((mark) => mark[axis]);
  return inferAxisType(spec[axis] ?? {}, lists);
}
