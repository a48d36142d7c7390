<script lang="ts">
  import type { Backtest } from '../../../engine/backtest/result.ts';
  import {
    buildSectorsFigure,
    buildSectorsTable,
    describeConcentration,
  } from '../../../presentation/backtest/mandate.ts';
  import DataTable from '../../controls/DataTable.svelte';
  import FigureView from '../../figure/FigureView.svelte';

  let { backtest }: { backtest: Backtest } = $props();

  const summary = $derived(describeConcentration(backtest));
</script>

<h2>Where did the weight go?</h2>
{#if summary}<p class="prose">{summary}</p>{/if}
{#if backtest.sectorWeights}
  <FigureView figure={buildSectorsFigure(backtest, backtest.sectorWeights)} />
  <DataTable {...buildSectorsTable(backtest.sectorWeights)} pageSize={12} file="eigenfloor-sectors.csv" />
{:else}
  <p class="prose">Sector weights need a universe with a sector column. Add one in the Data view.</p>
{/if}
