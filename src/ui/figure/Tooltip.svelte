<script lang="ts">
  import type { TooltipContent } from '../../presentation/charts/frame/tooltip-data.ts';

  /** (x, y) is the anchor in pixels, within a chart of `width` by `height`. */
  type Props = { tip: TooltipContent; x: number; y: number; width: number; height: number };

  let { tip, x, y, width, height }: Props = $props();

  const GAP = 14;
  let [tooltipWidth, tooltipHeight] = $state([0, 0]);
  const left = $derived(x + GAP + tooltipWidth <= width ? x + GAP : Math.max(0, x - GAP - tooltipWidth));
  const top = $derived(Math.max(0, Math.min(y - tooltipHeight / 2, height - tooltipHeight)));
</script>

<div
  class="tooltip"
  style:translate="{left}px {top}px"
  bind:offsetWidth={tooltipWidth}
  bind:offsetHeight={tooltipHeight}
>
  {#if tip.heading}<strong>{tip.heading}</strong>{/if}
  {#each tip.lines as { label, text, color }, i (i)}
    <div>
      {#if color}<i style:background={color}></i>{/if}
      <span>{label}</span>
      <b>{text}</b>
    </div>
  {/each}
</div>

<style>
  .tooltip {
    position: absolute;
    z-index: 2;
    top: 0;
    left: 0;
    max-width: min(20rem, 100%);
    padding: 0.4rem 0.6rem;
    border: 1px solid var(--rule);
    border-radius: var(--radius);
    background: var(--raised);
    box-shadow: var(--shadow);
    font: var(--text-xs) / 1.5 var(--sans);
    font-variant-numeric: tabular-nums;
    pointer-events: none;

    div {
      display: flex;
      gap: 0.5em;
      align-items: baseline;
    }
  }

  i {
    flex: none;
    width: 0.65em;
    height: 0.65em;
    border-radius: 50%;
  }

  span {
    color: var(--muted);
  }

  b {
    margin-left: auto;
    padding-left: 0.6em;
    font-weight: 600;
    white-space: nowrap;
  }
</style>
