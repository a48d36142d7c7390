<!-- @component A button that opens a small panel beside itself. Escape or a click elsewhere closes it. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  let { trigger, quiet, children }: { trigger: Snippet; quiet?: boolean; children: Snippet } = $props();

  const MARGIN = 8;
  const id = $props.id();
  let open = $state(false);
  let anchor: HTMLElement;
  let panel: HTMLElement;

  function positionPanel(): void {
    if (!open) return;
    const { left, top, bottom } = anchor.getBoundingClientRect();
    const { clientWidth, clientHeight } = document.documentElement;
    const fitsBelow = bottom + panel.offsetHeight + 2 * MARGIN < clientHeight;
    panel.style.left = `${Math.max(MARGIN, Math.min(left, clientWidth - panel.offsetWidth - MARGIN))}px`;
    panel.style.top = `${fitsBelow ? bottom + MARGIN : Math.max(MARGIN, top - panel.offsetHeight - MARGIN)}px`;
  }

  $effect(() => {
    if (!open) return;
    const observer = new ResizeObserver(positionPanel);
    observer.observe(panel);
    addEventListener('scroll', positionPanel, true);
    return () => {
      observer.disconnect();
      removeEventListener('scroll', positionPanel, true);
    };
  });
</script>

<button type="button" popovertarget={id} aria-expanded={open} bind:this={anchor} class={{ quiet }}>
  {@render trigger()}
</button><span
  {id}
  popover="auto"
  bind:this={panel}
  onbeforetoggle={({ newState }) => (open = newState === 'open')}
>
  {#if open}{@render children()}{/if}
</span>

<style>
  span {
    inset: auto;
    width: max-content;
    max-width: min(22rem, 100vw - 1rem);
    max-height: calc(100vh - 1rem);
    margin: 0;
    padding: var(--space-3) var(--space-4);
    border: 1px solid var(--rule);
    border-radius: var(--radius);
    background: var(--raised);
    box-shadow: var(--shadow);
    color: var(--ink);
    font: 400 var(--text-s) / 1.45 var(--sans);
    letter-spacing: normal;
    text-align: left;
    text-transform: none;
    white-space: normal;
  }
</style>
