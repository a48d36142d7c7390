<script lang="ts">
  import { omitBy, partition, pickBy } from 'es-toolkit';
  import { MODEL_LABELS } from '../../../presentation/backtest/model-labels.ts';
  import { getModelColor } from '../../../presentation/charts/colors.ts';
  import {
    buildBiasFigure,
    buildForecastHistoryFigure,
  } from '../../../presentation/portfolio/risk-figures.ts';
  import { buildWalkForwardTable } from '../../../presentation/portfolio/risk-tables.ts';
  import {
    describeWalkForward,
    describeWalkForwardMethod,
  } from '../../../presentation/portfolio/risk-text.ts';
  import Control from '../../controls/Control.svelte';
  import DataTable from '../../controls/DataTable.svelte';
  import JobResult from '../../controls/JobResult.svelte';
  import JobStatus from '../../controls/JobStatus.svelte';
  import MoreSettings from '../../controls/MoreSettings.svelte';
  import Notice from '../../controls/Notice.svelte';
  import FigureView from '../../figure/FigureView.svelte';
  import { createJob } from '../../state/job.svelte.ts';
  import { getWalkForward, type WalkForwardRequest } from '../analysis.ts';
  import { testTabSettings, type PortfolioPageSettings, type TestTabSettings } from '../settings.ts';

  interface Props {
    request: WalkForwardRequest | undefined;
    settings: PortfolioPageSettings;
    testSettings: TestTabSettings;
  }

  let { request, settings, testSettings }: Props = $props();

  const run = createJob(() => request, getWalkForward);

  function applyTestFix(fix: Record<string, unknown>): void {
    const isTestSetting = (_: unknown, key: string): boolean => key in testTabSettings.shape;
    testSettings.set(pickBy(fix, isTestSetting));
    settings.set(omitBy(fix, isTestSetting));
  }
</script>

<div class="with-controls">
  <div>
    <h2>Would this model have been right for my book?</h2>
    <JobStatus job={run} onfix={applyTestFix} />
    <JobResult job={run} height={520}>
      {#snippet children(test)}
        {const { models } = $derived(test.settings)}
        {const model = $derived(models.includes(settings.value.model) ? settings.value.model : models[0])}
        {const [notes, notices] = $derived(partition(test.findings, ({ severity }) => severity === 'note'))}
        {#each notices as finding, i (i)}<Notice {finding} onfix={applyTestFix} />{/each}
        <p class="prose">{describeWalkForward(test, model)}</p>
        <FigureView figure={buildBiasFigure(test)} />
        <DataTable {...buildWalkForwardTable(test)} file="eigenfloor-walk-forward.csv" />
        <FigureView figure={buildForecastHistoryFigure(test, model)} />
        <p class="note">{describeWalkForwardMethod(test)}</p>
        {#each notes as { code, message } (code)}<p class="note" data-code={code}>{message}</p>{/each}
      {/snippet}
    </JobResult>
  </div>
  <div class="controls">
    <Control settings={testSettings} key="models" labels={MODEL_LABELS} getColor={getModelColor} />
    <MoreSettings>
      <Control settings={testSettings} key="refit" />
      <Control settings={testSettings} key="from" />
    </MoreSettings>
  </div>
</div>

<style>
  /* The status line below reserves its height when idle. */
  h2 {
    margin: 0;
  }
</style>
