// Migrates saved settings of format 1, which mixed the user's choices with the defaults derived from the data.
// The constants are that format's, and must not follow the current defaults.

import { greatest, sum } from 'd3-array';
import { isEqual, omit, pickBy } from 'es-toolkit';
import { resolveBacktestSettings } from '../../engine/backtest/resolve-settings.ts';
import { getPeriodsPerYear } from '../../engine/panel/calendar.ts';
import type { Panel } from '../../engine/panel/panel.ts';
import type { BacktestInput, BacktestSettings } from '../../settings/backtest.ts';
import type { ImportInput } from '../../settings/import.ts';
import type { LoadedMarket } from '../loaded-market.ts';
import type { SavedSettings } from './backtest-json.ts';

type SettingKey = keyof BacktestSettings;
type DerivedValues = Partial<BacktestSettings>;

export const FORMAT_1_IMPORT_DEFAULTS = {
  adjustSplits: false,
  maxMissing: 0,
  trimPadding: false,
} satisfies ImportInput;

const DAILY_DEFAULTS = { window: [63], anchor: 252, halfLife: 63, block: 21, periodsPerYear: 252 };
const WEEKLY_DEFAULTS = { window: [52], anchor: 104, halfLife: 52, block: 8 };
const MONTHLY_DEFAULTS = { window: [36], anchor: 60, halfLife: 36, block: 4 };
const CALENDAR_DEFAULTS: DerivedValues[] = [
  DAILY_DEFAULTS,
  ...[52, 26].map((periodsPerYear) => ({ ...WEEKLY_DEFAULTS, periodsPerYear })),
  ...[12, 6, 4, 2, 1].map((periodsPerYear) => ({ ...MONTHLY_DEFAULTS, periodsPerYear })),
];
/** Windows are often chosen, so the other settings are stronger evidence of the calendar. */
const EVIDENCE_WEIGHTS: Partial<Record<SettingKey, number>> = { periodsPerYear: 3, block: 3, halfLife: 2 };
/** Forced for a file of returns. */
const RETURNS_OVERRIDES = { fractional: true, commission: 0, minCommission: 0 };
/** It was the default, and as a choice it would settle every delisting. */
const DEFAULT_HAIRCUT = { haircut: 0 };
const DERIVED_KEYS = Object.keys({
  ...DAILY_DEFAULTS,
  ...RETURNS_OVERRIDES,
  ...DEFAULT_HAIRCUT,
  costBps: 0,
}) as SettingKey[];

/** For the data they were saved with: omits only the values that `panel` derives again, so the run is unchanged. */
export function omitRedundantSettings(settings: BacktestSettings, panel: Panel): BacktestInput {
  const derived = resolveBacktestSettings(panel, omit(settings, DERIVED_KEYS));
  return omit(
    settings,
    DERIVED_KEYS.filter((key) => isEqual(settings[key], derived[key])),
  );
}

/** For other data: infers the calendar and kind of the original data from `settings`, and omits their defaults. */
export function omitDerivedSettings(settings: BacktestSettings): BacktestInput {
  const listMatchingKeys = (values: DerivedValues = {}): SettingKey[] =>
    DERIVED_KEYS.filter((key) => key in values && isEqual(settings[key], values[key]));
  const calendarDefaults = greatest(CALENDAR_DEFAULTS, (defaults) =>
    sum(listMatchingKeys(defaults), (key) => EVIDENCE_WEIGHTS[key] ?? 1),
  );
  const hasOverrides = listMatchingKeys(RETURNS_OVERRIDES).length === Object.keys(RETURNS_OVERRIDES).length;
  // Trading without any cost was the default for neither prices nor returns, so it was chosen.
  const returnsDefaults = settings.costBps === 0 ? {} : { ...RETURNS_OVERRIDES, costBps: 1 };
  const costDefaults = hasOverrides ? returnsDefaults : { costBps: 0 };
  return omit(settings, listMatchingKeys({ ...calendarDefaults, ...costDefaults, ...DEFAULT_HAIRCUT }));
}

/** The defaults of format 1 that a run on the saved data keeps, in place of the current ones. */
export function pickSupersededDefaults(
  saved: SavedSettings,
  { importSettings = {}, market }: LoadedMarket,
  { periodsPerYear }: BacktestSettings,
): object {
  const keepsPeriodsPerYear =
    periodsPerYear === DAILY_DEFAULTS.periodsPerYear &&
    getPeriodsPerYear(market.panel.dates) > periodsPerYear;
  return {
    ...pickBy(
      FORMAT_1_IMPORT_DEFAULTS,
      (value, key) => importSettings[key] === value && !(key in saved.importSettings),
    ),
    ...(keepsPeriodsPerYear && { periodsPerYear }),
  };
}
