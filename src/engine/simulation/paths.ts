import { range } from 'd3-array';
import { createMatrix, type Matrix } from '../../linalg/matrix.ts';
import { withScratch } from '../../linalg/memory.ts';
import type { SimulationSettings } from '../../settings/simulation.ts';
import { getFittedCount, listCells } from '../../settings/simulation-design.ts';
import { createErrorEstimator } from '../pca/cross-validation.ts';
import { computeCorrectedFloors, computeErrorFloors, convertToAngleDeg } from '../pca/floor.ts';
import { computePortfolioVolatilities, computeResidualRisk } from './costs.ts';
import type { PathFit } from './fit.ts';
import {
  compareWithTruth,
  computeDirectionErrors,
  computeHistoryErrors,
  computeLimitErrors,
  computeRealisedStrengths,
} from './ground-truth.ts';
import { createPathSimulator, planPasses, type CellFit } from './path-simulator.ts';
import { createPopulation, type Population } from './population.ts';
import {
  createSampleLayout,
  getAngleMeasure,
  getMeasureOffset,
  listErrorMeasures,
  samplesOf,
  type Samples,
  type StoredMeasure,
} from './samples.ts';

export interface PathBatch {
  /** For each cell, a row for each column of the layout and a column for each path. */
  tables: Matrix[];
  /** μ_j: the variance of each true direction, per asset. */
  strengths: number[];
}

/** Stores values of one direction, or of the whole path at index 0. */
type MeasureWriter = (index: number, values: Partial<Record<StoredMeasure, number>>) => void;

/** Draws and measures `pathCount` paths from index `firstPath`. A path does not depend on its batch. */
export function simulatePaths(settings: SimulationSettings, firstPath: number, pathCount: number): PathBatch {
  const cells = listCells(settings);
  const layout = createSampleLayout(settings);
  const tables = cells.map(() => createMatrix(layout.columns, pathCount));
  const recordCell = (cellFit: CellFit): void => {
    const { data } = tables[cells.indexOf(cellFit.cell)];
    const column = cellFit.path.index - firstPath;
    measureCell(cellFit, (index, values) => {
      let name: StoredMeasure;
      for (name in values)
        data[(getMeasureOffset(layout, name) + index) * pathCount + column] = values[name] as number;
    });
  };
  return withScratch(() => {
    const population = createPopulation(settings);
    for (const pass of planPasses(cells, settings)) {
      withScratch(() => {
        const simulatePath = createPathSimulator(population, pass);
        for (let path = firstPath; path < firstPath + pathCount; path++) simulatePath(path, recordCell);
      });
    }
    for (const table of tables) addAngles({ layout, table }, settings);
    return { tables, strengths: [...population.strengths.values] };
  });
}

function measureCell({ path, cell, fit, rescaledFit }: CellFit, write: MeasureWriter): void {
  const { population } = path;
  const { settings } = population;
  const directionCount = getFittedCount(settings);
  const comparison = compareWithTruth(fit, population.factorRoot);
  const { overlaps } = comparison;
  const realised = computeRealisedStrengths(path, cell.dates);
  const floor = computeErrorFloors(fit.spectrum, directionCount);
  const corrected = settings.corrected ? computeCorrectedFloors(fit.spectrum, directionCount) : undefined;

  // ½‖Π_H − Π_B‖², whose second term is zero when k is right.
  let distance = (settings.factors - directionCount) / 2;
  let floorSum = 0;
  for (let j = 0; j < directionCount; j++) {
    const errors = computeDirectionErrors(overlaps, j);
    const limit = computeLimitErrors(population, realised, population.strengths.vectors, j);
    write(j, errors);
    write(j, { floor: floor[j], eigenvalue: fit.spectrum.eigenvalues[j] });
    write(j, { limitFloor: limit.floor, limitRotation: limit.rotation, limitTotal: limit.total });
    if (corrected) write(j, { correctedFloor: corrected[j] });
    distance += errors.outOfSubspace;
    floorSum += floor[j];
  }
  write(0, { subspaceDistance: distance, floorSum });
  overlaps.data.forEach((overlap, i) => write(i, { overlap }));

  if (fit.decomposition) {
    const estimates = createErrorEstimator(fit.decomposition)(directionCount);
    computeHistoryErrors(path, fit.decomposition, directionCount).forEach((factorOutOfSubspace, j) =>
      write(j, { estimatedError: estimates[j].estimatedError, factorOutOfSubspace }),
    );
  }
  if (rescaledFit) measureRescaled(population, rescaledFit, write);
  if (settings.costs && 'window' in fit) {
    write(0, computePortfolioVolatilities(path, fit));
    for (let j = 0; j < directionCount; j++) {
      write(j, { hedgeOne: computeResidualRisk(comparison, j, [j]) });
      write(j, { hedgeAll: computeResidualRisk(comparison, j, range(directionCount)) });
    }
  }
}

function measureRescaled(population: Population, fit: PathFit, write: MeasureWriter): void {
  const { overlaps } = compareWithTruth(fit, population.factorRoot);
  const corrected = population.settings.corrected && computeCorrectedFloors(fit.spectrum, overlaps.rows);
  const estimates = fit.decomposition && createErrorEstimator(fit.decomposition)(overlaps.rows);
  computeErrorFloors(fit.spectrum, overlaps.rows).forEach((floor, j) => {
    const { total, outOfSubspace } = computeDirectionErrors(overlaps, j);
    write(j, { rescaledTotal: total, rescaledOutOfSubspace: outOfSubspace, rescaledFloor: floor });
    if (corrected) write(j, { rescaledCorrectedFloor: corrected[j] });
    if (estimates) write(j, { rescaledEstimatedError: estimates[j].estimatedError });
  });
}

function addAngles(samples: Samples, settings: SimulationSettings): void {
  for (const error of listErrorMeasures(settings)) {
    for (let j = 0; j < getFittedCount(settings); j++)
      samplesOf(samples, getAngleMeasure(error), j).set(samplesOf(samples, error, j).map(convertToAngleDeg));
  }
}
