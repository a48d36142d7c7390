// What an asset's ordinary returns look like around a large move, net of the market.

import { range } from 'd3-array';
import { getSeries, type Panel } from './panel.ts';
import { getRawReturn } from './returns.ts';

export interface MoveContext {
  /** 1 + the return that the market explains, over the move's dates. */
  marketStep: number;
  /** The typical absolute residual return around the move. NaN if the asset has too few returns there. */
  scale: number;
  /** The mean absolute residual of the first returns after the move, over the typical one before it. */
  volatilityRatio: number;
  /** The number of returns behind `volatilityRatio`. */
  followingCount: number;
}

/** Measures the move on the date indexes from … last. */
export type ContextMeter = (assetIndex: number, from: number, last: number) => MoveContext;

const NEIGHBOR_COUNT = 30;
const MIN_NEIGHBOR_COUNT = 8;
export const FOLLOWING_COUNT = 5;
/** Absolute residuals are capped at this multiple of their mean, so that another jump does not set the scale. */
const WINSOR_FACTOR = 3;
const MAX_BETA = 2;
const MIN_MARKET_STEP = 0.1;
const MARKET_SAMPLE_SIZE = 64;
const MIN_MARKET_SAMPLE_SIZE = 5;
/** A median return beyond these is a change of unit in the whole panel. */
const MARKET_RETURN_RANGE = { min: -0.8, max: 4 };

export function createContextMeter(panel: Panel): ContextMeter {
  const getMarketReturn = createMarketReturnCache(panel);
  // A dirty panel has tens of thousands of moves, so the buffers are shared.
  const returns = new Float64Array(2 * NEIGHBOR_COUNT);
  const marketReturns = new Float64Array(2 * NEIGHBOR_COUNT);
  const residuals = new Float64Array(2 * NEIGHBOR_COUNT);

  /** Appends the returns on the date indexes in [start, end) to the first `count`, and gives the new count. */
  function appendReturns(series: Float64Array, start: number, end: number, count: number): number {
    for (let t = Math.max(start, 0); t < Math.min(end, series.length); t++) {
      const value = getRawReturn(series, panel.kind, t);
      // Zero returns are skipped: a price that rarely moves, by one large tick, is not calm.
      if (!value) continue;
      returns[count] = value;
      marketReturns[count++] = getMarketReturn(t);
    }
    return count;
  }

  return (assetIndex, from, last) => {
    const series = getSeries(panel, assetIndex);
    const countBefore = appendReturns(series, from - NEIGHBOR_COUNT, from, 0);
    const count = appendReturns(series, last + 1, last + 1 + NEIGHBOR_COUNT, countBefore);
    let covariance = 0;
    let variance = 0;
    for (let i = 0; i < count; i++) {
      covariance += returns[i] * marketReturns[i];
      variance += marketReturns[i] * marketReturns[i];
    }
    const beta = variance > 0 ? Math.min(Math.max(covariance / variance, 0), MAX_BETA) : 1;
    for (let i = 0; i < count; i++) residuals[i] = Math.abs(returns[i] - beta * marketReturns[i]);
    let marketStep = 1;
    for (let t = from; t <= last; t++) marketStep *= Math.max(1 + beta * getMarketReturn(t), MIN_MARKET_STEP);
    const scale = computeScale(residuals, count);
    const followingCount = Math.min(count - countBefore, FOLLOWING_COUNT);
    const followingScale = computeCappedMean(residuals, countBefore, countBefore + followingCount, Infinity);
    const volatilityRatio = followingScale / (computeScale(residuals, countBefore) || scale);
    return { marketStep, scale, volatilityRatio, followingCount };
  };
}

/** Of the first `count` residuals. */
function computeScale(residuals: Float64Array, count: number): number {
  if (count < MIN_NEIGHBOR_COUNT) return NaN;
  const cap = WINSOR_FACTOR * computeCappedMean(residuals, 0, count, Infinity);
  return computeCappedMean(residuals, 0, count, cap);
}

function computeCappedMean(values: Float64Array, from: number, to: number, cap: number): number {
  let total = 0;
  for (let i = from; i < to; i++) total += Math.min(values[i], cap);
  return total / (to - from);
}

/** The median return of evenly spaced assets, computed when a date is first requested; 0 if they are too few. */
function createMarketReturnCache(panel: Panel): (dateIndex: number) => number {
  const stride = Math.ceil(panel.assets.length / MARKET_SAMPLE_SIZE);
  const sample = range(0, panel.assets.length, stride).map((assetIndex) => getSeries(panel, assetIndex));
  const cache = new Float64Array(panel.dates.length).fill(NaN);
  const buffer = new Float64Array(sample.length);
  return (t) => {
    if (!Number.isNaN(cache[t])) return cache[t];
    let count = 0;
    for (const series of sample) {
      const value = getRawReturn(series, panel.kind, t);
      if (!Number.isNaN(value)) buffer[count++] = value;
    }
    const median = count < MIN_MARKET_SAMPLE_SIZE ? 0 : buffer.subarray(0, count).sort()[count >> 1];
    return (cache[t] = median > MARKET_RETURN_RANGE.min && median < MARKET_RETURN_RANGE.max ? median : 0);
  };
}
