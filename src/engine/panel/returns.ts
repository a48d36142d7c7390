import { createMatrix, viewRows, type Matrix } from '../../linalg/matrix.ts';
import { allocateMatrix, withScratch } from '../../linalg/memory.ts';
import { computeRelativeChanges } from '../../linalg/series.ts';
import { findPreviousIndex, getSeries, type Panel } from './panel.ts';

/** The date indexes in [from, to). A panel of closes has no return at index 0. */
export interface DateRange {
  from: number;
  to: number;
}

/** Assets per block, chosen so that the copied closes are still in the CPU cache when they are divided. */
const BLOCK_SIZE = 32;

/**
 * One row of returns per asset, NaN where missing. If `panel.maxMissing` is above 0, the last close is carried
 * forward, so only returns before an asset's first value are missing. Recomputing is cheaper than caching.
 */
export function gatherReturns(
  panel: Panel,
  assetIndexes: ArrayLike<number>,
  { from, to }: DateRange,
  out: Matrix = createMatrix(assetIndexes.length, to - from),
): Matrix {
  if (panel.kind === 'returns') return copyValues(panel, assetIndexes, 0, from, out);
  withScratch(() => {
    const closes = allocateMatrix(BLOCK_SIZE, to - from + 1);
    for (let first = 0; first < assetIndexes.length; first += BLOCK_SIZE) {
      const block = viewRows(out, first, Math.min(first + BLOCK_SIZE, assetIndexes.length));
      const blockCloses = viewRows(closes, 0, block.rows);
      computeRelativeChanges(copyValues(panel, assetIndexes, first, from - 1, blockCloses), block);
    }
  });
  return out;
}

/** One entry of `gatherReturns`. */
export function getReturn(panel: Panel, assetIndex: number, dateIndex: number): number {
  const { values, dates, kind, maxMissing } = panel;
  const offset = assetIndex * dates.length + dateIndex;
  const value = kind === 'returns' || dateIndex > 0 ? getRawReturn(values, kind, offset) : NaN;
  if (!maxMissing || !Number.isNaN(value)) return value;
  const series = getSeries(panel, assetIndex);
  const previousIndex = findPreviousIndex(series, dateIndex);
  if (previousIndex < 0) return NaN;
  return Number.isNaN(values[offset]) ? 0 : values[offset] / series[previousIndex] - 1;
}

/** The return from the row before `index`, with no gap bridged. */
export function getRawReturn(series: Float64Array, kind: Panel['kind'], index: number): number {
  return kind === 'returns' ? series[index] : index > 0 ? series[index] / series[index - 1] - 1 : NaN;
}

/** Fills `out`, starting at `assetIndexes[first]` and at date index `from`, which may be −1 (NaN). */
function copyValues(
  panel: Panel,
  assetIndexes: ArrayLike<number>,
  first: number,
  from: number,
  out: Matrix,
): Matrix {
  const { values, dates, maxMissing } = panel;
  const { rows, columns, stride, data } = out;
  const padding = from < 0 ? 1 : 0;
  for (let i = 0; i < rows; i++) {
    const start = assetIndexes[first + i] * dates.length + from;
    if (padding) data[i * stride] = NaN;
    data.set(values.subarray(start + padding, start + columns), i * stride + padding);
    if (maxMissing)
      fillGaps(panel, assetIndexes[first + i], from, data.subarray(i * stride, i * stride + columns));
  }
  return out;
}

/** Replaces each NaN after the asset's first value by the last close, or by a zero return. `row` starts at `from`. */
function fillGaps(panel: Panel, assetIndex: number, from: number, row: Float64Array): void {
  let last = row[0];
  if (Number.isNaN(last)) {
    const series = getSeries(panel, assetIndex);
    last = series[findPreviousIndex(series, from)] ?? NaN;
  }
  const isPrices = panel.kind === 'prices';
  for (let t = 0; t < row.length; t++) {
    if (!Number.isNaN(row[t])) last = row[t];
    else if (!Number.isNaN(last)) row[t] = isPrices ? last : 0;
  }
}
