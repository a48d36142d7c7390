// Reads the settings that backtest-json.ts saves, and applies them to their own data or to other data.

import * as z from 'zod';
import { Refusal, type Finding } from '../../common/finding.ts';
import { backtestSettings, type BacktestSettings } from '../../settings/backtest.ts';
import { importSettings, pickNonDefaultSettings, type ImportInput } from '../../settings/import.ts';
import { formatSettingName, resolveSettings } from '../../settings/schema.ts';
import type { LoadedMarket } from '../loaded-market.ts';
import {
  FORMAT_1_IMPORT_DEFAULTS,
  omitDerivedSettings,
  omitRedundantSettings,
  pickSupersededDefaults,
} from './backtest-format-1.ts';
import { FORMAT, FORMAT_VERSION, type SavedSettings } from './backtest-json.ts';

const settingsRecord = z.record(z.string(), z.unknown());
const envelopeSchema = z.object({
  format: z.literal(FORMAT),
  formatVersion: z.int().min(1),
  version: z.string(),
  data: z.object({ name: z.string(), hash: z.string() }).optional(),
  weightsFile: z.object({ name: z.string(), hash: z.string() }).optional(),
  customModels: z.array(z.string()).optional(),
  importSettings: settingsRecord.optional(),
  settings: settingsRecord,
  /** In a JSON result, whose `settings` are resolved. */
  chosenSettings: settingsRecord.optional(),
});

/** Their meaning depends on the frequency of the data. */
const ROW_COUNT_KEYS = ['window', 'anchor', 'halfLife', 'block', 'periodsPerYear'] as const;

/** `text` is a settings file or a JSON result. */
export function parseSavedSettings(text: string, file: string): SavedSettings {
  const createError = (cause: string, remedy: string): Refusal =>
    new Refusal({ code: 'bad-settings-file', message: `"${file}" ${cause}.`, remedy, place: { file } });
  const { data: envelope } = envelopeSchema.safeParse(parseJson(text));
  if (!envelope)
    throw createError(
      `holds no backtest settings: expected JSON with format "${FORMAT}"`,
      'Choose the settings, or the JSON result, that a backtest saved.',
    );
  const { chosenSettings, ...saved } = envelope;
  if (saved.formatVersion > FORMAT_VERSION)
    throw createError(
      `was saved by eigenfloor ${saved.version}, in a newer format (formatVersion ${saved.formatVersion}, maximum ${FORMAT_VERSION})`,
      'Update eigenfloor.',
    );
  return {
    ...saved,
    importSettings: pickNonDefaultSettings(resolveSettings(importSettings, saved.importSettings)),
    settings: resolveSettings(backtestSettings, chosenSettings ?? saved.settings),
  };
}

/**
 * `loaded` was read with the saved import settings. Format 1 had other import defaults, which apply only if they
 * reproduce the saved hash. `rereadData` resolves to undefined if the files cannot be read a second time.
 */
export async function restoreData(
  saved: SavedSettings,
  loaded: LoadedMarket,
  rereadData: (settings: ImportInput) => Promise<LoadedMarket | undefined>,
): Promise<LoadedMarket> {
  if (saved.formatVersion > 1 || !saved.data || loaded.synthetic) return loaded;
  // The hash does not cover `maxMissing`.
  if (loaded.hash === saved.data.hash && !loaded.market.panel.maxMissing) return loaded;
  const original = await rereadData({ ...FORMAT_1_IMPORT_DEFAULTS, ...saved.importSettings });
  return original?.hash === saved.data.hash ? original : loaded;
}

/** The user's choices, without any value that was derived from the data they were saved with. */
export function restoreSettings(saved: SavedSettings, loaded: LoadedMarket | undefined): BacktestSettings {
  if (saved.formatVersion > 1) return saved.settings;
  const chosen =
    loaded && loaded.hash === saved.data?.hash
      ? omitRedundantSettings(saved.settings, loaded.market.panel)
      : omitDerivedSettings(saved.settings);
  return resolveSettings(backtestSettings, chosen);
}

/** A warning if these are not the data that the settings were saved with, or if the run keeps superseded defaults. */
export function checkRestoredRun(
  saved: SavedSettings,
  loaded: LoadedMarket,
  settings: BacktestSettings,
): Finding | undefined {
  const { data, formatVersion, version } = saved;
  if (!data) return undefined;
  if (data.hash === loaded.hash) {
    const superseded = formatVersion === 1 && formatSettings(pickSupersededDefaults(saved, loaded, settings));
    if (!superseded) return undefined;
    return {
      code: 'settings-keep-old-defaults',
      severity: 'warning',
      message: `To repeat the run that eigenfloor ${version} saved, its defaults apply (${superseded}). The current defaults treat these data differently.`,
      remedy: 'For the current defaults, load the data again and run without the saved settings.',
    };
  }
  const importChoices = formatSettings(saved.importSettings);
  const rowCounts = formatSettings(Object.fromEntries(ROW_COUNT_KEYS.map((key) => [key, settings[key]])));
  const sentences = [
    `These settings were saved with other data ("${data.name}", hash ${data.hash}; now ${loaded.hash}), so the result will differ.`,
    formatVersion === 1 &&
      `The same files can also have another hash than in eigenfloor ${version}, if they are now repaired.`,
    importChoices && `They read the files with ${importChoices}.`,
    rowCounts && `Check that these suit the frequency of the data: ${rowCounts}.`,
  ];
  return {
    code: 'settings-from-other-data',
    severity: 'warning',
    message: sentences.filter(Boolean).join(' '),
    remedy: 'To repeat that run, load the same files and side files.',
  };
}

/** A warning for each of the saved run's own inputs that this run lacks. `weightsFile` is this run's. */
export function checkRestoredInputs(
  saved: SavedSettings,
  weightsFile: SavedSettings['weightsFile'],
): Finding[] {
  const findings: Finding[] = [];
  if (saved.weightsFile && saved.weightsFile.hash !== weightsFile?.hash)
    findings.push({
      code: 'settings-from-other-weights',
      severity: 'warning',
      message: `These settings were saved with the weights file "${saved.weightsFile.name}" (hash ${saved.weightsFile.hash}), and this run has ${weightsFile ? `"${weightsFile.name}" (hash ${weightsFile.hash})` : 'none'}.`,
      remedy: 'To repeat that run, give the same weights file.',
    });
  if (saved.customModels)
    findings.push({
      code: 'settings-with-custom-models',
      severity: 'warning',
      message: `These settings were saved with custom models (${saved.customModels.join(', ')}), which only the library can run, so they are left out.`,
    });
  return findings;
}

function formatSettings(settings: object): string {
  return Object.entries(settings)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${formatSettingName(key)}: ${String(value)}`)
    .join(', ');
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
