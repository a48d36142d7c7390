import { COLORS } from '../colors.ts';
import { buildCurvePath, buildSymbolPath, DASHES, type Point } from '../frame/paths.ts';
import { isPresent, type LegendEntry, type Mark, type PlotValue, type PointSymbol } from '../frame/spec.ts';
import {
  computeStackAmounts,
  describeMark,
  readChannels,
  type Channel,
  type MarkOptions,
} from './channel.ts';

interface CurveOptions<T> extends MarkOptions<T> {
  x: Channel<T>;
  y: Channel<T>;
  /** Holds each value until the next. */
  step?: boolean;
}

/** Overlaps within one path do not darken, so translucent points are distributed over several paths. */
const MAX_LAYER_COUNT = 16;
const MAX_POINTS_PER_LAYER = 400;

export function line<T>(
  data: ArrayLike<T>,
  options: CurveOptions<T> & { width?: number; dash?: keyof typeof DASHES },
): Mark {
  const { color = COLORS.ink, width = 1.75, opacity, step } = options;
  const [xs, ys] = readChannels(data, options.x, options.y);
  const dash = options.dash && DASHES[options.dash];
  return {
    x: [xs],
    y: [ys],
    draw({ x, y }) {
      const rows = xs.map((value, i) => [x(value), y(ys[i])]);
      return [{ d: buildCurvePath(rows, step), stroke: color, width, dash, opacity }];
    },
    ...describeMark(data, options, { x: xs, y: ys }, { swatch: 'line', dash, end: findLastPoint(xs, ys) }),
  };
}

/** Fills from `from` (zero by default) to `y`. With a `from` per datum, tooltips report the thickness. */
export function area<T>(data: ArrayLike<T>, options: CurveOptions<T> & { from?: Channel<T> }): Mark {
  const { color = COLORS.ink, opacity = 0.3, step } = options;
  const [xs, lows, ys] = readChannels(data, options.x, options.from ?? 0, options.y);
  const centers = ys.map((high, i) => (Number(high ?? NaN) + Number(lows[i] ?? NaN)) / 2);
  const series = { x: xs, y: ys, amounts: computeStackAmounts(options.from, lows, ys) };
  return {
    x: [xs],
    y: [lows, ys],
    draw({ x, y }) {
      const rows = xs.map((value, i) => [x(value), y(ys[i]), y(lows[i])]);
      return [{ d: buildCurvePath(rows, step), fill: color, opacity }];
    },
    ...describeMark(data, options, series, { swatch: 'box', opacity, end: findLastPoint(xs, centers) }),
  };
}

/** An interval around a line. */
export function band<T>(
  data: ArrayLike<T>,
  options: Omit<CurveOptions<T>, 'y'> & { low: Channel<T>; high: Channel<T> },
): Mark {
  const { opacity = 0.18 } = options;
  const [xs, lows, highs] = readChannels(data, options.x, options.low, options.high);
  const extras = [
    { name: 'low', values: lows },
    { name: 'high', values: highs },
  ];
  return {
    ...area(data, { ...options, from: lows, y: highs, opacity }),
    ...describeMark(data, options, { x: xs, extras }, { swatch: 'box', opacity }),
  };
}

export function points<T>(
  data: ArrayLike<T>,
  options: MarkOptions<T> & { x: Channel<T>; y: Channel<T>; r?: number; symbol?: PointSymbol },
): Mark {
  const isDense = data.length > 200;
  const { color = COLORS.ink, r = isDense ? 2 : 4, opacity = isDense ? 0.4 : 1, symbol = 'dot' } = options;
  const [xs, ys] = readChannels(data, options.x, options.y);
  const layerCount = opacity < 1 ? Math.min(MAX_LAYER_COUNT, xs.length) : 1;
  const dedupeByPixel = xs.length > MAX_LAYER_COUNT * MAX_POINTS_PER_LAYER;
  return {
    x: [xs],
    y: [ys],
    draw({ x, y }) {
      const layers = Array.from({ length: layerCount }, () => new Map<number, Point>());
      xs.forEach((value, i) => {
        const point: Point = [x(value), y(ys[i])];
        const key = dedupeByPixel ? 4096 * Math.round(point[0]) + Math.round(point[1]) : i;
        layers[i % layerCount].set(key, point);
      });
      return layers.map((layer) => ({ ...buildSymbolPath(symbol, [...layer.values()], r, color), opacity }));
    },
    ...describeMark(data, options, { x: xs, y: ys, scattered: isScattered(xs, ys) }, { swatch: symbol }),
  };
}

function findLastPoint(xs: PlotValue[], ys: PlotValue[]): LegendEntry['end'] {
  const last = ys.findLastIndex((y, i) => isPresent(y) && isPresent(xs[i]));
  return [xs[last], ys[last]];
}

/** Points with increasing x, or with distinct categories, form a series rather than a scatter. */
function isScattered(xs: PlotValue[], ys: PlotValue[]): boolean {
  const names = [ys, xs].find(([first]) => typeof first === 'string');
  if (names) return new Set(names).size < names.length;
  return xs.some((x, i) => i > 0 && Number(x) <= Number(xs[i - 1]));
}
