import { version } from '../../../package.json';
import type { Backtest, Rebalance, Run } from '../../engine/backtest/result.ts';
import type { BacktestSettings } from '../../settings/backtest.ts';
import type { ImportInput } from '../../settings/import.ts';

export const FORMAT = 'eigenfloor-backtest';
export const FORMAT_VERSION = 2;

/** A result's JSON starts with the same fields, so either file can repeat a run. */
export interface SavedSettings {
  format: typeof FORMAT;
  formatVersion: number;
  /** The eigenfloor version that wrote the file. */
  version: string;
  data?: { name: string; hash: string; synthetic?: boolean };
  weightsFile?: Backtest['weightsFile'];
  /** The names of the run's custom models, whose functions cannot be saved. */
  customModels?: string[];
  importSettings: ImportInput;
  /** From format 2, without the defaults that depend on the data or the preset. */
  settings: BacktestSettings;
}

/** Panel indexes, which are meaningless without the panel. */
const INTERNAL_FIELDS = new Set(['row', 'asset', 'held']);

/**
 * One JSON document: the first run in full at the top level, and every run's scores under `runs`. Yields one
 * chunk per rebalance, because the weights of a daily run can take hundreds of megabytes.
 */
export function* streamBacktestJson(
  backtest: Backtest,
  extra: Record<string, unknown> = {},
): Generator<string> {
  const { runs, dates, benchmark, differences, review, leftOut, findings, elapsedMs } = backtest;
  const { rebalances, skipped, events, ...run } = runs[0];
  const head = {
    ...createSavedSettings(backtest),
    settings: backtest.settings,
    chosenSettings: backtest.chosenSettings,
    findings,
    ...run,
    dates,
    skipped: skipped.length,
    skippedRebalances: skipped.map(omitInternalFields),
    events: events.map(omitInternalFields),
    runs: runs.map(pickRunScores),
    benchmark,
    differences,
    review,
    leftOut,
    sectorWeights: backtest.sectorWeights,
    elapsedMs,
    ...extra,
  };
  yield `${JSON.stringify(head).slice(0, -1)},"rebalances":[`;
  for (const [i, rebalance] of rebalances.entries())
    yield (
      (i > 0 ? ',' : '') +
      JSON.stringify({ ...omitInternalFields(rebalance), weights: weightsByName(backtest, rebalance) })
    );
  yield ']}\n';
}

/** A rebalance's target weights, by asset name. */
export function weightsByName({ data }: Backtest, { held, weights }: Rebalance): Record<string, number> {
  return Object.fromEntries(Array.from(held, (assetIndex, i) => [data.assets[assetIndex], weights[i]]));
}

export function createSavedSettings(backtest: Backtest): SavedSettings {
  const { name, hash, synthetic } = backtest.data;
  const customModels = [
    ...new Set(backtest.runs.flatMap((run) => (run.model === 'custom' && run.name) || [])),
  ];
  return {
    format: FORMAT,
    formatVersion: FORMAT_VERSION,
    version,
    data: { name, hash, synthetic },
    ...(backtest.weightsFile && { weightsFile: backtest.weightsFile }),
    ...(customModels.length > 0 && { customModels }),
    importSettings: backtest.importSettings,
    settings: backtest.chosenSettings,
  };
}

export function formatSettingsJson(backtest: Backtest): string {
  return `${JSON.stringify(createSavedSettings(backtest), null, 2)}\n`;
}

function pickRunScores(run: Run): object {
  const {
    label,
    model,
    window,
    factors,
    name,
    metrics,
    inSample,
    outOfSample,
    equity,
    yearly,
    skipped,
    biasIntervals,
    otherReading,
  } = run;
  return {
    label,
    model,
    window,
    factors,
    name,
    metrics,
    inSample,
    outOfSample,
    skipped: skipped.length,
    yearly,
    equity,
    biasIntervals,
    otherReading,
  };
}

function omitInternalFields(record: object): Record<string, unknown> {
  return Object.fromEntries(Object.entries(record).filter(([key]) => !INTERNAL_FIELDS.has(key)));
}
