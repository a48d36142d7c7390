// The controls of the lesson: one schema per chapter or scene. The keys are public link keys.

import * as z from 'zod';
import { simulationSettings } from './simulation.ts';

export const SAMPLE_COUNT = 1000;
export const RANKED_QUARTER_COUNT = 100;
/** Three sweeps of three rotations reduce the off-diagonal entries to below display precision. */
export const JACOBI_ROTATION_COUNT = 9;
export const SMALL_PANEL_DATE_COUNT = 3;
/** The panel size for which the questions on sweeps are asked. */
export const REFERENCE_SIZE = { assetCount: 500, dateCount: 63 };

const SMALL_PANEL_RETURNS = [
  [1.8, -0.6, 0.9],
  [1.2, -1.1, 0.4],
  [2.4, -0.3, 1.5],
  [0.5, 1.3, -0.7],
  [1.4, 0.6, -1],
  [0.7, -1.4, 1.1],
].flat();
const { seed, specificVolatility } = simulationSettings.shape;

type FieldBuilder = (title: string, range: [number, number], initial: number) => z.ZodDefault<z.ZodNumber>;
const numberField: FieldBuilder = (title, [min, max], initial) =>
  z.number().min(min).max(max).default(initial).meta({ title });
const intField: FieldBuilder = (title, [min, max], initial) =>
  z.int().min(min).max(max).default(initial).meta({ title });
export const lessonSettings = z.strictObject({ seed });
export const sampleSettings = z.strictObject({
  days: intField('Days in a sample', [5, 100], 15),
  drawn: intField('Samples drawn before the reveal', [1, SAMPLE_COUNT], 1),
  piled: intField('Samples drawn after it', [1, SAMPLE_COUNT], SAMPLE_COUNT),
});
export const smallMatrixSettings = z.strictObject({
  returns: z
    .array(z.number().min(-50).max(50))
    .length(SMALL_PANEL_RETURNS.length)
    .default(SMALL_PANEL_RETURNS)
    .meta({ title: 'Returns' }),
  rotations: intField('Rotations', [0, JACOBI_ROTATION_COUNT], 0),
});
export const centringSettings = z.strictObject({ drift: numberField('Add to every return', [-3, 3], 0) });
export const factorRotationSettings = z.strictObject({ turn: intField('Turn the factors', [0, 180], 0) });
export const quarterSettings = z.strictObject({
  noise: numberField('Each stock’s own volatility', [0.01, 1], specificVolatility.parse(undefined)),
});
export const twoPartsSettings = z.strictObject({
  rank: intField('Quarter, by rotation', [1, RANKED_QUARTER_COUNT], 80).meta({
    description: `${RANKED_QUARTER_COUNT} simulated quarters, in order from the least rotated to the most`,
  }),
  yaw: intField('Turn', [-180, 180], -40),
  pitch: intField('Tilt', [0, 90], 30),
});
export const assetSweepSettings = z.strictObject({
  days: intField('Days', [10, 252], REFERENCE_SIZE.dateCount),
});
export const floorChapterSettings = z.strictObject({ stocks: intField('Stocks', [100, 10_000], 500) });
export const truthRotationSettings = z.strictObject({ turn: intField('Turn the truth', [0, 90], 20) });
export const crashSettings = z.strictObject({ crash: numberField('Volatility in the crash', [1, 10], 3) });
export const factorCountSettings = z.strictObject({ kept: intField('Factors kept, k', [1, 8], 6) });
export const outlierSettings = z.strictObject({
  jump: numberField('One stock’s jump, in one day', [0, 4], 1.5),
});
