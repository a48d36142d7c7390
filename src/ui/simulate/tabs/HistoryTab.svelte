<script lang="ts">
  import { range } from 'd3-array';
  import { formatCountWithNoun } from '../../../common/format.ts';
  import type { HistoryNeeded } from '../../../engine/simulation/studies.ts';
  import { buildHistoryChart } from '../../../presentation/simulation/history.ts';
  import { describeHistoryNeeded } from '../../../presentation/simulation/summaries.ts';
  import { runHistoryNeeded } from '../../../runtime/simulation/studies.ts';
  import { countIdentifiable } from '../../../settings/simulation-design.ts';
  import { historyViewSettings } from '../../../settings/simulation-studies.ts';
  import { createStudyJob, getExperiment } from '../experiment.svelte.ts';
  import { Control, Figure, StudyResult, TooFewFactors } from './components.ts';

  const experiment = getExperiment();
  const settings = experiment.bindSettings(historyViewSettings, 'history');
  const directionCount = $derived(countIdentifiable(experiment.model));
  const { angle, paths } = $derived(settings.value);
  const direction = $derived(Math.min(settings.value.direction, directionCount));
  const inputs = $derived({ model: { ...experiment.model, paths }, goal: { direction, angle } });
  const search = createStudyJob<typeof inputs, HistoryNeeded>(
    () => (directionCount > 0 ? inputs : undefined),
    ({ model, goal }, context) => runHistoryNeeded(model, goal, context),
  );
</script>

<h2>How much history do I need?</h2>
{#if directionCount === 0}
  <TooFewFactors message="No history is long enough: pure noise has no true direction to find." />
{:else}
  <p class="prose">
    Choose the mean miss that you can live with, and the lab simulates longer and shorter histories until it
    finds where the error falls under it. The answer assumes that the loadings hold still for that long.
  </p>
  <div class="controls">
    <Control
      settings={{ ...settings, value: { ...settings.value, direction } }}
      key="direction"
      choices={range(1, directionCount + 1)}
    />
    <Control {settings} key="angle" min={5} max={60} step={1} unit="°" />
    <Control {settings} key="paths" min={20} max={2000} log />
  </div>
  <StudyResult
    job={search}
    sizeLabel="{formatCountWithNoun(search.result?.points.length ?? 0, 'length')} tried"
    height={420}
  >
    {#snippet children(result)}
      <h3 data-testid="history-needed">
        {describeHistoryNeeded(result, result === search.result || result.dates !== null)}
      </h3>
      <Figure
        id="history"
        title="The mean miss of direction {result.direction} at each length tried"
        caption="Each dot is a simulation, with two standard errors; the dotted curve is interpolated."
        panels={[buildHistoryChart(result)]}
      />
    {/snippet}
  </StudyResult>
{/if}
