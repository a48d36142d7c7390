/** A number, a YYYY-MM-DD date or a category. NaN and null are gaps. */
export type PlotValue = number | string | null | undefined;

export type NumberFormatter = (value: number) => string;

export interface Axis {
  /** With its unit: "Angle (degrees)". */
  label?: string;
  /** By default time for dates, band for other text and linear for numbers. */
  type?: 'linear' | 'log' | 'time' | 'band';
  /** [from, to], or a band's categories in order. Marks are clipped to it. */
  domain?: readonly (number | string)[];
  zero?: boolean;
  /** For tooltips and the table; also for ticks, without trailing zeros, unless `tickFormat` is given. */
  format?: NumberFormatter;
  tickFormat?: NumberFormatter;
  ticks?: readonly number[];
  grid?: boolean;
  hidden?: boolean;
}

export interface PlotSpec {
  marks: readonly (Mark | readonly Mark[] | false | null | undefined)[];
  x?: Axis;
  y?: Axis;
  /** The name of one panel among several. */
  title?: string;
  height?: number;
  /** A square plotting area, no taller than `height`: with equal domains, circles are round. */
  square?: boolean;
  /** By default lines are labelled at their ends, if the labels fit, and other marks in a legend. */
  labels?: 'legend' | 'none';
  /** Fixed, to align panels that are stacked. */
  margin?: { left?: number; right?: number };
  /** What a tooltip shows: all series at one x, at one y, or a single point. Inferred by default. */
  pointer?: 'x' | 'y' | 'xy';
}

export interface Scale {
  /** The pixel of a value (the middle of a band), or NaN. */
  (value: PlotValue): number;
  type: NonNullable<Axis['type']>;
  range: [number, number];
  /** The distance between bands; 0 on other scales. */
  step: number;
  ticks: { pixel: number; text: string }[];
}

export interface Scales {
  x: Scale;
  y: Scale;
}

export interface PathShape {
  d: string;
  fill?: string;
  stroke?: string;
  width?: number;
  dash?: string;
  opacity?: number;
}

export interface TextShape {
  text: string;
  x: number;
  y: number;
  fill?: string;
  anchor?: 'start' | 'middle' | 'end';
  bold?: boolean;
  /** Omits the background-coloured outline that separates text from marks. */
  plain?: boolean;
}

export type Shape = PathShape | TextShape;

/** A mark's data, for tooltips and the table. */
export interface MarkSeries {
  label?: string;
  color: string;
  x?: PlotValue[];
  y?: PlotValue[];
  /** Reported instead of the position, for a stacked mark. */
  amounts?: PlotValue[];
  /** Additional values per datum, such as the bounds of an interval. */
  extras?: { name: string; values: PlotValue[]; format?: NumberFormatter }[];
  notes?: PlotValue[];
  /** Each datum has its own tooltip, as in a scatter plot. */
  scattered?: boolean;
}

export type PointSymbol = 'dot' | 'ring' | 'diamond' | 'square';

export interface LegendEntry {
  label: string;
  color: string;
  swatch: PointSymbol | 'line' | 'box';
  dash?: string;
  opacity?: number;
  /** The position of the direct label. */
  end?: [PlotValue, PlotValue];
}

export interface Mark {
  /** Lists of values that each axis must cover. */
  x: PlotValue[][];
  y: PlotValue[][];
  /** The number of slots along an axis, which is then padded by half a slot at each end. */
  inset?: { x?: number; y?: number };
  draw(scales: Scales): Shape[];
  series?: MarkSeries;
  legendEntry?: LegendEntry;
}

/** A mark without data, which draws its own shapes. */
export function drawing(draw: Mark['draw']): Mark {
  return { x: [], y: [], draw };
}

export function listMarks({ marks }: PlotSpec): Mark[] {
  return marks.flat().filter((mark) => !!mark);
}

export function isPresent(value: PlotValue): value is number | string {
  return typeof value === 'string' || Number.isFinite(value);
}

/** A figure as the page and the report both draw it. */
export interface FigureSpec {
  id: string;
  title: string;
  caption: string;
  panels: PlotSpec[];
  /** Lays the panels out in a row, if they fit, instead of a column. */
  sideBySide?: boolean;
}
