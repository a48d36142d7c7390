<svelte:options namespace="svg" />

<script lang="ts">
  import type { Shape } from './spec.ts';

  let { shapes }: { shapes: Shape[] } = $props();
</script>

{#each shapes as shape, i (i)}
  {#if 'd' in shape}
    <path
      d={shape.d}
      fill={shape.fill ?? 'none'}
      stroke={shape.stroke}
      stroke-width={shape.width}
      stroke-dasharray={shape.dash}
      opacity={shape.opacity}
    />
  {:else}
    <text
      x={shape.x.toFixed(1)}
      y={shape.y.toFixed(1)}
      dy="0.35em"
      fill={shape.fill ?? 'var(--muted)'}
      text-anchor={shape.anchor}
      font-weight={shape.bold ? 600 : undefined}
      stroke={shape.plain ? undefined : 'var(--paper)'}
      stroke-width={shape.plain ? undefined : 3}
      paint-order={shape.plain ? undefined : 'stroke'}
    >
      {shape.text}
    </text>
  {/if}
{/each}
