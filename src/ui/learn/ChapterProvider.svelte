<!-- @component Provides a chapter's `Lesson` context, its number, and navigation to the adjacent chapters. -->
<script lang="ts">
  import { untrack, type Snippet } from 'svelte';
  import { display } from '../state/display.svelte.ts';
  import { CHAPTERS, getChapterHref } from './chapters.ts';
  import { handlePageKey } from './keyboard-navigation.ts';
  import { Lesson, setLesson } from './lesson.svelte.ts';

  let { index, seed, children }: { index: number; seed: number; children: Snippet } = $props();

  const chapterId = untrack(() => CHAPTERS[index].id);
  const lesson = setLesson(new Lesson(chapterId, () => seed));
  const [previous, next] = $derived([CHAPTERS[index - 1], CHAPTERS[index + 1]]);
</script>

<svelte:window onkeydowncapture={(event) => handlePageKey(event, lesson, index)} />

<p class="eyebrow" hidden={display.presenting}>Chapter {index + 1} of {CHAPTERS.length}</p>
{@render children()}
<nav class="row screen-only" aria-label="Neighbouring chapters">
  {#if previous}<a class="button" rel="prev" href={getChapterHref(previous.id)}>
      Back: {previous.title}
    </a>{/if}
  {#if next}
    <a class={['button next', { primary: lesson.revealed }]} rel="next" href={getChapterHref(next.id)}>
      Next: {next.title}
    </a>
  {/if}
</nav>

<style>
  nav {
    margin-top: var(--space-5);
  }

  .next {
    margin-left: auto;
  }
</style>
