<script lang="ts">
  import { buildOmittedHoldingsTable } from '../../../presentation/diagnosis/tables.ts';
  import { buildContributionsFigure } from '../../../presentation/portfolio/risk-figures.ts';
  import {
    buildFactorsTable,
    buildHoldingsTable,
    buildSectorsTable,
  } from '../../../presentation/portfolio/risk-tables.ts';
  import { describeFactorErrors, describeTrackingError } from '../../../presentation/portfolio/risk-text.ts';
  import DataTable from '../../controls/DataTable.svelte';
  import Segmented from '../../controls/Segmented.svelte';
  import FigureView from '../../figure/FigureView.svelte';
  import { createLinkedChoice } from '../../state/url-state.svelte.ts';
  import type { PortfolioAnalysis } from '../analysis.ts';

  let { analysis }: { analysis: PortfolioAnalysis } = $props();

  const GROUPINGS = [
    { value: 'factor', label: 'By factor' },
    { value: 'sector', label: 'By sector' },
    { value: 'holding', label: 'By holding' },
  ] as const;
  const BASES = [
    { value: 'total', label: 'Total risk' },
    { value: 'active', label: 'Tracking error' },
  ] as const;

  const grouping = createLinkedChoice('sources.by', () => GROUPINGS.map(({ value }) => value));
  /** Not in the link, which cannot hold the benchmark. */
  let basis = $state<'total' | 'active'>('total');

  const { risk, portfolio } = $derived(analysis);
  const attribution = $derived((basis === 'active' && portfolio.active) || portfolio);
  const isActive = $derived(attribution !== portfolio);
  const figure = $derived(buildContributionsFigure(attribution, grouping.value));
  const name = $derived(isActive ? `active-${figure.id}` : figure.id);
  const file = $derived(`eigenfloor-${name}-table.csv`);
</script>

<h2>Where does the risk come from?</h2>
<div class="row">
  <Segmented
    label="Grouping"
    options={GROUPINGS}
    value={grouping.value}
    onchange={(value) => (grouping.value = value)}
  />
  {#if portfolio.active}
    <Segmented label="Risk shown" options={BASES} value={basis} onchange={(value) => (basis = value)} />
  {/if}
</div>
{#if isActive}<p class="prose">{describeTrackingError(attribution)}</p>{/if}

{#if attribution.holdings.length > 0}
  <!-- The overview already has the figure of total risk by holding. -->
  {#if grouping.value === 'sector' ? attribution.sectors.length > 0 : isActive || grouping.value === 'factor'}
    <FigureView
      figure={{
        ...figure,
        id: name,
        title: isActive ? `${figure.title}, to the tracking error` : figure.title,
      }}
    />
  {/if}
  {#if grouping.value === 'factor'}
    <DataTable {...buildFactorsTable(risk, attribution)} pageSize={22} {file} />
    <p class="note">{describeFactorErrors(risk)}</p>
  {:else if grouping.value === 'sector'}
    <DataTable
      {...buildSectorsTable(attribution)}
      pageSize={22}
      {file}
      empty="No holding has a sector. A universe file with a sector column, added in Data, gives them."
    />
  {:else}
    <DataTable {...buildHoldingsTable(attribution)} pageSize={20} {file} />
    {#if attribution.omitted.length > 0}
      <h3>Holdings without usable returns</h3>
      <DataTable {...buildOmittedHoldingsTable(attribution)} pageSize={6} />
    {/if}
  {/if}
{/if}

<style>
  .row {
    margin-block: var(--space-4);
  }
</style>
