<!-- @component Copies text. If clipboard access is denied, it shows the text in a prompt. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  let { getText, quiet, children }: { getText: () => string; quiet?: boolean; children: Snippet } = $props();

  const CONFIRMATION_MS = 1800;
  let copied = $state(false);

  async function copyText(): Promise<void> {
    try {
      await navigator.clipboard.writeText(getText());
      copied = true;
      setTimeout(() => (copied = false), CONFIRMATION_MS);
    } catch {
      prompt('Copy this:', getText());
    }
  }
</script>

<button type="button" class={{ quiet }} onclick={copyText}>
  <span class={{ invisible: copied }}>{@render children()}</span>
  <span role="status">{copied ? 'Copied' : ''}</span>
</button>

<style>
  button {
    display: inline-grid;
    place-items: center;
  }

  span {
    grid-area: 1 / 1;
  }

  .invisible {
    visibility: hidden;
  }
</style>
