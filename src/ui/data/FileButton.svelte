<!-- @component A file input that looks like a button. -->
<script lang="ts">
  import type { Source } from '../../io/loaded-market.ts';
  import { convertFilesToSources } from './dropped-files.ts';

  interface Props {
    text: string;
    /** The accessible name, if `text` is ambiguous out of context. */
    label?: string;
    mode?: 'file' | 'files' | 'directory';
    primary?: boolean;
    onchoose(sources: Source[]): unknown;
  }

  let { text, label, mode = 'file', primary, onchoose }: Props = $props();

  function onChange({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    const sources = convertFilesToSources(input.files ?? []);
    // Otherwise selecting the same file again fires no change event.
    input.value = '';
    if (sources.length > 0) onchoose(sources);
  }
</script>

<label class={['button', { primary }]}>
  {text}
  <input
    type="file"
    aria-label={label}
    multiple={mode === 'files'}
    webkitdirectory={mode === 'directory'}
    onchange={onChange}
  />
</label>

<style>
  label {
    position: relative;
    white-space: nowrap;

    &:has(:focus-visible) {
      outline: 2px solid var(--accent);
      outline-offset: 2px;
    }
  }

  input {
    position: absolute;
    inset: 0;
    width: 100%;
    opacity: 0;
    cursor: pointer;

    &::file-selector-button {
      cursor: pointer;
    }
  }
</style>
