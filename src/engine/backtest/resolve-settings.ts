import {
  backtestSettings,
  type BacktestInput,
  type BacktestSettings,
  type ModelName,
} from '../../settings/backtest.ts';
import { DEFAULT_WINDOWS } from '../../settings/default-windows.ts';
import { resolveSettings } from '../../settings/schema.ts';
import { detectFrequency, getPeriodsPerYear } from '../panel/calendar.ts';
import type { Panel } from '../panel/panel.ts';
import type { CustomModel } from '../risk/risk-model.ts';

type DerivedKey = 'window' | 'anchor' | 'costBps' | 'haircut' | 'periodsPerYear' | 'halfLife' | 'block';

/** Settings with the preset and the panel's own defaults filled in. Passing them back as input repeats the run. */
export type ResolvedBacktestSettings = BacktestSettings & Required<Pick<BacktestSettings, DerivedKey>>;

/** One of the portfolios that a backtest runs side by side. */
export interface Variant {
  /** `custom` is a caller's risk model, and `weights` a file of dated weights. */
  model: ModelName | 'custom' | 'weights';
  window: number;
  /** Present only if the backtest compares several factor counts and the model depends on the count. */
  factors?: number;
  /** The name of the custom model, or of the weights file. */
  name?: string;
}

export interface VariantOptions extends Pick<
  ResolvedBacktestSettings,
  'model' | 'window' | 'factors' | 'factorRule'
> {
  /** Functions cannot be sent to a worker, so tasks with these options must run on the calling thread. */
  customModels?: CustomModel[];
}

const MODELS_WITHOUT_FACTOR_COUNT: Variant['model'][] = ['ledoit-wolf', 'james-stein-long', 'equal-weight'];

export const REVIEW_PRESET = { minAssets: 500, from: '2020-01-01', to: '2024-07-01', maxMissing: 0 };

/** Validates `input` and fills in the constant defaults: nothing from the preset or the data. */
export function parseBacktestInput(input: BacktestInput = {}): BacktestSettings {
  const wrapInArray = (value: unknown): unknown => (value === undefined ? value : [value].flat());
  return resolveSettings(backtestSettings, {
    ...input,
    model: wrapInArray(input.model),
    window: wrapInArray(input.window),
  });
}

export function resolveBacktestSettings(
  panel: Pick<Panel, 'dates' | 'kind'>,
  input: BacktestInput = {},
): ResolvedBacktestSettings {
  const given = parseBacktestInput(input);
  const defaults = DEFAULT_WINDOWS[detectFrequency(panel.dates)];
  const preset = given.preset === 'review' ? REVIEW_PRESET : undefined;
  return {
    ...given,
    model: [...new Set(given.model)],
    window: [...new Set(given.window ?? [defaults.window])],
    anchor: given.anchor ?? defaults.anchor,
    from: given.from ?? preset?.from,
    to: given.to ?? preset?.to,
    minAssets: given.minAssets ?? preset?.minAssets,
    costBps: given.costBps ?? (panel.kind === 'returns' ? 1 : 0),
    haircut: given.haircut ?? 0,
    periodsPerYear: given.periodsPerYear ?? getPeriodsPerYear(panel.dates),
    halfLife: given.halfLife ?? defaults.window,
    block: given.block ?? defaults.block,
    // Returns carry no share prices to round to or to charge by.
    ...(panel.kind === 'returns' && { fractional: true, commission: 0, minCommission: 0 }),
  };
}

/** Ordered by window, then by factor count, then by model, with the custom models first. */
export function listVariants(options: VariantOptions): Variant[] {
  const counts = listFactorCounts(options);
  const models = [
    ...(options.customModels ?? []).map(({ name }) => ({ model: 'custom' as const, name })),
    ...options.model.map((model) => ({ model })),
  ];
  return options.window.flatMap((window) =>
    counts.flatMap((factors, countIndex) =>
      models.flatMap((entry): Variant[] => {
        if (counts.length > 1 && !MODELS_WITHOUT_FACTOR_COUNT.includes(entry.model))
          return [{ ...entry, window, factors }];
        return countIndex === 0 ? [{ ...entry, window }] : [];
      }),
    ),
  );
}

/** Onatski's rule replaces `factors`, so under it there is nothing to compare. */
export function listFactorCounts({
  factors,
  factorRule,
}: Pick<VariantOptions, 'factors' | 'factorRule'>): number[] {
  return [factors].flat().slice(0, factorRule === 'fixed' ? undefined : 1);
}

/** `options` narrowed so that `listVariants` gives only the model, window and factor count of `variant`. */
export function selectVariant<Options extends VariantOptions>(options: Options, variant: Variant): Options {
  return {
    ...options,
    model: options.model.filter((model) => model === variant.model),
    customModels: options.customModels?.filter(
      ({ name }) => variant.model === 'custom' && name === variant.name,
    ),
    window: [variant.window],
    factors: variant.factors ?? listFactorCounts(options)[0],
  };
}

/** The minimum number of assets whose capped weights can sum to one. */
export function getMinAssetCountForCap(cap: number): number {
  return Math.ceil(1 / cap - 1e-9);
}
