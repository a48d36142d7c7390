<!-- @component The market's origin and storage status, with buttons to export it as CSV or remove it. -->
<script lang="ts">
  import { convertErrorToFinding, type Finding } from '../../common/finding.ts';
  import type { LoadedMarket } from '../../io/loaded-market.ts';
  import { formatSeriesCsv, formatUniverseCsv } from '../../io/panel-csv.ts';
  import { downloadFile } from '../controls/download.ts';
  import Notice from '../controls/Notice.svelte';
  import { pool } from '../state/pool.ts';
  import { marketStore } from './market-store.svelte.ts';

  let { loaded }: { loaded: LoadedMarket } = $props();

  const STORAGE_LABELS = {
    saved: 'Kept in this browser, so that it is here after a reload. It is sent nowhere.',
    busy: 'Being stored in this browser. It is sent nowhere.',
    empty: 'Held only until this page is closed. It is sent nowhere.',
  };

  let isWriting = $state(false);
  let error = $state.raw<Finding>();

  const { panel, universe, benchmark } = $derived(loaded.market);
  const { status } = $derived(marketStore.storage);
  const prefix = $derived(loaded.synthetic ? 'synthetic' : 'eigenfloor');
  const valueLabel = $derived(panel.kind === 'prices' ? 'closes' : 'returns');

  async function downloadPanel(): Promise<void> {
    isWriting = true;
    error = undefined;
    try {
      downloadFile(`${prefix}-${valueLabel}.csv`, await pool.run('data.buildPanelCsvBlob', [panel]));
    } catch (thrown) {
      error = convertErrorToFinding(thrown);
    }
    isWriting = false;
  }
</script>

<div class="controls">
  {#if loaded.synthetic}
    <p class="note">
      Drawn from a seed, with ten sectors, a crash, listings and delistings. No real company is in it. Its
      files are examples of the formats.
    </p>
  {:else}
    <p class="note" data-storage={status}>{STORAGE_LABELS[status]}</p>
  {/if}
  <div class="row">
    <button type="button" aria-busy={isWriting} onclick={() => isWriting || downloadPanel()}>
      {isWriting ? 'Writing' : 'Download'} the {valueLabel}{isWriting ? '…' : ''}
    </button>
    {#if universe}
      <button
        type="button"
        onclick={() => downloadFile(`${prefix}-universe.csv`, formatUniverseCsv(universe))}
      >
        Download the universe
      </button>
    {/if}
    {#if benchmark}
      <button
        type="button"
        onclick={() => downloadFile(`${prefix}-benchmark.csv`, formatSeriesCsv(benchmark))}
      >
        Download the benchmark
      </button>
    {/if}
  </div>
  {#if error}<Notice finding={error} />{/if}
  {#if loaded.synthetic}
    <div>
      <button type="button" onclick={() => marketStore.showNextSynthetic()}>Draw another market</button>
    </div>
  {/if}
  {#if marketStore.hasUserData}
    <div><button type="button" onclick={() => marketStore.removeUserMarket()}>Remove my data</button></div>
  {/if}
  <p class="note">Hash <code>{loaded.hash}</code></p>
</div>

<style>
  p {
    margin: 0;
  }
</style>
