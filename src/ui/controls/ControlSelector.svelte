<!-- @component Selects a subset of the current view's controls. -->
<script lang="ts">
  import { groups } from 'd3-array';
  import { display } from '../state/display.svelte.ts';
  import CheckboxGroup from './CheckboxGroup.svelte';

  let { label, selected, onchange }: { label: string; selected: string[]; onchange(names: string[]): void } =
    $props();

  const options = $derived(
    groups(
      display.controls.toSorted((a, b) => Number(a.collapsed) - Number(b.collapsed)),
      ({ name }) => name,
    ).map(([value, [first, ...others]]) => ({
      value,
      label: others.every(({ label }) => label === first.label) ? first.label : first.title,
    })),
  );
</script>

{#if options.length > 0}
  <div>
    <strong>{label}</strong>
    <CheckboxGroup {label} {options} values={selected} {onchange} />
  </div>
{/if}

<style>
  div > :global([role='group']) {
    flex-flow: column;
    max-height: 40vh;
    padding: 3px;
    overflow-y: auto;
  }
</style>
