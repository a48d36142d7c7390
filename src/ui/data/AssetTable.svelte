<!-- @component A table whose asset names select a row, beside a chart of the selected asset's series. -->
<script lang="ts" generics="Row extends QualityRow">
  import type { Snippet } from 'svelte';
  import type { Panel } from '../../engine/panel/panel.ts';
  import { buildAssetChart } from '../../presentation/data/charts.ts';
  import type { QualityRow } from '../../presentation/data/tables.ts';
  import type { Table } from '../../presentation/table.ts';
  import DataTable from '../controls/DataTable.svelte';
  import Chart from '../figure/Chart.svelte';
  import Figure from '../figure/Figure.svelte';

  interface Props {
    panel: Panel;
    table: Table<Row>;
    /** The CSV export's name. Changing it resets the sort order and the page. */
    file: string;
    selectedRow: Row | undefined;
    onselect(row: Row): unknown;
    /** Renders the column whose key is `adjust`. */
    adjustCell?: Snippet<[Row]>;
  }

  let { panel, table, file, selectedRow, onselect, adjustCell }: Props = $props();

  const { security: assetName, date }: QualityRow = $derived(selectedRow ?? {});
</script>

<div class="columns">
  {#key file}
    <DataTable label={table.label} rows={table.rows} columns={table.columns} pageSize={8} {file}>
      {#snippet cell(row, column, text)}
        {#if column.key === 'asset'}
          <button
            type="button"
            class="quiet"
            aria-pressed={row === selectedRow}
            onclick={() => onselect(row)}
          >
            {text}
          </button>
        {:else if column.key === 'adjust'}{@render adjustCell?.(row)}
        {:else}{text}{/if}
      {/snippet}
    </DataTable>
  {/key}
  {#if assetName !== undefined && panel.assets.includes(assetName)}
    <Figure
      id="security"
      title={date ? `${assetName} around ${date}` : assetName}
      caption="As the panel now holds it. Choose a name in the table to see another."
    >
      <Chart {...buildAssetChart(panel, assetName, date)} />
    </Figure>
  {/if}
</div>

<style>
  button.quiet {
    min-height: 1.5rem;
    margin: -0.2em -0.55em;
    color: var(--accent);
    text-align: left;
  }
</style>
