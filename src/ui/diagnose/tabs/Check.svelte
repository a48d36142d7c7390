<!-- @component One check's title, outcome, explanation and optional figure. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { CheckOutcome } from '../../../presentation/diagnosis/check-sections.ts';
  import Badge from '../Badge.svelte';

  interface Props {
    title: string;
    outcome?: CheckOutcome;
    children: Snippet;
    figure?: Snippet;
  }

  let { title, outcome, children, figure }: Props = $props();

  const STATUSES = {
    passed: 'passed',
    doubtful: 'doubtful',
    inconclusive: 'doubtful',
    failed: 'unreliable',
  } as const;
</script>

<section>
  <div>
    <h3>
      {title}
      {#if outcome}<Badge status={STATUSES[outcome]} text={outcome} />{/if}
    </h3>
    <div class="prose">{@render children()}</div>
  </div>
  {@render figure?.()}
</section>

<style>
  section {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0 var(--space-6);
    align-items: start;
    padding-block: var(--space-5) var(--space-3);
    border-top: 1px solid var(--rule);
    overflow-wrap: anywhere;

    @media (min-width: 60rem) {
      grid-template-columns: minmax(0, 2fr) minmax(0, 3fr);
    }
  }

  section :global(th) {
    overflow-wrap: normal;
  }

  h3,
  section > :global(figure) {
    margin-top: 0;
  }

  section:not(:has(> :nth-child(2))) {
    display: block;
  }
</style>
