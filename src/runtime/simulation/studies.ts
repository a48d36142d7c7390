// Jobs that build on the Monte Carlo. All but the dial run a sequence of simulations.
import { deviation, groups, mean, sum, transpose } from 'd3-array';
import { Refusal } from '../../common/finding.ts';
import type { Dial } from '../../engine/simulation/dial.ts';
import {
  applyPaperModel,
  compareWithPublished,
  PUBLISHED_VALUES,
  type PublishedTable,
} from '../../engine/simulation/published.ts';
import {
  findNextDateCount,
  type HistoryNeeded,
  type LoadingSpread,
} from '../../engine/simulation/studies.ts';
import type { CellSummary, Estimate } from '../../engine/simulation/summary.ts';
import { resolveSettings } from '../../settings/schema.ts';
import {
  findConflict,
  simulationSettings,
  type SimulationInput,
  type SimulationSettings,
} from '../../settings/simulation.ts';
import {
  countIdentifiable,
  getFittedCount,
  listCells,
  NO_OPTIONAL_MEASURES,
  SIMULATION_LIMITS,
} from '../../settings/simulation-design.ts';
import { STRESSES } from '../../settings/simulation-stresses.ts';
import {
  dialSettings,
  historySettings,
  spreadSettings,
  type DialInput,
  type HistoryInput,
  type SpreadInput,
} from '../../settings/simulation-studies.ts';
import type { JobContext, Progress } from '../pool.ts';
import { runSimulation, type Simulation } from './simulate.ts';

/** The denominator of the progress that the history search reports. */
const EXPECTED_TRIAL_COUNT = 7;

export interface StressComparison {
  /** Keyed by `Stress.key`, and "none" for the baseline. Stresses that conflict with the settings are omitted. */
  cells: Record<string, CellSummary>;
  elapsedMs: number;
}

/** Compares every published value with a simulation of the paper's model. `input` sets paths, seed, loadings and solver. */
export async function runPublished(
  input: SimulationInput,
  context: JobContext<PublishedTable>,
): Promise<PublishedTable> {
  const settings = applyPaperModel(resolveSettings(simulationSettings, input));
  const runs = groups(PUBLISHED_VALUES, ({ assets }) => assets).map(([assets, values]) => {
    const dates = values.map((value) => value.dates);
    return { sizes: { assets: [assets], dates }, cost: assets * Math.max(...dates) };
  });
  const totalCost = sum(runs, ({ cost }) => cost);
  let table: PublishedTable = { figures: [], cells: [], elapsedMs: 0 };
  let finishedCost = 0;
  const appendRun = (run: Simulation): PublishedTable => {
    const cells = [...table.cells, ...run.cells];
    return { figures: compareWithPublished(cells), cells, elapsedMs: table.elapsedMs + run.elapsedMs };
  };
  for (const { sizes, cost } of runs) {
    const stepContext = createStepContext(context, finishedCost, cost, totalCost, 'published figures');
    if (context.onPartial) stepContext.onPartial = (partial) => context.onPartial?.(appendRun(partial));
    table = appendRun(await runSimulation({ ...settings, ...NO_OPTIONAL_MEASURES, ...sizes }, stepContext));
    finishedCost += cost;
  }
  return table;
}

/** Finds the date count at which a direction's mean angle falls below `angle`, at the first cell's p. */
export async function runHistoryNeeded(
  input: SimulationInput,
  options: HistoryInput,
  context: JobContext<HistoryNeeded>,
): Promise<HistoryNeeded> {
  const settings = resolveSettings(simulationSettings, input);
  const { direction, angle } = resolveSettings(historySettings, options);
  requireDirection(direction, countIdentifiable(settings));
  const [{ assets, dates: first }] = listCells(settings);
  const minDateCount = Math.max(settings.factors, getFittedCount(settings)) + 2;
  const maxDateCount =
    settings.solver === 'jacobi' && assets > SIMULATION_LIMITS.denseOrder
      ? SIMULATION_LIMITS.denseOrder
      : SIMULATION_LIMITS.dates;

  return searchHistory(
    { direction, angle, assets, paths: settings.paths },
    { first, min: minDateCount, max: maxDateCount },
    async (dateCount, step) => {
      const model = { ...settings, ...NO_OPTIONAL_MEASURES, assets: [assets], dates: [dateCount] };
      return (await runSimulation(model, step)).cells[0].factors;
    },
    context,
  );
}

export function requireDirection(direction: number, directionCount: number): void {
  if (direction <= directionCount) return;
  throw new Refusal({
    code: 'no-such-direction',
    message: `"direction" must be at most k = ${directionCount}, not ${direction}.`,
    remedy: 'Lower "direction", or use more factors.',
  });
}

/** Brackets the date count at which the mean angle that `measureAngles` gives falls below `search.angle`. */
export async function searchHistory(
  search: Pick<HistoryNeeded, 'direction' | 'angle' | 'assets' | 'paths'>,
  { first, min, max }: { first: number; min: number; max: number },
  measureAngles: (
    dateCount: number,
    step: Omit<JobContext, 'onPartial'>,
  ) => Promise<{ angleDeg: Estimate }[]>,
  context: JobContext<HistoryNeeded>,
): Promise<HistoryNeeded> {
  const { direction, angle } = search;
  const startTime = performance.now();
  let result: HistoryNeeded = { ...search, dates: null, se: null, points: [], elapsedMs: 0 };
  let dateCount: number | undefined = first;
  while (dateCount !== undefined) {
    const trialIndex = result.points.length;
    const trialCount = Math.max(EXPECTED_TRIAL_COUNT, trialIndex + 2);
    const step = createStepContext(context, trialIndex, 1, trialCount, 'lengths');
    const point = {
      dates: dateCount,
      angleDeg: (await measureAngles(dateCount, step))[direction - 1].angleDeg,
    };
    const points = [...result.points, point].sort((a, b) => a.dates - b.dates);
    result = { ...result, points, elapsedMs: performance.now() - startTime };
    context.onPartial?.(result);
    dateCount = findNextDateCount(points, angle, min, max);
  }

  const upper = result.points.find(({ angleDeg }) => angleDeg.mean < angle);
  if (!upper) return result;
  // Angles fall about as 1/√n, so the relative error in n is twice that in the angle.
  const { mean, se } = upper.angleDeg;
  return { ...result, dates: upper.dates, se: se === null ? null : (2 * upper.dates * se) / mean };
}

/** Theorem 3 on one path of the first cell. */
export async function runDial(
  input: SimulationInput,
  options: DialInput,
  { pool, signal }: JobContext,
): Promise<Dial> {
  const { path, plane } = resolveSettings(dialSettings, options);
  return pool.run('simulation.sweepDial', [resolveSettings(simulationSettings, input), path, plane], signal);
}

/** The first cell's mean angles under several fixed draws of loadings, all with the same factor and specific returns. */
export async function runLoadingSpread(
  input: SimulationInput,
  options: SpreadInput,
  context: JobContext<LoadingSpread>,
): Promise<LoadingSpread> {
  const settings = resolveSettings(simulationSettings, input);
  const { draws } = resolveSettings(spreadSettings, options);
  const [cell] = listCells(settings);
  const model = { ...settings, ...NO_OPTIONAL_MEASURES, assets: [cell.assets], dates: [cell.dates] };

  const { paths } = settings;
  let spread: LoadingSpread = { ...cell, paths, angles: [], factors: [], elapsedMs: 0 };
  for (let draw = 0; draw < draws; draw++) {
    const { cells, elapsedMs } = await runSimulation(
      { ...model, loadings: 'fixed', loadingsDraw: draw },
      createStepContext(context, draw * paths, paths, draws * paths, 'paths'),
    );
    const angles = [...spread.angles, cells[0].factors.map(({ angleDeg }) => angleDeg.mean)];
    const factors = transpose<number>(angles).map((values) => ({
      mean: mean(values) as number,
      deviation: deviation(values) ?? null,
    }));
    spread = { ...spread, angles, factors, elapsedMs: spread.elapsedMs + elapsedMs };
    context.onPartial?.(spread);
  }
  return spread;
}

/** Simulates `baseline`, and then `baseline` with each stress alone. */
export async function runStressComparison(
  baseline: SimulationSettings,
  context: JobContext<StressComparison>,
): Promise<StressComparison> {
  const { paths } = baseline;
  const cases = [{ key: 'none', settings: baseline }];
  for (const { key, getEnabledSettings } of STRESSES) {
    const settings = { ...baseline, ...getEnabledSettings(baseline) };
    if (!findConflict(settings)) cases.push({ key, settings });
  }
  let result: StressComparison = { cells: {}, elapsedMs: 0 };
  for (const [index, { key, settings }] of cases.entries()) {
    const stepContext = createStepContext(context, index * paths, paths, cases.length * paths, 'paths');
    const { cells, elapsedMs } = await runSimulation(settings, stepContext);
    result = { cells: { ...result.cells, [key]: cells[0] }, elapsedMs: result.elapsedMs + elapsedMs };
    context.onPartial?.(result);
  }
  return result;
}

/** The context for one step, whose progress covers `size` units from `offset`, out of the study's `total`. */
function createStepContext(
  { pool, signal, onProgress }: Omit<JobContext, 'onPartial'>,
  offset: number,
  size: number,
  total: number,
  stage: string,
): JobContext<Simulation> {
  const onStepProgress = (step: Progress): void =>
    onProgress?.({ done: offset + (size * step.done) / step.total, total, stage });
  return { pool, signal, onProgress: onStepProgress };
}
