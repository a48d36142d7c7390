<script lang="ts">
  import { runBacktest } from '../../runtime/backtest/run-backtest.ts';
  import type { JobContext } from '../../runtime/pool.ts';
  import JobResult from '../controls/JobResult.svelte';
  import JobStatus from '../controls/JobStatus.svelte';
  import Notice from '../controls/Notice.svelte';
  import { marketStore } from '../data/market-store.svelte.ts';
  import MarketBar from '../data/MarketBar.svelte';
  import { createJob } from '../state/job.svelte.ts';
  import { createLinkedSettings } from '../state/settings.svelte.ts';
  import Controls from './Controls.svelte';
  import Overview from './Overview.svelte';
  import ResultTabs from './ResultTabs.svelte';
  import { backtestPageSettings } from './settings.ts';
  import { weightsFileStore } from './weights-file.svelte.ts';

  const settings = createLinkedSettings('backtest', backtestPageSettings);
  const run = createJob(
    () =>
      marketStore.loaded && {
        loaded: marketStore.loaded,
        settings: settings.value,
        weights: weightsFileStore.source,
      },
    ({ loaded, settings, weights }, context: JobContext) =>
      runBacktest(loaded, settings, context, { weights }),
  );
</script>

<MarketBar />
<div class="with-controls">
  <div>
    <h1>An optimiser trusts its risk model, errors and all</h1>
    {#if run.error?.code === 'zero-close'}
      <div class="keep-in-embed"><Notice finding={run.error} onfix={settings.set} isQuestion /></div>
    {:else}
      <JobStatus job={run} onfix={settings.set} />
    {/if}
    <JobResult job={run} height={640}>
      {#snippet children(backtest)}<Overview {backtest} {settings} />{/snippet}
    </JobResult>
  </div>
  <Controls {settings} panel={marketStore.loaded?.market.panel} />
</div>

<ResultTabs {run} {settings} />

<style>
  /* The status line below reserves its height when idle. */
  h1 {
    margin-bottom: 0;
  }
</style>
