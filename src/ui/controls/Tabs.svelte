<!-- @component Tabs whose selection is stored in the URL as `tab`. Only the selected one is mounted. -->
<script lang="ts" generics="Id extends string">
  import { type Snippet } from 'svelte';
  import { createLinkedChoice } from '../state/url-state.svelte.ts';

  interface Props {
    label: string;
    tabs: readonly { id: Id; label: string }[];
    children: Snippet<[Id]>;
  }

  let { label, tabs, children }: Props = $props();

  const uid = $props.id();
  const selection = createLinkedChoice('tab', () => tabs.map(({ id }) => id));
  const buttons: HTMLElement[] = $state([]);

  function onTabKeydown(event: KeyboardEvent, fromIndex: number): void {
    const toIndex = { ArrowLeft: fromIndex - 1, ArrowRight: fromIndex + 1, Home: 0, End: -1 }[event.key];
    if (toIndex === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    const index = (toIndex + tabs.length) % tabs.length;
    selection.value = tabs[index].id;
    buttons[index].focus();
  }
</script>

<div role="tablist" aria-label={label}>
  {#each tabs as tab, i (tab.id)}
    {const selected = $derived(tab.id === selection.value)}
    <button
      type="button"
      role="tab"
      id="{uid}-{tab.id}"
      aria-selected={selected}
      aria-controls={uid}
      tabindex={selected ? 0 : -1}
      bind:this={buttons[i]}
      onclick={() => (selection.value = tab.id)}
      onkeydown={(event) => onTabKeydown(event, i)}
    >
      {tab.label}
    </button>
  {/each}
</div>
<div role="tabpanel" id={uid} aria-labelledby="{uid}-{selection.value}" tabindex="0">
  {#key selection.value}{@render children(selection.value)}{/key}
</div>

<style>
  [role='tablist'] {
    display: flex;
    flex-wrap: wrap;
    gap: 0 var(--space-5);
    margin-top: var(--space-6);
    border-bottom: 1px solid var(--rule);
  }

  button {
    margin-bottom: -1px;
    padding: 0.65em 0;
    border: 0;
    border-bottom: 2px solid transparent;
    border-radius: 0;
    background: none;
    color: var(--muted);
    font-size: 0.95rem;

    &:hover {
      border-color: var(--rule);
      color: var(--ink);
    }

    &[aria-selected='true'] {
      border-color: var(--ink);
      color: var(--ink);
    }
  }

  /* Underlined tabs read badly on several lines. */
  @media (max-width: 44rem) {
    [role='tablist'] {
      gap: var(--space-2);
      padding-top: var(--space-4);
      border-top: 1px solid var(--rule);
      border-bottom: 0;
    }

    button {
      padding: 0.3em 0.85em;
      border: 1px solid var(--rule);
      border-radius: 2rem;
      font-size: var(--text-s);

      &[aria-selected='true'] {
        background: var(--ink);
        color: var(--paper);
      }
    }
  }

  [role='tabpanel'] {
    /* Keeps the page from jumping while a tab's content loads. */
    min-height: 60vh;
    padding-top: var(--space-5);

    > :global(:first-child),
    > :global(:first-child > h2:first-child) {
      margin-top: 0;
    }
  }
</style>
