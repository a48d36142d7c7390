<script lang="ts">
  import type { Backtest, Review } from '../../../engine/backtest/result.ts';
  import { buildConditionsTable, buildReviewTable } from '../../../presentation/backtest/score-tables.ts';
  import DataTable from '../../controls/DataTable.svelte';
  import type { BacktestPageSettings } from '../settings.ts';

  let { backtest, settings }: { backtest: Backtest; settings: BacktestPageSettings } = $props();

  const PRESET = { preset: 'review', from: undefined, to: undefined, minAssets: undefined };
</script>

{#snippet cell({ offers = [] }: Review['conditions'][0], { key }: { key?: string }, text: string)}
  {text}
  {#each key === 'detail' ? offers : [] as offer (offer.label)}
    <button type="button" class="link" onclick={() => settings.set(offer.settings)}>{offer.label}</button>
  {/each}
{/snippet}

<h2>How does it stand beside the review?</h2>
<p class="prose">
  The review <cite>The third principal component misses by fifty degrees</cite> proposed the floor-anchored model
  and reported four figures for it, without its data, window or schedule. They are context, not a test.
</p>
{#if backtest.review}
  {const { conditions } = $derived(backtest.review)}
  <h3>This run meets {conditions.filter(({ met }) => met).length} of its {conditions.length} conditions</h3>
  <DataTable {...buildConditionsTable(backtest.review)} {cell} />
  <h3>Its figures beside ours{backtest.runs[0].inSample ? ', in sample' : ''}</h3>
  <div class="narrow"><DataTable {...buildReviewTable(backtest.review)} /></div>
{:else}
  <button type="button" onclick={() => settings.set(PRESET)}>Run the review’s preset</button>
{/if}

<style>
  .narrow {
    max-width: 30rem;
  }
</style>
