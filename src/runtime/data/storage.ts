import { createStore, del, get, update, type UseStore } from 'idb-keyval';
import { Refusal } from '../../common/finding.ts';
import type { Panel } from '../../engine/panel/panel.ts';
import type { LoadedMarket, MarketFiles } from '../../io/loaded-market.ts';
import {
  deserializeMarket,
  getRecordIdentity,
  serializeMarket,
  type MarketIdentity,
  type RestoredMarket,
} from '../../io/stored-market.ts';

// These run in a worker: IndexedDB copies a panel on the thread that stores or fetches it.

const KEY = 'market';
let database: UseStore | undefined;
const getStore = (): UseStore => (database ??= createStore('eigenfloor', 'data'));

export type SaveFailure = 'quota-exceeded' | 'write-failed' | 'conflict';

/** On success, `files` are backed by the database. On failure, `stored` identifies the unchanged record. */
export type SaveOutcome = { files?: MarketFiles } | { failure: SaveFailure; stored?: MarketIdentity };

/**
 * Replaces the record in one transaction, so that a failed or interrupted write leaves the previous one. A record
 * whose hash is not `expectedHash` was written by another tab, and is not replaced.
 * `panel` is a separate argument, so that the pool sends it to the worker in chunks.
 */
export async function saveMarket(
  panel: Panel,
  rest: Parameters<typeof serializeMarket>[1],
  expectedHash: string | undefined,
): Promise<SaveOutcome> {
  const record = serializeMarket(panel, rest);
  let stored: MarketIdentity | undefined;
  let isConflict = false;
  const replaceRecord = (previous: unknown): typeof record => {
    stored = getRecordIdentity(previous);
    isConflict = stored !== undefined && stored.hash !== expectedHash && stored.hash !== rest.loaded.hash;
    if (isConflict) throw new Error(`The stored hash is ${stored?.hash}; expected ${expectedHash}.`);
    return record;
  };
  try {
    await update(KEY, replaceRecord, getStore());
  } catch (error) {
    const isFull = error instanceof DOMException && error.name === 'QuotaExceededError';
    return { failure: isConflict ? 'conflict' : isFull ? 'quota-exceeded' : 'write-failed', stored };
  }
  const written = await get<typeof record>(KEY, getStore()).catch(() => undefined);
  return { files: written?.loaded.hash === rest.loaded.hash ? written.files : undefined };
}

/** The result is flat, so that the panel is transferred, not copied. Undefined if no record can be read. */
export async function restoreMarket(): Promise<(LoadedMarket & Omit<RestoredMarket, 'loaded'>) | undefined> {
  let record: unknown;
  try {
    record = await get(KEY, getStore());
  } catch {
    return undefined;
  }
  if (record === undefined || record === null) return undefined;
  const { loaded, ...origin } = await deserializeMarket(record);
  return { ...loaded, ...origin };
}

export async function deleteMarket(): Promise<void> {
  try {
    await del(KEY, getStore());
  } catch {
    throw new Refusal({
      code: 'not-removed',
      message: 'The stored panel could not be deleted from this browser’s storage.',
      remedy: 'Clear this site’s data in the browser’s settings.',
    });
  }
}
