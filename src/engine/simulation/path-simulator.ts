// Draws each path once at its largest size, and fits every cell of a sweep on a leading submatrix.

import { viewColumns, viewRows, type Matrix } from '../../linalg/matrix.ts';
import { allocateMatrix, withScratch } from '../../linalg/memory.ts';
import { addUpperGram, mirrorUpper } from '../../linalg/products.ts';
import type { SimulationSettings } from '../../settings/simulation.ts';
import { getFittedCount, SIMULATION_LIMITS, type SimulationCell } from '../../settings/simulation-design.ts';
import { shouldSkipGram } from '../pca/dual-pca.ts';
import { drawAssets, startPath, type SimulatedPath } from './draws.ts';
import {
  demeanMoments,
  fitMoments,
  fitReturns,
  getPcaOptions,
  rescaleMoments,
  viewMoments,
  type PathFit,
  type PathMoments,
  type WindowFit,
} from './fit.ts';
import type { Population } from './population.ts';

/** Cells that share one draw, ascending by p. */
export interface DrawPass {
  cells: SimulationCell[];
  dateCount: number;
  /** Leading assets kept in memory, for cells that are fitted on the returns and not on their moments. */
  retainedAssetCount: number;
  /** Leading assets and dates that the accumulated Gram matrix covers. */
  gramAssetCount: number;
  gramDateCount: number;
}

export interface CellFit {
  path: SimulatedPath;
  cell: SimulationCell;
  fit: PathFit | WindowFit;
  rescaledFit?: PathFit;
}

interface AssetBlock {
  loadings: Matrix;
  returns: Matrix;
}

/** The blocks of assets to draw before `cell` is fitted, and views of the inputs to its fit. */
interface CellStage {
  cell: SimulationCell;
  blocks: (AssetBlock & { firstAssetIndex: number; gramRows?: Matrix })[];
  retained?: AssetBlock;
  moments?: PathMoments;
}

/** Values per block of assets, chosen so that a block fits in the L2 cache. */
const BLOCK_VALUE_COUNT = 40_000;

export function planPasses(cells: SimulationCell[], settings: SimulationSettings): DrawPass[] {
  const getMaxSize = (side: keyof SimulationCell, subset: SimulationCell[]): number =>
    Math.max(0, ...subset.map((cell) => cell[side]));
  const gramCells = cells.filter((cell) => settings.rescaled || !shouldRetainReturns(cell, settings));
  const retainedCells = cells.filter((cell) => shouldRetainReturns(cell, settings));
  const pass = {
    cells,
    dateCount: getMaxSize('dates', cells),
    retainedAssetCount: getMaxSize('assets', retainedCells),
    gramAssetCount: getMaxSize('assets', gramCells),
    gramDateCount: getMaxSize('dates', gramCells),
  };
  if (pass.retainedAssetCount * pass.dateCount <= SIMULATION_LIMITS.retainedReturns) return [pass];
  const groups = Map.groupBy(cells, ({ dates }) => dates);
  return [...groups.values()].flatMap((group) => planPasses(group, settings));
}

/**
 * Returns a function that draws a path and fits each cell. The argument of `onCell` is valid only during the call.
 * Buffers shared by all paths are allocated here, once, in scratch space.
 */
export function createPathSimulator(
  population: Population,
  pass: DrawPass,
): (pathIndex: number, onCell: (cellFit: CellFit) => void) => void {
  const { settings } = population;
  const [jointGram, stages] = planStages(pass, settings);
  return (pathIndex, onCell) =>
    withScratch(() => {
      const path = startPath(population, pathIndex, pass.dateCount);
      jointGram.data.fill(0);
      for (const stage of stages) {
        for (const { firstAssetIndex, loadings, returns, gramRows } of stage.blocks) {
          drawAssets(path, firstAssetIndex, loadings, returns);
          if (gramRows) addUpperGram(jointGram, gramRows);
        }
        if (stage.blocks.length > 0) mirrorUpper(jointGram);
        withScratch(() => onCell(fitCell(path, stage)));
      }
    });
}

function fitCell(path: SimulatedPath, { cell, moments, retained }: CellStage): CellFit {
  const { settings } = path.population;
  const centred = moments && settings.demean ? demeanMoments(moments) : moments;
  const rescaledFit = settings.rescaled
    ? fitMoments(rescaleMoments(centred as PathMoments, settings), settings)
    : undefined;
  const fit = retained
    ? fitReturns(retained.returns, retained.loadings, settings)
    : fitMoments(centred as PathMoments, settings);
  return { path, cell, fit, rescaledFit };
}

function planStages(pass: DrawPass, settings: SimulationSettings): [Matrix, CellStage[]] {
  const k = settings.factors;
  // A row has an asset's loadings and then its returns. Retained returns start on a SIMD boundary.
  const offset = pass.retainedAssetCount > 0 ? roundUpToEven(k) : k;
  const width = roundUpToEven(offset + pass.dateCount);
  const blockRowCount = Math.ceil(BLOCK_VALUE_COUNT / width);
  const assetRows = allocateMatrix(pass.retainedAssetCount + blockRowCount, width);
  if (offset > k) zeroColumn(assetRows, k);
  const jointGram = allocateJointGram(offset, pass.gramDateCount);
  const viewBlock = (rows: Matrix, dateCount: number): AssetBlock => ({
    loadings: viewColumns(rows, 0, k),
    returns: viewColumns(rows, offset, offset + dateCount),
  });

  let drawnCount = 0;
  const stages = pass.cells.map((cell): CellStage => {
    const blocks: CellStage['blocks'] = [];
    while (drawnCount < cell.assets) {
      const start = Math.min(drawnCount, pass.retainedAssetCount);
      const rows = viewRows(assetRows, start, start + Math.min(blockRowCount, cell.assets - drawnCount));
      const gramRows = drawnCount < pass.gramAssetCount ? viewColumns(rows, 0, jointGram.columns) : undefined;
      blocks.push({ firstAssetIndex: drawnCount, ...viewBlock(rows, pass.dateCount), gramRows });
      drawnCount += rows.rows;
    }
    const retained = shouldRetainReturns(cell, settings)
      ? viewBlock(viewRows(assetRows, 0, cell.assets), cell.dates)
      : undefined;
    const moments = !retained || settings.rescaled ? viewMoments(jointGram, offset, k, cell) : undefined;
    return { cell, blocks, retained, moments };
  });
  return [jointGram, stages];
}

/** Depends only on the cell, so that its result is bitwise identical in a sweep and alone. */
function shouldRetainReturns({ assets, dates }: SimulationCell, settings: SimulationSettings): boolean {
  if (settings.costs || assets < dates) return true;
  if (assets * dates > SIMULATION_LIMITS.retainedReturns) return false;
  return shouldSkipGram(dates, getFittedCount(settings), getPcaOptions(settings));
}

/** Padded so that every row of the Y'Y block starts on a SIMD boundary. */
function allocateJointGram(offset: number, dateCount: number): Matrix {
  const size = offset + dateCount;
  const padding = offset % 2;
  const padded = allocateMatrix(size, roundUpToEven(padding + size));
  return viewColumns(padded, padding, padding + size);
}

/** The padding column enters the Gram product, and stale scratch values there could be slow subnormals. */
function zeroColumn({ rows, stride, data }: Matrix, column: number): void {
  for (let i = 0; i < rows; i++) data[i * stride + column] = 0;
}

function roundUpToEven(count: number): number {
  return count + (count % 2);
}
