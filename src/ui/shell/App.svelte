<script lang="ts">
  import type { Component } from 'svelte';
  import { version } from '../../../package.json';
  import type { Finding } from '../../common/finding.ts';
  import type { Source } from '../../io/loaded-market.ts';
  import Lazy from '../controls/Lazy.svelte';
  import Notice from '../controls/Notice.svelte';
  import WindowDrop from '../data/WindowDrop.svelte';
  import SimulateView from '../simulate/SimulateView.svelte';
  import { display, getTheme } from '../state/display.svelte.ts';
  import type { ViewName } from '../state/link.ts';
  import { offline } from '../state/offline.svelte.ts';
  import { listLinkWarnings, urlState } from '../state/url-state.svelte.ts';
  import Header from './Header.svelte';

  /** The lab opens on Simulate, so that view is bundled with the shell; the others load on demand. */
  const VIEWS: Record<ViewName, { title: string; load(): Promise<{ default: Component }> }> = {
    learn: { title: 'Learn', load: () => import('../learn/LearnView.svelte') },
    simulate: { title: 'Simulate', load: async () => ({ default: SimulateView }) },
    data: { title: 'Data', load: () => import('../data/DataView.svelte') },
    diagnose: { title: 'Diagnose', load: () => import('../diagnose/DiagnoseView.svelte') },
    backtest: { title: 'Backtest', load: () => import('../backtest/BacktestView.svelte') },
    portfolio: { title: 'Portfolio', load: () => import('../portfolio/PortfolioView.svelte') },
  };
  /** Files dropped on any other view open in Data. */
  const VIEWS_WITH_FILE_INPUT: ViewName[] = ['data', 'diagnose', 'backtest', 'portfolio'];
  const MAX_LINK_WARNING_COUNT = 6;

  const UPDATE_NOTICE: Finding = {
    code: 'update-ready',
    severity: 'note',
    message: 'A new version of eigenfloor is ready.',
  };
  let main: HTMLElement;
  let mountedView = $state<ViewName>();
  let previousView = urlState.view;

  const fullViewUrl = $derived(urlState.buildUrl({ embed: undefined, controls: undefined }));

  $effect.pre(() => {
    const root = document.documentElement;
    root.dataset.theme = getTheme();
    root.toggleAttribute('data-presenting', display.presenting);
    root.toggleAttribute('data-embedded', !!display.embedded);
  });

  $effect(() => {
    document.title = `${VIEWS[urlState.view].title} · eigenfloor`;
    if (urlState.view === previousView) return;
    previousView = urlState.view;
    scrollTo(0, 0);
    main.focus({ preventScroll: true });
  });

  /** The URL fragment holds the settings, so the skip link must not change it. */
  function skipToContent(event: Event): void {
    event.preventDefault();
    main.focus();
  }

  async function openInDataView(sources: Source[]): Promise<void> {
    location.hash = urlState.buildHref('data', []);
    const { marketStore } = await import('../data/market-store.svelte.ts');
    await marketStore.openSources(sources);
  }
</script>

{#if !display.embedded}
  <a class="skip button" href="#main" onclick={skipToContent}>Skip to the content</a>
  <Header views={VIEWS} />
  {#if !VIEWS_WITH_FILE_INPUT.includes(urlState.view)}<WindowDrop ondrop={openInDataView} />{/if}
{/if}
<main id="main" tabindex="-1" class={{ embedded: display.embedded }} bind:this={main}>
  {#if offline.outdated && !display.presenting}
    <Notice finding={UPDATE_NOTICE}>
      <button type="button" onclick={() => offline.activateUpdate()}>Reload with it</button>
    </Notice>
  {/if}
  <!-- Link warnings are known only after the view has mounted and registered its parameters. -->
  {#if mountedView === urlState.view}
    {#each listLinkWarnings().slice(0, MAX_LINK_WARNING_COUNT) as finding, i (i)}
      <div class="keep-in-embed"><Notice {finding} /></div>
    {/each}
    {#if display.embedded}
      {const message = $derived(
        `The figure "${display.embedded}" is not in this view, so the whole view is shown.`,
      )}
      <Notice finding={{ code: 'no-such-figure', severity: 'note', message }} />
    {/if}
  {/if}
  {#key urlState.view}
    <Lazy load={VIEWS[urlState.view].load}>
      {#snippet children({ default: View })}
        <div {@attach () => void (mountedView = urlState.view)}><View /></div>
      {/snippet}
    </Lazy>
  {/key}
</main>
{#if display.embedded}
  <footer class="note embedded">
    Computed live. <a href={fullViewUrl} target="_blank">Open in eigenfloor</a>
  </footer>
{:else if !display.presenting}
  <footer class="note">
    <p>
      Every figure is computed in this browser, and your data never leave it. The theory is that of Bernstein,
      Goldberg, Gunther, Kercheval, Lan, Lin and Yao; what goes beyond it is marked as ours. Nothing here is
      investment advice.
    </p>
    <p>eigenfloor {version} · MIT licence{offline.ready ? ' · Saved for use offline' : ''}</p>
  </footer>
{/if}

<style>
  main {
    min-height: calc(100vh - 3rem);
    padding: clamp(1.25rem, 3vw, 2.5rem) max(var(--gutter), (100% - var(--page)) / 2) var(--space-7);
    outline: none;
  }

  main.embedded {
    min-height: 0;
    padding: var(--space-4) var(--space-4) var(--space-2);
  }

  .skip {
    position: fixed;
    z-index: 3;
    top: var(--space-2);
    left: var(--space-2);

    &:not(:focus) {
      translate: 0 -200%;
    }
  }

  footer {
    display: flex;
    flex-wrap: wrap;
    column-gap: var(--space-6);
    justify-content: space-between;
    padding: var(--space-5) max(var(--gutter), (100% - var(--page)) / 2);
    border-top: 1px solid var(--rule);
    font-size: var(--text-xs);
  }

  footer.embedded {
    display: block;
    padding: 0 var(--space-4) var(--space-2);
    border: 0;
  }
</style>
