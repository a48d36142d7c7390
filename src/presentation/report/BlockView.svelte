<!-- @component One block of a report. Svelte escapes every name that came from a file. -->
<script lang="ts">
  import Drawing from '../charts/frame/Drawing.svelte';
  import { computeLayout } from '../charts/frame/layout.ts';
  import { findTextColumns, formatCells, type Table } from '../table.ts';
  import type { ReportBlock } from './block.ts';

  let { block }: { block: ReportBlock } = $props();

  const WIDTH = 900;
  /** The gap of `.panels` in report.css. */
  const COLUMN_GAP = 24;
</script>

{#snippet tableView(table: Table<unknown>)}
  {const { header, cells } = $derived(formatCells(table))}
  {const isText = $derived(findTextColumns(table))}
  <div class="scroller">
    <table aria-label={table.label}>
      <thead>
        <tr>
          {#each header as name, i (i)}<th scope="col" class={isText[i] ? 'text' : undefined}>
              {name}
            </th>{/each}
        </tr>
      </thead>
      <tbody>
        {#each cells as row, r (r)}
          <tr>
            {#each row as text, i (i)}
              <td class={isText[i] ? (text.length > 24 ? 'text long' : 'text') : undefined}>{text}</td>
            {/each}
          </tr>
        {/each}
      </tbody>
    </table>
  </div>
{/snippet}

{#if block.kind === 'title'}
  <h1>{block.text}</h1>
{:else if block.kind === 'heading'}
  <h2>{block.text}</h2>
{:else if block.kind === 'subheading'}
  <h3>{block.text}</h3>
{:else if block.kind === 'code'}
  <pre>{block.text}</pre>
{:else if block.kind === 'finding'}
  {const { severity, message, remedy = '' } = $derived(block.finding)}
  <p class="finding {severity}"><strong>{severity}</strong> {message} {remedy}</p>
{:else if block.kind === 'figure'}
  {const { columnCount = 1 } = $derived(block)}
  {const width = $derived((WIDTH - COLUMN_GAP * (columnCount - 1)) / columnCount)}
  <figure data-figure={block.figure.id}>
    <h3>{block.figure.title}</h3>
    <div class={columnCount > 1 ? 'panels' : 'scroller'} style:--width="{width}px">
      {#each block.figure.panels as panel, i (i)}
        <Drawing layout={computeLayout(panel, width)} label={block.figure.title} />
      {/each}
    </div>
    <figcaption class="note">{block.figure.caption}</figcaption>
  </figure>
{:else if block.kind === 'table'}
  {#if block.collapsed}
    <details>
      <summary>{block.table.label} ({block.table.rows.length})</summary>
      {@render tableView(block.table)}
    </details>
  {:else}
    <h3>{block.table.label}</h3>
    {@render tableView(block.table)}
  {/if}
{:else}
  <p class={block.kind}>{block.text}</p>
{/if}
