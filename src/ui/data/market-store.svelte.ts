import { convertErrorToFinding, type Finding } from '../../common/finding.ts';
import type { LoadedMarket, Source } from '../../io/loaded-market.ts';
import type { LoadRequest, PersistedMarket } from '../../io/stored-market.ts';
import { runImport, runSynthetic } from '../../runtime/data/load-market.ts';
import type { JobContext } from '../../runtime/pool.ts';
import { importSettings, type ImportInput, type ImportSettings } from '../../settings/import.ts';
import { listFields, resolveSettings } from '../../settings/schema.ts';
import { pool } from '../state/pool.ts';
import type { LinkedSettings } from '../state/settings.svelte.ts';
import { assertPartsPreserved, mergeRequests } from './add-files.ts';
import { replaceAuxiliaryFile, type AuxiliaryRole } from './auxiliary-files.ts';
import { fileSnapshots, MarketStorage } from './market-storage.svelte.ts';

/**
 * - `open`: new files, which become `incoming` if the user already has a market.
 * - `add`, `attach`: the user's market with the new files among its prices, or as an auxiliary file.
 * - `update`: the user's market with other settings or auxiliary files.
 * - `upgrade`: the files of a market that an earlier version stored.
 */
type LoadPurpose = 'open' | 'add' | 'attach' | 'update' | 'upgrade';

/** A pending or failed load. The previous market stays loaded until one succeeds. */
export interface LoadAttempt {
  label: string;
  request?: LoadRequest;
  purpose?: LoadPurpose;
  /** From 0 to 1, if known. */
  progress?: number;
  error?: Finding;
}

/** User data that is held outside the market, such as holdings. */
interface UserInput {
  readonly isEmpty: boolean;
  clear(): void;
}

/** The market that every view uses: the user's or the synthetic one. */
class MarketStore {
  readonly storage = new MarketStorage(() => this.#clearUserData());
  /** Retained while the synthetic market is shown. */
  userMarket = $state.raw<PersistedMarket>();
  /** New files that were read while the user had a market. They change nothing until the user chooses their use. */
  incoming = $state.raw<PersistedMarket>();
  /** The name of the files that were added last, and the price files before that. */
  lastAddition = $state.raw<{ name: string; previousPrices: Source[] }>();
  attempt = $state.raw<LoadAttempt>();
  /** The outcome of an `upgrade` that changed the data or failed. */
  upgradeNote = $state.raw<Finding>();
  #synthetic = $state.raw<LoadedMarket>();
  #controller: AbortController | undefined;
  #restoration: Promise<void> | undefined;
  #needsUpgrade = false;
  #seed = 1;
  readonly #userInputs: UserInput[] = [];

  /** Undefined during an upgrade, so that no view shows a result that is about to change. */
  get loaded(): LoadedMarket | undefined {
    const isUpgrading = this.attempt?.purpose === 'upgrade' && !this.attempt.error;
    return this.#synthetic ?? (isUpgrading ? undefined : this.userMarket?.loaded);
  }

  get hasUserData(): boolean {
    return !!this.userMarket || this.#userInputs.some(({ isEmpty }) => !isEmpty);
  }

  /** The pending request if it rereads the loaded price files, otherwise the completed one. */
  get currentRequest(): LoadRequest | undefined {
    const { request, error } = this.attempt ?? {};
    return request && !error && request.files.prices === this.userMarket?.files.prices
      ? request
      : this.userMarket;
  }

  /** If nothing is loaded or loading, restores the stored market or generates the synthetic one. */
  async ensureLoaded(): Promise<void> {
    if (!this.attempt && !this.loaded) {
      await this.#runAttempt({ label: 'Opening the data' }, async (context) => {
        await this.#restoreMarket();
        const synthetic = this.userMarket ? undefined : await runSynthetic(this.#seed, context);
        return () => (this.#synthetic = synthetic);
      });
    }
    if (!this.#needsUpgrade || !this.userMarket || this.attempt || this.incoming) return;
    this.#needsUpgrade = false;
    await this.#readFiles(this.userMarket, 'upgrade');
  }

  /** A lone universe file is attached to the pending, incoming or loaded prices, or else to the next ones opened. */
  async openSources(sources: Source[]): Promise<void> {
    const { error, request, purpose } = this.attempt ?? {};
    const pendingUniverse = error?.code === 'only-universe' ? (request?.files.prices ?? []) : [];
    const interruptedRequest = error ? undefined : request;
    const newPrices = (purpose === 'open' && interruptedRequest) || this.incoming;
    const files = { prices: [...sources, ...pendingUniverse] };
    this.incoming = undefined;
    await this.#readFiles({ files, settings: {} }, 'open');

    if (this.attempt?.request?.files !== files || this.attempt.error?.code !== 'only-universe') return;
    const target = newPrices ?? interruptedRequest ?? (this.#synthetic ? undefined : this.userMarket);
    // Replacing the user's universe file needs a confirmation, which the error offers.
    if (!target || (!newPrices && target.files.universe)) return;
    await this.#readFiles(
      replaceAuxiliaryFile(target, 'universe', sources[0]),
      newPrices ? 'open' : 'attach',
    );
  }

  replaceWithIncoming(): void {
    if (!this.incoming) return;
    this.#abortAttempt();
    this.lastAddition = undefined;
    this.#setUserMarket(this.incoming);
    this.incoming = undefined;
  }

  /** Reads the user's price files and the incoming ones as one panel. */
  addIncoming(): void {
    const { userMarket, incoming } = this;
    if (userMarket && incoming) void this.#readFiles(mergeRequests(userMarket, incoming), 'add');
  }

  undoAddition(): void {
    const { currentRequest: current, lastAddition } = this;
    if (!current || !lastAddition) return;
    const files = { ...current.files, prices: lastAddition.previousPrices };
    void this.#readFiles({ files, settings: current.settings }, 'update');
  }

  /** Uses the one file of `request`, which was opened as a price file, as an auxiliary file instead. */
  attachFile(role: AuxiliaryRole, { files, settings }: LoadRequest): void {
    const current = this.currentRequest;
    if (current)
      void this.#readFiles(replaceAuxiliaryFile(current, role, files.prices[0], settings), 'attach');
  }

  discardIncoming(): void {
    this.incoming = undefined;
    void this.ensureLoaded();
  }

  /** Sets an auxiliary file of the user's market, or removes it if `source` is undefined. */
  setAuxiliaryFile(role: AuxiliaryRole, source: Source | undefined): void {
    const current = this.currentRequest;
    if (current) void this.#readFiles(replaceAuxiliaryFile(current, role, source), 'update');
  }

  /** Rereads the loaded files with `changes` applied to their settings. */
  changeSettings(changes: ImportInput): void {
    this.#rereadFiles(this.currentRequest, changes, 'update');
  }

  /** Repeats the failed attempt with `changes` applied to its settings. */
  retryAttempt(changes: ImportInput): void {
    this.#rereadFiles(this.attempt?.request, changes, this.attempt?.purpose ?? 'update');
  }

  showSynthetic(seed = this.#seed): void {
    void this.#runAttempt({ label: 'Making the synthetic market' }, async (context) => {
      const synthetic =
        seed === this.#seed && this.#synthetic ? this.#synthetic : await runSynthetic(seed, context);
      return () => {
        this.#seed = seed;
        this.#synthetic = synthetic;
      };
    });
  }

  showNextSynthetic(): void {
    this.showSynthetic(this.#seed + 1);
  }

  showUserMarket(): void {
    this.#synthetic = undefined;
    this.dismissAttempt();
  }

  /** Removes the user's data from IndexedDB, and from memory in every tab. */
  removeUserMarket(): void {
    this.storage.deleteMarket();
    this.#clearUserData();
  }

  /** Clears `inputs` whenever any tab calls `removeUserMarket`. */
  registerUserInputs(...inputs: UserInput[]): void {
    this.#userInputs.push(...inputs);
  }

  /** Aborts the attempt, or clears its error. */
  dismissAttempt(): void {
    // The user declined the upgrade's question. Storing the market in the current format stops it from recurring.
    if (this.attempt?.purpose === 'upgrade' && this.attempt.error && this.userMarket)
      this.storage.saveMarket(this.userMarket);
    this.#abortAttempt();
    void this.ensureLoaded();
  }

  /** Runs once, and independently of any attempt, so that no new file is accepted before the stored one is known. */
  #restoreMarket(): Promise<void> {
    return (this.#restoration ??= this.storage.restoreMarket().then((restored) => {
      this.userMarket = restored;
      this.#needsUpgrade = restored?.isOutdated ?? false;
    }));
  }

  #clearUserData(): void {
    this.userMarket = this.incoming = this.lastAddition = this.upgradeNote = undefined;
    for (const input of this.#userInputs) input.clear();
    this.showSynthetic();
  }

  #rereadFiles(request: LoadRequest | undefined, changes: ImportInput, purpose: LoadPurpose): void {
    if (request)
      void this.#readFiles({ files: request.files, settings: { ...request.settings, ...changes } }, purpose);
  }

  #readFiles({ files, settings }: LoadRequest, purpose: LoadPurpose): Promise<void> {
    const { prices } = files;
    const label = `Reading ${prices.length === 1 ? prices[0].name : `${prices.length} files`}`;
    return this.#runAttempt({ label, request: { files, settings }, purpose }, async (context) => {
      await this.#restoreMarket();
      // The snapshots are taken after the first reading, so that they do not delay it.
      try {
        const loaded = await runImport(await fileSnapshots.resolveFiles(files), settings, context);
        fileSnapshots.captureFiles(files);
        return () => this.#commitMarket({ files, settings, loaded }, purpose);
      } catch (error) {
        const finding = convertErrorToFinding(error);
        if (finding.offers?.length) fileSnapshots.captureFiles(files);
        else if (purpose === 'upgrade') return () => (this.upgradeNote = createUpgradeFailureNote(finding));
        throw error;
      }
    });
  }

  #commitMarket(market: PersistedMarket, purpose: LoadPurpose): void {
    const { userMarket: previous, incoming } = this;
    if (purpose === 'open' && previous) {
      this.incoming = market;
      return;
    }
    if (purpose === 'add' && previous && incoming) {
      assertPartsPreserved(market.loaded, previous.loaded, incoming.loaded);
      this.lastAddition = { name: incoming.loaded.name, previousPrices: previous.files.prices };
    } else if (market.files.prices !== previous?.files.prices) this.lastAddition = undefined;
    if (purpose === 'add' || purpose === 'attach') this.incoming = undefined;
    this.#setUserMarket(market);
    if (purpose === 'upgrade' && previous && !hasSameData(market.loaded, previous.loaded))
      this.upgradeNote = UPGRADE_NOTE;
  }

  #setUserMarket(market: PersistedMarket): void {
    this.userMarket = market;
    this.#synthetic = this.upgradeNote = undefined;
    this.#needsUpgrade = false;
    this.storage.saveMarket(market);
  }

  #abortAttempt(): void {
    this.#controller?.abort();
    this.attempt = undefined;
  }

  /** `load` resolves to a callback that commits its result, called only if no later attempt has started. */
  async #runAttempt(attempt: LoadAttempt, load: (context: JobContext) => Promise<() => void>): Promise<void> {
    this.#controller?.abort();
    const { signal } = (this.#controller = new AbortController());
    this.attempt = attempt;
    try {
      const commit = await load({
        pool,
        signal,
        onProgress: ({ done, total }) => (this.attempt = { ...attempt, progress: done / total }),
      });
      if (signal.aborted) return;
      commit();
      this.attempt = undefined;
    } catch (error) {
      if (!signal.aborted) this.attempt = { ...attempt, error: convertErrorToFinding(error) };
    }
  }
}

const UPGRADE_NOTE: Finding = {
  code: 'stored-upgraded',
  severity: 'note',
  message:
    'Your files were stored by an earlier version and have been read again. This version reads or repairs them differently, so results may differ: the Data view lists each repair.',
};

/** The hash does not cover `maxMissing`. */
function hasSameData(a: LoadedMarket, b: LoadedMarket): boolean {
  return a.hash === b.hash && a.market.panel.maxMissing === b.market.panel.maxMissing;
}

function createUpgradeFailureNote({ message }: Finding): Finding {
  return {
    code: 'stored-not-upgraded',
    severity: 'note',
    message: `Your data are shown as an earlier version stored them, because their files could not be read again. ${message}`,
    remedy: 'Load the files again to apply this version’s repairs.',
  };
}

export const marketStore = new MarketStore();

/** The import settings, adapted for controls. They describe the user's files, so are not in the URL. */
export const importControls: LinkedSettings<ImportSettings> = {
  get value() {
    return resolveSettings(importSettings, marketStore.currentRequest?.settings);
  },
  fields: listFields(importSettings),
  prefix: '',
  set: (changes) => void marketStore.changeSettings(changes),
  reset(changes) {
    const cleared = Object.fromEntries(this.fields.map(({ key }) => [key, undefined]));
    return this.set({ ...cleared, ...changes });
  },
};
