<script lang="ts">
  import { isEqual } from 'es-toolkit';
  import { convertErrorToFinding, type Finding } from '../../../common/finding.ts';
  import type { Backtest } from '../../../engine/backtest/result.ts';
  import type { SavedSettings } from '../../../io/export/backtest-json.ts';
  import {
    checkRestoredInputs,
    checkRestoredRun,
    parseSavedSettings,
    restoreData,
    restoreSettings,
  } from '../../../io/export/backtest-restore.ts';
  import type { LoadedMarket, Source } from '../../../io/loaded-market.ts';
  import { runImport } from '../../../runtime/data/load-market.ts';
  import type { ImportInput } from '../../../settings/import.ts';
  import Notice from '../../controls/Notice.svelte';
  import FileButton from '../../data/FileButton.svelte';
  import { fileSnapshots } from '../../data/market-storage.svelte.ts';
  import { importControls, marketStore } from '../../data/market-store.svelte.ts';
  import { pool } from '../../state/pool.ts';
  import type { BacktestPageSettings } from '../settings.ts';

  let { settings, backtest }: { settings: BacktestPageSettings; backtest?: Backtest } = $props();

  let saved = $state.raw<SavedSettings>();
  let loadError = $state.raw<Finding>();
  let isLoading = $state(false);
  let controller: AbortController | undefined;
  const loaded = $derived(marketStore.loaded);
  const isRereading = $derived(!!marketStore.attempt && !marketStore.attempt.error);
  const finding = $derived(loadError ?? (saved && loaded && checkRestoredRun(saved, loaded, settings.value)));

  async function loadSettings([{ name, data }]: Source[]): Promise<void> {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    const initial = loaded;
    [saved, loadError, isLoading] = [undefined, undefined, true];
    try {
      const parsed = parseSavedSettings(await (data as Blob).text(), name);
      const restored = await readSavedData(parsed, signal);
      if (signal.aborted) return;
      // The user may have loaded other data in the meantime.
      const target = marketStore.loaded === initial ? restored : marketStore.loaded;
      saved = parsed;
      loadError = settings.reset(restoreSettings(parsed, target));
      if (!loadError && target !== marketStore.loaded) importControls.reset(target?.importSettings);
    } catch (error) {
      if (signal.aborted) return;
      loadError = convertErrorToFinding(error);
    }
    isLoading = false;
  }

  /** The loaded files as the saved run read them. Other files stay as they are: its settings could misparse them. */
  async function readSavedData(saved: SavedSettings, signal: AbortSignal): Promise<LoadedMarket | undefined> {
    const { userMarket, loaded } = marketStore;
    if (!userMarket || loaded !== userMarket.loaded) return loaded;
    const readFiles = async (importSettings: ImportInput): Promise<LoadedMarket> =>
      isEqual(importSettings, loaded.importSettings)
        ? loaded
        : runImport(await fileSnapshots.resolveFiles(userMarket.files), importSettings, { pool, signal });
    if (saved.data?.name === loaded.name)
      return restoreData(saved, await readFiles(saved.importSettings), readFiles);
    if (saved.data?.hash !== loaded.hash) return loaded;
    // The same values from another file. Only `maxMissing` can still differ, since the hash does not cover it.
    const readWithGapRule = ({ maxMissing }: ImportInput): Promise<LoadedMarket> =>
      maxMissing === loaded.importSettings?.maxMissing
        ? Promise.resolve(loaded)
        : readFiles({ ...loaded.importSettings, maxMissing });
    return restoreData(saved, await readWithGapRule(saved.importSettings), readWithGapRule);
  }
</script>

<h3>Repeat a run</h3>
<div class="row">
  <FileButton text="Load settings" onchoose={loadSettings} />
  <span class="note">Saved settings, or a JSON result.</span>
</div>
{#if isLoading || (saved && isRereading)}
  <p class="note" role="status">Loading the settings…</p>
{:else if finding}
  <Notice {finding} />
{:else if saved}
  <p class="note" role="status">
    The settings are loaded{saved.data ? ', and these are the data they were saved with' : ''}.
  </p>
{/if}
{#if saved && backtest}
  {#each checkRestoredInputs(saved, backtest.weightsFile) as warning (warning.code)}<Notice
      finding={warning}
    />{/each}
{/if}
