<!-- @component The paper's experiment on the user's own returns: at the window's length, then across lengths. -->
<script lang="ts">
  import * as z from 'zod';
  import type { Diagnosis } from '../../../engine/diagnosis/result.ts';
  import type { Market } from '../../../engine/panel/market.ts';
  import { createWindowFiles } from '../../../io/export/diagnosis-files.ts';
  import {
    buildAccuracyFigure,
    buildLengthsFigure,
  } from '../../../presentation/diagnosis/figures/resampling.ts';
  import * as summary from '../../../presentation/diagnosis/resampling-summary.ts';
  import { runResamplingStudy, type ResamplingStudy } from '../../../runtime/diagnosis/resample.ts';
  import type { JobContext } from '../../../runtime/pool.ts';
  import { resamplingSettings } from '../../../settings/diagnosis.ts';
  import Control from '../../controls/Control.svelte';
  import DataTable from '../../controls/DataTable.svelte';
  import JobResult from '../../controls/JobResult.svelte';
  import JobStatus from '../../controls/JobStatus.svelte';
  import MoreSettings from '../../controls/MoreSettings.svelte';
  import Notice from '../../controls/Notice.svelte';
  import Segmented from '../../controls/Segmented.svelte';
  import FigureView from '../../figure/FigureView.svelte';
  import { createJob } from '../../state/job.svelte.ts';
  import { createLinkedSettings } from '../../state/settings.svelte.ts';
  import Downloads from '../Downloads.svelte';
  import ResampledFans from '../ResampledFans.svelte';
  import type { DiagnosePageSettings } from '../settings.ts';

  interface Props {
    diagnosis: Diagnosis;
    market: Market;
    settings: DiagnosePageSettings;
    /** Whether the diagnosis's own resampling is still running. */
    isRunning: boolean;
  }

  let { diagnosis, market, settings, isRunning }: Props = $props();

  const tabSettings = createLinkedSettings(
    'diagnose',
    resamplingSettings
      .pick({ windows: true })
      .extend({ shown: z.int().optional().meta({ title: 'Length shown' }) }),
    { prefix: 'resampling' },
  );
  const { resampling } = $derived(diagnosis);
  const isEnabled = $derived(diagnosis.settings.paths > 0);
  const failure = $derived(diagnosis.findings.find(({ code }) => code === 'cannot-resample'));
  // The study waits for the window's own resampling, which would otherwise share the workers with it.
  const run = createJob(
    () =>
      resampling || failure
        ? { market, settings: { ...diagnosis.settings, windows: tabSettings.value.windows } }
        : undefined,
    ({ market, settings }, context: JobContext<ResamplingStudy>) =>
      runResamplingStudy(market, settings, context),
  );
  /** If even the shortest length cannot be resampled, `failure` has already said why. */
  const hasStudy = $derived(!!run.inputs && !(failure && run.error && !tabSettings.value.windows));
</script>

<h2>
  {resampling ? summary.formatResamplingHeadline(resampling) : 'The paper’s experiment, on your own returns'}
</h2>
{#if resampling}
  {const accuracyTable = $derived(summary.buildAccuracyTable(resampling))}
  <p class="prose">{summary.describeResamplingMethod(resampling, diagnosis.settings)}</p>
  <ResampledFans {resampling} id="resampled-angles" />

  <h3>Can one window tell how wrong it is?</h3>
  <p class="prose">{summary.describeResamplingAccuracy(resampling)}</p>
  <FigureView figure={buildAccuracyFigure(resampling)} minColumnWidth="18rem" />
  <p class="note">{accuracyTable.label}.</p>
  <DataTable {...accuracyTable} pageSize={20} file="eigenfloor-accuracy.csv" />
{:else if failure}
  <Notice finding={failure} onfix={settings.set} />
{:else if isEnabled}
  <p class="note" aria-busy={isRunning}>{isRunning ? 'Resampling…' : 'Resampling was cancelled.'}</p>
{:else}
  <p class="prose">Resampling is off.</p>
  <p><button type="button" onclick={() => settings.set({ paths: undefined })}>Turn resampling on</button></p>
{/if}

{#if hasStudy}
  <h3>{run.result ? summary.describeLengths(run.result.lengths) : 'Across window lengths'}</h3>
  <JobStatus job={run}>
    {#if run.result}
      {summary.describeMaxWindow(run.result.maxWindow)}
      <Downloads
        files={{ 'resampling.csv': createWindowFiles(diagnosis, run.result.lengths)['resampling.csv'] }}
      />
    {/if}
  </JobStatus>
  <JobResult job={run} height={420}>
    {#snippet children({ lengths })}
      {const selected = $derived(
        lengths.find(({ dates }) => dates === tabSettings.value.shown) ?? lengths[lengths.length - 1],
      )}
      <FigureView figure={buildLengthsFigure(lengths)} minColumnWidth="18rem" />
      <div class="controls">
        <Segmented
          label="Length shown"
          options={lengths.map(({ dates }) => ({ value: dates, label: String(dates) }))}
          value={selected.dates}
          onchange={(dates) => tabSettings.set({ shown: dates })}
        />
      </div>
      <ResampledFans resampling={selected} id="resampled-angles-by-length" />
    {/snippet}
  </JobResult>
  <div class="controls">
    <MoreSettings label="Other lengths">
      <Control settings={tabSettings} key="windows" placeholder="the defaults" />
    </MoreSettings>
  </div>
{/if}
