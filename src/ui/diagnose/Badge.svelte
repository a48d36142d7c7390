<!-- @component A status as text, icon and colour. -->
<script lang="ts">
  import type { CheckStatus } from '../../engine/diagnosis/checks.ts';

  let { status, text = status }: { status: CheckStatus; text?: string } = $props();

  const ICONS = { passed: '✓', doubtful: '?', unreliable: '✕' };
</script>

<span class="badge {status}"><span aria-hidden="true">{ICONS[status]}</span> {text}</span>

<style>
  .badge {
    display: inline-block;
    padding: 0 0.55em;
    border: 1px solid;
    border-radius: 1em;
    font: 600 var(--text-xs) / 1.6 var(--sans);
    letter-spacing: 0;
    white-space: nowrap;
  }

  .passed {
    color: var(--good);
  }

  .doubtful {
    color: var(--warning);
  }

  .unreliable {
    border-color: var(--error);
    background: var(--error);
    color: var(--paper);
  }
</style>
