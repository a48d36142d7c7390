<script lang="ts">
  import type { Diagnosis } from '../../../engine/diagnosis/result.ts';
  import { formatChecksHeadline, listCheckSections } from '../../../presentation/diagnosis/check-sections.ts';
  import { describeExclusions, describeOtherFigures } from '../../../presentation/diagnosis/summary-text.ts';
  import { buildExclusionsTable, buildFactorTable } from '../../../presentation/diagnosis/tables.ts';
  import DataTable from '../../controls/DataTable.svelte';
  import FigureView from '../../figure/FigureView.svelte';
  import Check from './Check.svelte';

  let { diagnosis }: { diagnosis: Diagnosis } = $props();

  const sections = $derived(listCheckSections(diagnosis));
  const factorTable = $derived(buildFactorTable(diagnosis));
  const exclusionsTable = $derived(buildExclusionsTable(diagnosis));
</script>

<h2>{formatChecksHeadline(sections)}</h2>

{#each sections as section (section.title)}
  <Check title={section.title} outcome={section.outcome}>
    <p>{section.text}</p>
    {#snippet figure()}
      {#if section.figure}<FigureView figure={section.figure} />{/if}
    {/snippet}
  </Check>
{/each}

<Check title={diagnosis.repair ? factorTable.label : 'The corrected floor'}>
  <p>{describeOtherFigures(diagnosis)}</p>
  {#snippet figure()}<DataTable {...factorTable} />{/snippet}
</Check>

<Check title="Who was left out?">
  <p>{describeExclusions(diagnosis) ?? 'No one: every security is usable in this window.'}</p>
  {#snippet figure()}
    {#if exclusionsTable.rows.length > 0}
      <DataTable {...exclusionsTable} pageSize={6} file="eigenfloor-left-out.csv" />
    {/if}
  {/snippet}
</Check>
