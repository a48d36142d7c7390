<!-- @component A static SVG plot. It uses no browser API, so reports render it to a string. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { FONT_SIZE, type PlotLayout } from './layout.ts';
  import Shapes from './Shapes.svelte';

  let { layout, label, children }: { layout: PlotLayout; label: string; children?: Snippet } = $props();

  /** Keeps symbols on the edge of the plotting area from being clipped. */
  const CLIP_PADDING = 6;
  const x = $derived(layout.x.range[0] - CLIP_PADDING);
  const y = $derived(layout.y.range[1] - CLIP_PADDING);
  const width = $derived(layout.x.range[1] - layout.x.range[0] + 2 * CLIP_PADDING);
  const height = $derived(layout.y.range[0] - layout.y.range[1] + 2 * CLIP_PADDING);
</script>

<svg
  role="img"
  aria-label={label}
  viewBox="0 0 {layout.width} {layout.height}"
  font-size={FONT_SIZE}
  stroke-linecap="round"
  stroke-linejoin="round"
  style="display: block; width: 100%; overflow: visible; font-family: var(--sans); font-variant-numeric: tabular-nums"
>
  <Shapes shapes={layout.background} />
  <svg role="presentation" {x} {y} {width} {height} viewBox="{x} {y} {width} {height}">
    <Shapes shapes={layout.paths} />
  </svg>
  <Shapes shapes={layout.foreground} />
  {@render children?.()}
</svg>
