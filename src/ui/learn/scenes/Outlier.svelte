<script lang="ts">
  import { formatDegrees, formatPercent } from '../../../common/format.ts';
  import {
    buildConcentrationChart,
    buildFloorComparisonChart,
  } from '../../../presentation/lesson/one-quarter.ts';
  import { outlierSettings } from '../../../settings/lesson.ts';
  import { Figure, JobResult, OursBadge, Scene } from '../components.ts';
  import { createTaskJob, getLesson } from '../lesson.svelte.ts';

  const lesson = getLesson();
  const settings = lesson.bindSettings(outlierSettings, 'wild');
  const control = { settings, key: 'jump', percent: true, max: 3, step: 0.1 } as const;
  const outlierJob = createTaskJob('lesson.analyzeOutlier', () => [
    { seed: lesson.seed },
    settings.value.jump,
  ]);
</script>

<Scene {control} heading="One wild stock can pose as a factor" job={outlierJob} height={450}>
  <p>
    A factor is meant to reach many stocks. But let one of the 500 jump, on a takeover, a drug trial or a
    misprinted price. Past a certain size that single number outweighs a real factor, and takes a component
    for itself.
  </p>
  <JobResult job={outlierJob} height={170}>
    {#snippet children({ directions, directionsWithoutOutlier, directionIndex, fractions, maxFraction })}
      {const original = $derived(directions[directionIndex])}
      {const refit = $derived(directionsWithoutOutlier[directionIndex])}
      <p>
        Here the stock is <strong>{formatPercent(fractions[0], 0)}</strong> of direction {directionIndex + 1},
        whose floor reads {formatDegrees(original.floorDeg, 0)} while it lies
        {formatDegrees(original.outOfSubspaceDeg, 0)} out of the subspace. The cross-validated estimate, which holds
        the day of the jump out, reads <strong>{formatDegrees(original.estimatedErrorDeg, 0)}</strong>.
        Without the stock, the floor is {formatDegrees(refit.floorDeg, 0)} and the direction {formatDegrees(
          refit.outOfSubspaceDeg,
          0,
        )} out.
      </p>
      <p>
        The check <OursBadge /> needs no truth: square the direction’s entries, and see who holds them. When one
        stock has over {formatPercent(maxFraction, 0)}, Diagnose names it, strikes out the floor and keeps the
        cross-validated estimate.
      </p>
    {/snippet}
  </JobResult>

  {#snippet figure(quarter, [, jump])}
    <Figure
      id="misleads-stock"
      title="One calm quarter, and one jump of {formatPercent(jump, 0)}"
      column="100%"
      panels={[buildFloorComparisonChart(quarter.directions), buildConcentrationChart(quarter)]}
    />
  {/snippet}
</Scene>
