import type { MarketFiles, Source } from '../../io/loaded-market.ts';
import type { LoadRequest } from '../../io/stored-market.ts';
import type { ImportInput } from '../../settings/import.ts';

export type AuxiliaryRole = Exclude<keyof MarketFiles, 'prices'>;

export const AUXILIARY_LABELS: Record<AuxiliaryRole, string> = {
  universe: 'universe',
  benchmark: 'benchmark',
  riskFree: 'risk-free rate',
};

export function isAuxiliarySetting(key: string): boolean {
  return /^(side|benchmark|riskFree)|Universe$/.test(key);
}

/**
 * `request` with `source` as its file for `role`, or with none if `source` is undefined. `sourceSettings` are the
 * answers that were given while `source` was read as a price file.
 */
export function replaceAuxiliaryFile(
  { files, settings }: LoadRequest,
  role: AuxiliaryRole,
  source: Source | undefined,
  sourceSettings: ImportInput = {},
): LoadRequest {
  // The `side` settings are shared by all auxiliary files.
  const isOnlyAuxiliary = Object.entries(files).every(
    ([otherRole, file]) => otherRole === 'prices' || otherRole === role || !file,
  );
  const isStale = (key: string): boolean =>
    key.startsWith(role) ||
    (role === 'universe' && key === 'ownUniverse') ||
    (isOnlyAuxiliary && key.startsWith('side'));
  const { dateOrder, decimal, encoding, sheet, valueColumn, values } = sourceSettings;
  return {
    files: { ...files, [role]: source },
    settings: {
      ...Object.fromEntries(Object.entries(settings).filter(([key]) => !isStale(key))),
      ...(isOnlyAuxiliary && {
        sideDateOrder: dateOrder,
        sideDecimal: decimal,
        sideEncoding: encoding,
        sideSheet: sheet,
      }),
      ...(role === 'benchmark' && { benchmarkColumn: valueColumn, benchmarkValues: values }),
      ...(role === 'riskFree' && { riskFreeColumn: valueColumn }),
    },
  };
}
