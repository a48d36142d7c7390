<!-- @component An editable table of returns, assets × dates. -->
<script lang="ts">
  import { formatCount } from '../../common/format.ts';
  import { formatAssetName, formatDayName } from '../../presentation/lesson/small-panel.ts';
  import { parseInputValue } from '../state/setting-values.ts';
  import type { LinkedSettings } from '../state/settings.svelte.ts';

  let { settings, panel }: { settings: LinkedSettings<{ returns: number[] }>; panel: number[][] } = $props();

  const id = $props.id();
  const field = $derived(
    settings.fields.find(({ key }) => key === 'returns') as LinkedSettings['fields'][number],
  );
  let invalidEntry = $state<{ index: number; text: string }>();

  function updateReturn(input: HTMLInputElement, index: number): void {
    const { returns } = settings.value;
    const value = parseInputValue({ ...field, list: false }, input.value, 1);
    const finding = settings.set({ returns: (returns as unknown[]).with(index, value) });
    invalidEntry = finding && { index, text: input.value };
    input.value = String(settings.value.returns[index]);
  }
</script>

<div>
  <table>
    <caption>Y, returns in percent</caption>
    <thead>
      <tr>
        <th scope="col">Stock</th>
        {#each panel[0].keys() as dateIndex (dateIndex)}
          <th scope="col" class="number">
            {formatDayName(dateIndex)}
          </th>
        {/each}
      </tr>
    </thead>
    <tbody>
      {#each panel as returns, assetIndex (assetIndex)}
        <tr>
          <th scope="row">{formatAssetName(assetIndex)}</th>
          {#each returns as value, dateIndex (dateIndex)}
            {const index = $derived(assetIndex * returns.length + dateIndex)}
            <td>
              <input
                {value}
                autocomplete="off"
                aria-label="Stock {formatAssetName(assetIndex)}, {formatDayName(dateIndex)}"
                aria-describedby={invalidEntry?.index === index ? id : undefined}
                onchange={({ currentTarget }) => updateReturn(currentTarget, index)}
              />
            </td>
          {/each}
        </tr>
      {/each}
    </tbody>
  </table>
  {#if invalidEntry}
    <p {id} class="field-error" role="alert" style:margin-top="var(--space-1)">
      A return here is a number from {formatCount(field.min)} to {formatCount(field.max)}, such as 1.5, not “{invalidEntry.text}”.
      The old one is kept.
    </p>
  {/if}
  {#if settings.value.returns.join() !== String(field.default)}
    <button type="button" class="quiet" onclick={() => settings.set({ returns: undefined })}>
      Put the numbers back
    </button>
  {/if}
</div>

<style>
  table {
    table-layout: fixed;
  }

  caption {
    font: 600 var(--text-xs) / 1.4 var(--sans);
    text-align: left;
  }

  th,
  td {
    padding: 2px 0 2px 4px;
    border: 0;
  }

  thead th {
    font-size: var(--text-xs);
    font-weight: 400;
  }

  input {
    width: 100%;
    text-align: right;
  }
</style>
