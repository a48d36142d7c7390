<script lang="ts">
  import { sum } from 'd3-array';
  import { formatDegrees, formatPercent } from '../../common/format.ts';
  import { samplesOf } from '../../engine/simulation/samples.ts';
  import { computeAccuracy } from '../../engine/simulation/summary.ts';
  import { formatList } from '../../presentation/simulation/format.ts';
  import { buildAngleFloorChart } from '../../presentation/simulation/scatter.ts';
  import type { Simulation } from '../../runtime/simulation/simulate.ts';
  import Figure from '../figure/Figure.svelte';
  import TextWithFigure from './TextWithFigure.svelte';

  let { run }: { run: Simulation } = $props();

  const [samples] = $derived(run.samples);
  const { factors } = $derived(run.cells[0]);
  const floors = $derived(factors.map(({ floorDeg }) => formatDegrees(floorDeg.mean, 0)));
  const fractionAbove = $derived(
    sum(
      factors,
      (_, j) => computeAccuracy(samplesOf(samples, 'total', j), samplesOf(samples, 'floor', j)).above,
    ) / factors.length,
  );
</script>

<TextWithFigure>
  {#snippet text()}
    <h2>
      {run.theoremsApply
        ? 'The data themselves show a floor under the miss'
        : 'Outside the theory, the floor may mislead'}
    </h2>
    <p>
      Real data come with no true direction to compare with. But their eigenvalues give a <em>floor</em>: the
      size of the noise, against the size of each component.
    </p>
    <p>
      Here it averages {floors.length > 4 ? `from ${floors[0]} to ${floors.at(-1)}` : formatList(floors)}, and
      {formatPercent(fractionAbove, 0)} of the misses lie above it. {run.theoremsApply
        ? 'It is the large-p floor: a strict bound only in the limit of many stocks, and not the error itself.'
        : 'This model breaks the assumptions under which the floor estimates any part of them.'}
    </p>
  {/snippet}
  <Figure
    id="angles-against-floors"
    title="Each path’s miss against its own floor"
    caption="One dot for each direction of a path."
    panels={[buildAngleFloorChart(samples, factors.length)]}
  />
</TextWithFigure>
