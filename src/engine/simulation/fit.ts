// A path's PCA, reduced to the terms that are compared with the ground truth. Since h_j = Yv_j/√(npθ_j), the
// products Y'Y, B'Y and B'B are sufficient, and they can be accumulated over blocks of assets.

import {
  demeanRows,
  scaleRow,
  scaleRows,
  transpose,
  viewColumns,
  viewRows,
  type Matrix,
} from '../../linalg/matrix.ts';
import { allocateMatrix, copyToScratch } from '../../linalg/memory.ts';
import { computeGram, multiply, multiplyRows } from '../../linalg/products.ts';
import { scaleEntries } from '../../linalg/rows.ts';
import type { SimulationSettings } from '../../settings/simulation.ts';
import { getFittedCount, type SimulationCell } from '../../settings/simulation-design.ts';
import { estimateDateVariances } from '../pca/date-rescaling.ts';
import {
  computeComponents,
  decomposeFully,
  decomposeGram,
  decomposeGramFully,
  type FullDecomposition,
  type PcaOptions,
} from '../pca/dual-pca.ts';
import type { Spectrum } from '../pca/spectrum.ts';
import type { ReturnWindow } from '../windows/return-window.ts';

export interface PathFit {
  spectrum: Spectrum;
  /** Only with `crossValidated`. It is separate from `spectrum`, so that the option changes no other number. */
  decomposition?: FullDecomposition;
  /** H'B: a row for each sample direction, a column for each true factor. */
  exposures: Matrix;
  /** B'B */
  loadingGram: Matrix;
}

/** A fit on the returns themselves, which also gives H. */
export interface WindowFit extends PathFit {
  window: ReturnWindow;
  loadings: Matrix;
  directions: Matrix;
}

export interface PathMoments {
  assetCount: number;
  /** Y'Y */
  gramMatrix: Matrix;
  /** B'Y */
  crossProducts: Matrix;
  /** B'B */
  loadingGram: Matrix;
}

export function getPcaOptions({ solver, corrected }: SimulationSettings): PcaOptions {
  return { solver, fullSpectrum: corrected, mayTie: false };
}

/** Leaves `returns` unchanged, since larger cells of a sweep share it. A demeaned copy is in scratch space. */
export function fitReturns(returns: Matrix, loadings: Matrix, settings: SimulationSettings): WindowFit {
  const demeaned = settings.demean;
  const window = { returns: demeaned ? demeanRows(copyToScratch(returns)) : returns, demeaned };
  const spectrum = computeComponents(window, getFittedCount(settings), getPcaOptions(settings));
  const { directions } = spectrum;
  const exposures = multiply(directions, loadings);
  const loadingGram = computeGram(loadings);
  const decomposition = settings.crossValidated ? decomposeFully(window, settings.solver) : undefined;
  return { spectrum, decomposition, exposures, loadingGram, window, loadings, directions };
}

/** Views into `jointGram`, the Gram matrix of rows with k loadings and, from column `offset`, the returns. */
export function viewMoments(jointGram: Matrix, offset: number, k: number, cell: SimulationCell): PathMoments {
  const end = offset + cell.dates;
  const loadingRows = viewRows(jointGram, 0, k);
  return {
    assetCount: cell.assets,
    gramMatrix: viewColumns(viewRows(jointGram, offset, end), offset, end),
    crossProducts: viewColumns(loadingRows, offset, end),
    loadingGram: viewColumns(loadingRows, 0, k),
  };
}

/** The moments after subtracting each asset's mean return. */
export function demeanMoments(moments: PathMoments): PathMoments {
  const { gramMatrix, crossProducts } = moments;
  const n = gramMatrix.rows;
  const centredGram = demeanRows(transpose(demeanRows(copyToScratch(gramMatrix)), allocateMatrix(n, n)));
  return { ...moments, gramMatrix: centredGram, crossProducts: demeanRows(copyToScratch(crossProducts)) };
}

export function fitMoments(moments: PathMoments, settings: SimulationSettings): PathFit {
  const { assetCount, gramMatrix, crossProducts, loadingGram } = moments;
  const k = getFittedCount(settings);
  const spectrum = decomposeGram(gramMatrix, assetCount, settings.demean, k, getPcaOptions(settings));
  const exposures = multiplyRows(spectrum.dateVectors, crossProducts);
  for (let j = 0; j < k; j++) scaleRow(exposures, j, 1 / Math.sqrt(spectrum.gramEigenvalues[j]));
  const decomposition = settings.crossValidated
    ? decomposeGramFully(gramMatrix, assetCount, settings.demean, settings.solver)
    : undefined;
  return { spectrum, decomposition, exposures, loadingGram };
}

/** The moments after dividing each date by its estimated specific volatility. */
export function rescaleMoments(moments: PathMoments, settings: SimulationSettings): PathMoments {
  const { gramMatrix, crossProducts } = moments;
  const variances = estimateDateVariances(gramMatrix, getFittedCount(settings), settings.solver, false);
  const weights = variances.map((variance) => 1 / Math.sqrt(variance));
  return {
    ...moments,
    gramMatrix: scaleEntries(gramMatrix, weights, weights, allocateMatrix(gramMatrix.rows, gramMatrix.rows)),
    crossProducts: transpose(scaleRows(transpose(crossProducts), weights)),
  };
}
