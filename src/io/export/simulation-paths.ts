import { range } from 'd3-array';
import { listDirectionMeasures, listPathMeasures, samplesOf } from '../../engine/simulation/samples.ts';
import type { SimulationSummary } from '../../engine/simulation/summary.ts';
import { getFittedCount, listCells } from '../../settings/simulation-design.ts';
import { formatCsvRows } from './csv.ts';

const PATHS_PER_CHUNK = 250;

/** The per-path table as CSV, one row per cell, path and direction, in chunks that a caller can yield between. */
export function* generatePathsCsv({
  settings,
  samples,
}: Pick<SimulationSummary, 'settings' | 'samples'>): Generator<string> {
  const [perDirection, perPath] = [listDirectionMeasures(settings), listPathMeasures(settings)];
  yield formatCsvRows([['assets', 'dates', 'path', 'factor', ...perDirection, ...perPath]]);
  for (const [i, { assets, dates }] of listCells(settings).entries()) {
    const directions = range(getFittedCount(settings)).map((j) => [
      ...perDirection.map((measure) => samplesOf(samples[i], measure, j)),
      ...perPath.map((measure) => samplesOf(samples[i], measure)),
    ]);
    const pathCount = samples[i].table.columns;
    for (let first = 0; first < pathCount; first += PATHS_PER_CHUNK) {
      const rows = range(first, Math.min(first + PATHS_PER_CHUNK, pathCount)).flatMap((path) =>
        directions.map((columns, j) => [assets, dates, path + 1, j + 1, ...columns.map((row) => row[path])]),
      );
      yield formatCsvRows(rows);
    }
  }
}
