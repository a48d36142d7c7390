<script lang="ts">
  import { lessonSettings } from '../../settings/lesson.ts';
  import Control from '../controls/Control.svelte';
  import Lazy from '../controls/Lazy.svelte';
  import MoreSettings from '../controls/MoreSettings.svelte';
  import { display } from '../state/display.svelte.ts';
  import { createLinkedSettings } from '../state/settings.svelte.ts';
  import { createLinkedChoice } from '../state/url-state.svelte.ts';
  import ChapterProvider from './ChapterProvider.svelte';
  import { CHAPTERS, getChapterHref } from './chapters.ts';

  const settings = createLinkedSettings('learn', lessonSettings);
  const selected = createLinkedChoice('chapter', () => CHAPTERS.map(({ id }) => id));
  const id = $derived(
    CHAPTERS.find(({ id }) => display.embedded?.split('-')[0] === id)?.id ?? selected.value,
  );
  const index = $derived(CHAPTERS.findIndex((chapter) => chapter.id === id));

  let article: HTMLElement;
  let previousIndex: number | undefined;

  // Reset scroll and focus when the chapter changes, as a page navigation would.
  $effect(() => {
    if (previousIndex !== undefined && previousIndex !== index) {
      scrollTo(0, 0);
      article.focus({ preventScroll: true });
    }
    previousIndex = index;
  });
</script>

<nav aria-label="Chapters" class="screen-only">
  <ol>
    {#each CHAPTERS as { id, title }, i (id)}
      <li>
        <a
          href={getChapterHref(id)}
          aria-current={i === index ? 'step' : undefined}
          class={{ preceding: i < index }}
        >
          <b>{i + 1}</b>
          <span>{title}</span>
        </a>
      </li>
    {/each}
  </ol>
</nav>
<article tabindex="-1" aria-label="Chapter {index + 1}: {CHAPTERS[index].title}" bind:this={article}>
  {#key index}
    <Lazy load={CHAPTERS[index].load}>
      {#snippet children({ default: Content })}
        <ChapterProvider {index} seed={settings.value.seed}><Content /></ChapterProvider>
      {/snippet}
    </Lazy>
  {/key}
</article>
<MoreSettings label="Draw other data"><Control {settings} key="seed" /></MoreSettings>

<style>
  article {
    min-height: 70vh;
    margin-bottom: var(--space-5);
    outline: none;
  }

  nav {
    margin-bottom: clamp(var(--space-3), 2vw, var(--space-5));
    font: var(--text-xs) / 1.3 var(--sans);
    container-type: inline-size;
  }

  ol {
    display: flex;
    gap: 4px;
    max-width: none;
    margin: 0;
    padding: 0;
    list-style: none;
  }

  li {
    flex: 1 1 auto;
  }

  a {
    display: block;
    position: relative;
    padding-block: var(--space-2);
    border-top: 3px solid var(--rule);
    color: var(--muted);
    text-decoration: none;

    &.preceding,
    &:hover {
      border-color: var(--edge);
    }

    &:hover,
    &[aria-current] {
      color: var(--ink);
    }

    &[aria-current] {
      border-color: var(--accent);
    }
  }

  b {
    margin-right: 0.15em;
    font-weight: 600;
  }

  :global([data-presenting]) nav {
    margin-block: calc(-1 * var(--space-3)) var(--space-1);
  }

  @container (max-width: 62em) {
    a {
      text-align: center;
    }

    span {
      position: absolute;
      width: 1px;
      height: 1px;
      overflow: hidden;
      clip-path: inset(50%);
    }
  }
</style>
