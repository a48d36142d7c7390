<script lang="ts">
  import { formatDuration } from '../../common/format.ts';
  import type { Diagnosis } from '../../engine/diagnosis/result.ts';
  import { createWindowFiles, formatDiagnosisJson } from '../../io/export/diagnosis-files.ts';
  import { runDiagnosis } from '../../runtime/diagnosis/diagnose.ts';
  import type { JobContext } from '../../runtime/pool.ts';
  import { diagnosisSettings } from '../../settings/diagnosis.ts';
  import JobResult from '../controls/JobResult.svelte';
  import JobStatus from '../controls/JobStatus.svelte';
  import { marketStore } from '../data/market-store.svelte.ts';
  import MarketBar from '../data/MarketBar.svelte';
  import { createJob } from '../state/job.svelte.ts';
  import { createLinkedSettings } from '../state/settings.svelte.ts';
  import Controls from './Controls.svelte';
  import Downloads from './Downloads.svelte';
  import Overview from './Overview.svelte';
  import { createWindowReport } from './report.ts';
  import ReportButton from './ReportButton.svelte';
  import ResultTabs from './ResultTabs.svelte';

  const settings = createLinkedSettings('diagnose', diagnosisSettings);
  const run = createJob(
    () => marketStore.loaded && { loaded: marketStore.loaded, settings: settings.value },
    ({ loaded, settings }, context: JobContext<Diagnosis>) => runDiagnosis(loaded.market, settings, context),
  );
</script>

<MarketBar />

<div class="with-controls">
  <div>
    {#if !run.latest && !run.previous}<h1>How wrong are your own principal components?</h1>{/if}
    <JobResult job={run} height={560}>
      {#snippet children(diagnosis)}<Overview {diagnosis} {settings} />{/snippet}
    </JobResult>
    <JobStatus job={run} onfix={settings.set}>
      {#if run.result && run.inputs}
        {const [result, inputs] = $derived([run.result, run.inputs] as const)}
        {formatDuration(result.elapsedMs)}; spectrum by {result.spectrum.solver}.
        {#if inputs.loaded.market.universe && result.settings.top === undefined}
          The universe only labels sectors until you choose its largest.
        {/if}
        <Downloads
          files={{
            'floors.csv': createWindowFiles(result)['floors.csv'],
            'diagnosis.json': () => formatDiagnosisJson(result, inputs.loaded),
          }}
        />
      {/if}
    </JobStatus>
    {#if run.result && run.inputs}
      {const [diagnosis, { loaded }] = $derived([run.result, run.inputs] as const)}
      <ReportButton renderReport={(context) => createWindowReport(loaded, diagnosis, context)} />
    {/if}
  </div>
  <Controls {settings} market={marketStore.loaded?.market} />
</div>

<ResultTabs {run} {settings} />
