import { display } from '../state/display.svelte.ts';
import { CHAPTERS, getChapterHref } from './chapters.ts';
import type { Lesson } from './lesson.svelte.ts';

/** In pixels, to allow for rounded scroll positions. */
const SCROLL_TOLERANCE = 2;
/** A fraction of the viewport height. A smaller overflow is only a caption, and gets no scroll stop. */
const MIN_OVERFLOW_FRACTION = 0.15;

/** In presenter mode, Page Down and Page Up (a remote's keys) step through the reveal, scenes and chapters. */
export function handlePageKey(event: KeyboardEvent, lesson: Lesson, chapterIndex: number): void {
  const isForward = event.key === 'PageDown';
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey || event.shiftKey;
  if (!display.presenting || hasModifier || (!isForward && event.key !== 'PageUp')) return;
  event.preventDefault();
  event.stopPropagation();

  const stops = listScrollStops();
  const stop = isForward
    ? stops.find((y) => y > scrollY + SCROLL_TOLERANCE)
    : stops.findLast((y) => y < scrollY - SCROLL_TOLERANCE);
  const adjacent = CHAPTERS[chapterIndex + (isForward ? 1 : -1)];
  if (isForward && !lesson.revealed) lesson.answer.value = 'shown';
  else if (stop !== undefined) scrollTo(0, stop);
  else if (!isForward && lesson.revealed) lesson.answer.value = 'none';
  else if (adjacent) location.hash = getChapterHref(adjacent.id);
}

/** Scroll positions that show the top of each scene, and the bottom of one that is taller than the viewport. */
function listScrollStops(): number[] {
  const { scrollHeight, clientHeight } = document.documentElement;
  return [...document.querySelectorAll('[data-scene]')].flatMap((scene, i) => {
    const box = scene.getBoundingClientRect();
    const top = i === 0 ? 0 : Math.min(scrollY + box.top, scrollHeight - clientHeight);
    const bottom = scrollY + box.bottom - clientHeight;
    return bottom > top + MIN_OVERFLOW_FRACTION * clientHeight ? [top, bottom] : [top];
  });
}
