<script lang="ts">
  import { bisectCenter } from 'd3-array';

  interface Props {
    label: string;
    stops: readonly number[];
    value: number;
    /** The value as screen readers announce it. */
    text: string;
    disabled?: boolean;
    /** `transient` is true during a drag or key repeat. */
    onchange(value: number, transient: boolean): void;
  }

  let { label, stops, value, text, disabled, onchange }: Props = $props();

  const position = $derived(bisectCenter(stops, value));
  let isKeyDown = false;
  let pendingValue: number | undefined;

  function previewValue(input: HTMLInputElement): void {
    onchange((pendingValue = stops[input.valueAsNumber]), true);
  }

  function commitValue(input: HTMLInputElement): void {
    if (pendingValue === undefined || isKeyDown) return;
    onchange(pendingValue, false);
    pendingValue = undefined;
    // Reverts the thumb if the value was rejected.
    input.valueAsNumber = position;
  }

  function onRelease({ currentTarget }: { currentTarget: HTMLInputElement }): void {
    isKeyDown = false;
    commitValue(currentTarget);
  }
</script>

<input
  type="range"
  aria-label="{label}, slider"
  aria-valuetext={text}
  min="0"
  max={stops.length - 1}
  value={position}
  {disabled}
  style:--filled="{(100 * position) / Math.max(1, stops.length - 1)}%"
  oninput={({ currentTarget }) => previewValue(currentTarget)}
  onchange={({ currentTarget }) => commitValue(currentTarget)}
  onkeydown={() => (isKeyDown = true)}
  onkeyup={onRelease}
  onpointerup={onRelease}
  onblur={onRelease}
/>
