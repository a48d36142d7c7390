// A WindowSource for windows that are known in advance. Y'Y is formed once over all their dates, for the assets that
// are eligible in every one; each window copies its block and adds its other assets. Nothing is subtracted, so this
// stays accurate with the screens off.

import { range } from 'd3-array';
import { copyInto, viewColumns, viewRows, type Matrix } from '../../linalg/matrix.ts';
import { allocateMatrix, copyToScratch } from '../../linalg/memory.ts';
import { addUpperGram, computeGram, mirrorUpper, multiplyColumns } from '../../linalg/products.ts';
import type { FitSettings } from '../../settings/diagnosis.ts';
import type { DateRange } from '../panel/returns.ts';
import {
  gatherExcessReturns,
  gatherWindow,
  hasRiskFreeRates,
  type PanelWithRiskFree,
  type WindowSource,
} from './panel-window.ts';
import { createReturnWindow } from './return-window.ts';

const STRIPS_PER_WINDOW = 7;

export function createBandedWindowSource(
  market: PanelWithRiskFree,
  requests: (DateRange & { assetIndexes: Int32Array })[],
  settings: FitSettings,
): WindowSource {
  const directSource: WindowSource = {
    getWindow: (dateRange, assetIndexes) => gatherWindow(market, assetIndexes, dateRange, settings),
  };
  // A window with p < n is decomposed through YY' instead.
  const tall = requests.filter(({ from, to, assetIndexes }) => assetIndexes.length >= to - from);
  const span = { from: Math.min(...tall.map(({ from }) => from)), to: Math.max(...tall.map(({ to }) => to)) };
  // Standardising scales each window's rows differently.
  if (tall.length < 2 || settings.standardize || (settings.excess && !hasRiskFreeRates(market, span)))
    return directSource;

  const windowCounts = new Int32Array(market.panel.assets.length);
  for (const { assetIndexes } of tall) for (const assetIndex of assetIndexes) windowCounts[assetIndex]++;
  const shared = range(windowCounts.length).filter((assetIndex) => windowCounts[assetIndex] === tall.length);
  // The shared assets' rows, then space that each window fills with its other assets.
  const buffer = allocateMatrix(
    Math.max(...tall.map(({ assetIndexes }) => assetIndexes.length)),
    span.to - span.from,
  );
  const band = computeUpperBand(
    gatherExcessReturns(market, shared, span, settings, viewRows(buffer, 0, shared.length)),
    Math.max(...tall.map(({ from, to }) => to - from)),
  );

  return {
    getWindow(dateRange, assetIndexes) {
      const p = assetIndexes.length;
      const [from, to] = [dateRange.from - span.from, dateRange.to - span.from];
      if (p < to - from) return directSource.getWindow(dateRange, assetIndexes);
      const others = assetIndexes.filter((assetIndex) => windowCounts[assetIndex] < tall.length);
      const returns = viewBlock(buffer, 0, p, from, to);
      const gramMatrix = copyToScratch(viewBlock(band, from, to, from, to));
      addUpperGram(
        gramMatrix,
        gatherExcessReturns(market, others, dateRange, settings, viewRows(returns, shared.length, p)),
      );
      const { demean } = settings;
      const window = createReturnWindow(
        demean ? copyToScratch(returns) : returns,
        demean,
        mirrorUpper(gramMatrix),
      );
      return { ...window, assetIndexes: shared.concat(Array.from(others)) };
    },
  };
}

/** The entries of Y'Y on the diagonal and within `bandwidth` above it. The rest is uninitialised. */
function computeUpperBand(y: Matrix, bandwidth: number): Matrix {
  const n = y.columns;
  const band = allocateMatrix(n, n);
  const stripHeight = Math.ceil(bandwidth / STRIPS_PER_WINDOW);
  let top = 0;
  for (; top + bandwidth + stripHeight < n; top += stripHeight) {
    const [bottom, right] = [top + stripHeight, top + stripHeight + bandwidth];
    const strip = multiplyColumns(viewColumns(y, top, bottom), viewColumns(y, top, right));
    copyInto(viewBlock(band, top, bottom, top, right), strip);
  }
  copyInto(viewBlock(band, top, n, top, n), computeGram(viewColumns(y, top, n)));
  return band;
}

function viewBlock(a: Matrix, top: number, bottom: number, left: number, right: number): Matrix {
  return viewColumns(viewRows(a, top, bottom), left, right);
}
