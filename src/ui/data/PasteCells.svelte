<!-- @component Loads spreadsheet cells pasted anywhere on the page, or into its text area. -->
<script lang="ts">
  import Popover from '../controls/Popover.svelte';
  import { convertFilesToSources } from './dropped-files.ts';
  import { marketStore } from './market-store.svelte.ts';

  const id = $props.id();

  /** A single series is named after its source, so two pastes in one market need distinct names. */
  function createSourceName(): string {
    const names = marketStore.userMarket?.files.prices.map(({ name }) => name) ?? [];
    let name = 'Pasted cells';
    for (let number = 2; names.includes(name); number++) name = `Pasted cells ${number}`;
    return name;
  }

  /** The text is never inserted into the text area, because a large table would block the main thread. */
  function onPaste(event: ClipboardEvent): void {
    const { target, clipboardData } = event;
    const isOwnTextArea = target instanceof HTMLTextAreaElement && target.id === id;
    const isTextField = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
    if (!clipboardData || (isTextField && !isOwnTextArea)) return;
    const text = clipboardData.getData('text/plain');
    // Spreadsheets also copy an image of the cells, so text takes precedence over files.
    const sources =
      text.trim().includes('\n') || (isOwnTextArea && text)
        ? [{ name: createSourceName(), data: text }]
        : convertFilesToSources(clipboardData.files);
    if (sources.length === 0) return;
    event.preventDefault();
    if (isOwnTextArea) target.closest<HTMLElement>('[popover]')?.hidePopover();
    void marketStore.openSources(sources);
  }
</script>

<svelte:window onpaste={onPaste} />

<Popover>
  {#snippet trigger()}Paste cells{/snippet}
  <label for={id}>Copy a table with its header from a spreadsheet, and paste it here.</label>
  <textarea {id} rows="3" placeholder="Ctrl+V or ⌘V"></textarea>
</Popover>

<style>
  textarea {
    display: block;
    width: 100%;
    margin-top: var(--space-2);
    resize: none;
  }
</style>
