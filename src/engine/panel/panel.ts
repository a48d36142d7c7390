/** Assets × dates. Immutable once built, because workers cache it by object identity. */
export interface Panel {
  /** Calendar days as YYYY-MM-DD, ascending and distinct. */
  readonly dates: readonly string[];
  readonly assets: readonly string[];
  /** Closes, or simple decimal returns. */
  readonly kind: 'prices' | 'returns';
  /** Asset-major: asset i on date t is at i × dates.length + t. NaN is missing. */
  readonly values: Float64Array;
  /** The fraction of a window's rows that may lack a value; the last close is carried across them. Absent is 0. */
  readonly maxMissing?: number;
}

const viewsByPanel = new WeakMap<Panel, Map<number, Panel>>();

/** `panel`'s values under another `maxMissing`. Equal arguments give the same object, so caches keep working. */
export function withMaxMissing(panel: Panel, maxMissing: number): Panel {
  if ((panel.maxMissing ?? 0) === maxMissing) return panel;
  const views = viewsByPanel.get(panel) ?? new Map<number, Panel>();
  const view = views.get(maxMissing) ?? { ...panel, maxMissing };
  viewsByPanel.set(panel, views.set(maxMissing, view));
  return view;
}

export function isPanel(value: unknown): value is Panel {
  const panel = value as Partial<Panel> | null | undefined;
  return panel?.values instanceof Float64Array && Array.isArray(panel.dates) && Array.isArray(panel.assets);
}

export function getSeries(panel: Panel, assetIndex: number): Float64Array {
  const { length } = panel.dates;
  return panel.values.subarray(assetIndex * length, (assetIndex + 1) * length);
}

/** The smallest index range [from, to) that contains every value; empty if all are NaN. */
export function findValueRange(series: Float64Array): { from: number; to: number } {
  let from = 0;
  let to = series.length;
  while (from < to && Number.isNaN(series[from])) from++;
  while (to > from && Number.isNaN(series[to - 1])) to--;
  return { from, to };
}

/** The index of the last value before `dateIndex`, or −1. */
export function findPreviousIndex(series: Float64Array, dateIndex: number): number {
  let t = dateIndex - 1;
  while (t >= 0 && Number.isNaN(series[t])) t--;
  return t;
}
