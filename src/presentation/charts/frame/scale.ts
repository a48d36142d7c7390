import { extent, range as createRange, ticks as computeRoundTicks } from 'd3-array';
import { scaleLinear, scaleLog } from 'd3-scale';
import { utcTicks } from 'd3-time';
import { formatSignificant } from '../../../common/format.ts';
import { isPresent, type Axis, type PlotValue, type Scale } from './spec.ts';

const DATE_PATTERN = /^\d{4}-\d\d-\d\d$/;
const DAY_MS = 86_400_000;

/** `tickGap` is the target tick spacing in pixels; `slotCount` is the number of bars that must fit unclipped. */
export function createScale(
  axis: Axis,
  lists: PlotValue[][],
  range: [number, number],
  tickGap: number,
  slotCount = 0,
): Scale {
  const type = inferAxisType(axis, lists);
  if (type === 'band') return createBandScale(axis, lists, range);

  const convertToNumber = (value: PlotValue): number => {
    const number = typeof value === 'string' ? Date.parse(value) : flushToZero(value ?? NaN);
    return Number.isFinite(number) && (type !== 'log' || number > 0) ? number : NaN;
  };
  const bounds = axis.domain?.map(convertToNumber).filter(Number.isFinite) ?? [];
  const hasDomain = bounds.length === 2 && bounds[0] !== bounds[1];
  if (!hasDomain)
    for (const list of lists) bounds.push(...(extent(list, convertToNumber).filter(isPresent) as number[]));
  if (!hasDomain && axis.zero && type === 'linear') bounds.push(0);
  const domain = hasDomain ? bounds : computeDomain(bounds, type);
  const count = Math.max(2, Math.round(Math.abs(range[1] - range[0]) / tickGap));

  const inset = slotCount && !hasDomain ? (range[1] - range[0]) / (2 * Math.max(slotCount, 3)) : 0;
  const scale = (type === 'log' ? scaleLog() : scaleLinear())
    .domain(domain)
    .range([range[0] + inset, range[1] - inset]);
  if (!hasDomain && !slotCount && type === 'linear') scale.nice(Math.max(count, 5));
  const [low, high] = extent(scale.domain()) as [number, number];
  const values =
    axis.ticks?.filter((tick) => tick >= low && tick <= high) ??
    (type === 'time'
      ? computeDayTicks(domain, count)
      : type === 'log'
        ? computeLogTicks(low, high, count)
        : computeLinearTicks(low, high, count, axis.tickFormat ?? axis.format).filter(
            (tick) => Number.isInteger(tick) || !areCounts(lists, high - low),
          ));
  const labels = axis.tickFormat
    ? values.map((value) => formatAxisValue(value, axis.tickFormat))
    : type === 'time'
      ? formatDateTicks(values)
      : formatNumberTicks(values, axis.format);
  const ticks = values
    .map((value, i) => ({ pixel: scale(value), text: labels[i] }))
    .filter(({ pixel }) => Number.isFinite(pixel));
  const getPixel = (value: PlotValue): number => scale(convertToNumber(value)) ?? NaN;
  return Object.assign(getPixel, { type, range, step: 0, ticks });
}

/** Magnitudes below 1e-200 overflow the tick and bin arithmetic, so they are drawn as zero. */
export function flushToZero(value: number): number {
  return Math.abs(value) < 1e-200 ? 0 : value;
}

export function formatAxisValue(value: PlotValue, format: Axis['format'] = formatSignificant): string {
  return typeof value === 'string' ? value : isPresent(value) ? format(value) : '–';
}

export function inferAxisType(axis: Axis, lists: PlotValue[][]): Scale['type'] {
  const first = axis.domain?.[0] ?? lists.map((list) => list.find(isPresent)).find(isPresent);
  return axis.type ?? (typeof first !== 'string' ? 'linear' : DATE_PATTERN.test(first) ? 'time' : 'band');
}

export function listCategories(axis: Axis, lists: PlotValue[][]): PlotValue[] {
  return [...new Set(axis.domain ?? lists.flat().filter(isPresent))];
}

function createBandScale(axis: Axis, lists: PlotValue[][], range: [number, number]): Scale {
  const categories = listCategories(axis, lists);
  const step = Math.abs(range[1] - range[0]) / Math.max(1, categories.length);
  const centers = new Map(categories.map((name, i) => [name, Math.min(...range) + (i + 0.5) * step]));
  const format = axis.tickFormat ?? axis.format;
  const ticks = Array.from(centers, ([name, pixel]) => ({ pixel, text: formatAxisValue(name, format) }));
  const getPixel = (value: PlotValue): number => centers.get(value) ?? NaN;
  return Object.assign(getPixel, { type: 'band' as const, range, step, ticks });
}

function computeDomain(bounds: number[], type: Scale['type']): number[] {
  const [low = 1, high = 1] = extent(bounds);
  if (high - low > 1e-12 * Math.abs(high)) return [low, high];
  if (type === 'log') return [low / 2, high * 2];
  const pad = type === 'time' ? DAY_MS : Math.abs(low) / 10;
  return low === 0 || bounds.length === 0 ? [0, 1] : [low - pad, high + pad];
}

function areCounts(lists: PlotValue[][], span: number): boolean {
  const isCount = (value: PlotValue): boolean => !isPresent(value) || Number.isInteger(value);
  return span >= 2 && lists.every((list) => list.every(isCount));
}

/** Reduces the tick count until `format` gives distinct labels: 0.5% must not print as 1%. */
function computeLinearTicks(low: number, high: number, count: number, format: Axis['format']): number[] {
  for (let tickCount = count; format && tickCount >= 1; tickCount--) {
    const ticks = computeRoundTicks(low, high, tickCount);
    if (ticks.length > 1 && new Set(ticks.map((tick) => format(tick))).size === ticks.length) return ticks;
  }
  return computeRoundTicks(low, high, count);
}

function computeDayTicks(domain: number[], count: number): number[] {
  const dates = utcTicks(new Date(domain[0]), new Date(domain[1]), count);
  const ticks = dates.map(Number).filter((tick) => tick % DAY_MS === 0);
  // Calendar intervals are coarse, so d3 may return twice the requested count.
  return ticks.length > 1.4 * count + 1 && count > 2 ? computeDayTicks(domain, count - 1) : ticks;
}

/** The densest of 1-2-5, 1-3 and whole decades that fits. */
function computeLogTicks(low: number, high: number, count: number): number[] {
  const powers = createRange(Math.floor(Math.log10(low)), Math.log10(high) + 1);
  const listTicks = (digits: string): number[] =>
    powers
      .flatMap((power) => [...digits].map((digit) => Number(`${digit}e${power}`)))
      .filter((tick) => tick >= low && tick <= high);
  const ticks = ['125', '13', '1'].map(listTicks).find(({ length }) => length <= count + 2);
  if (!ticks) return listTicks('1').filter((_, i, { length }) => i % Math.ceil(length / count) === 0);
  return ticks.length >= 3 || high / low > 20 ? ticks : computeRoundTicks(low, high, count);
}

function formatNumberTicks(ticks: number[], format: Axis['format']): string[] {
  return ticks.map((tick) => formatAxisValue(tick, format).replace(/\.0+(?!\d)|(\.\d*[1-9])0+(?!\d)/, '$1'));
}

/** The first label includes the year if no other label does. */
function formatDateTicks(ticks: number[]): string[] {
  const dates = ticks.map((tick) => new Date(tick));
  const byDay = dates.some((date) => date.getUTCDate() > 1);
  const hasJanuary = !byDay && dates.some((date) => date.getUTCMonth() === 0);
  return dates.map((date, i) => {
    const [, day, month, year] = date.toUTCString().split(' ');
    const label = byDay ? `${Number(day)} ${month}` : date.getUTCMonth() > 0 ? month : year;
    return i === 0 && !hasJanuary ? `${label} ${year}` : label;
  });
}
