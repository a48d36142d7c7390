import { simulatePaths } from '../../src/engine/simulation/paths.ts';
import { createSampleLayout } from '../../src/engine/simulation/samples.ts';
import { summariseCell } from '../../src/engine/simulation/summary.ts';
import { resolveSettings } from '../../src/settings/schema.ts';
import { simulationSettings } from '../../src/settings/simulation.ts';
import { listCells } from '../../src/settings/simulation-design.ts';
import reference from '../fixtures/monte-carlo.json';

export const referenceCells = reference.cells;

export const resolveSimulationSettings = (input) => resolveSettings(simulationSettings, input);

/** Runs on the calling thread. Returns each cell's summary with its samples. */
export function simulateInProcess(input) {
  const settings = resolveSimulationSettings(input);
  const { tables } = simulatePaths(settings, 0, settings.paths);
  return listCells(settings).map((cell, i) => {
    const samples = { layout: createSampleLayout(settings), table: tables[i] };
    return { ...summariseCell(cell, samples, settings), samples };
  });
}

/** The measures of a cell that are more than 4.5 combined standard errors from NumPy's. */
export function findReferenceMismatches(expected, cell) {
  return expected.factors.flatMap((measures, j) =>
    Object.entries(measures)
      .map(([name, { mean, se }]) => {
        const actual = cell.factors[j][name];
        return { factor: j + 1, name, score: (actual.mean - mean) / Math.hypot(se, actual.se) };
      })
      .filter(({ score }) => !(Math.abs(score) <= 4.5)),
  );
}
