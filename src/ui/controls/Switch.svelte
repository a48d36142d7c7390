<script lang="ts">
  interface Props {
    label: string;
    checked: boolean;
    disabled?: boolean;
    onchange(checked: boolean): void;
  }

  let { label, checked, disabled, onchange }: Props = $props();

  function onToggle({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    onchange(input.checked);
    // Reverts the switch if the change was rejected.
    input.checked = checked;
  }
</script>

<label><input type="checkbox" role="switch" {checked} {disabled} onchange={onToggle} />{label}</label>

<style>
  label {
    display: inline-flex;
    gap: var(--space-2);
    align-items: center;
    min-height: 1.5rem;
    font: 500 var(--text-s) / 1.3 var(--sans);
    cursor: pointer;
  }

  input {
    flex: none;
    width: 2rem;
    height: 1.15rem;
    margin: 0;
    border-radius: 1rem;
    background: radial-gradient(circle closest-side, var(--paper) 72%, transparent 80%) left / 1.15rem
      no-repeat;
    background-color: var(--edge);
    cursor: inherit;
    transition: background-position 0.12s;
    appearance: none;

    &:checked {
      background-color: var(--accent);
      background-position: right;
    }

    @media (forced-colors: active) {
      appearance: auto;
    }
  }
</style>
