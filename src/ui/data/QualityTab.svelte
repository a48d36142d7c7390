<script lang="ts">
  import { formatCount } from '../../common/format.ts';
  import type { LoadedMarket } from '../../io/loaded-market.ts';
  import { buildQualityTables, type QualityRow } from '../../presentation/data/tables.ts';
  import Control from '../controls/Control.svelte';
  import Segmented from '../controls/Segmented.svelte';
  import AssetTable from './AssetTable.svelte';
  import { importControls as settings } from './market-store.svelte.ts';

  let { loaded }: { loaded: LoadedMarket } = $props();

  let requestedId = $state<string>();
  let requestedRow = $state.raw<QualityRow>();

  const { panel } = $derived(loaded.market);
  const tables = $derived(
    buildQualityTables(panel, loaded.quality).filter(({ id, rows }) => rows.length > 0 || id === requestedId),
  );
  const table = $derived(tables.find(({ id }) => id === requestedId) ?? tables.at(0));
  const selectedRow = $derived(table?.rows.find((row) => row === requestedRow) ?? table?.rows[0]);
  const options = $derived(
    tables.map(({ id, label, rows }) => ({ value: id, label: `${label} (${formatCount(rows.length)})` })),
  );

  function setExcluded(security: string, excluded: boolean): void {
    const others = settings.value.keepSeries.filter((name) => name !== security);
    settings.set({ keepSeries: excluded ? others : [...others, security] });
  }
</script>

<h2>
  {table ? 'Everything that was removed, or is missing, is listed' : 'The screens found nothing to list'}
</h2>
{#if !loaded.synthetic}
  <div class="controls">
    <Control {settings} key="tradingDays" />
    <Control {settings} key="badTicks" />
    <Control {settings} key="trimPadding" />
  </div>
{/if}
{#if table}
  <Segmented label="What to list" {options} value={table.id} onchange={(id) => (requestedId = id)} />
  <p class="note">{table.note}</p>
  <AssetTable {panel} {table} file="{table.id}.csv" {selectedRow} onselect={(row) => (requestedRow = row)}>
    {#snippet adjustCell({ security = '' })}
      <input
        type="checkbox"
        aria-label="Leave out {security}"
        checked={!settings.value.keepSeries.includes(security)}
        onchange={({ currentTarget }) => setExcluded(security, currentTarget.checked)}
      />
    {/snippet}
  </AssetTable>
{/if}

<style>
  p {
    margin-block: var(--space-3);
  }
</style>
