<!-- @component Text and its figure: side by side on a wide page, stacked on a narrow one. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  let { text, children }: { text: Snippet; children: Snippet } = $props();
</script>

<div class="text-with-figure stack">
  <div class="prose">{@render text()}</div>
  <div>{@render children()}</div>
</div>

<style>
  .text-with-figure {
    column-gap: var(--space-7);
    margin-top: var(--space-6);

    @media (min-width: 60rem) {
      grid-template-columns: minmax(0, 1fr) minmax(0, 2fr);
    }
  }

  .prose > :global(:first-child) {
    margin-top: 0;
  }
</style>
