<script lang="ts">
  import type { Backtest } from '../../../engine/backtest/result.ts';
  import { MODELS } from '../../../presentation/backtest/model-labels.ts';
  import { buildDifferencesFigure } from '../../../presentation/backtest/performance-figures.ts';
  import { buildComparisonTables, listScores } from '../../../presentation/backtest/score-tables.ts';
  import { describeDifference } from '../../../presentation/backtest/summary-text.ts';
  import { MODEL_NAMES } from '../../../settings/backtest.ts';
  import DataTable from '../../controls/DataTable.svelte';
  import FigureView from '../../figure/FigureView.svelte';
  import type { BacktestPageSettings } from '../settings.ts';

  let { backtest, settings }: { backtest: Backtest; settings: BacktestPageSettings } = $props();

  const { differences, runs } = $derived(backtest);
  const allModels = $derived([...new Set([...settings.value.model, ...MODEL_NAMES])]);
</script>

<h2>Is a difference real?</h2>
{#if differences.length > 0}
  <FigureView figure={buildDifferencesFigure(backtest)} />
  <ul>
    {#each differences as difference, i (i)}<li>{describeDifference(difference, runs[0].label)}</li>{/each}
  </ul>
{:else if listScores(backtest).length > 1}
  <p class="prose">The run is too short to tell a difference from noise.</p>
{:else}
  <p class="prose">Choose a second model or window to compare with.</p>
{/if}

{#if settings.value.model.length < allModels.length}
  <button type="button" onclick={() => settings.set({ model: allModels })}>Run every model</button>
{/if}

{#each buildComparisonTables(backtest) as table, i (i)}
  <h3>{table.label}</h3>
  <DataTable {...table} pageSize={50} file="eigenfloor-metrics-{i + 1}.csv" />
{/each}

<details>
  <summary>What each model is</summary>
  <ul>
    {#each MODEL_NAMES as name (name)}
      <li><strong>{MODELS[name].label}.</strong> {MODELS[name].description}</li>
    {/each}
  </ul>
</details>

<style>
  ul {
    display: grid;
    gap: var(--space-2);
    max-width: 52rem;
    padding-left: 1.1em;
    font-family: var(--serif);
  }
</style>
