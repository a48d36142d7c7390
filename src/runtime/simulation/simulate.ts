import { max, sum } from 'd3-array';
import { clamp } from 'es-toolkit';
import type { Finding } from '../../common/finding.ts';
import { createSampleLayout } from '../../engine/simulation/samples.ts';
import { summariseCell, type SimulationSummary } from '../../engine/simulation/summary.ts';
import { copyInto, createMatrix, viewColumns } from '../../linalg/matrix.ts';
import { collectSimulationFindings } from '../../presentation/simulation/headline.ts';
import { resolveSettings } from '../../settings/schema.ts';
import {
  simulationSettings,
  type SimulationInput,
  type SimulationSettings,
} from '../../settings/simulation.ts';
import { listCells } from '../../settings/simulation-design.ts';
import { listViolatedAssumptions } from '../../settings/simulation-stresses.ts';
import type { JobContext } from '../pool.ts';
import { createThrottle } from '../scheduler.ts';

export interface Simulation extends SimulationSummary {
  findings: Finding[];
  elapsedMs: number;
}

const FRAME_MS = 16;

/** Long enough to amortise a message's round trip, short enough to stream and to cancel. */
const BATCH_MS = { min: 8, max: 100 };

/** The Monte Carlo. A partial result equals the final result of a run with that many paths. */
export async function runSimulation(
  input: SimulationInput,
  { pool, signal, onProgress, onPartial }: JobContext<Simulation>,
): Promise<Simulation> {
  const settings = resolveSettings(simulationSettings, input);
  await pool.prepare('simulation');
  const start = performance.now();
  const cells = listCells(settings);
  const layout = createSampleLayout(settings);
  const tables = cells.map(() => createMatrix(layout.columns, settings.paths));
  let strengths: number[] = [];

  const createResult = (pathCount: number): Simulation => {
    const samples = tables.map((table) => ({ layout, table: viewColumns(table, 0, pathCount) }));
    return {
      settings,
      cells: cells.map((cell, i) => summariseCell(cell, samples[i], settings)),
      samples,
      theoremsApply: listViolatedAssumptions(settings).length === 0,
      findings: collectSimulationFindings(settings, strengths),
      elapsedMs: performance.now() - start,
    };
  };

  const batches = planBatches(settings, pool.size, !!onPartial);
  const finishedBatches = new Map<number, number>();
  let done = 0;
  const emitPartial = createThrottle(onPartial, FRAME_MS);
  await pool.map(
    'simulation.simulatePaths',
    batches.map(([first, count]) => [settings, first, count] as [SimulationSettings, number, number]),
    {
      signal,
      onResult(batch, index) {
        const [first, count] = batches[index];
        batch.tables.forEach((table, i) => copyInto(viewColumns(tables[i], first, first + count), table));
        ({ strengths } = batch);
        finishedBatches.set(first, count);
        // Only a contiguous prefix of the paths is reported, so partial results do not depend on scheduling.
        for (let size; (size = finishedBatches.get(done));) done += size;
        onProgress?.({ done, total: settings.paths, stage: 'paths' });
        if (done > 0 && done < settings.paths) emitPartial(() => createResult(done));
      },
    },
  );
  return createResult(settings.paths);
}

/**
 * Splits a run into [first path, count] pairs. The last batches are small, so that workers finish together.
 * If `isStreaming`, so are the first, for an early partial result.
 */
function planBatches(
  settings: SimulationSettings,
  workerCount: number,
  isStreaming: boolean,
): [number, number][] {
  const pathMs = estimatePathMs(settings);
  const batches: [number, number][] = [];
  for (let first = 0; first < settings.paths;) {
    const remaining = settings.paths - first;
    const ms = Math.min(isStreaming ? first / 4 : Infinity, remaining / workerCount / 2) * pathMs;
    const count = Math.min(remaining, Math.ceil(clamp(ms, BATCH_MS.min, BATCH_MS.max) / pathMs));
    batches.push([first, count]);
    first += count;
  }
  return batches;
}

/** Accurate to a factor of about 3 on a laptop, which suffices for batching. */
function estimatePathMs(settings: SimulationSettings): number {
  const cells = listCells(settings);
  const drawCost =
    max(cells, ({ assets, dates }) => assets * dates * (2 + Math.min(assets, dates) / 25)) ?? 0;
  const solveCount = settings.rescaled ? 12 : 1;
  const solveCost = sum(cells, ({ assets, dates }) => {
    const side = settings.rescaled ? dates : Math.min(assets, dates);
    const perEntry = settings.solver === 'jacobi' ? 3 * side : settings.corrected ? 20 + side / 10 : 8;
    const heldOutCost = settings.crossValidated ? side * side * (100 + side) : 0;
    return (
      30_000 + solveCount * side * side * perEntry + heldOutCost + (settings.costs ? 3 * assets * dates : 0)
    );
  });
  return (drawCost + solveCost) / 1e6;
}
