<!-- @component The loaded market and the controls that load another. Heads every view that uses data. -->
<script lang="ts">
  import { untrack, type Snippet } from 'svelte';
  import { formatCountWithNoun } from '../../common/format.ts';
  import type { Source } from '../../io/loaded-market.ts';
  import { formatParseSummary } from '../../io/parse-summary-labels.ts';
  import { countWarnings, formatAssetCount } from '../../presentation/data/summary.ts';
  import Notice from '../controls/Notice.svelte';
  import { urlState } from '../state/url-state.svelte.ts';
  import { AUXILIARY_LABELS } from './auxiliary-files.ts';
  import FileButton from './FileButton.svelte';
  import IncomingQuestion from './IncomingQuestion.svelte';
  import LoadError from './LoadError.svelte';
  import { marketStore } from './market-store.svelte.ts';
  import ParseControls from './ParseControls.svelte';
  import WindowDrop from './WindowDrop.svelte';

  /** `children` are additional load controls. */
  let { children }: { children?: Snippet } = $props();

  const { loaded, attempt, userMarket, incoming, lastAddition, upgradeNote, storage } = $derived(marketStore);
  const isLoading = $derived(attempt !== undefined && !attempt.error);
  const warningCount = $derived(loaded ? countWarnings(loaded) : 0);

  const auxiliaryList = $derived(
    new Intl.ListFormat('en-GB').format(
      Object.entries(AUXILIARY_LABELS).flatMap(([role, label]) =>
        loaded && role in loaded.market ? `a ${label}` : [],
      ),
    ),
  );

  /** The Data view has a tab for the parse settings. Other views expand them here for each new file. */
  const isDataView = urlState.view === 'data';
  let expandedSource = $state.raw<Source>();
  const isExpanded = $derived(
    !isDataView && !!expandedSource && !!userMarket?.files.prices.includes(expandedSource),
  );

  $effect(() => untrack(() => void marketStore.ensureLoaded()));

  /** Answering a question removes the focused button, which would move the focus to the top of the page. */
  function retainFocus(section: HTMLElement): () => void {
    let hadFocus = false;
    const onFocusChange = ({ target }: Event): void => void (hadFocus = section.contains(target as Node));
    const observer = new MutationObserver(() => {
      if (hadFocus && document.activeElement === document.body) section.focus({ preventScroll: true });
    });
    observer.observe(section, { childList: true });
    addEventListener('focusin', onFocusChange);
    return () => {
      observer.disconnect();
      removeEventListener('focusin', onFocusChange);
    };
  }

  function openSources(sources: Source[]): void {
    expandedSource = sources[0];
    void marketStore.openSources(sources);
  }
</script>

<WindowDrop ondrop={openSources} />

<section
  aria-label="Loaded data"
  tabindex="-1"
  data-status={isLoading ? 'running' : 'done'}
  {@attach retainFocus}
>
  <div class="bar card">
    <div class="summary" aria-live="polite">
      {#if loaded}
        {const { panel } = $derived(loaded.market)}
        <div class="title keep-in-embed">
          <strong data-testid="market-name">{loaded.name}</strong>
          {#if loaded.synthetic}<span class="badge">Synthetic data</span>{/if}
          <span class="note">{formatAssetCount(panel)}, {panel.dates[0]} to {panel.dates.at(-1)}</span>
        </div>
        <div class="note">
          {#if loaded.reading}
            Read as {formatParseSummary(loaded.reading)}{auxiliaryList && `; with ${auxiliaryList}`}.
            {#if !isDataView}
              <button
                type="button"
                class="link screen-only"
                aria-expanded={isExpanded}
                onclick={() => (expandedSource = isExpanded ? undefined : userMarket?.files.prices[0])}
              >
                {isExpanded ? 'Hide' : 'Check'} the reading
              </button>
              ·
              <a href={urlState.buildHref('data', [['tab', 'quality']])}>
                {warningCount > 0
                  ? `${formatCountWithNoun(warningCount, 'warning')} about the data`
                  : 'Quality report'}
              </a>
            {/if}
            {#if lastAddition}
              <button type="button" class="link screen-only" onclick={() => marketStore.undoAddition()}>
                Undo adding {lastAddition.name}
              </button>
            {/if}
          {:else}
            Made-up prices. Drop your own file anywhere on this page: it stays on your machine.
          {/if}
        </div>
      {:else if userMarket}
        <div class="title"><strong>Opening your data</strong></div>
        <div class="note">
          An earlier version stored {userMarket.loaded.name}, so its files are read again.
        </div>
      {:else}
        <div class="title"><strong>No data yet</strong></div>
        <div class="note">Drop closes or returns anywhere on this page: they stay on your machine.</div>
      {/if}
    </div>
    <div class="row screen-only">
      <FileButton text="Choose files" mode="files" primary={!userMarket} onchoose={openSources} />
      {@render children?.()}
      {#if loaded?.synthetic && userMarket}
        <button type="button" onclick={() => marketStore.showUserMarket()}>Back to my data</button>
      {:else}
        <button
          type="button"
          aria-pressed={loaded?.synthetic === true}
          class="quiet"
          onclick={() => marketStore.showSynthetic()}
        >
          Use the synthetic market
        </button>
      {/if}
    </div>
    {#if isExpanded && loaded?.reading}
      <div class="parse-settings screen-only"><ParseControls reading={loaded.reading} /></div>
    {/if}
    {#if isLoading && attempt?.request}
      <div class="progress note">
        <progress aria-label={attempt.label} value={attempt.progress ?? 0}></progress>
        <span>{attempt.label}</span>
        <button type="button" class="quiet" onclick={() => marketStore.dismissAttempt()}>Stop reading</button>
      </div>
    {/if}
  </div>
  {#if attempt?.error}
    <LoadError {...attempt} error={attempt.error} />
  {:else if incoming && userMarket && !attempt}
    <IncomingQuestion current={userMarket} {incoming} />
  {/if}
  {#if upgradeNote}<Notice finding={upgradeNote} />{/if}
  {#if storage.warning}
    <Notice finding={storage.warning}>
      {#if storage.warning.code === 'stored-by-other-tab' && userMarket}
        <button type="button" onclick={() => storage.overwriteMarket(userMarket)}>
          Store this tab’s data instead
        </button>
      {/if}
    </Notice>
  {/if}
</section>

<style>
  section {
    margin-bottom: var(--space-5);
    outline: none;
  }

  .bar {
    display: flex;
    flex-wrap: wrap;
    gap: var(--space-2) var(--space-5);
    align-items: center;
    padding-block: var(--space-3);
  }

  .summary {
    flex: 1 1 22rem;
    min-width: 0;
    overflow-wrap: anywhere;
  }

  .title {
    display: flex;
    flex-wrap: wrap;
    gap: 0 var(--space-2);
    align-items: baseline;
    font: var(--text-m) / 1.5 var(--sans);
  }

  .badge {
    padding: 0 0.5em;
    border: 1px solid var(--warning);
    border-radius: 1em;
    color: var(--warning);
    font-size: var(--text-xs);
    font-weight: 600;
  }

  .parse-settings {
    flex: 1 1 100%;
    min-width: 0;
    padding-top: var(--space-3);
    border-top: 1px solid var(--rule);

    > :global(:is(p, .controls)) {
      max-width: none;
      margin-bottom: 0;
    }
  }

  /* Fixed, so that it is visible at any scroll position and causes no layout shift. */
  .progress {
    position: fixed;
    z-index: 4;
    bottom: var(--space-4);
    left: 50%;
    display: flex;
    gap: var(--space-3);
    align-items: center;
    width: min(36rem, 100% - 2 * var(--space-4));
    padding: var(--space-2) var(--space-4);
    border: 1px solid var(--edge);
    border-radius: calc(1.5 * var(--radius));
    background: var(--raised);
    translate: -50%;

    span {
      overflow: hidden;
      text-overflow: ellipsis;
      white-space: nowrap;
    }

    button {
      flex: none;
    }
  }

  progress {
    flex: 1 0 4rem;
    max-width: 20rem;
    accent-color: var(--accent);
  }
</style>
