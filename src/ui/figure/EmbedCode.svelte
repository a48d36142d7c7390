<script lang="ts">
  import ControlSelector from '../controls/ControlSelector.svelte';
  import CopyButton from '../controls/CopyButton.svelte';
  import { urlState } from '../state/url-state.svelte.ts';

  let { id, title, figureHeight }: { id: string; title: string; figureHeight: number } = $props();

  const FOOTER_HEIGHT = 90;
  const CONTROL_HEIGHT = 76;
  let selected = $state<string[]>([]);

  const url = $derived(
    urlState.buildUrl({ embed: id, present: undefined, controls: selected.join(',') || undefined }),
  );
  const code = $derived.by(() => {
    const height = Math.ceil(figureHeight + FOOTER_HEIGHT + CONTROL_HEIGHT * Math.ceil(selected.length / 3));
    const frame = document.createElement('template').content.ownerDocument.createElement('iframe');
    const attributes = { src: url, title, width: '100%', height, style: 'border: 0', loading: 'lazy' };
    for (const [name, value] of Object.entries(attributes)) frame.setAttribute(name, String(value));
    return frame.outerHTML;
  });
</script>

<div>
  <span>
    This code shows the figure alone, computed live with these settings. It carries none of your data.
  </span>
  <textarea readonly rows="4" aria-label="Embed code" value={code}></textarea>
  <span class="row">
    <CopyButton getText={() => code}>Copy code</CopyButton>
    <a href={url} target="_blank">Preview</a>
  </span>
  <ControlSelector label="Controls to show with it" {selected} onchange={(names) => (selected = names)} />
</div>

<style>
  div {
    display: grid;
    gap: var(--space-3);
  }

  textarea {
    font: var(--text-xs) var(--mono);
    word-break: break-all;
  }
</style>
