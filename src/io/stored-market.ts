import { Refusal } from '../common/finding.ts';
import type { Market } from '../engine/panel/market.ts';
import type { Panel } from '../engine/panel/panel.ts';
import { migrateQuality } from '../engine/panel/quality.ts';
import { getRepairKey } from '../engine/panel/repairs.ts';
import type { ImportInput } from '../settings/import.ts';
import type { LoadedMarket, MarketFiles } from './loaded-market.ts';

/** Increment when the record format changes, and keep reading the earlier versions. */
const FORMAT_VERSION = 2;

export interface LoadRequest {
  files: MarketFiles;
  settings: ImportInput;
}

/** Includes the source files, so that the import settings can still be changed after a reload. */
export interface PersistedMarket extends LoadRequest {
  loaded: LoadedMarket;
}

export interface RestoredMarket extends PersistedMarket {
  /** True if `loaded` was read under an earlier version's defaults, so that its files should be read again. */
  isOutdated: boolean;
}

export type MarketIdentity = Pick<LoadedMarket, 'name' | 'hash'>;

/** The IndexedDB record. Storing the panel's values as a Blob avoids two more copies. */
interface StoredRecord extends LoadRequest {
  version: number;
  loaded: MarketWithoutPanel;
  panel: Omit<Panel, 'values'>;
  values: Blob;
}

type MarketWithoutPanel = Omit<LoadedMarket, 'market'> & { market: Omit<Market, 'panel'> };

export function serializeMarket(
  { values, ...panel }: Panel,
  rest: Pick<StoredRecord, 'loaded' | 'files' | 'settings'>,
): StoredRecord {
  return { version: FORMAT_VERSION, ...rest, panel, values: new Blob([values as Float64Array<ArrayBuffer>]) };
}

export async function deserializeMarket(record: unknown): Promise<RestoredMarket> {
  const { version } = record as Partial<StoredRecord>;
  if (typeof version === 'number' && version > FORMAT_VERSION) {
    throw new Refusal({
      code: 'stored-by-newer-version',
      message: `The data stored in this browser were saved by a newer version of eigenfloor (format ${version}; this version reads ${FORMAT_VERSION}).`,
      remedy: 'Reload the page to update it, or load the files again.',
    });
  }
  const bytes = isWellFormed(record) && (await record.values.arrayBuffer().catch(() => undefined));
  if (!bytes)
    throw new Refusal({
      code: 'stored-damaged',
      message: 'The data stored in this browser are damaged.',
      remedy: 'Load the files again.',
    });
  const { loaded, files, settings, panel } = record;
  const market = { ...loaded.market, panel: { ...panel, values: new Float64Array(bytes) } };
  const persisted = { loaded: { ...loaded, market }, files, settings };
  return version === 1
    ? { ...migrateVersion1(persisted), isOutdated: true }
    : { ...persisted, isOutdated: false };
}

/** Undefined for a record that `deserializeMarket` rejects by its structure, and so may be overwritten. */
export function getRecordIdentity(record: unknown): MarketIdentity | undefined {
  return isWellFormed(record) ? { name: record.loaded.name, hash: record.loaded.hash } : undefined;
}

/** Keeps the panel's values. Version 1 had no `Quality.repairs`, and adjusted no split by default. */
function migrateVersion1({ loaded, files, settings }: PersistedMarket): PersistedMarket {
  const { adjustSplits, ...otherSettings } = settings;
  // Ticking one split set `adjustSplits`, which now also adjusts possible splits that version 1 never listed.
  const repairMoves = loaded.quality.adjustedSplits.map(getRepairKey);
  return {
    loaded: { ...loaded, quality: migrateQuality(loaded.quality) },
    files,
    settings: adjustSplits ? { ...otherSettings, repairMoves } : settings,
  };
}

function isWellFormed(record: unknown): record is StoredRecord {
  const { version = 0, loaded, files, settings, panel, values } = (record ?? {}) as Partial<StoredRecord>;
  const isKnownVersion = Number.isInteger(version) && version >= 1 && version <= FORMAT_VERSION;
  const hasAllValues =
    values instanceof Blob && !!panel && values.size === 8 * panel.dates?.length * panel.assets?.length;
  return isKnownVersion && hasAllValues && !!loaded?.quality && !!files?.prices && !!settings;
}
