<script lang="ts">
  import type { Backtest, Run } from '../../../engine/backtest/result.ts';
  import type { Market } from '../../../engine/panel/market.ts';
  import {
    buildEventsTable,
    buildOftenLeftOutTable,
    buildRebalancesTable,
    buildSkippedTable,
  } from '../../../presentation/backtest/audit-tables.ts';
  import { listScheduledRebalances } from '../../../runtime/backtest/replay.ts';
  import DataTable from '../../controls/DataTable.svelte';
  import RebalanceAudit from './RebalanceAudit.svelte';

  let { backtest, market }: { backtest: Backtest; market: Market } = $props();

  let selection = $state({ runKey: '', date: '' });
  let dateSelect: HTMLElement;
  const getRunKey = ({ model, window, factors, name }: Run): string => [model, window, factors, name].join();
  const run = $derived(backtest.runs.find((run) => getRunKey(run) === selection.runKey) ?? backtest.runs[0]);
  const schedule = $derived(listScheduledRebalances(run));
  const selectedRebalance = $derived(
    schedule.find(({ date }) => date === selection.date) ?? schedule[schedule.length - 1],
  );

  function selectDate(date: string): void {
    selection.date = date;
    dateSelect.focus();
  }
</script>

{#snippet cell({ date }: { date: string }, { key }: { key?: string }, text: string)}
  {#if key === 'date'}
    <button type="button" class="link" onclick={() => selectDate(date)}>{text}</button>
  {:else}{text}{/if}
{/snippet}

<h2>What was traded, and why?</h2>
<div class="row note">
  <label>
    Run
    <select bind:value={() => getRunKey(run), (runKey) => (selection.runKey = runKey)}>
      {#each backtest.runs as entry (getRunKey(entry))}<option value={getRunKey(entry)}>
          {entry.label}
        </option>{/each}
    </select>
  </label>
  <label>
    Rebalance on
    <select
      bind:this={dateSelect}
      bind:value={() => selectedRebalance.date, (date) => (selection.date = date)}
    >
      {#each schedule as entry (entry.date)}
        <option value={entry.date}>{entry.date}{'code' in entry ? ' (skipped)' : ''}</option>
      {/each}
    </select>
  </label>
</div>
<RebalanceAudit {backtest} {market} {run} rebalance={selectedRebalance} />

<h3>Every rebalance</h3>
<DataTable {...buildRebalancesTable(run.rebalances)} {cell} file="eigenfloor-rebalances.csv" />
<h3>Skipped rebalances</h3>
<DataTable {...buildSkippedTable(run)} {cell} pageSize={6} />
<h3>Settlements and suspect moves</h3>
<DataTable {...buildEventsTable(run)} pageSize={6} file="eigenfloor-events.csv" />
<h3>Left out of most windows of {backtest.runs.find(({ model }) => model !== 'weights')?.label}</h3>
<DataTable {...buildOftenLeftOutTable(backtest)} pageSize={6} file="eigenfloor-often-left-out.csv" />

<style>
  label {
    display: flex;
    gap: var(--space-2);
    align-items: center;
    white-space: nowrap;
  }
</style>
