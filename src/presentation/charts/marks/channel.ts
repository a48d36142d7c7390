import { COLORS } from '../colors.ts';
import type { LegendEntry, Mark, MarkSeries, PlotValue } from '../frame/spec.ts';

/** The source of one value per datum: a property name, an accessor, a parallel array or a constant. */
export type Channel<T> =
  | (keyof T & string)
  | ((datum: T, index: number) => PlotValue)
  | (Exclude<ArrayLike<PlotValue>, string> & object)
  | number;

export interface MarkOptions<T> {
  /** Names the mark in the plot, its tooltips and its table. */
  label?: string;
  color?: string;
  opacity?: number;
  /** A line of text for each datum's tooltip. */
  note?: Channel<T>;
  /** false omits the mark from tooltips and the table. */
  tip?: boolean;
  /** false omits its label from the plot. */
  legend?: boolean;
}

function readChannel<T>(data: ArrayLike<T>, channel: Channel<T>): PlotValue[] {
  if (typeof channel === 'function') return Array.from(data, channel);
  if (typeof channel === 'string') return Array.from(data, (datum) => datum[channel] as PlotValue);
  return Array.from(data, (_, i) => (typeof channel === 'number' ? channel : channel[i]));
}

export function readChannels<T>(data: ArrayLike<T>, ...channels: Channel<T>[]): PlotValue[][] {
  return channels.map((channel) => readChannel(data, channel));
}

/** The thickness of each part of a stack; a mark on a constant base is not stacked. */
export function computeStackAmounts(
  from: unknown,
  bases: PlotValue[],
  ends: PlotValue[],
): PlotValue[] | undefined {
  if (from === undefined || typeof from === 'number') return undefined;
  return ends.map((end, i) => Number(end ?? NaN) - Number(bases[i] ?? NaN));
}

/** Builds a mark's series and legend entry from the common options. */
export function describeMark<T>(
  data: ArrayLike<T>,
  { label, color = COLORS.ink, note, tip = true, legend = true }: MarkOptions<T>,
  series: Omit<MarkSeries, 'color'>,
  entry: Omit<LegendEntry, 'label' | 'color'>,
): Omit<Mark, 'x' | 'y' | 'draw'> {
  const notes = tip && note !== undefined ? readChannel(data, note) : undefined;
  return {
    series: tip ? { label, color, notes, ...series } : undefined,
    legendEntry: label && legend ? { label, color, ...entry } : undefined,
  };
}
