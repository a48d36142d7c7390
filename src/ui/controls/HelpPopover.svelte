<!-- @component A small "?" that opens the definition of `term`. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import Popover from './Popover.svelte';

  let { term, children }: { term: string; children: Snippet } = $props();
</script>

<span class="help">
  <Popover>
    {#snippet trigger()}<span class="visually-hidden">Explain: {term}</span>{/snippet}
    <strong>{term}</strong>
    {@render children()}
  </Popover>
</span>

<style>
  .help > :global(button) {
    position: relative;
    width: 1.5rem;
    min-height: 1.5rem;
    margin-block: -0.3rem;
    padding: 0;
    border: 0;
    background: none;
    color: var(--muted);
    vertical-align: 0.08em;

    &::before {
      content: '?' / '';
      width: 0.9rem;
      border-radius: 50%;
      box-shadow: inset 0 0 0 1px var(--edge);
      font: 600 0.62rem / 0.9rem var(--sans);
    }

    &:hover {
      color: var(--accent);
    }
  }

  strong {
    display: block;
  }
</style>
