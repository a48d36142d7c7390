<script lang="ts">
  import { formatCountWithNoun, formatDegrees } from '../../../common/format.ts';
  import { buildFloorComparisonChart, buildSpectrumChart } from '../../../presentation/lesson/one-quarter.ts';
  import { factorCountSettings } from '../../../settings/lesson.ts';
  import { simulationSettings } from '../../../settings/simulation.ts';
  import { buildViewHref } from '../../state/settings.svelte.ts';
  import { Figure, JobResult, Scene } from '../components.ts';
  import { createTaskJob, getLesson } from '../lesson.svelte.ts';

  const lesson = getLesson();
  const settings = lesson.bindSettings(factorCountSettings, 'count');
  const control = { settings, key: 'kept', max: 8 } as const;
  const experiment = $derived({ fittedFactors: settings.value.kept, seed: lesson.seed });
  const quarterJob = createTaskJob('lesson.analyzeQuarter', () => [experiment]);
  const simulateHref = $derived(buildViewHref('simulate', simulationSettings, experiment, { tab: 'stress' }));
</script>

<Scene {control} heading="Ask for too many factors, and noise gets a floor too" job={quarterJob} height={580}>
  <p>
    The floor assumes that you know <var>k</var>, the number of factors. This market has three, but PCA
    returns as many as you ask for. A fourth is as a rule mere noise, close to 90° from the true span, yet the
    largest noise eigenvalues stand above their own mean, so its floor looks respectable.
  </p>
  <p>Keep too few, and a real factor is counted as noise, which pushes the other floors up.</p>
  <JobResult job={quarterJob} height={110}>
    {#snippet children({ directions, onatskiCount })}
      {const last = $derived(directions[directions.length - 1])}
      <p>
        In this quarter, direction {directions.length} has a floor of
        <strong>{formatDegrees(last.floorDeg, 0)}</strong> and a cross-validated estimate of
        <strong>{formatDegrees(last.estimatedErrorDeg, 0)}</strong>, and is
        <strong>{formatDegrees(last.outOfSubspaceDeg, 0)}</strong>
        out. Both understate the error of pure noise, so count first. Onatski’s rule looks for the last gap between
        eigenvalues that is too wide for noise. Here it finds
        {formatCountWithNoun(onatskiCount, 'factor')}; it is usually right, but can overlook a weak one.
      </p>
    {/snippet}
  </JobResult>
  <p><a class="button screen-only" href={simulateHref}>Try a wrong k in Simulate</a></p>

  {#snippet figure(quarter)}
    <Figure
      id="misleads-count"
      title="One calm quarter, fitted with {formatCountWithNoun(quarter.directions.length, 'factor')}"
      column="100%"
      panels={[buildFloorComparisonChart(quarter.directions), buildSpectrumChart(quarter)]}
    />
  {/snippet}
</Scene>
