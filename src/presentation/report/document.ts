import { render } from 'svelte/server';
import tokens from '../charts/tokens.css?raw';
import type { ReportBlock } from './block.ts';
import BlockView from './BlockView.svelte';
import styles from './report.css?raw';

/** Yields a self-contained, script-free HTML file one block at a time, so that the page stays responsive. */
export function* renderHtmlDocument(blocks: Iterable<ReportBlock>, title: string): Generator<string> {
  yield `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${escapeHtml(title)}</title>
<style>${tokens}${styles}</style>
</head>
<body><main>
`;
  let blockIndex = 0;
  for (const block of blocks) {
    const { body } = render(BlockView, { props: { block }, idPrefix: `b${blockIndex++}` });
    // Svelte's markers are for hydration, which a report never has.
    yield `${body.replace(/<!--.*?-->/g, '')}\n`;
  }
  yield '</main></body>\n</html>\n';
}

function escapeHtml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
}
