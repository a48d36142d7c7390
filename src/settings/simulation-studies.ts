// Options of the studies that build on a simulation.

import * as z from 'zod';
import { boundedInt, getMaxPathCount, sizeList, type SimulationSettings } from './simulation.ts';
import { getFittedCount, PAPER_SWEEPS, SIMULATION_LIMITS } from './simulation-design.ts';

export const dialSettings = z.strictObject({
  path: boundedInt(1, SIMULATION_LIMITS.paths)
    .default(1)
    .meta({ title: 'Path', description: 'The path whose data the dial holds still' }),
  plane: z
    .array(boundedInt(1, SIMULATION_LIMITS.factors))
    .length(2)
    .optional()
    .meta({ title: 'Plane', description: 'The two factors that the dial turns (default: the last two)' }),
});

export const historySettings = z.strictObject({
  direction: boundedInt(1, SIMULATION_LIMITS.factors)
    .default(3)
    .meta({ title: 'Direction', description: 'The direction whose error should fall' }),
  angle: z
    .number()
    .gt(0)
    .lt(90)
    .default(20)
    .meta({ title: 'Target angle', description: 'The mean angle to get under, in degrees' }),
});

export const spreadSettings = z.strictObject({
  draws: boundedInt(2, 1000)
    .default(20)
    .meta({ title: 'Draws of loadings', description: 'How many fixed draws of loadings to compare' }),
});

export type DialInput = z.input<typeof dialSettings>;
export type HistoryInput = z.input<typeof historySettings>;
export type SpreadInput = z.input<typeof spreadSettings>;

export const historyViewSettings = historySettings.extend({
  paths: boundedInt(1, 10_000)
    .default(200)
    .meta({ title: 'Paths at each length', description: 'More give a closer answer, and take longer' }),
});

/** Shared by the rotation tab and the dial tab. */
export const rotationViewSettings = z.strictObject({
  plane: z
    .string()
    .regex(/^\d+-\d+$/)
    .default('2-3')
    .meta({ title: 'Directions', description: 'The two true directions whose plane is shown' }),
  turn: boundedInt(0, 90)
    .default(30)
    .meta({ title: 'Turn the truth', description: 'How far the true directions are turned in their plane' }),
  path: dialSettings.shape.path,
});

export type RotationViewSettings = z.output<typeof rotationViewSettings>;

export const sweepViewSettings = z.strictObject({
  assets: sizeList(SIMULATION_LIMITS.assets)
    .default(PAPER_SWEEPS.assets.assets)
    .meta({ title: 'Numbers of stocks' }),
  dates: sizeList(SIMULATION_LIMITS.dates)
    .default(PAPER_SWEEPS.dates.dates)
    .meta({ title: 'Numbers of days' }),
  heldAssets: boundedInt(2, SIMULATION_LIMITS.assets)
    .default(PAPER_SWEEPS.dates.assets[0])
    .meta({ title: 'Stocks as the days vary' }),
});

/** `model` at `sizes`, without the sizes that are too small for its k, and with `paths` capped at the limit. */
export function createSweepSettings(
  model: SimulationSettings,
  sizes: Partial<Pick<SimulationSettings, 'assets' | 'dates'>>,
): SimulationSettings {
  const k = Math.max(model.factors, getFittedCount(model));
  const filterAbove = (threshold: number, values: number[]): number[] =>
    values.some((value) => value > threshold) ? values.filter((value) => value > threshold) : values;
  const assets = filterAbove(k, sizes.assets ?? model.assets);
  const dates = filterAbove(k + Number(model.demean), sizes.dates ?? model.dates);
  const sweep = { ...model, assets, dates };
  return { ...sweep, paths: Math.min(model.paths, getMaxPathCount(sweep)) };
}
