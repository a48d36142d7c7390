<script lang="ts">
  import { formatCount, formatNumber } from '../../../common/format.ts';
  import {
    buildFloorTable,
    describeFloorAccuracy,
    describeHistoryError,
    formatFloorFractionRange,
  } from '../../../presentation/simulation/floor.ts';
  import { formatMeanWithError, formatRunSize } from '../../../presentation/simulation/format.ts';
  import {
    buildFloorAccuracyChart,
    buildSubspaceDistanceChart,
  } from '../../../presentation/simulation/scatter.ts';
  import { runSimulation } from '../../../runtime/simulation/simulate.ts';
  import { canCrossValidate, SIMULATION_LIMITS } from '../../../settings/simulation-design.ts';
  import { listViolatedAssumptions } from '../../../settings/simulation-stresses.ts';
  import DataTable from '../../controls/DataTable.svelte';
  import Figure from '../../figure/Figure.svelte';
  import DirectionFigure from '../DirectionFigure.svelte';
  import { createStudyJob, getExperiment } from '../experiment.svelte.ts';
  import StudyResult from '../StudyResult.svelte';
  import TextWithFigure from '../TextWithFigure.svelte';
  import UnitControl from '../UnitControl.svelte';

  const experiment = getExperiment();
  const crossValidated = $derived(canCrossValidate(experiment.model));
  const run = createStudyJob(() => ({ ...experiment.model, corrected: true, crossValidated }), runSimulation);
  const { unit } = $derived(experiment.view.value);
</script>

<h2>
  {listViolatedAssumptions(experiment.model).length === 0
    ? 'The floor estimates how far a direction sticks out of the true subspace'
    : 'This run breaks the theory, so the floor has no guarantee'}
</h2>
<p class="prose">
  The true directions span a subspace, and noise pulls each estimate out of it. Theorem&nbsp;2 says that the
  floor, q, tends to that out-of-subspace error as the stocks grow in number. Two other readings are ours. The
  corrected floor allows for having only so many stocks. The cross-validated estimate, which Diagnose reports,
  also measures each day’s noise with that day held out.
</p>
{#if !crossValidated}
  <p class="note">
    The cross-validated estimate is left out: it needs at most {formatCount(SIMULATION_LIMITS.denseOrder)} stocks
    or days, whichever is fewer.
  </p>
{/if}
<div class="controls"><UnitControl /></div>

<StudyResult job={run} sizeLabel={formatRunSize(experiment.model)} height={900}>
  {#snippet children(simulation)}
    {const [cell] = $derived(simulation.cells)}
    <p class="prose">{describeFloorAccuracy(simulation, unit)}</p>
    <DirectionFigure
      id="floor-against-truth"
      title="What the data say against the true error, path by path"
      caption="On the diagonal a reading is exact; below it, the error is understated. Each panel has its own scale."
      count={cell.factors.length}
      plot={(j) => buildFloorAccuracyChart(simulation.samples[0], j, unit)}
    />
    <h3>
      {simulation.theoremsApply
        ? `The floor is ${formatFloorFractionRange(cell.factors)} of the error that Theorem 1 predicts`
        : 'Theorem 1 does not apply, so neither does the floor’s share'}
    </h3>
    <DataTable {...buildFloorTable(cell)} file="eigenfloor-floors.csv" />
    <TextWithFigure>
      {#snippet text()}
        <h3>The subspace as a whole misses too</h3>
        <p>
          Its distance from the true subspace is {formatMeanWithError(cell.subspaceDistance, formatNumber)},
          where 0 is a perfect match. The floors, whose sum estimates it when the theory holds, add up to
          {formatMeanWithError(cell.floorSum, formatNumber)}.
        </p>
      {/snippet}
      <Figure
        id="subspace-distance"
        title="The sum of the floors against the subspace distance"
        caption="The distance is half the squared Frobenius norm of the difference between the two projections."
        panels={[buildSubspaceDistanceChart(simulation.samples[0])]}
      />
    </TextWithFigure>
    {#if simulation.settings.crossValidated && simulation.settings.factors > 0}
      <h3>A factor’s history has an error of its own</h3>
      <p class="prose">
        {describeHistoryError(simulation, unit)} Where the theory holds, more stocks take the history’s error to
        zero, and the direction’s only to its floor.
      </p>
    {/if}
  {/snippet}
</StudyResult>
