<!-- @component A plot as wide as its container, with tooltips by pointer and by keyboard. It goes in a Figure. -->
<script lang="ts">
  import Drawing from '../../presentation/charts/frame/Drawing.svelte';
  import { computeLayout } from '../../presentation/charts/frame/layout.ts';
  import { buildSegmentPath, buildSymbolPath } from '../../presentation/charts/frame/paths.ts';
  import Shapes from '../../presentation/charts/frame/Shapes.svelte';
  import type { PlotSpec, PlotValue, Shape } from '../../presentation/charts/frame/spec.ts';
  import {
    buildTooltip,
    collectTooltipTargets,
    findNearestTarget,
    findTargetAfterKey,
  } from '../../presentation/charts/frame/tooltip-data.ts';
  import { getFigureContext } from './context.ts';
  import Tooltip from './Tooltip.svelte';

  interface Props extends PlotSpec {
    /** For screen readers; by default the figure's title. */
    label?: string;
    /** Called on click or Enter. `index` is the datum index in the first mark with data at the target. */
    onselect?: (target: { x: PlotValue; y: PlotValue; index: number }) => void;
  }

  let { label, onselect, ...props }: Props = $props();

  const DEFAULT_REM_PIXELS = 16;
  const figure = getFigureContext();
  let clientWidth = $state(0);
  let rem = $state(0);
  let activeIndex = $state<number>();
  let byKeyboard = $state(false);

  const spec = $derived({ ...props });
  const name = $derived(label ?? [figure?.getTitle(), spec.title].filter(Boolean).join(': '));
  /** Scales the chart with the root font size, which presenter mode or the browser may enlarge. */
  const zoom = $derived(rem / DEFAULT_REM_PIXELS || 1);
  const layout = $derived(computeLayout(spec, clientWidth / zoom));
  const tooltipTargets = $derived(collectTooltipTargets(spec));
  const target = $derived(activeIndex === undefined ? undefined : tooltipTargets.targets[activeIndex]);
  const tooltip = $derived(target && buildTooltip(spec, tooltipTargets.pointer, target));

  $effect(() => figure?.registerPlot(() => spec));

  function drawPointer(): Shape[] {
    if (!target) return [];
    const { x, y } = layout;
    const guides = {
      x: buildSegmentPath(x(target.x), y.range[0], x(target.x), y.range[1]),
      y: buildSegmentPath(x.range[0], y(target.y), x.range[1], y(target.y)),
      xy: '',
    };
    const rings = target.data.map(({ series, index }) =>
      buildSymbolPath('ring', [[x(series.x?.[index]), y(series.y?.[index])]], 5, series.color),
    );
    return [{ d: guides[tooltipTargets.pointer], stroke: 'var(--edge)', dash: '2 3' }, ...rings];
  }

  function onPointerMove(event: MouseEvent & { currentTarget: HTMLElement }): void {
    const { left, top } = event.currentTarget.getBoundingClientRect();
    byKeyboard = false;
    const [x, y] = [(event.clientX - left) / zoom, (event.clientY - top) / zoom];
    activeIndex = findNearestTarget(tooltipTargets, layout, [x, y]);
  }

  function selectTarget(): void {
    if (target) onselect?.({ x: target.x, y: target.y, index: target.data[0].index });
  }

  function onKeydown(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget || event.altKey || event.metaKey) return;
    if (event.key === 'Enter') selectTarget();
    if (event.key === 'Escape') activeIndex = undefined;
    const next = findTargetAfterKey(event.key, activeIndex, tooltipTargets.targets.length);
    if (next === undefined) return;
    event.preventDefault();
    [activeIndex, byKeyboard] = [next, true];
  }
</script>

<!-- The role "application" tells screen readers that the chart handles the arrow keys. -->
<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
<div
  class={['chart', { selectable: onselect }]}
  role="application"
  aria-roledescription="chart"
  aria-label="{name}. Arrow keys read its values{onselect ? '; Enter opens one' : ''}."
  tabindex="0"
  bind:clientWidth
  onpointermove={onPointerMove}
  onpointerdown={onPointerMove}
  onpointerleave={({ pointerType }) => pointerType !== 'touch' && (activeIndex = undefined)}
  onblur={() => (activeIndex = undefined)}
  onclick={selectTarget}
  onkeydown={onKeydown}
>
  <div style:width="1rem" bind:clientWidth={rem}></div>
  {#if clientWidth > 0}
    <Drawing {layout} label={name}>
      <g class="pointer"><Shapes shapes={drawPointer()} /></g>
    </Drawing>
  {/if}
  <div aria-live={byKeyboard ? 'polite' : 'off'} aria-atomic="true">
    {#if target && tooltip}
      {const x = $derived(tooltipTargets.pointer === 'y' ? layout.width / 2 : layout.x(target.x))}
      {const y = $derived(tooltipTargets.pointer === 'x' ? layout.y.range[1] + 40 : layout.y(target.y))}
      <Tooltip tip={tooltip} x={zoom * x} y={zoom * y} width={clientWidth} height={zoom * layout.height} />
    {/if}
  </div>
</div>

<style>
  .chart {
    position: relative;
    min-width: 0;
    border-radius: 2px;
    outline-offset: 4px;
    touch-action: pan-y pinch-zoom;
    user-select: none;
  }

  .selectable {
    cursor: pointer;
  }

  .pointer {
    pointer-events: none;
  }
</style>
