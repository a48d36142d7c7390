<!-- @component A group of checkboxes. -->
<script lang="ts">
  interface Props {
    label: string;
    options: readonly { value: string; label: string }[];
    values: readonly string[];
    getColor?: (value: string) => string;
    disabled?: boolean;
    onchange(values: string[]): void;
  }

  let { label, options, values, getColor, disabled, onchange }: Props = $props();

  function toggleValue(input: HTMLInputElement, value: string): void {
    onchange(input.checked ? [...values, value] : values.filter((other) => other !== value));
    // Reverts the checkbox if the change was rejected.
    input.checked = values.includes(value);
  }
</script>

<div role="group" aria-label={label}>
  {#each options as option (option.value)}
    <label style:accent-color={getColor?.(option.value)}>
      <input
        type="checkbox"
        checked={values.includes(option.value)}
        {disabled}
        onchange={({ currentTarget }) => toggleValue(currentTarget, option.value)}
      />
      {option.label}
    </label>
  {/each}
</div>

<style>
  div {
    display: flex;
    flex-wrap: wrap;
    gap: 0 var(--space-4);
    font: var(--text-s) / 1.3 var(--sans);
  }

  label {
    display: flex;
    gap: var(--space-2);
    align-items: center;
    min-height: 1.6rem;
    cursor: pointer;
  }

  input {
    width: 0.95rem;
    height: 0.95rem;
    margin: 0;
  }
</style>
