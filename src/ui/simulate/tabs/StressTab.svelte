<script lang="ts">
  import { formatRunSize } from '../../../presentation/simulation/format.ts';
  import {
    buildStressChart,
    describeStressFloors,
    formatStressHeading,
  } from '../../../presentation/simulation/stress.ts';
  import { runSimulation } from '../../../runtime/simulation/simulate.ts';
  import { STRESS_MEASURES } from '../../../settings/simulation-stresses.ts';
  import { createStudyJob, getExperiment } from '../experiment.svelte.ts';
  import { DirectionFigure, StudyResult, UnitControl } from './components.ts';
  import StressComparison from './StressComparison.svelte';
  import StressSwitches from './StressSwitches.svelte';

  const experiment = getExperiment();
  const run = createStudyJob(() => ({ ...experiment.model, ...STRESS_MEASURES }), runSimulation);
  const { unit } = $derived(experiment.view.value);
</script>

<h2>The floor survives what the theory allows, and can mislead beyond it</h2>
<p class="prose">
  The paper simulates none of these cases. Switch any on: the angles above and the other studies follow. Try a
  spike: both floors fall far below the error, and the cross-validated estimate stays close to it.
</p>
<StressSwitches settings={experiment.settings} />
<div class="controls"><UnitControl /></div>

<StudyResult job={run} sizeLabel={formatRunSize(experiment.model)} height={400}>
  {#snippet children(simulation)}
    <h3>{formatStressHeading(simulation)}</h3>
    <p class="prose">{describeStressFloors(simulation, unit)}</p>
    <DirectionFigure
      id="stress"
      title="The true error and three readings of it, before and after rescaling the dates"
      caption="Rescaling divides each date’s returns by its estimated specific volatility before PCA, so it changes the directions as well as the readings."
      count={simulation.cells[0].factors.length}
      plot={(j) => buildStressChart(simulation, j, unit)}
    />
  {/snippet}
</StudyResult>
{#if experiment.model.factors > 0}<StressComparison />{/if}
