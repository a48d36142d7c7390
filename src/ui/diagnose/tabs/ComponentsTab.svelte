<script lang="ts">
  import type { Diagnosis } from '../../../engine/diagnosis/result.ts';
  import type { Market } from '../../../engine/panel/market.ts';
  import { createComponentFiles } from '../../../io/export/diagnosis-files.ts';
  import {
    buildFactorReturnsFigure,
    buildFitFigure,
    buildLoadingsFigure,
    buildSectorFigure,
  } from '../../../presentation/diagnosis/figures/components.ts';
  import { describeComponentFit, describeEstimator } from '../../../presentation/diagnosis/summary-text.ts';
  import { buildLoadingsTable } from '../../../presentation/diagnosis/tables.ts';
  import { runComponents } from '../../../runtime/diagnosis/diagnose.ts';
  import type { JobContext } from '../../../runtime/pool.ts';
  import { componentSettings } from '../../../settings/diagnosis.ts';
  import Control from '../../controls/Control.svelte';
  import DataTable from '../../controls/DataTable.svelte';
  import JobResult from '../../controls/JobResult.svelte';
  import JobStatus from '../../controls/JobStatus.svelte';
  import FigureView from '../../figure/FigureView.svelte';
  import { createJob } from '../../state/job.svelte.ts';
  import { createLinkedSettings } from '../../state/settings.svelte.ts';
  import Downloads from '../Downloads.svelte';
  import { pickWindowSettings } from '../settings.ts';

  let { diagnosis, market }: { diagnosis: Diagnosis; market: Market } = $props();

  const settings = createLinkedSettings('diagnose', componentSettings.pick({ apc: true }), {
    prefix: 'components',
  });
  const run = createJob(
    () => ({ market, settings: { ...pickWindowSettings(diagnosis), ...settings.value } }),
    ({ market, settings }, context: JobContext) => runComponents(market, settings, context),
  );
</script>

<h2>{run.result ? describeComponentFit(run.result) : 'Asymptotic principal components'}</h2>
<p class="prose">
  A component is a statistical direction, not an economic factor, a priced risk or a signal; any rotation of
  them fits alike. {describeEstimator(settings.value.apc, diagnosis.standardized)}
</p>
<div class="controls estimator"><Control {settings} key="apc" /></div>
<JobStatus job={run}>
  {#if run.result}<Downloads files={createComponentFiles(run.result)} />{/if}
</JobStatus>

<JobResult job={run} height={300}>
  {#snippet children(fit)}
    <FigureView figure={buildFactorReturnsFigure(fit)} minColumnWidth="18rem" />
  {/snippet}
</JobResult>
<JobResult job={run} height={500} deferred>
  {#snippet children(fit)}
    <FigureView figure={buildLoadingsFigure(fit)} minColumnWidth="18rem" />
    {#if fit.sectors.length > 0}<FigureView figure={buildSectorFigure(fit.sectors)} />{/if}
    <FigureView figure={buildFitFigure(fit)} />
    <h3>Every security</h3>
    <DataTable {...buildLoadingsTable(fit)} pageSize={10} />
  {/snippet}
</JobResult>

<style>
  .estimator {
    grid-template-columns: minmax(0, 22rem);
  }
</style>
