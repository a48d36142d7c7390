<script lang="ts">
  import { formatPercent } from '../../../common/format.ts';
  import { buildDiskChart, computeSwapFraction, parsePlane } from '../../../presentation/simulation/disk.ts';
  import {
    ERROR_UNITS,
    formatList,
    getErrorEstimate,
    type ErrorUnit,
  } from '../../../presentation/simulation/format.ts';
  import { buildRotationLimitChart } from '../../../presentation/simulation/scatter.ts';
  import type { Simulation } from '../../../runtime/simulation/simulate.ts';
  import { countIdentifiable } from '../../../settings/simulation-design.ts';
  import Figure from '../../figure/Figure.svelte';

  let { run, unit, plane: name }: { run: Simulation; unit: ErrorUnit; plane: string } = $props();

  const { factors } = $derived(run.settings);
  const [samples] = $derived(run.samples);
  const plane = $derived(parsePlane(countIdentifiable(run.settings), name));
  const rotations = $derived(
    plane.map((j) => getErrorEstimate(unit, run.cells[0].factors[j], 'rotation').mean),
  );
</script>

<p class="prose">
  Directions {plane[0] + 1} and {plane[1] + 1} are rotated by {formatList(
    rotations.map((mean) => ERROR_UNITS[unit].format(mean)),
  )} on average, and swap places on {formatPercent(computeSwapFraction(samples, factors, plane))} of the paths.
</p>
<div class="columns">
  <Figure
    id="disk"
    title="Each path’s estimates, in the plane of two true directions"
    caption="A perfect estimate would sit on its arrow’s tip. Its shortfall from the rim is the error that the floor estimates (blue arcs: the mean){factors >
    2
      ? ', plus any tilt toward the other directions'
      : ''}; its tilt from the arrow is rotation."
    panels={[buildDiskChart(samples, factors, plane)]}
  />
  <Figure
    id="rotation-against-limit"
    title="Each path’s rotation against its limit"
    caption="The limit needs the true factor returns and their true covariance, which real data never give."
    panels={[buildRotationLimitChart(samples, plane, unit, run.theoremsApply)]}
  />
</div>
