<!-- @component A chapter: its claim, its scenes, its experiment in Simulate and its credits. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { simulationSettings, type SimulationInput } from '../../settings/simulation.ts';
  import { display } from '../state/display.svelte.ts';
  import { buildViewHref } from '../state/settings.svelte.ts';

  const SOURCES = {
    paper:
      'Bernstein, Goldberg, Gunther, Kercheval, Lan, Lin and Yao, on the error of principal components in high-dimensional factor models',
    review:
      '“The third principal component misses by fifty degrees”, the review through which we know the paper of Bernstein and colleagues',
    apc: 'Connor and Korajczyk, on asymptotic principal components',
    transform: 'Benaych-Georges and Nadakuditi, on the D-transform',
    onatski: 'Onatski, on counting factors',
    jones: 'Jones, on factors when specific variance changes over time',
    ours: 'Ours',
  };

  interface Props {
    claim: string;
    experiment: SimulationInput;
    /** Extra parameters for the link to Simulate, such as `tab`. */
    linkParameters?: Record<string, string>;
    /** What the chapter takes from each source. */
    credits: Partial<Record<keyof typeof SOURCES, string>>;
    children: Snippet;
  }

  let { claim, experiment, linkParameters, credits, children }: Props = $props();

  const simulateHref = $derived(buildViewHref('simulate', simulationSettings, experiment, linkParameters));
</script>

<h1 style:font-size={display.presenting ? 'var(--text-xl)' : undefined}>{claim}</h1>
{@render children()}
<div class="footer">
  <p><a class="button screen-only" href={simulateHref}>Open this experiment in Simulate</a></p>
  <details open={!display.presenting}>
    <summary>Sources</summary>
    <ul class="note">
      {#each Object.entries(credits) as [source, contribution] (source)}
        <li><span>{SOURCES[source as keyof typeof SOURCES]}:</span> {contribution}</li>
      {/each}
    </ul>
  </details>
</div>

<style>
  h1 {
    max-width: none;
  }

  .footer {
    display: flex;
    flex-direction: row-reverse;
    flex-wrap: wrap;
    gap: 0 var(--space-6);
    justify-content: space-between;
    margin-top: var(--space-6);
    padding-top: var(--space-4);
    border-top: 1px solid var(--rule);
  }

  details {
    flex: 1 1 28rem;
  }

  ul {
    margin: 0;
    padding: 0;
    font-size: var(--text-xs);
    list-style: none;
  }

  li {
    margin-top: var(--space-1);
  }

  span {
    color: var(--ink);
  }
</style>
