<script lang="ts">
  import type { Backtest } from '../../../engine/backtest/result.ts';
  import {
    buildForecastsTable,
    describeForecasts,
  } from '../../../presentation/backtest/forecast-verdicts.ts';
  import { MODELS } from '../../../presentation/backtest/model-labels.ts';
  import { listForecastFigures } from '../../../presentation/backtest/risk-model-figures.ts';
  import DataTable from '../../controls/DataTable.svelte';
  import FigureView from '../../figure/FigureView.svelte';
  import type { BacktestPageSettings } from '../settings.ts';

  let { backtest, settings }: { backtest: Backtest; settings: BacktestPageSettings } = $props();

  const SUGGESTED_MODEL = 'james-stein-long';
  const table = $derived(buildForecastsTable(backtest));
</script>

<h2>Was the risk forecast right?</h2>
{#each describeForecasts(backtest.runs[0]) as paragraph, i (i)}<p class="prose">{paragraph}</p>{/each}
{#each listForecastFigures(backtest) as figure (figure.id)}<FigureView {figure} />{/each}
{#if table.rows.length > 0}
  <h3>{table.label}</h3>
  <DataTable {...table} pageSize={16} file="eigenfloor-forecasts.csv" />
{/if}
{#if !backtest.settings.model.includes(SUGGESTED_MODEL)}
  <p class="prose">
    {MODELS[SUGGESTED_MODEL].label}, a model of ours, made better forecasts of its own on the four real panels
    that its settings were chosen on. That is in-sample evidence: try it on these data.
  </p>
  <button type="button" onclick={() => settings.set({ model: [...settings.value.model, SUGGESTED_MODEL] })}>
    Add {MODELS[SUGGESTED_MODEL].label}
  </button>
{/if}
