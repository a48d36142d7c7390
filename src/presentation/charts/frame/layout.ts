import { max } from 'd3-array';
import { getTextColor } from '../colors.ts';
import { areAllFinite, buildSegmentPath, buildSymbolPath } from './paths.ts';
import { createScale, inferAxisType, listCategories } from './scale.ts';
import {
  listMarks,
  type Axis,
  type LegendEntry,
  type PlotSpec,
  type Scale,
  type Scales,
  type Shape,
} from './spec.ts';

export interface PlotLayout extends Scales {
  width: number;
  height: number;
  /** Axes and grid. */
  background: Shape[];
  /** The marks' paths, which are clipped to the plotting area. */
  paths: Shape[];
  /** Text and legend. */
  foreground: Shape[];
}

export const FONT_SIZE = 12.5;
export const LINE_HEIGHT = 18;
const SWATCH_WIDTH = 16;
const NARROW_WIDTH = 520;
const BAND_ROW_HEIGHT = 30;

/** Turns a spec into scales and shapes, in pixels. */
export function computeLayout(spec: PlotSpec, width: number): PlotLayout {
  const { x: xAxis = {}, y: yAxis = {}, margin = {} } = spec;
  const marks = listMarks(spec);
  const [xs, ys] = [marks.flatMap((mark) => mark.x), marks.flatMap((mark) => mark.y)];
  const [direct, inLegend] = partitionLegendEntries(spec, width);

  const foreground: Shape[] = [];
  let top = 0;
  const addHeading = (text: string, style: { fill?: string; bold?: boolean }): void => {
    const y = top + LINE_HEIGHT / 2;
    foreground.push({ text: truncateText(text, width), x: 0, y, plain: true, ...style });
    top += LINE_HEIGHT + 2;
  };
  if (spec.title) addHeading(spec.title, { fill: 'var(--ink)', bold: true });
  const { shapes, height: legendHeight } = drawLegend(inLegend, width, top);
  foreground.push(...shapes);
  top += legendHeight;
  if (yAxis.label && !yAxis.hidden) addHeading(yAxis.label, {});
  top += 10;

  const bottomMargin = xAxis.hidden ? 8 : 26 + (xAxis.label ? LINE_HEIGHT + 2 : 0);
  const rowCount = inferAxisType(yAxis, ys) === 'band' ? listCategories(yAxis, ys).length : 0;
  const continuousHeight = spec.square ? 440 : width < NARROW_WIDTH ? 280 : 340;
  const defaultHeight = rowCount > 0 ? top + bottomMargin + rowCount * BAND_ROW_HEIGHT : continuousHeight;
  let innerHeight = Math.max(24, (spec.height ?? defaultHeight) - top - bottomMargin);

  const getSlotCount = (axis: 'x' | 'y'): number | undefined => max(marks, ({ inset }) => inset?.[axis]);
  const createYScale = (size: number): Scale =>
    createScale(yAxis, ys, [top + size, top], 52, getSlotCount('y'));
  const yTicks = createYScale(innerHeight).ticks;
  const tickLabelWidth = Math.min(0.4 * width, max(yTicks, ({ text }) => estimateTextWidth(text)) ?? 0);
  const endLabelWidth = Math.min(
    0.25 * width,
    max(direct, ({ label }) => 1.08 * estimateTextWidth(label)) ?? 0,
  );
  const left = margin.left ?? (yAxis.hidden ? 12 : tickLabelWidth + 12);
  let innerWidth = Math.max(24, width - left - (margin.right ?? Math.max(16, endLabelWidth + 10)));
  if (spec.square) innerWidth = innerHeight = Math.min(innerWidth, innerHeight);

  const scales = {
    x: createScale(xAxis, xs, [left, left + innerWidth], Math.max(72, innerWidth / 8), getSlotCount('x')),
    y: createYScale(innerHeight),
  };
  const markShapes = marks.flatMap((mark) => mark.draw(scales));
  foreground.push(...markShapes.filter((shape) => 'text' in shape && areAllFinite([shape.x, shape.y])));
  foreground.push(...drawEndLabels(direct, scales, (width - left - innerWidth - 9) / 1.07));
  return {
    ...scales,
    width,
    height: top + innerHeight + bottomMargin,
    background: [...drawYAxis(yAxis, scales), ...drawXAxis(xAxis, scales, width)],
    paths: markShapes.filter((shape) => 'd' in shape && shape.d),
    foreground,
  };
}

/** An estimate in pixels, because reports are laid out without a DOM to measure text in. */
export function estimateTextWidth(text: string): number {
  const narrowCount = text.replace(/[^ilIjtfr.,:;'()° ]/g, '').length;
  const wideCount = text.replace(/[^A-HJ-Zmw%]/g, '').length;
  return FONT_SIZE * (0.58 * text.length - 0.27 * narrowCount + 0.16 * wideCount);
}

/** Returns the entries that are labelled at the ends of their lines, and those that go in the legend. */
function partitionLegendEntries(spec: PlotSpec, width: number): [LegendEntry[], LegendEntry[]] {
  const { labels } = spec;
  const entries = labels === 'none' ? [] : listMarks(spec).flatMap((mark) => mark.legendEntry ?? []);
  const fits = entries.every(({ label, end }) => !end || 1.08 * estimateTextWidth(label) < 0.25 * width);
  const useDirectLabels = !labels && width >= NARROW_WIDTH && fits;
  const direct = dedupeByLabel(entries.filter(({ end }) => useDirectLabels && end));
  const directLabels = new Set(direct.map(({ label }) => label));
  return [direct, dedupeByLabel(entries).filter(({ label }) => !directLabels.has(label))];
}

function dedupeByLabel(entries: LegendEntry[]): LegendEntry[] {
  return entries.filter((entry, i) => entries.findLastIndex(({ label }) => label === entry.label) === i);
}

function drawYAxis(axis: Axis, { x, y }: Scales): Shape[] {
  if (axis.hidden) return [];
  const [left, right] = x.range;
  const ticks = dropOverlappingTicks(y.ticks, () => FONT_SIZE + 1);
  const gridTicks = (axis.grid ?? y.type !== 'band') ? ticks : [];
  const gridPaths = gridTicks.map(({ pixel }) => buildSegmentPath(left, pixel, right, pixel));
  const style = { x: left - 8, anchor: 'end', plain: true } as const;
  return [
    { d: gridPaths.join(''), stroke: 'var(--grid)' },
    ...ticks.map(({ pixel, text }) => ({ text: truncateText(text, left - 8), y: pixel, ...style })),
  ];
}

function drawXAxis(axis: Axis, { x, y }: Scales, width: number): Shape[] {
  if (axis.hidden) return [];
  const [[left, right], [bottom, top]] = [x.range, y.range];
  const truncatedTicks =
    x.step > 40 ? x.ticks.map((tick) => ({ ...tick, text: truncateText(tick.text, x.step - 7) })) : x.ticks;
  const ticks = dropOverlappingTicks(truncatedTicks, (text) => estimateTextWidth(text) + 6);
  const buildTickPath = (from: number, to: number): string =>
    ticks.map(({ pixel }) => buildSegmentPath(pixel, from, pixel, to)).join('');
  const drawLabel = (text: string, center: number, offset: number): Shape => {
    const x = Math.max(estimateTextWidth(text) / 2, Math.min(center, width - estimateTextWidth(text) / 2));
    return { text, x, y: bottom + offset, anchor: 'middle', plain: true };
  };
  const hasGrid = axis.grid ?? (y.type === 'band' && x.type !== 'band');
  const tickPath = x.type === 'band' ? '' : buildTickPath(bottom, bottom + 4);
  return [
    { d: hasGrid ? buildTickPath(top, bottom) : '', stroke: 'var(--grid)' },
    { d: buildSegmentPath(left, bottom, right, bottom) + tickPath, stroke: 'var(--edge)' },
    ...ticks.map(({ pixel, text }) => drawLabel(text, pixel, 16)),
    ...(axis.label ? [drawLabel(truncateText(axis.label, width), (left + right) / 2, 18 + LINE_HEIGHT)] : []),
  ];
}

/** Drops each tick whose label would overlap the previous label. */
function dropOverlappingTicks(ticks: Scale['ticks'], getSize: (text: string) => number): Scale['ticks'] {
  const visibleTicks: Scale['ticks'] = [];
  for (const tick of ticks) {
    const last = visibleTicks.at(-1);
    if (!last || Math.abs(tick.pixel - last.pixel) >= (getSize(tick.text) + getSize(last.text)) / 2)
      visibleTicks.push(tick);
  }
  return visibleTicks;
}

function truncateText(text: string, width: number): string {
  const charCount = Math.floor((text.length * width) / estimateTextWidth(text));
  return charCount >= text.length ? text : `${text.slice(0, Math.max(1, charCount - 1))}…`;
}

/** Swatches and labels in rows that wrap at `width`, starting at `top`. */
function drawLegend(entries: LegendEntry[], width: number, top: number): { shapes: Shape[]; height: number } {
  let [x, y] = [0, top + LINE_HEIGHT / 2];
  const shapes = entries.flatMap((entry): Shape[] => {
    const text = truncateText(entry.label, width - SWATCH_WIDTH - 6);
    const entryWidth = SWATCH_WIDTH + 6 + estimateTextWidth(text);
    if (x > 0 && x + entryWidth > width) [x, y] = [0, y + LINE_HEIGHT];
    const left = x + 1;
    x += entryWidth + 14;
    const label = { text, x: left + SWATCH_WIDTH + 5, y, fill: 'var(--ink)', plain: true };
    return [drawSwatch(entry, left, y), label];
  });
  return { shapes, height: entries.length > 0 ? y - top + LINE_HEIGHT / 2 + 6 : 0 };
}

/** Labels beside the ends of lines, pushed apart where they would overlap. */
function drawEndLabels(entries: LegendEntry[], { x, y }: Scales, maxWidth: number): Shape[] {
  const [bottom, top] = y.range;
  const gap = FONT_SIZE + 2;
  const labels = entries
    .map(({ label, color, end }) => ({
      text: truncateText(label, maxWidth),
      y: y(end?.[1]),
      fill: getTextColor(color),
    }))
    .filter((label) => Number.isFinite(label.y))
    .sort((a, b) => a.y - b.y);
  let previousY = top - gap;
  for (const label of labels) previousY = label.y = Math.max(label.y, previousY + gap);
  let nextY = bottom + gap - 4;
  for (const label of labels.toReversed()) nextY = label.y = Math.min(label.y, nextY - gap);
  return labels.map((label) => ({ ...label, x: x.range[1] + 8, bold: true }));
}

function drawSwatch({ swatch, color, dash, opacity }: LegendEntry, x: number, y: number): Shape {
  if (swatch === 'line') return { d: `M${x},${y}h${SWATCH_WIDTH}`, stroke: color, width: 2, dash };
  if (swatch === 'box') return { d: `M${x + 2},${y - 6}h12v12h-12Z`, fill: color, opacity };
  return buildSymbolPath(swatch, [[x + SWATCH_WIDTH / 2, y]], 4, color);
}
