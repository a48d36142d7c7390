<script lang="ts">
  import { formatCount } from '../../../common/format.ts';
  import {
    buildRotationSweepChart,
    describeSweep,
    formatRotationHeading,
    formatSweepSize,
  } from '../../../presentation/simulation/sweeps.ts';
  import { runSimulation } from '../../../runtime/simulation/simulate.ts';
  import { countIdentifiable, PAPER_SWEEPS } from '../../../settings/simulation-design.ts';
  import { createSweepSettings, rotationViewSettings } from '../../../settings/simulation-studies.ts';
  import { createStudyJob, getExperiment } from '../experiment.svelte.ts';
  import { DirectionFigure, JobResult, StudyResult, TooFewFactors, UnitControl } from './components.ts';
  import Disk from './Disk.svelte';
  import PlaneControl from './PlaneControl.svelte';

  const experiment = getExperiment();
  const settings = experiment.bindSettings(rotationViewSettings, 'rotation');
  const { factors } = $derived(experiment.model);
  const { unit } = $derived(experiment.view.value);
  const sizes = $derived(createSweepSettings(experiment.model, { dates: PAPER_SWEEPS.dates.dates }));
  const sweep = createStudyJob(() => (factors > 0 ? sizes : undefined), runSimulation);
</script>

{#if factors === 0}
  <h2>Pure noise has no subspace to rotate in</h2>
  <TooFewFactors message="Rotation is a mixing-up of true directions, and this model has none." />
{:else}
  <h2>
    {factors === 1
      ? 'With one factor there is no rotation at all'
      : 'The rest of the miss is rotation: the factors get mixed up'}
  </h2>
  <p class="prose">
    In a short history, factors move together a little more or less than they should, by chance, so an
    estimate tilts toward the other true directions. That tilt, inside the true subspace, is rotation.
    {factors === 1 ? 'A lone direction has nothing to tilt toward.' : 'With one factor it is exactly zero.'}
  </p>
  <div class="controls">
    <UnitControl />
    <PlaneControl {settings} directionCount={countIdentifiable(experiment.model)} />
  </div>
  {#if countIdentifiable(experiment.model) > 1}
    <JobResult job={experiment.headline} height={600}>
      {#snippet children(run)}
        {#if countIdentifiable(run.settings) > 1}<Disk {run} {unit} plane={settings.value.plane} />{/if}
      {/snippet}
    </JobResult>
  {/if}

  <h3>{sweep.latest ? formatRotationHeading(sweep.latest) : 'Rotation and the length of the history'}</h3>
  <StudyResult job={sweep} sizeLabel={formatSweepSize(sizes)} height={420}>
    {#snippet children(run)}
      <p class="prose">
        {describeSweep(run, { over: 'dates', unit }, 'rotation')}
      </p>
      <DirectionFigure
        id="rotation-sweep"
        title="Rotation against its limit, with {formatCount(run.cells[0].assets)} stocks"
        caption="Means over the paths, with two standard errors. The limit is for infinitely many stocks."
        count={countIdentifiable(run.settings)}
        plot={(direction) => buildRotationSweepChart(run, { over: 'dates', direction, unit })}
      />
    {/snippet}
  </StudyResult>
{/if}
