<script lang="ts">
  import type { Backtest } from '../../engine/backtest/result.ts';
  import type { LoadedMarket } from '../../io/loaded-market.ts';
  import {
    buildMonthlyFigure,
    buildRollingVolatilityFigure,
  } from '../../presentation/backtest/performance-figures.ts';
  import { buildFloorsFigure, findRunWithFloors } from '../../presentation/backtest/risk-model-figures.ts';
  import { buildDrawdownsTable, buildYearlyTable } from '../../presentation/backtest/score-tables.ts';
  import { describeMeanFloors } from '../../presentation/backtest/summary-text.ts';
  import DataTable from '../controls/DataTable.svelte';
  import JobResult from '../controls/JobResult.svelte';
  import Tabs from '../controls/Tabs.svelte';
  import FigureView from '../figure/FigureView.svelte';
  import type { Job } from '../state/job.svelte.ts';
  import type { BacktestPageSettings } from './settings.ts';
  import AuditTab from './tabs/AuditTab.svelte';
  import CompareTab from './tabs/CompareTab.svelte';
  import ExportTab from './tabs/ExportTab.svelte';
  import ForecastTab from './tabs/ForecastTab.svelte';
  import LoadSettings from './tabs/LoadSettings.svelte';
  import ReviewTab from './tabs/ReviewTab.svelte';
  import SectorsTab from './tabs/SectorsTab.svelte';

  let { run, settings }: { run: Job<{ loaded: LoadedMarket }, Backtest>; settings: BacktestPageSettings } =
    $props();

  const TABS = [
    { id: 'forecast', label: 'The forecast' },
    { id: 'compare', label: 'Models compared' },
    { id: 'returns', label: 'Returns' },
    { id: 'sectors', label: 'Sectors' },
    { id: 'floors', label: 'Floors' },
    { id: 'audit', label: 'Audit trail' },
    { id: 'review', label: 'The review' },
    { id: 'export', label: 'Export' },
  ] as const;
</script>

{#snippet returnsTab(backtest: Backtest)}
  {const [firstRun] = $derived(backtest.runs)}
  <h2>When did it gain and lose?</h2>
  <FigureView figure={buildMonthlyFigure(firstRun)} />
  <h3>Return in each year</h3>
  <DataTable {...buildYearlyTable(backtest)} file="eigenfloor-yearly.csv" />
  <h3>The worst drawdowns of {firstRun.label}</h3>
  <DataTable {...buildDrawdownsTable(firstRun)} empty="It never fell below an earlier high." />
  {#if firstRun.equity.length >= firstRun.rollingRows}<FigureView
      figure={buildRollingVolatilityFigure(backtest)}
    />{/if}
{/snippet}

{#snippet floorsTab(backtest: Backtest)}
  {const floorsRun = $derived(findRunWithFloors(backtest))}
  <h2>How uncertain were the directions?</h2>
  {#if floorsRun}
    <p class="prose">{describeMeanFloors(floorsRun)}</p>
    <FigureView figure={buildFloorsFigure(backtest, floorsRun)} />
  {:else}
    <p class="prose">
      None of these models is built on the short window’s directions, so there are no floors.
    </p>
    <button
      type="button"
      onclick={() => settings.set({ model: [...settings.value.model, 'floor-anchored'] })}
    >
      Add Floor-anchored
    </button>
  {/if}
{/snippet}

<Tabs label="Questions about the backtest" tabs={TABS}>
  {#snippet children(tab)}
    <JobResult job={run} deferred>
      {#snippet children(backtest, { loaded })}
        {#if tab === 'forecast'}<ForecastTab {backtest} {settings} />
        {:else if tab === 'compare'}<CompareTab {backtest} {settings} />
        {:else if tab === 'returns'}{@render returnsTab(backtest)}
        {:else if tab === 'sectors'}<SectorsTab {backtest} />
        {:else if tab === 'floors'}{@render floorsTab(backtest)}
        {:else if tab === 'audit'}<AuditTab {backtest} market={loaded.market} />
        {:else if tab === 'review'}<ReviewTab {backtest} {settings} />
        {:else}<ExportTab {backtest} panel={loaded.market.panel} />
        {/if}
      {/snippet}
    </JobResult>
    {#if tab === 'export'}
      <LoadSettings {settings} backtest={run.result} />
    {:else if run.status === 'failed'}
      <p class="note">There is no result to ask about until a run has finished.</p>
    {/if}
  {/snippet}
</Tabs>
