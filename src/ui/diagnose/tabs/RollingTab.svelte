<script lang="ts">
  import { range } from 'd3-array';
  import * as z from 'zod';
  import { formatDuration } from '../../../common/format.ts';
  import { planRolling } from '../../../engine/diagnosis/rolling-plan.ts';
  import type { RollingDiagnosis } from '../../../engine/diagnosis/rolling-result.ts';
  import { getWindowLength } from '../../../engine/windows/panel-window.ts';
  import { formatDiagnosisJson, formatRollingCsv } from '../../../io/export/diagnosis-files.ts';
  import type { LoadedMarket } from '../../../io/loaded-market.ts';
  import type { PlotValue } from '../../../presentation/charts/frame/spec.ts';
  import {
    buildRollingConditionsFigure,
    buildRollingErrorsFigure,
    type RollingChartOptions,
  } from '../../../presentation/diagnosis/figures/rolling.ts';
  import {
    buildRegimesTable,
    describeMeanOverlap,
    formatOverlapHeadline,
  } from '../../../presentation/diagnosis/rolling-summary.ts';
  import { runRollingDiagnosis } from '../../../runtime/diagnosis/rolling.ts';
  import type { JobContext } from '../../../runtime/pool.ts';
  import { rollingSettings } from '../../../settings/diagnosis.ts';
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
  import { createRollingReport } from '../report.ts';
  import ReportButton from '../ReportButton.svelte';
  import { pickFitSettings, type DiagnosePageSettings } from '../settings.ts';

  let { loaded, settings }: { loaded?: LoadedMarket; settings: DiagnosePageSettings } = $props();

  const tabSettings = createLinkedSettings(
    'diagnose',
    rollingSettings.pick({ windows: true, step: true, from: true, to: true }).extend({
      factor: z
        .int()
        .min(1)
        .optional()
        .meta({ title: 'Factor', description: 'The factor that the charts follow' }),
      shown: z.int().optional().meta({ title: 'Window shown' }),
    }),
    { prefix: 'time' },
  );
  const run = createJob(
    () => {
      const { windows, step, from, to } = tabSettings.value;
      return loaded && { loaded, settings: { ...pickFitSettings(settings.value), windows, step, from, to } };
    },
    ({ loaded, settings }, context: JobContext<RollingDiagnosis>) =>
      runRollingDiagnosis(loaded.market, settings, context),
  );

  /** Covers every planned window, so that the axis is fixed while partial results arrive. */
  const dateDomain = $derived.by((): RollingChartOptions['dateDomain'] => {
    const { dates = [] } = loaded?.market.panel ?? {};
    const ends = run.inputs
      ? planRolling(run.inputs.loaded.market.panel, run.inputs.settings).chunks.flatMap(({ ends }) => ends)
      : [];
    return [dates[Math.max((ends[0] ?? 0) - 2, 0)], dates[(ends.at(-1) ?? dates.length) - 1]];
  });
  const preferredWindow = $derived(
    tabSettings.value.shown ?? (loaded && getWindowLength(loaded.market.panel, settings.value)),
  );

  function getFactorIndex({ settings: { factors } }: RollingDiagnosis): number {
    return Math.min(tabSettings.value.factor ?? factors, factors) - 1;
  }

  function selectWindow(window: number, end: PlotValue): void {
    settings.set({ window, end: String(end) });
    document.querySelector('main')?.scrollIntoView();
  }

  function applyFix({ windows, from, to, ...fit }: Record<string, unknown>): void {
    tabSettings.set(Object.fromEntries(Object.entries({ windows, from, to }).filter(([, value]) => value)));
    settings.set(fit);
  }
</script>

<h2>The same diagnosis, at the end of every period</h2>
<div class="controls">
  <Control
    settings={tabSettings}
    key="factor"
    choices={range(1, settings.value.factors + 1)}
    placeholder="the last, {settings.value.factors}"
  />
  <Control settings={tabSettings} key="step" />
  <MoreSettings>
    <Control settings={tabSettings} key="windows" placeholder="the defaults" />
    <Control settings={tabSettings} key="from" />
    <Control settings={tabSettings} key="to" />
  </MoreSettings>
</div>
<JobStatus job={run} onfix={applyFix}>
  {#if run.result && loaded}
    {const [study, data] = $derived([run.result, loaded] as const)}
    {formatDuration(study.elapsedMs)}.
    <Downloads
      files={{
        'rolling.csv': () => formatRollingCsv(study),
        'rolling.json': () => formatDiagnosisJson(study, data),
      }}
    />
  {/if}
</JobStatus>
{#if run.result && loaded}
  {const [study, data] = $derived([run.result, loaded] as const)}
  <ReportButton
    label="HTML report of this study"
    renderReport={() => createRollingReport(data, study, getFactorIndex(study))}
  />
{/if}

<JobResult job={run} height={520}>
  {#snippet children(study)}
    {const { series, findings } = $derived(study)}
    {const factorIndex = $derived(getFactorIndex(study))}
    {const options = $derived({ factorIndex, dateDomain })}
    {const nonEmptySeries = $derived(series.filter(({ points }) => points.length > 0))}
    {const selected = $derived(
      nonEmptySeries.find(({ window }) => window === preferredWindow) ?? nonEmptySeries.at(0),
    )}
    {#each findings as finding (finding.code)}<Notice {finding} />{/each}
    <p class="note screen-only">Click a date to open its window.</p>
    <FigureView
      figure={buildRollingErrorsFigure(study, options)}
      minColumnWidth="26rem"
      onselect={(end, panelIndex) => selectWindow(series[panelIndex].window, end)}
    />
    {#if selected}
      <h3>One window length, more closely</h3>
      <div class="controls">
        <Segmented
          label="Window shown"
          options={nonEmptySeries.map(({ window }) => ({ value: window, label: String(window) }))}
          value={selected.window}
          onchange={(window) => tabSettings.set({ shown: window })}
        />
      </div>
      <FigureView
        figure={buildRollingConditionsFigure(selected, options)}
        minColumnWidth="26rem"
        onselect={(end) => selectWindow(selected.window, end)}
      />
      {#if run.result}
        <h3>{formatOverlapHeadline(selected)}</h3>
        {#if selected.summaries[0].splitHalf}<p class="prose">{describeMeanOverlap(selected)}</p>{/if}
        <DataTable {...buildRegimesTable(selected, factorIndex)} file="eigenfloor-regimes.csv" />
      {/if}
    {/if}
  {/snippet}
</JobResult>
