import * as z from 'zod';
import { resolveSettings } from './schema.ts';

const createNameSchema = (title: string, description: string): z.ZodOptional<z.ZodString> =>
  z.string().min(1).optional().meta({ title, description });

const values = z.enum(['auto', 'prices', 'returns', 'percent', 'log', 'gross']).default('auto');
const decimal = z.enum(['auto', 'point', 'comma']).default('auto');
const encoding = z
  .enum([
    'utf-8',
    'windows-1252',
    'windows-1250',
    'windows-1251',
    'utf-16le',
    'utf-16be',
    'gb18030',
    'big5',
    'shift_jis',
    'euc-kr',
  ])
  .default('utf-8');
const dateOrder = z.enum(['auto', 'day-first', 'month-first', 'year-first', 'minguo']).default('auto');

export const MAX_MISSING_LIMIT = 0.5;
const MAX_MISSING_ERROR = `must be auto or a fraction from 0 to ${MAX_MISSING_LIMIT}`;

/** How files are read and screened. `auto` detects the value from the file, and throws if that is ambiguous. */
export const importSettings = z.strictObject({
  layout: z.enum(['auto', 'wide', 'across', 'long', 'single']).default('auto').meta({
    title: 'Layout',
    description:
      'wide: a column per security; across: a row per security; long: a row per value; single: a table per security',
  }),
  values: values.meta({
    title: 'Values',
    description: 'Closes, or returns: decimal (0.012), percent (1.2), log, or gross (1.012)',
  }),
  valueColumn: createNameSchema('Value column', 'The column, or field, that holds the closes or returns'),
  idColumn: createNameSchema('Identifier column', 'The column that names the security, in a long file'),
  dateColumn: createNameSchema('Date column', 'The column that holds the dates'),
  dateOrder: dateOrder.meta({
    title: 'Date order',
    description: 'How to read a date such as 03/04/2021; minguo is year first, with year 1 in 1912',
  }),
  fileDateOrders: z
    .array(
      z
        .string()
        .regex(/.=(day-first|month-first|year-first|minguo)$/, 'must be FILE=ORDER, such as a.csv=day-first'),
    )
    .default([])
    .meta({
      title: 'Date order of single files',
      description: 'The date order of one file among several, each as FILE=day-first or FILE=month-first',
    }),
  adjustmentColumns: z.enum(['auto', 'apply', 'ignore']).default('auto').meta({
    title: 'Adjustment columns',
    description:
      'Whether the file’s own adjustment factors, split ratios and payouts are applied to its closes',
  }),
  decimal: decimal.meta({ title: 'Decimal mark', description: 'How to read a number such as 1,234' }),
  timeZone: createNameSchema(
    'Time zone',
    'The exchange’s zone, such as Asia/Tokyo, for times written in another',
  ),
  duplicates: z.enum(['ask', 'first', 'last']).default('ask').meta({
    title: 'Conflicting duplicates',
    description: 'Which value to keep when a security has two on one date',
  }),
  badCells: z.enum(['ask', 'missing']).default('ask').meta({
    title: 'Unreadable cells',
    description: 'Stop at a cell that is no number or date, or count it as missing',
  }),
  sheet: createNameSchema('Sheet', 'The sheet of a workbook to read, or * for all of them'),
  encoding: encoding.meta({ title: 'Text encoding', description: 'How the text was saved' }),
  tradingDays: z.boolean().default(true).meta({
    title: 'Drop false trading days',
    description: 'Drop rows on which most securities have no value, or repeat the last one',
  }),
  maxMissing: z
    .union(
      [z.literal('auto'), z.number().min(0, MAX_MISSING_ERROR).max(MAX_MISSING_LIMIT, MAX_MISSING_ERROR)],
      MAX_MISSING_ERROR,
    )
    .default('auto')
    .meta({
      // Flags and controls parse it as a number, and pass other text through.
      type: 'number',
      title: 'Missing rows allowed',
      description:
        'The fraction of a window’s rows that a security may lack, its last close being carried across them; auto decides from the panel’s gaps',
    }),
  trimPadding: z.boolean().default(true).meta({
    title: 'End padded series',
    description: 'End a series where it starts to repeat its last close until the end',
  }),
  keepSeries: z.array(z.string()).default([]).meta({
    title: 'Series to keep',
    description: 'Columns to keep as securities although they look like rates or factors',
  }),
  badTicks: z.boolean().default(true).meta({
    title: 'Remove bad ticks',
    description: 'Remove closes that jump and come straight back',
  }),
  adjustSplits: z.boolean().optional().meta({
    title: 'Adjust splits',
    description:
      'Adjust splits. On: every possible one. Off: none, nor unit changes or small bad ticks. Default: those with strong evidence',
  }),
  notSplits: z.array(z.string()).default([]).meta({
    title: 'Real moves',
    description:
      'Splits, unit changes, bad ticks and jumps to leave as they are, each as TICKER or TICKER@DATE',
  }),
  repairMoves: z.array(z.string()).default([]).meta({
    title: 'Moves to repair',
    description: 'Moves to take out as splits or data errors, each as TICKER@DATE',
  }),
  ownUniverse: z.boolean().default(false).meta({
    title: 'Universe from the same file',
    description: 'Take the universe from the price file’s own market caps and share codes, as in CRSP',
  }),
  bundledUniverse: z.boolean().default(true).meta({
    title: 'Universe that came with the prices',
    description: 'Use a table of members that is found among the price files as the universe',
  }),
  benchmarkColumn: createNameSchema(
    'Benchmark column',
    'The column, or security, of the benchmark file to use',
  ),
  benchmarkValues: values.meta({
    title: 'Benchmark values',
    description: 'Whether the benchmark file holds levels, decimal returns or percent returns',
  }),
  riskFreeColumn: createNameSchema('Risk-free column', 'The column of the risk-free file to use'),
  riskFreeUnit: z
    .enum(['auto', 'annual-percent', 'annual-decimal', 'percent', 'decimal', 'prices'])
    .default('auto')
    .meta({
      title: 'Risk-free unit',
      description: 'A yield a year, a return for each row, or the level of a cash index',
    }),
  sideDecimal: decimal.meta({
    title: 'Decimal mark of side files',
    description: 'The decimal mark of the universe, benchmark and risk-free files',
  }),
  sideEncoding: encoding.meta({
    title: 'Text encoding of side files',
    description: 'How the universe, benchmark and risk-free files were saved',
  }),
  sideSheet: createNameSchema('Sheet of side files', 'The sheet to read in a side file’s workbook'),
  sideDateOrder: dateOrder.meta({
    title: 'Date order of side files',
    description: 'The date order of the universe, benchmark and risk-free files',
  }),
});

export type ImportSettings = z.output<typeof importSettings>;
export type ImportInput = z.input<typeof importSettings>;

/** The settings that act on the parsed panel, as opposed to those that say how to parse the files. */
export const SCREEN_SETTING_KEYS = [
  'tradingDays',
  'maxMissing',
  'trimPadding',
  'keepSeries',
  'badTicks',
  'adjustSplits',
  'notSplits',
  'repairMoves',
] as const satisfies (keyof ImportSettings)[];

/** The settings that differ from the defaults. */
export function pickNonDefaultSettings(settings: ImportSettings): ImportInput {
  const defaults: Record<string, unknown> = resolveSettings(importSettings);
  return Object.fromEntries(
    Object.entries(settings).filter(
      ([key, value]) => JSON.stringify(value) !== JSON.stringify(defaults[key]),
    ),
  );
}

export const weightsSettings = z.strictObject({
  weightsColumn: createNameSchema(
    'Column of weights',
    'The heading, or the number, of the column that holds the portfolio’s weights',
  ),
  weightsCash: z.enum(['auto', 'cash', 'security']).default('auto').meta({
    title: 'A row named as cash is',
    description: 'Whether a row such as CASH or USD is cash, or the security with that ticker',
  }),
  weightsUnit: z.enum(['auto', 'fractions', 'percent', 'amounts', 'shares']).default('auto').meta({
    title: 'Weights are',
    description:
      'Fractions (0.05), percent (5), amounts of money, which are divided by their sum, or share counts',
  }),
  weightsDecimal: importSettings.shape.decimal.meta({
    title: 'Decimal mark',
    description: 'The decimal mark of the weights',
  }),
  weightsEncoding: importSettings.shape.encoding.meta({
    title: 'Text encoding',
    description: 'How the file of weights was saved',
  }),
});

const createBenchmarkField = <Field extends z.ZodType>(field: Field, flag: string): Field =>
  field.meta({ ...field.meta(), description: `As --${flag}, for the benchmark’s file` });

/** `weightsSettings` under other names, for a command that also reads a benchmark's weights. */
export const benchmarkWeightsSettings = z.strictObject({
  benchmarkWeightsColumn: createBenchmarkField(weightsSettings.shape.weightsColumn, 'weights-column'),
  benchmarkWeightsCash: createBenchmarkField(weightsSettings.shape.weightsCash, 'weights-cash'),
  benchmarkWeightsUnit: createBenchmarkField(weightsSettings.shape.weightsUnit, 'weights-unit'),
  benchmarkWeightsDecimal: createBenchmarkField(weightsSettings.shape.weightsDecimal, 'weights-decimal'),
  benchmarkWeightsEncoding: createBenchmarkField(weightsSettings.shape.weightsEncoding, 'weights-encoding'),
});

export type WeightsSettings = z.output<typeof weightsSettings>;
export type WeightsInput = z.input<typeof weightsSettings>;
