import type { Component } from 'svelte';
import { urlState } from '../state/url-state.svelte.ts';

interface ChapterEntry {
  /** The value of `chapter` in the URL, and the prefix of the chapter's link keys and figure ids. */
  id: string;
  /** For the table of contents. */
  title: string;
  load(): Promise<{ default: Component }>;
}

export const CHAPTERS: ChapterEntry[] = [
  { id: 'sample', title: 'A sample misses', load: () => import('./chapters/Sample.svelte') },
  { id: 'matrix', title: 'The small matrix', load: () => import('./chapters/SmallMatrix.svelte') },
  { id: 'quarter', title: 'One quarter', load: () => import('./chapters/Quarter.svelte') },
  { id: 'parts', title: 'Two parts', load: () => import('./chapters/TwoParts.svelte') },
  { id: 'more', title: 'Stocks or days', load: () => import('./chapters/StocksOrDays.svelte') },
  { id: 'floor', title: 'The floor', load: () => import('./chapters/Floor.svelte') },
  { id: 'rotation', title: 'The rest', load: () => import('./chapters/Rotation.svelte') },
  { id: 'misleads', title: 'When it misleads', load: () => import('./chapters/Misleads.svelte') },
  { id: 'cost', title: 'The cost', load: () => import('./chapters/Cost.svelte') },
];

/** Links to chapter `id`, keeping the current lesson settings. */
export function getChapterHref(id: string): string {
  const chapter = id === CHAPTERS[0].id ? undefined : id;
  return urlState.buildHref('learn', [...urlState.getSettings('learn'), ['chapter', chapter]]);
}
