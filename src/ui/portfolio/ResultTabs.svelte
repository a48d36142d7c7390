<script lang="ts">
  import { omit } from 'es-toolkit';
  import JobResult from '../controls/JobResult.svelte';
  import Tabs from '../controls/Tabs.svelte';
  import { memoizeByDeepEquality } from '../state/deep-equal.ts';
  import type { Job } from '../state/job.svelte.ts';
  import { createLinkedSettings } from '../state/settings.svelte.ts';
  import type { AnalysisInputs, PortfolioAnalysis } from './analysis.ts';
  import { testTabSettings, type PortfolioPageSettings } from './settings.ts';
  import ContributionsTab from './tabs/ContributionsTab.svelte';
  import ExportTab from './tabs/ExportTab.svelte';
  import WalkForwardTab from './tabs/WalkForwardTab.svelte';
  import TradesTab from './TradesTab.svelte';

  let { run, settings }: { run: Job<AnalysisInputs, PortfolioAnalysis>; settings: PortfolioPageSettings } =
    $props();

  const TABS = [
    { id: 'sources', label: 'Where is the risk?' },
    { id: 'test', label: 'Would it have been right?' },
    { id: 'trades', label: 'What should I trade?' },
    { id: 'export', label: 'Take the model away' },
  ] as const;

  const testSettings = createLinkedSettings('portfolio', testTabSettings, { prefix: 'test' });
  /** The test covers every model, so it keeps its identity, and its cached result, when `model` changes. */
  const walkForwardRequest = $derived.by(
    memoizeByDeepEquality(
      () =>
        run.inputs && {
          loaded: run.inputs.loaded,
          holdings: run.inputs.holdings,
          settings: { ...omit(run.inputs.settings, ['model']), ...testSettings.value },
        },
    ),
  );
</script>

<Tabs label="Questions about the portfolio" tabs={TABS}>
  {#snippet children(tab)}
    {#if tab === 'trades' && run.inputs}
      <TradesTab loaded={run.inputs.loaded} {settings} />
    {:else if run.status === 'failed'}
      <p class="note">There is no result to ask about until the holdings are read and a model is fitted.</p>
    {:else if tab === 'test'}
      <WalkForwardTab request={walkForwardRequest} {settings} {testSettings} />
    {:else}
      <JobResult job={run} deferred>
        {#snippet children(analysis, { loaded })}
          {#if tab === 'sources'}<ContributionsTab {analysis} />
          {:else if walkForwardRequest}<ExportTab {analysis} {loaded} {walkForwardRequest} />
          {/if}
        {/snippet}
      </JobResult>
    {/if}
  {/snippet}
</Tabs>
