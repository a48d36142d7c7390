<!-- @component A finding: its message, its remedy, and a button for each suggested fix. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Finding } from '../../common/finding.ts';

  interface Props {
    finding: Finding;
    /** Applies a suggested fix's settings, as `settings.set` does. */
    onfix?: (settings: Record<string, unknown>) => unknown;
    /** Styles the finding as a question instead of a failure. */
    isQuestion?: boolean;
    /** Additional buttons. */
    children?: Snippet;
  }

  let { finding, onfix, isQuestion, children }: Props = $props();

  const SEVERITY_LABELS = { note: 'Note', warning: 'Warning', error: 'Error' };
  const fixes = $derived((onfix && finding.offers) || []);
</script>

<div
  class={['notice stack', !isQuestion && finding.severity]}
  role={finding.severity === 'error' ? 'alert' : 'note'}
  data-code={finding.code}
>
  <p>
    <strong>{isQuestion ? 'Question' : SEVERITY_LABELS[finding.severity]}</strong>
    {finding.message}
    {finding.remedy ?? ''}
  </p>
  {#if fixes.length > 0 || children}
    <div class="row">
      {#each fixes as fix, i (i)}
        <button type="button" onclick={() => onfix?.(fix.settings)}>{fix.label}</button>
      {/each}
      {@render children?.()}
    </div>
  {/if}
</div>

<style>
  .notice {
    --tone: var(--accent);
    gap: var(--space-2);
    max-width: 56rem;
    margin-block: var(--space-3);
    padding: 0.65rem var(--space-4);
    border-left: 3px solid var(--tone);
    border-radius: 0 var(--radius) var(--radius) 0;
    background: color-mix(in srgb, var(--tone) 8%, var(--paper));
    color: var(--ink);
    font: var(--text-s) / 1.5 var(--sans);
  }

  .warning {
    --tone: var(--warning);
  }

  .error {
    --tone: var(--error);
  }

  p {
    max-width: none;
    margin: 0;
  }

  strong {
    margin-right: 0.3em;
    color: var(--tone);
  }

  .row:not(:has(:global(*))) {
    display: none;
  }
</style>
