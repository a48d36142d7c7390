<!-- @component Receives files and directories dropped on the window, unless another element handles them. -->
<script lang="ts">
  import type { Source } from '../../io/loaded-market.ts';
  import { convertFilesToSources, readDroppedSources } from './dropped-files.ts';

  let { ondrop }: { ondrop(sources: Source[]): unknown } = $props();

  /** A child's dragenter fires before its parent's dragleave, so a counter detects leaving the window. */
  let dragDepth = $state(0);

  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') === true;
  const isHandled = ({ defaultPrevented, target }: DragEvent): boolean =>
    defaultPrevented ||
    (target instanceof HTMLInputElement &&
      target.type === 'file' &&
      !target.multiple &&
      !target.webkitdirectory);

  async function onDrop(event: DragEvent): Promise<void> {
    dragDepth = 0;
    if (!event.dataTransfer || !hasFiles(event) || isHandled(event)) return;
    event.preventDefault();
    // A file:// page cannot list directories; the parser then reports them as unreadable.
    const topLevelSources = convertFilesToSources(event.dataTransfer.files);
    ondrop(await readDroppedSources(event.dataTransfer).catch(() => topLevelSources));
  }
</script>

<svelte:window
  ondragenter={(event) => hasFiles(event) && dragDepth++}
  ondragleave={() => (dragDepth = Math.max(dragDepth - 1, 0))}
  ondragover={(event) => hasFiles(event) && event.preventDefault()}
  ondrop={onDrop}
/>

{#if dragDepth > 0}
  <div class="overlay"><p>Drop closes or returns. They stay on this machine.</p></div>
{/if}

<style>
  .overlay {
    position: fixed;
    z-index: 5;
    inset: var(--space-3);
    display: grid;
    place-items: center;
    border: 2px dashed var(--accent);
    border-radius: calc(2 * var(--radius));
    background: color-mix(in srgb, var(--paper) 85%, transparent);
    pointer-events: none;
  }

  p {
    padding: var(--space-4);
    font: 600 var(--text-l) / 1.3 var(--serif);
    text-align: center;
  }
</style>
