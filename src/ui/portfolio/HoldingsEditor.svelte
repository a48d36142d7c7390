<!-- @component Takes one table of holdings: typed, pasted, dropped or chosen as a file. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { WeightsSettings } from '../../settings/import.ts';
  import { convertFilesToSources } from '../data/dropped-files.ts';
  import FileButton from '../data/FileButton.svelte';
  import type { HoldingsInput } from './holdings-store.svelte.ts';

  interface Props {
    input: HoldingsInput;
    /** What the table is, as in "Upload holdings". */
    noun: string;
    label: string;
    /** The panel's names, for the placeholder. */
    assets: readonly string[];
    /** A hint below the label. */
    children: Snippet;
  }

  let { input, noun, label, assets, children }: Props = $props();

  const UNIT_LABELS: Record<WeightsSettings['weightsUnit'], string> = {
    auto: 'Detect the unit',
    fractions: 'Fractions',
    percent: 'Percent',
    amounts: 'Amounts of money',
    shares: 'Share counts',
  };
  const id = $props.id();
  const placeholder = $derived(
    [...assets.slice(0, 2).map((name, i) => `${name}, ${55 - 20 * i}%`), 'Cash, 10%'].join('\n'),
  );

  function onDrop(event: DragEvent): void {
    const [file] = convertFilesToSources(event.dataTransfer?.files ?? []);
    if (!file) return;
    event.preventDefault();
    input.setFile(file);
  }
</script>

<div class="editor stack" role="group" aria-label={noun} aria-busy={input.isPending}>
  <div>
    <label for={id}>{label}</label>
    <div id="{id}-hint" class="note">{@render children()}</div>
  </div>
  <textarea
    {id}
    rows="6"
    aria-describedby="{id}-hint"
    spellcheck="false"
    autocomplete="off"
    placeholder={input.file ? `From ${input.file.name}` : placeholder}
    bind:value={() => input.text, (text) => input.setText(text)}
    ondrop={onDrop}></textarea>
  <div class="row">
    <FileButton text="Upload {noun}" onchoose={([file]) => input.setFile(file)} />
    {#if !input.isEmpty}
      <button type="button" class="quiet" aria-label="Clear the {noun}" onclick={() => input.clear()}>
        Clear
      </button>
    {/if}
  </div>
  {#if !input.isEmpty}
    <select
      aria-label="Unit of the {noun}"
      bind:value={
        () => input.answers.weightsUnit ?? 'auto', (weightsUnit) => input.addAnswers({ weightsUnit })
      }
    >
      {#each Object.entries(UNIT_LABELS) as [unit, text] (unit)}<option value={unit}>{text}</option>{/each}
    </select>
  {/if}
</div>

<style>
  .editor {
    gap: var(--space-2);
  }

  label {
    font: 500 var(--text-s) / 1.3 var(--sans);
  }

  .note {
    font-size: var(--text-xs);
  }

  textarea {
    resize: vertical;
  }
</style>
