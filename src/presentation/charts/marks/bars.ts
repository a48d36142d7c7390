import { bin, min, pairs, range } from 'd3-array';
import { COLORS } from '../colors.ts';
import { buildRectanglePath, buildSegmentPath } from '../frame/paths.ts';
import { flushToZero } from '../frame/scale.ts';
import type { Mark, PlotValue, Scale, Shape } from '../frame/spec.ts';
import {
  computeStackAmounts,
  describeMark,
  readChannels,
  type Channel,
  type MarkOptions,
} from './channel.ts';

interface DodgeOptions<T> extends MarkOptions<T> {
  /** [i, n]: this mark is the i-th of n drawn side by side. */
  dodge?: [number, number];
}

const QUANTILE_NAMES = ['low', 'lower quartile', 'median', 'upper quartile', 'high'];

/** Bars from `from` (zero by default). Horizontal by default when `y` holds the categories. */
export function bars<T>(
  data: ArrayLike<T>,
  options: DodgeOptions<T> & { x: Channel<T>; y: Channel<T>; from?: Channel<T>; horizontal?: boolean },
): Mark {
  const { color = COLORS.accent, opacity = 0.85, dodge } = options;
  const [xs, ys, bases] = readChannels(data, options.x, options.y, options.from ?? 0);
  const horizontal = options.horizontal ?? typeof ys[0] === 'string';
  const [positions, ends] = horizontal ? [ys, xs] : [xs, ys];
  const amounts = computeStackAmounts(options.from, bases, ends);
  return {
    ...createSlotMark({ horizontal, positions, dodge }, [bases, ends], ({ valueScale, buildBox }) => {
      const getBasePixel = (i: number): number =>
        valueScale.type === 'log' && !bases[i] ? valueScale.range[0] : valueScale(bases[i]);
      const d = ends.map((end, i) => buildBox(i, getBasePixel(i), valueScale(end))).join('');
      return [{ d, fill: color, opacity }];
    }),
    ...describeMark(data, { color, ...options }, { x: xs, y: ys, amounts }, { swatch: 'box', opacity }),
  };
}

/** Bins of equal width, with counts as heights. */
export function histogram(
  values: ArrayLike<number>,
  options: Omit<MarkOptions<never>, 'note'> & { domain?: [number, number]; bins?: number } = {},
): Mark {
  const { color = COLORS.accent, opacity = 0.6, bins: binCount = 40, domain } = options;
  const computeBins = domain
    ? bin()
        .domain(domain)
        .thresholds(range(1, binCount).map((i) => domain[0] + (i * (domain[1] - domain[0])) / binCount))
    : bin().thresholds(binCount);
  const bins = computeBins(Array.from(values, flushToZero).filter(Number.isFinite));
  const [starts, ends, counts] = readChannels(bins, 'x0', 'x1', 'length');
  const centers = bins.map(({ x0 = NaN, x1 = NaN }) => Number(((x0 + x1) / 2).toPrecision(12)));
  return {
    x: [starts, ends],
    y: [[0], counts],
    draw({ x, y }) {
      const paths = bins.map(({ x0, x1, length }) =>
        buildRectanglePath(x(x0) + 0.4, y(0), x(x1) - 0.4, y(length)),
      );
      return [{ d: paths.join(''), fill: color, opacity }];
    },
    ...describeMark<never>([], { color, ...options }, { x: centers, y: counts }, { swatch: 'box', opacity }),
  };
}

/** Vertical at each `x`, or horizontal at each `y`. */
export function errorBars<T>(
  data: ArrayLike<T>,
  options: DodgeOptions<T> & {
    x?: Channel<T>;
    y?: Channel<T>;
    low: Channel<T>;
    high: Channel<T>;
    width?: number;
  },
): Mark {
  const { color = COLORS.ink, opacity, width = 1.5, dodge } = options;
  const horizontal = options.x === undefined;
  const [positions, lows, highs] = readChannels(
    data,
    options.x ?? options.y ?? NaN,
    options.low,
    options.high,
  );
  const extras = [
    { name: 'low', values: lows },
    { name: 'high', values: highs },
  ];
  return {
    ...createSlotMark({ horizontal, positions, dodge }, [lows, highs], (geometry) => {
      const { valueScale, buildWhisker, buildCap } = geometry;
      const paths = positions.map((_, i) => {
        const [low, high] = [valueScale(lows[i]), valueScale(highs[i])];
        return buildWhisker(i, low, high) + buildCap(i, low, 3) + buildCap(i, high, 3);
      });
      return [{ d: paths.join(''), stroke: color, width, opacity }];
    }),
    ...(!dodge && { inset: undefined }),
    ...describeMark(data, options, { [horizontal ? 'y' : 'x']: positions, extras }, { swatch: 'line' }),
  };
}

export function boxes<T>(
  data: ArrayLike<T>,
  options: DodgeOptions<T> & Record<'x' | 'low' | 'q1' | 'median' | 'q3' | 'high', Channel<T>>,
): Mark {
  const { color = COLORS.ink, opacity = 0.25, dodge } = options;
  const [positions] = readChannels(data, options.x);
  const quantiles = readChannels(data, options.low, options.q1, options.median, options.q3, options.high);
  const extras = QUANTILE_NAMES.map((name, i) => ({ name, values: quantiles[i] }));
  return {
    ...createSlotMark({ positions, dodge, maxThickness: 26 }, quantiles, (geometry) => {
      const { valueScale, buildBox, buildWhisker, buildCap } = geometry;
      const [low, q1, median, q3, high] = quantiles.map((values) => values.map(valueScale));
      const boxPaths = q1.map((_, i) => buildBox(i, q1[i], q3[i]));
      const outlines = boxPaths.map(
        (box, i) => box + buildWhisker(i, low[i], q1[i]) + buildWhisker(i, q3[i], high[i]),
      );
      return [
        { d: boxPaths.join(''), fill: color, opacity },
        { d: outlines.join(''), stroke: color },
        { d: median.map((level, i) => buildCap(i, level)).join(''), stroke: color, width: 2 },
      ];
    }),
    ...describeMark(data, options, { x: positions, extras }, { swatch: 'box', opacity: 0.6 }),
  };
}

/** Path builders for the i-th datum. `from`, `to` and `level` are pixels on the value axis. */
interface SlotGeometry {
  valueScale: Scale;
  buildBox(i: number, from: number, to: number): string;
  buildWhisker(i: number, from: number, to: number): string;
  buildCap(i: number, level: number, halfWidth?: number): string;
}

/** A mark that gives each datum a slot on one axis, and spans `valueLists` on the other. */
function createSlotMark(
  slots: { horizontal?: boolean; positions: PlotValue[]; dodge?: [number, number]; maxThickness?: number },
  valueLists: PlotValue[][],
  drawShapes: (geometry: SlotGeometry) => Shape[],
): Mark {
  const { horizontal, positions, dodge: [dodgeIndex, dodgeCount] = [0, 1], maxThickness = 72 } = slots;
  const [buildRectangle, buildSegment] = [buildRectanglePath, buildSegmentPath].map(
    (buildPath): typeof buildPath => (horizontal ? (p1, v1, p2, v2) => buildPath(v1, p1, v2, p2) : buildPath),
  );
  return {
    x: horizontal ? valueLists : [positions],
    y: horizontal ? [positions] : valueLists,
    inset: { [horizontal ? 'y' : 'x']: positions.length },
    draw({ x, y }) {
      const [positionScale, valueScale] = horizontal ? [y, x] : [x, y];
      const pixels = positions.map(positionScale);
      const sortedPixels = pixels.toSorted((a, b) => a - b);
      const spacing = positionScale.step || (min(pairs(sortedPixels), ([a, b]) => b - a || NaN) ?? 40);
      const thickness = Math.min(maxThickness, (0.78 * spacing) / dodgeCount);
      const centers = pixels.map((pixel) => pixel + (dodgeIndex - (dodgeCount - 1) / 2) * thickness);
      const radius = Math.max(0.5, thickness / 2 - (dodgeCount > 1 ? 1 : 0));
      return drawShapes({
        valueScale,
        buildBox: (i, from, to) => buildRectangle(centers[i] - radius, from, centers[i] + radius, to),
        buildWhisker: (i, from, to) => buildSegment(centers[i], from, centers[i], to),
        buildCap: (i, level, halfWidth = radius) =>
          buildSegment(centers[i] - halfWidth, level, centers[i] + halfWidth, level),
      });
    },
  };
}
