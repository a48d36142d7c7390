<script lang="ts">
  import { formatCount } from '../../../common/format.ts';
  import type { Diagnosis } from '../../../engine/diagnosis/result.ts';
  import {
    describeErrorsByK,
    describeSubspaceDistance,
    FACTOR_COUNT_CAVEAT,
    FACTOR_COUNT_RULES,
    formatFactorCountHeadline,
  } from '../../../presentation/diagnosis/check-sections.ts';
  import { buildSpectrumFigure } from '../../../presentation/diagnosis/figures/checks.ts';
  import { getLeadingFit } from '../../../presentation/diagnosis/summary-text.ts';
  import { buildFloorsByKTable } from '../../../presentation/diagnosis/tables.ts';
  import DataTable from '../../controls/DataTable.svelte';
  import Stat from '../../controls/Stat.svelte';
  import FigureView from '../../figure/FigureView.svelte';
  import type { DiagnosePageSettings } from '../settings.ts';

  let { diagnosis, settings }: { diagnosis: Diagnosis; settings: DiagnosePageSettings } = $props();

  const { factorCounts: counts, factors, repair } = $derived(diagnosis);
  const onatskiCount = $derived((repair ?? diagnosis).factorCounts?.onatski);
</script>

<h2>{formatFactorCountHeadline(diagnosis)}</h2>
{#if counts}
  <div class="stats">
    {#each FACTOR_COUNT_RULES as { key, label, definition } (key)}
      <Stat
        {label}
        {definition}
        value={formatCount(counts[key])}
        aside={counts[key] === counts.most ? 'or more' : undefined}
      >
        {#if repair?.factorCounts}{repair.factorCounts[key]} once repaired{/if}
      </Stat>
    {/each}
  </div>
  <p class="prose">{FACTOR_COUNT_CAVEAT}</p>
  {#if onatskiCount && onatskiCount !== factors.length}
    <p>
      <button type="button" onclick={() => settings.set({ factors: onatskiCount })}>
        Diagnose with k = {onatskiCount}
      </button>
    </p>
  {/if}
{/if}

<FigureView figure={buildSpectrumFigure(diagnosis)} />

<h3>The error for each choice of k</h3>
<p class="note">{describeErrorsByK(diagnosis)}</p>
<DataTable {...buildFloorsByKTable(getLeadingFit(diagnosis))} pageSize={20} />

<h3>The span as a whole</h3>
<p class="prose">{describeSubspaceDistance(diagnosis)}</p>
