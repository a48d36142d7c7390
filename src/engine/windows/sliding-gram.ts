// A WindowSource for a window of fixed length that moves forward. It keeps every candidate's returns and their Gram
// matrix, so a step computes only the new dates' entries; the ineligible candidates are then subtracted.
//
// The kernels sum each entry in asset order alone, so a window is bitwise identical whichever windows preceded it.
// That lets the pool split a backtest's rebalances between workers freely.

import { transpose, viewColumns, type Matrix } from '../../linalg/matrix.ts';
import { allocateMatrix, copyToScratch, withScratch } from '../../linalg/memory.ts';
import { computeGram, mirrorUpper, multiplyColumns, subtractUpperGram } from '../../linalg/products.ts';
import { gatherRows } from '../../linalg/rows.ts';
import { zeroEntriesNotBelow } from '../../linalg/series.ts';
import type { Panel } from '../panel/panel.ts';
import { gatherReturns, type DateRange } from '../panel/returns.ts';
import type { PanelWindow, WindowSource } from './panel-window.ts';

interface SlidingOptions {
  candidates: Int32Array;
  windowLength: number;
  /** The number of dates by which the window will advance in total. */
  totalShift: number;
  screens: boolean;
  /** Whether the windows will be decomposed. */
  needsGram: boolean;
}

/** Sliding the Gram matrix is faster for these window lengths, given at least twice as many candidates as dates. */
const MIN_GRAM_LENGTH = 100;
const MAX_GRAM_LENGTH = 520;
/** Sliding processes every candidate, so it is slower if a smaller fraction of them is eligible. */
const MIN_ELIGIBLE_FRACTION = 0.25;
/**
 * Returns of 10 (1,000%) or more are zeroed, to avoid cancellation when ineligible assets are subtracted from the
 * Gram matrix. With `screens` on, any return of 4 or more already makes the asset ineligible.
 */
const MAX_BUFFERED_RETURN = 10;
/** The panel is read this many dates ahead, since a long run of one asset costs little more than a short one. */
const MAX_READ_AHEAD = 128;

export function createSlidingWindowSource(panel: Panel, options: SlidingOptions): WindowSource {
  const { candidates, windowLength: n, screens, needsGram } = options;
  const canSlideGram =
    screens && n >= MIN_GRAM_LENGTH && n <= Math.min(MAX_GRAM_LENGTH, candidates.length / 2);
  const getBufferedReturns =
    n < MIN_GRAM_LENGTH || canSlideGram ? createReturnBuffer(panel, options) : undefined;
  const slideGram = canSlideGram && needsGram ? createSlidingGram(n) : undefined;
  return {
    getWindow(range, assetIndexes): PanelWindow {
      if (!getBufferedReturns || assetIndexes.length < MIN_ELIGIBLE_FRACTION * candidates.length) {
        const returns = gatherReturns(panel, assetIndexes, range, allocateMatrix(assetIndexes.length, n));
        return { returns, demeaned: false, assetIndexes };
      }
      const returns = getBufferedReturns(range);
      const [rowIndexes, excluded] = partitionCandidates(candidates, assetIndexes);
      if (!slideGram) return { returns: gatherRows(returns, rowIndexes), demeaned: false, assetIndexes };
      const gramMatrix = copyToScratch(slideGram(returns, range.to));
      const nonZero = excluded.filter((i) => !isZeroRow(returns, i));
      withScratch(() => subtractUpperGram(gramMatrix, gatherRows(returns, nonZero)));
      return {
        returns,
        demeaned: false,
        rowIndexes,
        gramMatrix: mirrorUpper(gramMatrix),
        assetIndexes: candidates,
      };
    },
  };
}

/** The function returns candidates × dates, zero where missing: a view that is valid until its next call. */
function createReturnBuffer(
  panel: Panel,
  { candidates, windowLength, totalShift, screens }: SlidingOptions,
): (range: DateRange) => Matrix {
  const buffer = allocateMatrix(candidates.length, windowLength + Math.min(totalShift, MAX_READ_AHEAD));
  let buffered: DateRange = { from: 0, to: 0 };
  return ({ from, to }) => {
    if (from < buffered.from || to > buffered.to) {
      const reusedCount = from < buffered.from ? 0 : Math.max(buffered.to - from, 0);
      if (reusedCount > 0) buffer.data.copyWithin(0, from - buffered.from);
      buffered = { from, to: Math.min(from + buffer.stride, panel.dates.length) };
      const output = viewColumns(buffer, reusedCount, buffered.to - from);
      gatherReturns(panel, candidates, { from: from + reusedCount, to: buffered.to }, output);
      zeroEntriesNotBelow(screens ? MAX_BUFFERED_RETURN : Infinity, output);
    }
    return viewColumns(buffer, from - buffered.from, to - buffered.from);
  };
}

/** The function returns the upper triangle of Y'Y, for the `returns` on the n dates before date index `end`. */
function createSlidingGram(n: number): (returns: Matrix, end: number) => Matrix {
  const gramMatrix = allocateMatrix(n, n);
  let previousEnd = -Infinity;
  return (returns, end) => {
    const shift = end - previousEnd;
    previousEnd = end;
    if (shift < 0 || 2 * shift > n) {
      computeGram(returns, gramMatrix);
    } else if (shift > 0) {
      gramMatrix.data.copyWithin(0, shift * (n + 1));
      transpose(
        multiplyColumns(viewColumns(returns, n - shift, n), returns),
        viewColumns(gramMatrix, n - shift, n),
      );
    }
    return gramMatrix;
  };
}

/** The positions in `candidates` of the assets in `eligible`, an ascending subset, and of the others. */
function partitionCandidates(candidates: Int32Array, eligible: Int32Array): [Int32Array, Int32Array] {
  const included = new Int32Array(eligible.length);
  const excluded = new Int32Array(candidates.length - eligible.length);
  for (let i = 0, next = 0; i < candidates.length; i++) {
    if (next < eligible.length && candidates[i] === eligible[next]) included[next++] = i;
    else excluded[i - next] = i;
  }
  return [included, excluded];
}

function isZeroRow({ data, stride, columns }: Matrix, i: number): boolean {
  for (let offset = i * stride; offset < i * stride + columns; offset++) if (data[offset] !== 0) return false;
  return true;
}
