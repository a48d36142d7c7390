import { createMatrix, getRow, scaleRows, viewColumns, type Matrix } from '../../linalg/matrix.ts';
import { allocateMatrix } from '../../linalg/memory.ts';
import { addProduct } from '../../linalg/products.ts';
import { fillDraws } from '../../linalg/random.ts';
import { scaleAndShiftColumns } from '../../linalg/rows.ts';
import { exp } from '../../linalg/scalar.ts';
import type { SimulationSettings } from '../../settings/simulation.ts';
import { STREAMS, type Population } from './population.ts';

/** The draws that all assets of one path share, in scratch space. */
export interface SimulatedPath {
  population: Population;
  index: number;
  /** F, k × dates. */
  factorReturns: Matrix;
  /** Sectors × dates, of unit variance. Asset i is in sector i mod sectors. */
  sectorShocks?: Matrix;
}

/** Initial dates that are discarded, so that a GARCH or AR process is close to stationary. */
const BURN_IN_DATE_COUNT = 200;

export function startPath(population: Population, index: number, dateCount: number): SimulatedPath {
  const { settings, specificDistribution } = population;
  const factorReturns = drawFactorReturns(population, index, dateCount);
  const sectorShocks =
    settings.sectorCorrelation > 0 ? allocateMatrix(settings.sectors, dateCount) : undefined;
  const key = { seed: settings.seed, stream: STREAMS.sectors, path: index };
  if (sectorShocks) fillDraws(sectorShocks, specificDistribution, key);
  return { population, index, factorReturns, sectorShocks };
}

/** Draws B and Y = BF + Z, one row per asset, starting at asset index `start`. */
export function drawAssets(path: SimulatedPath, start: number, loadings: Matrix, returns: Matrix): void {
  drawLoadings(path, start, loadings);
  drawSpecificReturns(path, start, returns);
  addProduct(returns, loadings, path.factorReturns);
}

/** Each asset's specific volatility as a multiple of δ: log-normal, with a mean square of 1. */
export function drawRelativeVolatilities(
  path: SimulatedPath,
  start: number,
  assetCount: number,
): Float64Array {
  const { settings, normal } = path.population;
  const spread = settings.specificSpread;
  const multipliers = createMatrix(assetCount, 1);
  if (spread === 0) return multipliers.data.fill(1);
  const key = { seed: settings.seed, stream: STREAMS.volatilities, path: getLoadingsStreamIndex(path) };
  fillDraws(multipliers, normal, key, spread, start);
  return multipliers.data.map((level) => exp(level - spread * spread));
}

/** F, k × dates, in scratch space. */
export function drawFactorReturns(
  { settings, factorDistribution, factorRoot }: Population,
  pathIndex: number,
  dateCount: number,
): Matrix {
  const { factors: k, seed, garchAlpha, autocorrelation } = settings;
  const burnIn = garchAlpha > 0 || autocorrelation !== 0 ? BURN_IN_DATE_COUNT : 0;
  const shocks = allocateMatrix(k, burnIn + dateCount);
  fillDraws(shocks, factorDistribution, { seed, stream: STREAMS.factors, path: pathIndex });
  if (burnIn) for (let j = 0; j < k; j++) addSerialDependence(getRow(shocks, j), settings);

  const returns = allocateMatrix(k, dateCount);
  returns.data.fill(0);
  addProduct(returns, factorRoot, viewColumns(shocks, burnIn, burnIn + dateCount));
  if (settings.spike === 'shared') applySpike(returns, settings);
  return returns;
}

function getLoadingsStreamIndex({ population: { settings }, index }: SimulatedPath): number {
  return settings.loadings === 'fixed' ? settings.loadingsDraw : index;
}

function drawLoadings(path: SimulatedPath, start: number, loadings: Matrix): void {
  const { settings, normal, loadingParameters } = path.population;
  const key = { seed: settings.seed, stream: STREAMS.loadings, path: getLoadingsStreamIndex(path) };
  fillDraws(loadings, normal, key, 1, start);
  scaleAndShiftColumns(loadings, loadingParameters);
}

function drawSpecificReturns(path: SimulatedPath, start: number, returns: Matrix): void {
  const { settings, specificDistribution } = path.population;
  const { seed, specificVolatility, sectorCorrelation } = settings;
  const ownScale = specificVolatility * Math.sqrt(1 - sectorCorrelation);
  const key = { seed, stream: STREAMS.specific, path: path.index };
  fillDraws(returns, specificDistribution, key, ownScale, start);
  if (path.sectorShocks)
    addSectorShocks(returns, start, path.sectorShocks, specificVolatility * Math.sqrt(sectorCorrelation));
  if (settings.specificSpread > 0) scaleRows(returns, drawRelativeVolatilities(path, start, returns.rows));
  if (settings.spike !== 'none') applySpike(returns, settings);
}

function addSectorShocks(
  { rows, columns, stride, data }: Matrix,
  start: number,
  shocks: Matrix,
  weight: number,
): void {
  const common = shocks.data;
  for (let i = 0; i < rows; i++) {
    const sectorOffset = ((start + i) % shocks.rows) * shocks.stride;
    for (let t = 0; t < columns; t++) data[i * stride + t] += weight * common[sectorOffset + t];
  }
}

function applySpike(
  { rows, columns, stride, data }: Matrix,
  { spikeDates, spikeSize }: SimulationSettings,
): void {
  const spikeDateCount = Math.min(spikeDates, columns);
  for (let i = 0; i < rows; i++) {
    for (let t = 0; t < spikeDateCount; t++) data[i * stride + t] *= spikeSize;
  }
}

/** GARCH(1, 1) and then AR(1), in place. Both keep the unconditional variance at 1. */
function addSerialDependence(
  shocks: Float64Array,
  { garchAlpha, garchBeta, autocorrelation }: SimulationSettings,
): void {
  const innovationScale = Math.sqrt(1 - autocorrelation ** 2);
  let variance = 1;
  for (let t = 0; t < shocks.length; t++) {
    const shock = shocks[t] * Math.sqrt(variance);
    variance = 1 + garchAlpha * (shock * shock - 1) + garchBeta * (variance - 1);
    shocks[t] = t === 0 ? shock : autocorrelation * shocks[t - 1] + innovationScale * shock;
  }
}
