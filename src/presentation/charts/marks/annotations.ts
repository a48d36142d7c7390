import { COLORS, getTextColor } from '../colors.ts';
import { estimateTextWidth } from '../frame/layout.ts';
import { buildRectanglePath, buildSegmentPath, DASHES } from '../frame/paths.ts';
import type { Mark, PlotValue, Shape, TextShape } from '../frame/spec.ts';
import { readChannels, type Channel } from './channel.ts';

interface RuleOptions {
  label?: string;
  color?: string;
  width?: number;
  dash?: keyof typeof DASHES;
  /** Moves the label along the rule by this many lines, clear of another rule's label. */
  row?: number;
}

/** A vertical line at one x. */
export function ruleX(value: PlotValue, options: RuleOptions = {}): Mark {
  const { label = '', row = 0 } = options;
  return {
    x: [[value]],
    y: [],
    draw({ x, y }) {
      const position = x(value);
      if (!(position >= x.range[0] - 1 && position <= x.range[1] + 1)) return [];
      const flipped = position + estimateTextWidth(label) + 5 > x.range[1];
      const labelPosition = { x: position + (flipped ? -5 : 5), y: y.range[1] + 6 + 15 * row };
      const d = buildSegmentPath(position, y.range[0], position, y.range[1]);
      return drawRule(d, labelPosition, flipped ? 'end' : 'start', options);
    },
  };
}

/** A horizontal line at one y. */
export function ruleY(value: PlotValue, options: RuleOptions = {}): Mark {
  return {
    x: [],
    y: [[value]],
    draw({ x, y }) {
      const position = y(value);
      if (!(position <= y.range[0] + 1 && position >= y.range[1] - 1)) return [];
      const labelPosition = { x: x.range[1] - 2, y: position - 9 + 18 * (options.row ?? 0) };
      const d = buildSegmentPath(x.range[0], position, x.range[1], position);
      return drawRule(d, labelPosition, 'end', options);
    },
  };
}

/** Shades intervals of x over the full plot height. */
export function shade<T>(
  data: ArrayLike<T>,
  options: { from: Channel<T>; to: Channel<T>; label?: string; color?: string; opacity?: number },
): Mark {
  const { label, color = COLORS.warning, opacity = 0.15 } = options;
  const [starts, ends] = readChannels(data, options.from, options.to);
  return {
    x: [starts, ends],
    y: [],
    draw({ x, y }) {
      const [bottom, top] = y.range;
      const d = starts
        .map((start, i) => buildRectanglePath(x(start) - 1, bottom, x(ends[i]) + 1, top))
        .join('');
      return [{ d, fill: color, opacity }];
    },
    legendEntry: label && data.length > 0 ? { label, color, swatch: 'box', opacity: 2 * opacity } : undefined,
  };
}

type TextStyle = Pick<TextShape, 'anchor' | 'bold'> & { color?: string; dx?: number; dy?: number };
type TextChannels<T> = Record<'x' | 'y' | 'text', Channel<T>>;

/** One text at one position. */
export function annotation(content: string, options: TextStyle & { x: number; y: number }): Mark {
  return text([content], { ...options, text: [content] });
}

export function text<T>(data: ArrayLike<T>, options: TextStyle & TextChannels<T>): Mark {
  const { color = COLORS.ink, anchor = 'middle', dx = 0, dy = 0, bold } = options;
  const style = { fill: getTextColor(color), anchor, bold };
  const [xs, ys, texts] = readChannels(data, options.x, options.y, options.text);
  return {
    x: [xs],
    y: [ys],
    draw: ({ x, y }) =>
      texts.map((value, i) => ({ text: String(value ?? ''), x: x(xs[i]) + dx, y: y(ys[i]) + dy, ...style })),
  };
}

function drawRule(
  d: string,
  labelPosition: { x: number; y: number },
  anchor: 'start' | 'end',
  { label, color = COLORS.muted, width = 1.25, dash }: RuleOptions,
): Shape[] {
  const rule = { d, stroke: color, width, dash: dash && DASHES[dash] };
  return label ? [rule, { text: label, ...labelPosition, anchor, fill: getTextColor(color) }] : [rule];
}
