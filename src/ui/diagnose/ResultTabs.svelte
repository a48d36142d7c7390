<script lang="ts">
  import type { Diagnosis } from '../../engine/diagnosis/result.ts';
  import type { LoadedMarket } from '../../io/loaded-market.ts';
  import { RESAMPLING_TITLE } from '../../presentation/diagnosis/resampling-summary.ts';
  import JobResult from '../controls/JobResult.svelte';
  import Tabs from '../controls/Tabs.svelte';
  import type { Job } from '../state/job.svelte.ts';
  import type { DiagnosePageSettings } from './settings.ts';
  import ChecksTab from './tabs/ChecksTab.svelte';
  import ComponentsTab from './tabs/ComponentsTab.svelte';
  import HistoryTab from './tabs/HistoryTab.svelte';
  import PortfolioTab from './tabs/PortfolioTab.svelte';
  import ResamplingTab from './tabs/ResamplingTab.svelte';
  import RollingTab from './tabs/RollingTab.svelte';
  import SpectrumTab from './tabs/SpectrumTab.svelte';

  let { run, settings }: { run: Job<{ loaded: LoadedMarket }, Diagnosis>; settings: DiagnosePageSettings } =
    $props();

  const TABS = [
    { id: 'checks', label: 'Can I trust it?' },
    { id: 'resampling', label: RESAMPLING_TITLE },
    { id: 'spectrum', label: 'How many factors?' },
    { id: 'time', label: 'Through time' },
    { id: 'components', label: 'The components' },
    { id: 'portfolio', label: 'My portfolio' },
    { id: 'history', label: 'History needed' },
  ] as const;
</script>

<Tabs label="Questions about the components" tabs={TABS}>
  {#snippet children(tab)}
    {#if tab === 'time'}
      <RollingTab loaded={run.inputs?.loaded} {settings} />
    {:else}
      <JobResult job={run} deferred>
        {#snippet children(diagnosis, { loaded: { market } })}
          {#if tab === 'checks'}<ChecksTab {diagnosis} />
          {:else if tab === 'resampling'}<ResamplingTab
              {diagnosis}
              {market}
              {settings}
              isRunning={run.status === 'running'}
            />
          {:else if tab === 'spectrum'}<SpectrumTab {diagnosis} {settings} />
          {:else if tab === 'components'}<ComponentsTab {diagnosis} {market} />
          {:else if tab === 'portfolio'}<PortfolioTab {diagnosis} {market} />
          {:else}<HistoryTab {diagnosis} {market} />
          {/if}
        {/snippet}
      </JobResult>
      {#if run.status === 'failed'}
        <p class="note">There is no result to ask about until a window has been diagnosed.</p>
      {/if}
    {/if}
  {/snippet}
</Tabs>
