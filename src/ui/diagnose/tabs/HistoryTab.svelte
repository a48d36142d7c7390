<script lang="ts">
  import { range } from 'd3-array';
  import type { Diagnosis, PanelHistory } from '../../../engine/diagnosis/result.ts';
  import type { Market } from '../../../engine/panel/market.ts';
  import {
    buildHistoryFigure,
    describeHistorySource,
    formatHistoryHeadline,
  } from '../../../presentation/diagnosis/history.ts';
  import { findLeadingStatistics } from '../../../presentation/diagnosis/summary-text.ts';
  import { runPanelHistory } from '../../../runtime/diagnosis/history.ts';
  import type { JobContext } from '../../../runtime/pool.ts';
  import { simulationSettings } from '../../../settings/simulation.ts';
  import { historySettings } from '../../../settings/simulation-studies.ts';
  import Control from '../../controls/Control.svelte';
  import JobResult from '../../controls/JobResult.svelte';
  import JobStatus from '../../controls/JobStatus.svelte';
  import FigureView from '../../figure/FigureView.svelte';
  import { createJob } from '../../state/job.svelte.ts';
  import { buildViewHref, createLinkedSettings } from '../../state/settings.svelte.ts';
  import Badge from '../Badge.svelte';

  let { diagnosis, market }: { diagnosis: Diagnosis; market: Market } = $props();

  const settings = createLinkedSettings('diagnose', historySettings, { prefix: 'history' });
  const { calibration, factors } = $derived(diagnosis);
  const target = $derived({
    ...settings.value,
    direction: Math.min(settings.value.direction, factors.length),
  });
  const factor = $derived(factors[target.direction - 1]);
  const { status, flags } = $derived(findLeadingStatistics(factor) ?? factor);
  const run = createJob(
    () => ({ market, diagnosis: { calibration, settings: diagnosis.settings }, target }),
    ({ market, diagnosis, target }, context: JobContext<PanelHistory>) =>
      runPanelHistory(market, diagnosis, target, context),
  );
</script>

<h2>{run.result ? formatHistoryHeadline(run.result) : 'How much history would a smaller miss need?'}</h2>
{#if run.latest}<p class="prose">{describeHistorySource(run.latest, diagnosis)}</p>{/if}
{#if status !== 'passed'}
  <p class="note"><Badge {status} /> Factor {target.direction}. {flags[0].message}</p>
{/if}

<div class="with-controls">
  <div>
    <JobResult job={run}>
      {#snippet children(history)}<FigureView figure={buildHistoryFigure(history)} />{/snippet}
    </JobResult>
    <JobStatus job={run} />
  </div>
  <div class="controls">
    <Control
      settings={{ ...settings, value: target }}
      key="direction"
      label="Factor"
      choices={range(1, Math.min(factors.length, 10) + 1)}
    />
    <Control {settings} key="angle" unit="°" min={5} max={80} step={1} />
    {#if calibration}
      <a
        class="button"
        href={buildViewHref('simulate', simulationSettings, { ...calibration, corrected: true })}
      >
        Simulate my panel
      </a>
    {/if}
  </div>
</div>
