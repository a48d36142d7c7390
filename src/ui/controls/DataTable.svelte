<!-- @component A sortable, paginated table. -->
<script lang="ts" generics="Row">
  import type { Snippet } from 'svelte';
  import { formatCount } from '../../common/format.ts';
  import { formatCell, serializeTableCsv, sortRows, type Column } from '../../presentation/table.ts';
  import { downloadFile } from './download.ts';
  import HelpPopover from './HelpPopover.svelte';

  interface Props {
    /** Names the table for screen readers. */
    label: string;
    rows: readonly Row[];
    columns: readonly Column<Row>[];
    pageSize?: number;
    /** The file name of the CSV export, which is offered only if this is set. */
    file?: string;
    /** Shown when there are no rows. */
    empty?: string;
    /** Renders a cell from its row, column and formatted text. Identify columns by `key`. */
    cell?: Snippet<[Row, Column<Row>, string]>;
  }

  let { label, rows, columns, pageSize = 12, file, empty = 'None.', cell }: Props = $props();

  let sort = $state.raw<{ index: number; descending: boolean }>();
  let requestedPage = $state(0);

  const sortedRows = $derived(
    sort && columns[sort.index] ? sortRows(rows, columns[sort.index], sort.descending) : rows,
  );
  const pageCount = $derived(Math.ceil(rows.length / pageSize));
  const page = $derived(Math.max(0, Math.min(requestedPage, pageCount - 1)));
  const offset = $derived(page * pageSize);
  const visibleRows = $derived(sortedRows.slice(offset, offset + pageSize));
  const isNumeric = $derived(
    columns.map(
      (column) => !!column.format || visibleRows.some((row) => typeof column.value(row) === 'number'),
    ),
  );

  /** Numbers sort descending first and text ascending first; a third click restores the input order. */
  function sortByColumn(index: number): void {
    if (sort?.index !== index) sort = { index, descending: isNumeric[index] };
    else sort = sort.descending === isNumeric[index] ? { index, descending: !sort.descending } : undefined;
    requestedPage = 0;
  }

  function saveCsv(fileName: string): void {
    downloadFile(fileName, serializeTableCsv({ rows: sortedRows, columns: [...columns] }));
  }
</script>

{#snippet pageButton(text: string, target: number)}
  {const disabled = $derived(target < 0 || target >= pageCount)}
  <button type="button" class="quiet" aria-disabled={disabled} onclick={() => (requestedPage = target)}>
    {text}
  </button>
{/snippet}

{#if rows.length === 0}
  <p class="note">{empty}</p>
{:else}
  <div class="data-table">
    <div class="scroller">
      <table aria-label={label}>
        <thead>
          <tr>
            {#each columns as column, i (i)}
              {const order = $derived(
                sort?.index === i ? (sort.descending ? 'descending' : 'ascending') : undefined,
              )}
              <th scope="col" class={{ number: isNumeric[i] }} aria-sort={order}>
                <span class="heading">
                  <button type="button" class={order} onclick={() => sortByColumn(i)}>{column.label}</button>
                  {#if column.definition}<HelpPopover term={column.label}>
                      {column.definition}
                    </HelpPopover>{/if}
                </span>
              </th>
            {/each}
          </tr>
        </thead>
        <tbody>
          {#each visibleRows as row, r (r)}
            <tr>
              {#each columns as column, i (i)}
                {const text = $derived(formatCell(column, row))}
                <td class={{ number: isNumeric[i], short: text.length <= 20 }}>
                  {#if cell}{@render cell(row, column, text)}{:else}{text}{/if}
                </td>
              {/each}
            </tr>
          {/each}
        </tbody>
      </table>
    </div>
    {#if pageCount > 1 || file}
      <div class="row note">
        {#if pageCount > 1}
          <span aria-live="polite">
            {formatCount(offset + 1)}–{formatCount(offset + visibleRows.length)} of {formatCount(rows.length)}
          </span>
          {@render pageButton('Previous', page - 1)}
          {@render pageButton('Next', page + 1)}
        {/if}
        {#if file}
          <button type="button" class="quiet save" aria-label="CSV of {label}" onclick={() => saveCsv(file)}>
            CSV
          </button>
        {/if}
      </div>
    {/if}
  </div>
{/if}

<style>
  .data-table {
    margin-block: var(--space-3) var(--space-4);
  }

  .scroller {
    position: relative;
    overflow-x: auto;
  }

  .heading {
    display: inline-flex;
    align-items: center;
  }

  th button {
    display: inline-block;
    min-width: 1.5rem;
    min-height: 1.5rem;
    padding: 0;
    border: 0;
    background: none;
    color: inherit;
    font: inherit;
    text-align: inherit;
    outline-offset: -2px;

    &:hover {
      color: var(--ink);
    }

    &.ascending::after {
      content: '\a0↑' / '';
    }

    &.descending::after {
      content: '\a0↓' / '';
    }
  }

  .short {
    white-space: nowrap;
  }

  tbody tr:hover {
    background: var(--surface);
  }

  .row {
    margin-top: var(--space-2);
  }

  [aria-disabled='true'] {
    opacity: 0.5;
    pointer-events: none;
  }

  .save {
    margin-left: auto;
  }
</style>
