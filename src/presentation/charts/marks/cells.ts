import { max } from 'd3-array';
import { formatSignificant } from '../../../common/format.ts';
import { COLORS } from '../colors.ts';
import { estimateTextWidth } from '../frame/layout.ts';
import { buildRectanglePath } from '../frame/paths.ts';
import type { Mark, NumberFormatter, Shape } from '../frame/spec.ts';
import { describeMark, readChannels, type Channel, type MarkOptions } from './channel.ts';

const OPACITY_LEVEL_COUNT = 24;
/** The highest opacity on which text keeps enough contrast. */
const MAX_LABELLED_OPACITY = 0.62;

/** A heat map on two band axes. Values are written in the cells where they fit. */
export function cells<T>(
  data: ArrayLike<T>,
  options: MarkOptions<T> & {
    x: Channel<T>;
    y: Channel<T>;
    value: Channel<T>;
    format?: NumberFormatter;
    /** The absolute value that maps to the highest opacity; by default the largest. */
    limit?: number;
  },
): Mark {
  const { color = COLORS.outOfSubspace, format = formatSignificant, label = 'Value' } = options;
  const [xs, ys, rawValues] = readChannels(data, options.x, options.y, options.value);
  const values = rawValues.map((value) => Number(value ?? NaN));
  const finiteIndexes = [...values.keys()].filter((i) => Number.isFinite(values[i]));
  const limit = (options.limit ?? max(finiteIndexes, (i) => Math.abs(values[i]))) || 1;
  const indexesByLevel = Map.groupBy(finiteIndexes, (i) =>
    Math.round(OPACITY_LEVEL_COUNT * Math.max(-1, Math.min(1, values[i] / limit))),
  );
  const series = { x: xs, y: ys, extras: [{ name: label, values, format }], scattered: true };
  return {
    x: [xs],
    y: [ys],
    draw({ x, y }) {
      const [dx, dy] = [x, y].map(({ step }) => step / 2 - (step > 8 ? 0.75 : 0));
      const buildCellPath = (i: number): string =>
        buildRectanglePath(x(xs[i]) - dx, y(ys[i]) - dy, x(xs[i]) + dx, y(ys[i]) + dy);
      const hasLabels =
        y.step > 15 && finiteIndexes.every((i) => estimateTextWidth(format(values[i])) < x.step - 2);
      const opacityRange = hasLabels ? MAX_LABELLED_OPACITY - 0.04 : 0.96;
      const shapes = Array.from(indexesByLevel, ([level, indexes]): Shape => ({
        d: indexes.map(buildCellPath).join(''),
        fill: level < 0 ? COLORS.rotation : color,
        opacity: 0.04 + (Math.abs(level) / OPACITY_LEVEL_COUNT) * opacityRange,
      }));
      if (!hasLabels) return shapes;
      const style = { anchor: 'middle', fill: COLORS.ink, plain: true } as const;
      const labels = finiteIndexes.map((i) => ({
        text: format(values[i]),
        x: x(xs[i]),
        y: y(ys[i]),
        ...style,
      }));
      return [...shapes, ...labels];
    },
    ...describeMark(data, { ...options, label: undefined }, series, { swatch: 'box' }),
  };
}
