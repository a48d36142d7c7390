<script lang="ts">
  import { formatDegrees } from '../../../common/format.ts';
  import type { Dial } from '../../../engine/simulation/dial.ts';
  import {
    buildDialAngleChart,
    buildDialErrorChart,
    buildDialSpectrumChart,
  } from '../../../presentation/simulation/dial.ts';
  import { parsePlane } from '../../../presentation/simulation/disk.ts';
  import { formatCellSize } from '../../../presentation/simulation/format.ts';
  import { runDial } from '../../../runtime/simulation/studies.ts';
  import { listViolatedAssumptions } from '../../../settings/simulation-stresses.ts';
  import { rotationViewSettings } from '../../../settings/simulation-studies.ts';
  import JobStatus from '../../controls/JobStatus.svelte';
  import { createStudyJob, getExperiment } from '../experiment.svelte.ts';
  import { Chart, Control, Figure, JobResult, TooFewFactors } from './components.ts';
  import CompleteError from './CompleteError.svelte';
  import PlaneControl from './PlaneControl.svelte';

  const experiment = getExperiment();
  const settings = experiment.bindSettings(rotationViewSettings, 'rotation');
  const { factors } = $derived(experiment.model);
  const { turn, path, plane } = $derived(settings.value);
  const inputs = $derived({
    // The dial always fits the true k.
    model: { ...experiment.model, fittedFactors: undefined },
    options: { path, plane: parsePlane(factors, plane).map((j) => j + 1) },
  });
  const run = createStudyJob<typeof inputs, Dial>(
    () => (factors > 1 ? inputs : undefined),
    ({ model, options }, context) => runDial(model, options, context),
  );
</script>

{#if factors < 2}
  <h2>Only with two or more factors can the data hide a rotation</h2>
  <TooFewFactors message="The dial turns the truth in a plane, which takes two true directions." />
{:else}
  <h2>The same data fit any miss, from the floor to 90°</h2>
  <p class="prose">
    Hold one path’s returns still, and turn the true directions behind them. By Theorem 3, each turn is a
    model that could have produced exactly these returns, so nothing computed from them can reveal the
    rotation.
  </p>
  <div class="controls">
    <Control {settings} key="turn" max={90} unit="°" />
    <Control {settings} key="path" max={100} />
    <PlaneControl {settings} directionCount={factors} />
  </div>
  <JobResult job={run} height={700}>
    {#snippet children(dial, { model })}
      {const direction = $derived(dial.plane[0] - 1)}
      {const theoremsApply = $derived(listViolatedAssumptions(model).length === 0)}
      {const formatAngle = (turn: number): string =>
        formatDegrees(dial.positions[turn].factors[direction].angleDeg, 0)}
      <p class="prose">
        The floor of direction {direction + 1} stays at {formatDegrees(dial.factors[direction].floorDeg, 0)} while
        its miss runs from {formatAngle(0)} to {formatAngle(90)}. At this turn it is
        <strong>{formatAngle(turn)}</strong>.
      </p>
      <Figure
        id="dial"
        title="The eigenvalues stay put while the true error moves"
        caption="The miss starts exactly at the floor, and ends at exactly 90°, only in the limit of many stocks."
      >
        <div class="columns" style:--column="18rem" style:row-gap="var(--space-6)">
          <Chart {...buildDialAngleChart(dial, direction, turn)} /><Chart {...buildDialSpectrumChart(dial)} />
          <Chart
            {...buildDialErrorChart(dial, direction, turn, theoremsApply)}
            onselect={({ index }) => settings.set({ turn: index })}
          />
        </div>
      </Figure>
      <CompleteError {dial} {turn} {theoremsApply} />
    {/snippet}
  </JobResult>
  <JobStatus job={run}>
    {#if run.result}Path {path}, with {formatCellSize(run.result)}.{/if}
  </JobStatus>
{/if}
