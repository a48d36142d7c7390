<!-- @component An excerpt of the user's table as raw text, with the detected role of each column. -->
<script lang="ts">
  import type { SourceLocation } from '../../common/finding.ts';
  import type { TablePreview } from '../../io/loaded-market.ts';

  let {
    preview,
    label,
    errorLocation,
  }: { preview: TablePreview; label: string; errorLocation?: SourceLocation } = $props();

  const ROLE_LABELS = { date: 'Date', identifier: 'Security', value: 'Value', unused: 'Not used' };
  const isErrorCell = (row: number, column: number): boolean =>
    errorLocation?.row === row && (errorLocation.column ?? column) === column;
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (a region that scrolls must take focus) -->
<div class="sheet" role="region" aria-label={label} tabindex="0">
  <table>
    <thead>
      <tr>
        <th scope="col">Row</th>
        {#each preview.columns as { number, role } (number)}
          <th scope="col" class={role}>{role ? ROLE_LABELS[role] : `Column ${number}`}</th>
        {/each}
      </tr>
    </thead>
    <tbody>
      {#each preview.rows as row (row.number)}
        <tr class={row.role}>
          <th scope="row">{row.number}</th>
          {#if row.role === 'skipped'}
            <td colspan={preview.columns.length}>{row.cells.filter(Boolean).join('  ')}</td>
          {:else}
            {#each preview.columns as { number, role }, i (number)}
              <td class={[role, { marked: isErrorCell(row.number, number) }]}>{row.cells[i]}</td>
            {/each}
          {/if}
        </tr>
      {/each}
    </tbody>
  </table>
</div>

<style>
  .sheet {
    width: fit-content;
    max-width: 100%;
    margin-block: var(--space-3);
    overflow-x: auto;
    border: 1px solid var(--rule);
    border-radius: var(--radius);
  }

  table {
    width: auto;
    margin: 0;
    font-size: var(--text-xs);
  }

  th,
  td {
    padding: 0.3em 0.8em;
    border: 0;
    white-space: pre;
  }

  td {
    font-family: var(--mono);
  }

  th {
    background: var(--surface);
    color: var(--muted);
  }

  tbody th {
    font-weight: 400;
    text-align: right;
  }

  thead :is(.date, .identifier, .value) {
    color: var(--ink);
  }

  thead .value {
    box-shadow: inset 0 -2px var(--accent);
  }

  td.value {
    background: color-mix(in srgb, var(--accent) 7%, transparent);
  }

  .header td {
    font-weight: 700;
  }

  td.unused,
  .skipped td {
    color: var(--muted);
  }

  .skipped td {
    font-style: italic;
  }

  .marked {
    background: color-mix(in srgb, var(--error) 16%, transparent);
  }
</style>
