<script lang="ts">
  import { modelSettings } from '../../settings/portfolio.ts';
  import JobResult from '../controls/JobResult.svelte';
  import JobStatus from '../controls/JobStatus.svelte';
  import Notice from '../controls/Notice.svelte';
  import { marketStore } from '../data/market-store.svelte.ts';
  import MarketBar from '../data/MarketBar.svelte';
  import { createJob } from '../state/job.svelte.ts';
  import { createLinkedSettings } from '../state/settings.svelte.ts';
  import { analyzePortfolio } from './analysis.ts';
  import Controls from './Controls.svelte';
  import { applyFix, benchmarkInput, holdingsInput, isReaderQuestion } from './holdings-store.svelte.ts';
  import Overview from './Overview.svelte';
  import ResultTabs from './ResultTabs.svelte';

  const settings = createLinkedSettings('portfolio', modelSettings);
  const run = createJob(
    () =>
      marketStore.loaded && {
        loaded: marketStore.loaded,
        settings: settings.value,
        holdings: holdingsInput.request,
        benchmark: benchmarkInput.request,
      },
    analyzePortfolio,
  );
</script>

<MarketBar />
<div class="with-controls">
  <div>
    {#if !run.latest && !run.previous}<h1>How much risk do your holdings carry?</h1>{/if}
    <JobResult job={run} height={640}>
      {#snippet children(analysis)}<Overview {analysis} {settings} />{/snippet}
    </JobResult>
    {#if run.error && isReaderQuestion(run.error)}
      <Notice finding={run.error} onfix={(answers) => holdingsInput.addAnswers(answers)} isQuestion />
    {:else}
      <JobStatus job={run} onfix={(fix) => applyFix(fix, settings.set)} />
    {/if}
  </div>
  <Controls {settings} market={marketStore.loaded?.market} />
</div>

<ResultTabs {run} {settings} />
