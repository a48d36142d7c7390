<!-- @component A collapsible group of controls. -->
<script lang="ts">
  import { setContext, type Snippet } from 'svelte';
  import { COLLAPSED_CONTEXT, display } from '../state/display.svelte.ts';

  let { label = 'More settings', children }: { label?: string; children: Snippet } = $props();

  setContext(COLLAPSED_CONTEXT, true);
</script>

{#if display.presenting || display.embedded}
  <div class="selected-only">{@render children()}</div>
{:else}
  <details>
    <summary>{label}</summary>
    <div class="controls">{@render children()}</div>
  </details>
{/if}

<style>
  details {
    grid-column: 1 / -1;
    padding-top: var(--space-2);
    border-top: 1px solid var(--rule);
  }

  /* Closed groups stack as one list. */
  :global(details:not([open])) + details {
    margin-top: calc(-1 * var(--space-2));
  }

  .controls {
    margin: var(--space-3) 0 0;
  }

  .selected-only {
    display: contents;

    > :global(:not(.control, :has(.control))) {
      display: none;
    }
  }
</style>
