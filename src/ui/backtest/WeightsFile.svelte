<!-- @component The input for a file of dated weights, and the settings that read it. -->
<script lang="ts">
  import type { Source } from '../../io/loaded-market.ts';
  import { datedWeightsSettings } from '../../settings/dated-weights.ts';
  import Control from '../controls/Control.svelte';
  import MoreSettings from '../controls/MoreSettings.svelte';
  import FileButton from '../data/FileButton.svelte';
  import type { BacktestPageSettings } from './settings.ts';
  import { weightsFileStore } from './weights-file.svelte.ts';

  let { settings }: { settings: BacktestPageSettings } = $props();

  const SETTING_KEYS = datedWeightsSettings.keyof().options;
  const { source } = $derived(weightsFileStore);
  let errorMessage = $state<string>();
  let latestFile: Source | undefined;

  /** Copies the bytes, because a File becomes unreadable once it is saved again on disk. */
  async function loadFile([file]: Source[]): Promise<void> {
    latestFile = file;
    const data = await (file.data as Blob).bytes().catch(() => undefined);
    if (latestFile !== file) return;
    if (data) replaceFile({ name: file.name, data });
    else errorMessage = `"${file.name}" cannot be read. Choose it again.`;
  }

  function replaceFile(next?: Source): void {
    // The answers about one file could misread another.
    if (source && source.name !== next?.name)
      settings.set(Object.fromEntries(SETTING_KEYS.map((key) => [key, undefined])));
    weightsFileStore.source = next;
    errorMessage = latestFile = undefined;
  }
</script>

<div class="stack">
  <p class="note">
    {#if source}
      Trading <b>{source.name}</b> beside the models. It stays in this browser, and is not part of a link.
    {:else}
      Trade your own weights beside the models: date, security and weight on each row, or a column for each
      security. A row is traded at the first close after its date.
    {/if}
  </p>
  <div class="row note">
    <FileButton
      text={source ? 'Replace the file' : 'Choose a file'}
      label="File of dated weights"
      onchoose={loadFile}
    />
    {#if source}<button type="button" class="link" onclick={() => replaceFile()}>
        Remove the weights
      </button>{/if}
  </div>
  {#if errorMessage}<p class="field-error" role="alert">{errorMessage}</p>{/if}
</div>
{#if source}
  <MoreSettings label="How the file is read">
    {#each SETTING_KEYS as key (key)}<Control {settings} {key} />{/each}
  </MoreSettings>
{/if}

<style>
  .stack {
    grid-column: 1 / -1;
    gap: var(--space-2);
  }

  p {
    margin: 0;
    overflow-wrap: anywhere;
  }
</style>
