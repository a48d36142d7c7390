<!-- @component The estimate over the true span, rotated by dragging or with the arrow keys. -->
<script lang="ts">
  import { formatDegrees } from '../../common/format.ts';
  import { COLORS } from '../../presentation/charts/colors.ts';
  import { FONT_SIZE } from '../../presentation/charts/frame/layout.ts';
  import Shapes from '../../presentation/charts/frame/Shapes.svelte';
  import {
    buildSpanScene,
    type Camera,
    type ErrorAngles,
  } from '../../presentation/lesson/vector-diagrams.ts';
  import Tooltip from '../figure/Tooltip.svelte';
  import { display } from '../state/display.svelte.ts';

  type ElementPointerEvent = PointerEvent & { currentTarget: HTMLElement };

  interface Props {
    angles: ErrorAngles;
    camera: Camera;
    /** `transient` is true during a drag or a key repeat. */
    onrotate(camera: Camera, transient: boolean): void;
  }

  let { angles, camera, onrotate }: Props = $props();

  const DEGREES_PER_PIXEL = 0.45;
  const KEY_STEPS: Record<string, [number, number] | undefined> = {
    ArrowLeft: [-10, 0],
    ArrowRight: [10, 0],
    ArrowUp: [0, -5],
    ArrowDown: [0, 5],
  };
  let clientWidth = $state(0);
  let pointerPosition = $state.raw<{ x: number; y: number }>();
  let dragStart: { x: number; y: number; camera: Camera } | undefined;

  const width = $derived(Math.min(clientWidth, display.presenting ? 560 : 600));
  const height = $derived(Math.round(0.45 * width + 160));
  const description = $derived(
    `The estimate rises ${formatDegrees(angles.outOfSubspaceDeg, 0)} out of the true span, and its projection is rotated ${formatDegrees(angles.rotationDeg, 0)} from the true direction.`,
  );

  const tip = $derived({
    heading: 'The estimate',
    lines: [
      { label: 'Out of subspace', angle: angles.outOfSubspaceDeg, color: COLORS.outOfSubspace },
      { label: 'Rotation', angle: angles.rotationDeg, color: COLORS.rotation },
      { label: 'Whole miss', angle: angles.angleDeg, color: COLORS.measured },
    ].flatMap(({ angle, ...line }) => (angle === undefined ? [] : { ...line, text: formatDegrees(angle) })),
  });

  function rotateCamera({ yaw, pitch }: Camera, deltaYaw: number, deltaPitch: number): void {
    const wrappedYaw = (((Math.round(yaw + deltaYaw) % 360) + 540) % 360) - 180;
    onrotate({ yaw: wrappedYaw, pitch: Math.max(0, Math.min(90, Math.round(pitch + deltaPitch))) }, true);
  }

  function startDrag(event: ElementPointerEvent): void {
    if (event.button !== 0) return;
    trackPointer(event);
    event.currentTarget.setPointerCapture(event.pointerId);
    dragStart = { x: event.clientX, y: event.clientY, camera };
  }

  function trackPointer({ clientX, clientY, currentTarget }: ElementPointerEvent): void {
    const { left, top } = currentTarget.getBoundingClientRect();
    pointerPosition = { x: clientX - left, y: clientY - top };
  }

  function onPointerMove(event: ElementPointerEvent): void {
    if (!dragStart) return trackPointer(event);
    pointerPosition = undefined;
    const [dx, dy] = [event.clientX - dragStart.x, event.clientY - dragStart.y];
    rotateCamera(dragStart.camera, DEGREES_PER_PIXEL * dx, DEGREES_PER_PIXEL * dy);
  }

  function onKeyDown(event: KeyboardEvent): void {
    pointerPosition = undefined;
    const step = KEY_STEPS[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    rotateCamera(camera, ...step);
  }

  function endRotation(): void {
    dragStart = undefined;
    onrotate(camera, false);
  }
</script>

<!-- role="application" tells screen readers to pass the arrow keys through. -->
<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
<div
  role="application"
  aria-roledescription="3-D figure"
  aria-label="The estimate over the true span. Arrow keys turn it."
  tabindex="0"
  bind:clientWidth
  onpointerdown={startDrag}
  onpointermove={onPointerMove}
  onpointerleave={({ pointerType }) => pointerType !== 'touch' && (pointerPosition = undefined)}
  onpointercancel={() => (pointerPosition = undefined)}
  onblur={() => (pointerPosition = undefined)}
  onlostpointercapture={endRotation}
  onkeydown={onKeyDown}
  onkeyup={({ key }) => key in KEY_STEPS && endRotation()}
>
  {#if width > 0}
    <svg
      role="img"
      aria-label={description}
      viewBox="0 0 {width} {height}"
      font-size={FONT_SIZE + 1}
      stroke-linecap="round"
      stroke-linejoin="round"
    >
      <Shapes shapes={buildSpanScene(angles, camera, width, height)} />
    </svg>
    {#if pointerPosition}
      <Tooltip {tip} {...pointerPosition} width={clientWidth} height={(height * clientWidth) / width} />
    {/if}
  {/if}
</div>

<style>
  div {
    position: relative;
    border-radius: 2px;
    cursor: grab;
    touch-action: pan-y pinch-zoom;
    user-select: none;

    &:active {
      cursor: grabbing;
    }
  }

  svg {
    display: block;
    width: 100%;
  }
</style>
