<script lang="ts">
  import type { Component } from 'svelte';
  import { getPublishedAngles } from '../../engine/simulation/published.ts';
  import {
    describeExperiment,
    explainPublishedDifference,
    formatHeadline,
  } from '../../presentation/simulation/headline.ts';
  import JobResult from '../controls/JobResult.svelte';
  import Lazy from '../controls/Lazy.svelte';
  import Tabs from '../controls/Tabs.svelte';
  import { display } from '../state/display.svelte.ts';
  import { listLinkWarnings, urlState } from '../state/url-state.svelte.ts';
  import { ExperimentState, setExperiment } from './experiment.svelte.ts';
  import ExperimentControls from './ExperimentControls.svelte';
  import FloorIntroduction from './FloorIntroduction.svelte';
  import Headline from './Headline.svelte';

  /** The first tab opens with the page, so its job must be short. */
  const TABS: Record<string, { label: string; load(): Promise<{ default: Component }> }> = {
    floor: { label: 'The floor', load: () => import('./tabs/FloorTab.svelte') },
    rotation: { label: 'Rotation', load: () => import('./tabs/RotationTab.svelte') },
    dial: { label: 'What data hide', load: () => import('./tabs/DialTab.svelte') },
    sweeps: { label: 'More stocks or more days', load: () => import('./tabs/SweepsTab.svelte') },
    history: { label: 'History needed', load: () => import('./tabs/HistoryTab.svelte') },
    costs: { label: 'What it costs', load: () => import('./tabs/CostsTab.svelte') },
    stress: { label: 'Stress the assumptions', load: () => import('./tabs/StressTab.svelte') },
    loadings: { label: 'Loadings', load: () => import('./tabs/LoadingsTab.svelte') },
    published: { label: 'Published figures', load: () => import('./tabs/PublishedTab.svelte') },
  };

  const experiment = setExperiment(new ExperimentState());
  const { model, headline, settings } = $derived(experiment);
  const tabs = Object.entries(TABS).map(([id, { label }]) => ({ id, label }));

  let tabsElement: HTMLElement;
  let isLinkedToTab = urlState.getSettings('simulate').has('tab') && !display.embedded;

  /** The tabs are below the fold, so a link to one scrolls to them, unless a link warning is shown at the top. */
  function scrollToLinkedTab(): void {
    if (isLinkedToTab && listLinkWarnings().length === 0) tabsElement.scrollIntoView();
    isLinkedToTab = false;
  }
</script>

<div class="with-controls">
  <div>
    <h1>{formatHeadline(model, headline.latest?.cells[0], headline.status !== 'running')}</h1>
    <!-- Hidden while presenting, to leave room for the figure. -->
    <p class="lede" hidden={display.presenting}>{describeExperiment(model)}</p>
    <Headline />
  </div>
  <ExperimentControls {settings} />
</div>
{#if getPublishedAngles(model).length > 0}<p class="prose published-note">
    {explainPublishedDifference(model)}
  </p>{/if}

<JobResult job={headline} height={500}>
  {#snippet children(run)}<FloorIntroduction {run} />{/snippet}
</JobResult>

<div bind:this={tabsElement}>
  <Tabs label="Questions" {tabs}>
    {#snippet children(tab)}
      <Lazy load={TABS[tab].load}>
        {#snippet children({ default: Tab })}<div {@attach scrollToLinkedTab}><Tab /></div>{/snippet}
      </Lazy>
    {/snippet}
  </Tabs>
</div>

<style>
  .published-note {
    margin-top: var(--space-4);
  }

  div > :global(h2:first-child) {
    margin-top: 0;
  }
</style>
