import * as z from 'zod';
import { solverSetting } from './schema.ts';

export const MIN_WINDOW_LENGTH = 3;
const MAX_WINDOW_LENGTH = 2520;
export const MAX_DIAGNOSED_FACTOR_COUNT = 20;

const MAX_POOL_LENGTH = 5040;
const MIN_PATH_COUNT = 100;

const windowLengthSchema = z.int().min(MIN_WINDOW_LENGTH).max(MAX_WINDOW_LENGTH);

const fitFields = {
  factors: z
    .int()
    .min(1)
    .max(MAX_DIAGNOSED_FACTOR_COUNT)
    .default(3)
    .meta({ title: 'Factors', description: 'k, the number of factors' }),
  demean: z.boolean().default(false).meta({
    title: 'Demean',
    description: "Subtract each security's mean return over the window",
  }),
  standardize: z.boolean().default(false).meta({
    title: 'Standardise',
    description: 'Divide each security by its root mean square in the window: correlation PCA',
  }),
  excess: z.boolean().default(false).meta({
    title: 'Excess returns',
    description: 'Subtract the risk-free series, which must be loaded with the data, from every return',
  }),
  screens: z.boolean().default(true).meta({
    title: 'Screen securities',
    description: 'Leave out securities that are frozen, or move by a factor of five, in the window',
  }),
  top: z.int().min(2).max(1_000_000).optional().meta({
    title: 'Largest in the universe',
    description: "Use only this many of the universe's largest securities, as of the window's end",
  }),
  commonOnly: z.boolean().default(true).meta({
    title: 'Common stocks only',
    description: 'Keep ADRs, funds and warrants out of those largest securities',
  }),
  solver: solverSetting,
};

/** Which returns are decomposed, and how. */
export const windowSettings = z.strictObject({
  window: windowLengthSchema.optional().meta({
    title: 'Window',
    description: 'n, the returns in the window: 63 daily, 52 weekly or 36 monthly unless given',
  }),
  end: z.iso.date().optional().meta({
    title: 'End date',
    description: 'The window ends on or just before this date: the last one unless given',
  }),
  ...fitFields,
});

const pathCountSchema = z.int().max(10_000);

export const diagnosisSettings = windowSettings.extend({
  paths: pathCountSchema
    .min(0)
    .refine(
      (paths) => paths === 0 || paths >= MIN_PATH_COUNT,
      `Resampling needs at least ${MIN_PATH_COUNT} paths; 0 leaves it out.`,
    )
    .default(200)
    .meta({
      title: 'Resampled windows',
      description: "Windows drawn from the data's own history; 0 leaves resampling out",
    }),
  poolDates: z.int().min(12).max(MAX_POOL_LENGTH).default(1260).meta({
    title: 'Pool of dates',
    description: "The most returns, up to the window's end, from which resampling draws",
  }),
  seed: z
    .int()
    .min(0)
    .max(0xffff_ffff)
    .default(1)
    .meta({ title: 'Seed', description: 'Seeds the resampling' }),
});

export const resamplingSettings = diagnosisSettings.extend({
  paths: pathCountSchema
    .min(MIN_PATH_COUNT)
    .default(200)
    .meta({ title: 'Resampled windows', description: 'Windows drawn at each length' }),
  windows: z.array(windowLengthSchema).min(1).max(8).optional().meta({
    title: 'Lengths',
    description: "Window lengths to resample: the window's own and those of a rolling study unless given",
  }),
});

export const componentSettings = windowSettings.extend({
  apc: z
    .enum(['plain', 'weighted', 'unbalanced'])
    .default('plain')
    .meta({
      title: 'Estimator',
      description:
        'Asymptotic principal components: weighted divides each security by its specific volatility; ' +
        'unbalanced also takes securities with gaps',
    }),
});

export const rollingSettings = z.strictObject({
  windows: z.array(windowLengthSchema).min(1).max(8).optional().meta({
    title: 'Windows',
    description: 'Window lengths of a rolling study: 21,63,126,252 for daily data unless given',
  }),
  step: z.enum(['daily', 'weekly', 'monthly', 'quarterly']).default('monthly').meta({
    title: 'Step',
    description: 'A rolling study ends a window on the last date of each such period',
  }),
  from: z.iso.date().optional().meta({ title: 'From', description: 'The earliest end of a rolling window' }),
  to: z.iso.date().optional().meta({ title: 'To', description: 'The latest end of a rolling window' }),
  ...fitFields,
});

export type WindowSettings = z.output<typeof windowSettings>;
export type FitSettings = Pick<WindowSettings, keyof typeof fitFields>;
export type DiagnosisSettings = z.output<typeof diagnosisSettings>;
export type ComponentSettings = z.output<typeof componentSettings>;
export type RollingSettings = z.output<typeof rollingSettings>;

export type DiagnosisInput = z.input<typeof diagnosisSettings>;
export type ComponentInput = z.input<typeof componentSettings>;
export type ResamplingInput = z.input<typeof resamplingSettings>;
export type RollingInput = z.input<typeof rollingSettings>;
export type WindowInput = z.input<typeof windowSettings>;
