import type { Dial } from '../engine/simulation/dial.ts';
import type { PublishedTable } from '../engine/simulation/published.ts';
import type { HistoryNeeded, LoadingSpread } from '../engine/simulation/studies.ts';
import { runSimulation, type Simulation } from '../runtime/simulation/simulate.ts';
import { runDial, runHistoryNeeded, runLoadingSpread, runPublished } from '../runtime/simulation/studies.ts';
import type { SimulationInput } from '../settings/simulation.ts';
import type { DialInput, HistoryInput, SpreadInput } from '../settings/simulation-studies.ts';
import { withWorkers, type RunOptions } from './run.ts';

/** The Monte Carlo, on every pairing of `assets` and `dates`. */
export function simulate(
  settings: SimulationInput = {},
  options: RunOptions<Simulation> = {},
): Promise<Simulation> {
  return withWorkers(options, (context) => runSimulation(settings, context));
}

/** Every published figure beside the simulated one. */
export function simulatePublished(
  settings: SimulationInput = {},
  options: RunOptions<PublishedTable> = {},
): Promise<PublishedTable> {
  return withWorkers(options, (context) => runPublished(settings, context));
}

/** The date count at which the mean angle of `direction` falls below `angle`. */
export function simulateHistory(
  { direction, angle, ...settings }: SimulationInput & HistoryInput = {},
  options: RunOptions<HistoryNeeded> = {},
): Promise<HistoryNeeded> {
  return withWorkers(options, (context) => runHistoryNeeded(settings, { direction, angle }, context));
}

/** Theorem 3: one path's errors as the true directions rotate while the data stay fixed. */
export function simulateDial(
  { path, plane, ...settings }: SimulationInput & DialInput = {},
  options: RunOptions = {},
): Promise<Dial> {
  return withWorkers(options, (context) => runDial(settings, { path, plane }, context));
}

/** The mean angles under each of several fixed draws of loadings. */
export function simulateSpread(
  { draws, ...settings }: SimulationInput & SpreadInput = {},
  options: RunOptions<LoadingSpread> = {},
): Promise<LoadingSpread> {
  return withWorkers(options, (context) => runLoadingSpread(settings, { draws }, context));
}
