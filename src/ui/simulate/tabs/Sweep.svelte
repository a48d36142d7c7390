<script lang="ts">
  import { formatCount } from '../../../common/format.ts';
  import {
    buildSweepChart,
    buildSweepGapChart,
    describeSweep,
    formatSweepSize,
  } from '../../../presentation/simulation/sweeps.ts';
  import { runSimulation } from '../../../runtime/simulation/simulate.ts';
  import type { SimulationSettings } from '../../../settings/simulation.ts';
  import type { SimulationCell } from '../../../settings/simulation-design.ts';
  import { createStudyJob, getExperiment } from '../experiment.svelte.ts';
  import { DirectionFigure, StudyResult } from './components.ts';

  let { over, settings }: { over: keyof SimulationCell; settings: SimulationSettings } = $props();

  const experiment = getExperiment();
  const sweep = createStudyJob(() => settings, runSimulation);
  const { unit } = $derived(experiment.view.value);
  const noun = $derived(over === 'assets' ? 'stocks' : 'days');
  const heading = $derived(
    over === 'assets'
      ? `More stocks, with ${formatCount(settings.dates[0])} days`
      : `More days, with ${formatCount(settings.assets[0])} stocks`,
  );
</script>

<section style:margin-top="var(--space-6)" aria-label="More {noun}">
  <h3>{heading}</h3>
  <StudyResult job={sweep} sizeLabel={formatSweepSize(settings)} height={820}>
    {#snippet children(run)}
      {const count = $derived(run.cells[0].factors.length)}
      <p class="prose">
        {describeSweep(run, { over, unit }, 'total')}
      </p>
      <DirectionFigure
        id="{noun}-sweep"
        title="Measured errors over their limits, by the number of {noun}"
        caption="Dots and rings are measured means, with two standard errors. Where Theorem 1 holds, enough stocks bring the dots to the top of the stack and the rings to the top of the floor."
        {count}
        plot={(direction) => buildSweepChart(run, { over, direction, unit })}
      />
      <DirectionFigure
        id="{noun}-gaps"
        title="Each path’s limit minus its measured error"
        caption="Boxes hold the middle half of the paths, and whiskers the middle 90%. Below zero, the limit understates the error."
        {count}
        plot={(direction) => buildSweepGapChart(run, { over, direction, unit })}
      />
    {/snippet}
  </StudyResult>
</section>
