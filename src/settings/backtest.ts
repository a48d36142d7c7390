import * as z from 'zod';
import { datedWeightsSettings } from './dated-weights.ts';
import { formatDefaultWindows } from './default-windows.ts';
import { mandateFields } from './mandate.ts';
import { solverSetting } from './schema.ts';

export const MODEL_NAMES = [
  'floor-anchored',
  'pca',
  'anchored',
  'pca-long',
  'ledoit-wolf',
  'james-stein',
  'james-stein-long',
  'equal-weight',
] as const;
export type ModelName = (typeof MODEL_NAMES)[number];

const MAX_DATE_COUNT = 1260;
const windowLengthSchema = z.int().min(3).max(MAX_DATE_COUNT);

const createListSchema = (
  title: string,
  description: string,
  entrySchema = z.string().min(1),
): z.ZodDefault<z.ZodArray<z.ZodString>> => z.array(entrySchema).default([]).meta({ title, description });

export const backtestSettings = z.strictObject({
  preset: z.enum(['none', 'review']).default('none').meta({
    title: 'Preset',
    description:
      'review sets 500 securities at least, no gaps, from 2020-01-01 to 2024-07-01; your own settings win',
  }),
  model: z.array(z.enum(MODEL_NAMES)).min(1).default(['floor-anchored']).meta({
    title: 'Risk models',
    description: 'Risk models to run side by side; the first is the one reported in full',
  }),
  window: z
    .array(windowLengthSchema)
    .min(1)
    .max(6)
    .optional()
    .meta({
      title: 'Short window',
      description: `Returns in the short window; several run side by side (${formatDefaultWindows('window')})`,
    }),
  anchor: windowLengthSchema.optional().meta({
    title: 'Anchor window',
    description: `Returns in the anchor, just before the short window (${formatDefaultWindows('anchor')})`,
  }),
  factors: z
    .preprocess((value) => [value].flat(), z.array(z.int().min(1).max(50)).min(1).max(6))
    // A single count stays a number in results and saved settings.
    .transform((counts) => (new Set(counts).size === 1 ? counts[0] : [...new Set(counts)]))
    .prefault([3])
    .meta({ title: 'Factors', description: 'Number of factors, k; several run side by side' }),
  factorRule: z.enum(['fixed', 'onatski']).default('fixed').meta({
    title: 'Choice of k',
    description:
      "onatski chooses k at each rebalance from the short window's spectrum (at least 1); it does not improve risk forecasts",
  }),
  maxFactors: z.int().min(1).max(50).default(8).meta({
    title: 'Largest k',
    description: "The most factors that Onatski's rule may choose",
  }),
  cap: z.number().gt(0).max(1).default(0.1).meta({
    title: 'Weight cap',
    description: 'Largest weight in one security, as a fraction: 0.1 is 10%',
  }),
  capital: z.number().gt(0).max(1e12).default(1_000_000).meta({
    title: 'Capital',
    description: 'Initial cash',
  }),
  rebalance: z.enum(['daily', 'weekly', 'monthly', 'quarterly']).default('monthly').meta({
    title: 'Rebalance',
    description: 'Trade on the first date of each such period',
  }),
  from: z.iso.date().optional().meta({
    title: 'From',
    description: 'No rebalance before this date; earlier rows still serve as history',
  }),
  to: z.iso.date().optional().meta({ title: 'To', description: 'Last date of the run' }),
  split: z.iso.date().optional().meta({
    title: 'Split date',
    description: 'Last in-sample date; later dates are scored apart, as out-of-sample',
  }),
  minAssets: z.int().min(1).max(1_000_000).optional().meta({
    title: 'Fewest securities',
    description: 'Skip a rebalance with fewer usable securities (half of those priced, at most 500)',
  }),
  top: z.int().min(1).max(1_000_000).default(1000).meta({
    title: 'Largest in the universe',
    description: 'With a universe, how many of its largest securities are candidates',
  }),
  commonOnly: z.boolean().default(true).meta({
    title: 'Common stocks only',
    description: 'Keep ADRs, funds and warrants out of the universe',
  }),
  ...mandateFields,
  screens: z.boolean().default(true).meta({
    title: 'Window screens',
    description: 'Leave out securities with an extreme return or a frozen price in a window',
  }),
  fractional: z.boolean().default(false).meta({
    title: 'Fractional shares',
    description: 'Trade fractions of a share',
  }),
  commission: z.number().min(0).max(100).default(0.004).meta({
    title: 'Commission a share',
    description: 'Commission on each share traded',
  }),
  minCommission: z.number().min(0).max(10_000).default(1).meta({
    title: 'Least commission',
    description: 'Least commission on an order',
  }),
  maxCommission: z.number().min(0).max(0.5).default(0.01).meta({
    title: 'Most commission',
    description: "Most commission on an order, as a fraction of the order's value",
  }),
  costBps: z.number().min(0).max(1000).optional().meta({
    title: 'Proportional cost (bp)',
    description: 'Further cost in basis points of the value traded (0; 1 for a file of returns)',
  }),
  cashRate: z.number().min(-0.2).max(1).default(0).meta({
    title: 'Interest on cash',
    description: 'Yearly interest that cash earns, as a fraction',
  }),
  riskFreeRate: z.number().min(-0.2).max(1).default(0).meta({
    title: 'Risk-free rate',
    description: 'Yearly rate for Sharpe and Sortino ratios, as a fraction, when there is no risk-free file',
  }),
  periodsPerYear: z.number().min(1).max(366).optional().meta({
    title: 'Rows in a year',
    description: 'Rows in a year, for yearly figures (252, 313 or 365 daily, 52 weekly, 12 monthly)',
  }),
  settleAfter: z.int().min(0).max(MAX_DATE_COUNT).default(10).meta({
    title: 'Settle after (rows)',
    description: 'A holding with no later close becomes cash after this many rows; 0 is never',
  }),
  haircut: z.number().min(0).max(1).optional().meta({
    title: 'Delisting haircut',
    description: 'Fraction of the last close lost at every delisting (0, and the payout counts as ambiguous)',
  }),
  haircuts: createListSchema(
    'Haircut by security',
    'The haircut of single securities, each as TICKER=FRACTION; 1 is a total loss',
    z.string().regex(/^.+=(0|0?\.\d+|1(\.0+)?)$/, 'must be TICKER=FRACTION, with a fraction from 0 to 1'),
  ),
  realMoves: createListSchema(
    'Real moves',
    'Jumps, possible splits and removed ticks to count as the file has them, each as TICKER@DATE',
  ),
  falseMoves: createListSchema(
    'False moves',
    'Moves to take out of the prices, as splits or data errors, each as TICKER@DATE',
  ),
  settledJumps: createListSchema(
    'Settled jumps',
    'Jumps that are rightly settled at the previous close, each as TICKER@DATE',
  ),
  jumpFactor: z.number().min(1.5).max(1e9).default(5).meta({
    title: 'Jump factor',
    description: 'Settle a holding at its previous close if it leaps to this many times its recent high',
  }),
  jumpRows: z.int().min(0).max(MAX_DATE_COUNT).default(5).meta({
    title: 'Jump look-back (rows)',
    description: 'Rows over which that recent high is taken; 0 never settles a jump',
  }),
  listedFactor: z.number().min(2).max(1e9).default(5).meta({
    title: 'Listed move (factor)',
    description: 'List a held security that rises or falls by this factor in one row; 5 is a fall of 80%',
  }),
  varianceFloor: z.number().min(1e-12).max(1).default(1e-4).meta({
    title: 'Specific variance floor',
    description: 'Least specific variance, as a fraction of the median (in James–Stein, of its own scale)',
  }),
  zeroWeight: z.number().min(0).max(1e-4).default(1e-8).meta({
    title: 'Zero weight',
    description: 'Weights this small or smaller are zero',
  }),
  longFactors: z.int().min(1).max(50).default(15).meta({
    title: 'Factors in long James–Stein',
    description: 'Most factors in james-stein-long',
  }),
  halfLife: z
    .number()
    .min(1)
    .max(1e6)
    .optional()
    .meta({
      title: 'Half-life (rows)',
      description: `Half-life of the weights on dates in james-stein-long (${formatDefaultWindows('window')})`,
    }),
  resamples: z.int().min(100).max(100_000).default(2000).meta({
    title: 'Bootstrap resamples',
    description: 'Resamples behind the intervals for differences between runs',
  }),
  block: z
    .int()
    .min(1)
    .max(MAX_DATE_COUNT)
    .optional()
    .meta({
      title: 'Bootstrap block (rows)',
      description: `Consecutive returns in a bootstrap block (${formatDefaultWindows('block')})`,
    }),
  seed: z
    .int()
    .min(0)
    .max(0xffff_ffff)
    .default(1)
    .meta({ title: 'Seed', description: 'Seed of the bootstrap' }),
  solver: solverSetting,
  ...datedWeightsSettings.shape,
});

export type BacktestSettings = z.output<typeof backtestSettings>;

/** Settings as a caller gives them: any may be left out, and one model or window needs no list. */
export type BacktestInput = Omit<Partial<BacktestSettings>, 'model' | 'window'> & {
  model?: BacktestSettings['model'] | BacktestSettings['model'][number];
  window?: number[] | number;
};
