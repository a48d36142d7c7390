import { convertErrorToFinding, type Finding } from '../../common/finding.ts';
import type { MarketIdentity, PersistedMarket, RestoredMarket } from '../../io/stored-market.ts';
import { FileSnapshots } from '../../runtime/data/file-snapshots.ts';
import type { SaveFailure } from '../../runtime/data/storage.ts';
import { pool } from '../state/pool.ts';

/** What one tab tells the others after it has changed the record. */
type StorageMessage = { type: 'removed' } | { type: 'saved'; stored: MarketIdentity };

interface OperationResult {
  isSaved: boolean;
  warning?: Finding;
}

const FAILURE_CAUSES: Record<SaveFailure, string> = {
  'quota-exceeded': 'This browser’s storage is full',
  'write-failed': 'This browser could not write to its storage',
  conflict: 'Another tab has stored other data',
};

export const fileSnapshots = new FileSnapshots(pool);

/** The user's market in IndexedDB, which all tabs share. Operations never throw: a failure sets `warning`. */
export class MarketStorage {
  status = $state<'empty' | 'busy' | 'saved'>('empty');
  warning = $state.raw<Finding>();
  readonly #channel = new BroadcastChannel('eigenfloor-storage');
  /** Serializes the operations, which could otherwise run concurrently on different workers. */
  #queue: Promise<void> = Promise.resolve();
  #latestId = 0;
  /** The record that this tab last read or wrote: the only one that it may replace without asking. */
  #ownRecord: MarketIdentity | undefined;
  /** The record that another tab wrote since. */
  #otherRecord: MarketIdentity | undefined;

  /** `onRemoteRemove` is called when another tab deletes the record. */
  constructor(onRemoteRemove: () => void) {
    this.#channel.onmessage = ({ data }: MessageEvent<StorageMessage>) => {
      if (data.type === 'saved') return this.#handleRemoteSave(data.stored);
      // A write that this tab has started could commit after the other tab's deletion.
      this.#forgetRecord(this.status === 'busy');
      onRemoteRemove();
    };
  }

  /** Undefined if nothing is stored, or if the record was deleted while it was being read. */
  async restoreMarket(): Promise<RestoredMarket | undefined> {
    let market: RestoredMarket | undefined;
    await this.#enqueueOperation(async (isSuperseded) => {
      const restored = await pool.run('data.restoreMarket', []);
      if (!restored || isSuperseded()) return { isSaved: false };
      const { files, settings, isOutdated, ...loaded } = restored;
      market = { loaded, files, settings, isOutdated };
      this.#ownRecord = { name: loaded.name, hash: loaded.hash };
      return { isSaved: true };
    });
    return market;
  }

  saveMarket({ loaded, files, settings }: PersistedMarket): void {
    const { panel, ...market } = loaded.market;
    const identity = { name: loaded.name, hash: loaded.hash };
    void this.#enqueueOperation(async (isSuperseded) => {
      const rest = {
        loaded: { ...loaded, market },
        files: await fileSnapshots.resolveFiles(files),
        settings,
      };
      if (isSuperseded()) return { isSaved: false };
      const outcome = await pool
        .run('data.saveMarket', [panel, rest, this.#ownRecord?.hash])
        .catch(() => ({ failure: 'write-failed' as const, stored: this.#otherRecord ?? this.#ownRecord }));
      if ('failure' in outcome) {
        if (outcome.failure === 'conflict') this.#otherRecord = outcome.stored;
        return { isSaved: false, warning: createNotStoredWarning(outcome.failure, identity, outcome.stored) };
      }
      if (outcome.files) fileSnapshots.registerStoredFiles(files, outcome.files);
      [this.#ownRecord, this.#otherRecord] = [identity, undefined];
      this.#broadcastMessage({ type: 'saved', stored: identity });
      return { isSaved: true };
    });
  }

  /** Stores `market` in place of the record that another tab wrote. */
  overwriteMarket(market: PersistedMarket): void {
    this.#ownRecord = this.#otherRecord ?? this.#ownRecord;
    this.saveMarket(market);
  }

  /** Deletes the record, and tells the other tabs to drop their copies. */
  deleteMarket(): void {
    this.#broadcastMessage({ type: 'removed' });
    this.#forgetRecord(true);
  }

  #forgetRecord(shouldDelete: boolean): void {
    void this.#enqueueOperation(async () => {
      this.#ownRecord = this.#otherRecord = undefined;
      if (shouldDelete) await pool.run('data.deleteMarket', []);
      return { isSaved: false };
    });
  }

  #handleRemoteSave(stored: MarketIdentity): void {
    const own = this.#ownRecord;
    this.#otherRecord = stored.hash === own?.hash ? undefined : stored;
    if (!own || !this.#otherRecord || this.status === 'busy') return;
    this.status = 'empty';
    this.warning = createNotStoredWarning('conflict', own, stored);
  }

  #broadcastMessage(message: StorageMessage): void {
    this.#channel.postMessage(message);
  }

  /** Only the latest operation's result is displayed. */
  #enqueueOperation(operation: (isSuperseded: () => boolean) => Promise<OperationResult>): Promise<void> {
    const id = ++this.#latestId;
    const isSuperseded = (): boolean => id !== this.#latestId;
    this.status = 'busy';
    this.#queue = this.#queue
      .then(() => operation(isSuperseded))
      .catch((error): OperationResult => {
        return { isSaved: false, warning: { ...convertErrorToFinding(error), severity: 'warning' } };
      })
      .then(({ isSaved, warning }) => {
        if (isSuperseded()) return;
        this.status = isSaved ? 'saved' : 'empty';
        this.warning = warning;
      });
    return this.#queue;
  }
}

function createNotStoredWarning(
  failure: SaveFailure,
  current: MarketIdentity,
  stored: MarketIdentity | undefined,
): Finding {
  const qualifier = failure === 'conflict' ? 'as that tab has it' : 'as it was before this change';
  const afterReload = stored
    ? `a reload will bring back ${stored.name}${stored.name === current.name ? ` ${qualifier}` : ''}`
    : 'the panel will be gone after a reload';
  return {
    code: failure === 'conflict' ? 'stored-by-other-tab' : 'not-stored',
    severity: 'warning',
    message: `${FAILURE_CAUSES[failure]}, so ${afterReload}.`,
    remedy: 'Until then, everything works.',
  };
}
