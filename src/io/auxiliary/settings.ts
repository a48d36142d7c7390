import { Refusal } from '../../common/finding.ts';
import { importSettings, type ImportSettings } from '../../settings/import.ts';

/** Maps a setting of the reader to the setting that replaces it for an auxiliary file. */
type SettingKeyMap = Partial<Record<keyof ImportSettings, keyof ImportSettings>>;

const COMMON_KEY_MAP: SettingKeyMap = {
  dateOrder: 'sideDateOrder',
  fileDateOrders: 'fileDateOrders',
  decimal: 'sideDecimal',
  encoding: 'sideEncoding',
  sheet: 'sideSheet',
  timeZone: 'timeZone',
  duplicates: 'duplicates',
  badCells: 'badCells',
};

/** Calls `read` with the auxiliary file's settings, and maps the keys of any suggested fixes back. */
export async function readAuxiliaryFile<Result>(
  settings: ImportSettings,
  extraKeyMap: SettingKeyMap,
  read: (settings: ImportSettings) => Promise<Result>,
): Promise<Result> {
  const keyMap: Record<string, keyof ImportSettings> = { ...COMMON_KEY_MAP, ...extraKeyMap };
  const mappedEntries = Object.entries(keyMap).map(([key, auxiliaryKey]) => [key, settings[auxiliaryKey]]);
  try {
    return await read(importSettings.parse(Object.fromEntries(mappedEntries)));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const offers = error.finding.offers?.flatMap(({ label, settings: changes }) => {
      const entries = Object.entries(changes).map(([key, value]) => [keyMap[key], value]);
      return entries.every(([key]) => key) ? [{ label, settings: Object.fromEntries(entries) }] : [];
    });
    throw new Refusal({ ...error.finding, offers });
  }
}
