<script lang="ts">
  import ControlSelector from '../controls/ControlSelector.svelte';
  import CopyButton from '../controls/CopyButton.svelte';
  import Popover from '../controls/Popover.svelte';
  import { display, getTheme, toggleTheme } from '../state/display.svelte.ts';
  import { VIEW_NAMES, type ViewName } from '../state/link.ts';
  import { urlState } from '../state/url-state.svelte.ts';

  let { views }: { views: Record<ViewName, { title: string }> } = $props();

  const visibleControls = $derived(
    display.selectedControls ??
      display.controls.filter((control) => display.isControlVisible(control)).map(({ name }) => name),
  );
</script>

<header class="row screen-only">
  <a class="brand" href={urlState.buildHref('simulate', [])}>
    <svg viewBox="0 0 32 32" aria-hidden="true">
      <path d="M4 27H29A25 25 0 0 0 25.2 13.8Z" fill="var(--out-of-subspace)" />
      <path d="M4 27L24.4 12.6A25 25 0 0 0 15.7 4.9Z" fill="var(--rotation)" />
    </svg>
    eigenfloor
  </a>
  <nav aria-label="Views">
    {#each VIEW_NAMES as view (view)}
      <a href={urlState.buildHref(view)} aria-current={view === urlState.view ? 'page' : undefined}>
        {views[view].title}
      </a>
    {/each}
  </nav>
  <div class="actions">
    <CopyButton quiet getText={() => urlState.buildUrl()}>Copy link</CopyButton>
    {#if display.presenting && display.controls.length > 0}
      <Popover quiet>
        {#snippet trigger()}Controls{/snippet}
        <ControlSelector
          label="Controls to show"
          selected={visibleControls}
          onchange={(names) => display.selectControls(names)}
        />
      </Popover>
    {/if}
    <button
      type="button"
      class="quiet"
      aria-pressed={display.presenting}
      onclick={() => display.setPresenting(!display.presenting)}
    >
      Present
    </button>
    <button
      type="button"
      class="quiet"
      aria-label="Switch to the {getTheme() === 'dark' ? 'light' : 'dark'} theme"
      onclick={toggleTheme}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <circle cx="8" cy="8" r="6.5" fill="none" stroke="currentColor" stroke-width="1.4" />
        <path d="M8 1.5a6.5 6.5 0 0 1 0 13Z" fill="currentColor" />
      </svg>
    </button>
  </div>
</header>

<style>
  header {
    gap: 0 var(--space-6);
    padding-inline: max(var(--gutter), (100% - var(--page)) / 2);
    border-bottom: 1px solid var(--rule);
  }

  a {
    text-decoration: none;
  }

  .brand {
    display: flex;
    gap: 0.35rem;
    align-items: center;
    padding-block: 0.6rem;
    color: var(--ink);
    font: 600 var(--text-l) / 1.2 var(--serif);
    letter-spacing: -0.015em;

    svg {
      width: 1.5rem;
    }
  }

  nav {
    display: flex;
    column-gap: var(--space-5);

    a {
      margin-bottom: -1px;
      padding-block: 1rem 0.9rem;
      border-bottom: 2px solid transparent;
      color: var(--muted);
      font-size: 0.95rem;
      font-weight: 500;

      &:hover,
      &[aria-current] {
        color: var(--ink);
      }

      &[aria-current] {
        border-color: var(--ink);
      }
    }
  }

  .actions {
    display: flex;
    margin-inline: auto -0.5rem;

    svg {
      width: 1rem;
    }
  }

  @media (max-width: 60rem) {
    header {
      column-gap: 0;
    }

    nav {
      flex-basis: 100%;
      order: 1;
      column-gap: 0;
      justify-content: space-between;

      a {
        padding-block: 0.4rem 0.6rem;
        font-size: min(0.95rem, 3.5vw);
      }
    }
  }
</style>
