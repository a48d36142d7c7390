<!-- @component One labelled statistic. Put several in a `.stats` element. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import HelpPopover from './HelpPopover.svelte';

  interface Props {
    label: string;
    value: string;
    /** Smaller, beside the value: "± 0.3°". */
    aside?: string;
    definition?: string;
    color?: string;
    large?: boolean;
    /** A line below the value. */
    children?: Snippet;
  }

  let { label, value, aside, definition, color, large, children }: Props = $props();
</script>

<div class={['stat', { colored: color }]} role="group" aria-label={label} style:border-color={color}>
  <div class="label">
    {label}{#if definition}<HelpPopover term={label}>{definition}</HelpPopover>{/if}
  </div>
  <div>
    <span class={['value', { large }]}>{value}</span>
    {#if aside}<span class="note">{aside}</span>{/if}
    {#if children}<div class="note">{@render children()}</div>{/if}
  </div>
</div>

<style>
  .stat {
    padding-top: var(--space-2);
    border-top: 1px solid var(--rule);
  }

  /* The values stay level when a label wraps. */
  :global(.stats) > .stat {
    display: grid;
    grid-template-rows: subgrid;
    grid-row: span 2;
    row-gap: 0;
  }

  .colored {
    border-top-width: 3px;
  }

  .label {
    color: var(--muted);
    font: 500 var(--text-s) / 1.4 var(--sans);
  }

  .value {
    font: 600 1.7rem / 1.25 var(--serif);
    font-variant-numeric: lining-nums tabular-nums;
    letter-spacing: -0.015em;
  }

  .large {
    font-size: clamp(2rem, 1.4rem + 2.6vw, 3.4rem);
    line-height: 1.12;
  }

  span.note {
    white-space: nowrap;
  }
</style>
