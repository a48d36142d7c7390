<!-- @component A radio group styled as a segmented control. -->
<script lang="ts" generics="T extends string | number">
  interface Props {
    label: string;
    options: readonly { value: T; label: string }[];
    value: T | undefined;
    disabled?: boolean;
    onchange(value: T): void;
  }

  let { label, options, value, disabled, onchange }: Props = $props();

  const name = $props.id();
  let group: HTMLElement;

  function selectValue(selected: T): void {
    onchange(selected);
    // Reverts the selection if the change was rejected.
    group.querySelectorAll('input').forEach((input, i) => (input.checked = options[i].value === value));
  }
</script>

<div role="radiogroup" aria-label={label} bind:this={group}>
  {#each options as option (option.value)}
    <label>
      <input
        type="radio"
        {name}
        {disabled}
        checked={option.value === value}
        onchange={() => selectValue(option.value)}
      />
      {option.label}
    </label>
  {/each}
</div>

<style>
  div {
    display: inline-flex;
    flex-wrap: wrap;
    gap: 2px;
    max-width: 100%;
    padding: 2px;
    border-radius: calc(var(--radius) + 2px);
    background: var(--grid);
    font: var(--text-s) / 1.3 var(--sans);
  }

  label {
    position: relative;
    flex: 1 1 auto;
    padding: 0.35em 0.75em;
    border-radius: var(--radius);
    color: var(--muted);
    text-align: center;

    &:hover,
    &:has(:checked) {
      color: var(--ink);
    }

    &:has(:checked) {
      outline: 1px solid var(--edge);
      background: var(--raised);
    }

    &:has(:focus-visible) {
      outline: 2px solid var(--accent);
    }
  }

  input {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    margin: 0;
    opacity: 0;
    cursor: pointer;
  }
</style>
