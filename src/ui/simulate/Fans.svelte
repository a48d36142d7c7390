<!-- @component The main figure: each direction's mean angle, as a number and as a fan chart. -->
<script lang="ts">
  import { formatDegrees } from '../../common/format.ts';
  import { getPublishedAngles } from '../../engine/simulation/published.ts';
  import { samplesOf } from '../../engine/simulation/samples.ts';
  import { COLORS, getTextColor } from '../../presentation/charts/colors.ts';
  import { buildFanChart } from '../../presentation/simulation/fan.ts';
  import { addPlusSign, formatEstimateParts, formatDirection } from '../../presentation/simulation/format.ts';
  import { describeMeanAngles } from '../../presentation/simulation/headline.ts';
  import { buildArrayTable } from '../../presentation/table.ts';
  import type { Simulation } from '../../runtime/simulation/simulate.ts';
  import Stat from '../controls/Stat.svelte';
  import Chart from '../figure/Chart.svelte';
  import Figure from '../figure/Figure.svelte';
  import { pinned } from './experiment.svelte.ts';

  let { run }: { run: Simulation } = $props();

  const { settings } = $derived(run);
  const [cell] = $derived(run.cells);
  const published = $derived(getPublishedAngles(settings));
  const fans = $derived(
    cell.factors.map(({ angleDeg, floorDeg }, j) => ({
      angles: samplesOf(run.samples[0], 'angleDeg', j),
      mean: angleDeg.mean,
      floor: floorDeg.mean,
      published: published.at(j),
      pinned: pinned.run?.cell.factors.at(j)?.angleDeg.mean,
      finalPathCount: settings.paths,
      isNoise: j >= settings.factors,
    })),
  );

  function buildTable(): ReturnType<typeof buildArrayTable> {
    const labels = ['Mean miss', 'Standard error', 'Floor', 'Published', 'Pinned'];
    const columns = [{ label: 'Direction' }, ...labels.map((label) => ({ label, format: formatDegrees }))];
    const rows = fans.map(({ mean, floor, published, pinned }, j) => {
      return [j + 1, mean, cell.factors[j].angleDeg.se, floor, published, pinned];
    });
    return buildArrayTable('Angles', columns, rows);
  }
</script>

<Figure id="angles" title={describeMeanAngles(settings, cell)} table={buildTable}>
  <div class={['fans', { compact: fans.length > 3 }]}>
    {#each fans as data, j (j)}
      <div class="stack" style:align-content="space-between">
        <Stat
          large={fans.length <= 3}
          label={formatDirection(j) + (data.isNoise ? ' (noise)' : '')}
          {...formatEstimateParts(cell.factors[j].angleDeg)}
        >
          {#if data.published !== undefined}
            <div style:color={getTextColor(COLORS.published)}>◆ published {data.published}°</div>
          {/if}
          {#if data.pinned !== undefined}
            <div style:color={COLORS.accent}>
              pinned {formatDegrees(data.pinned)}, change {addPlusSign(
                formatDegrees(data.mean - data.pinned),
              )}
            </div>
          {/if}
        </Stat>
        <Chart
          {...buildFanChart(data)}
          label="{formatDirection(j)}: each history's miss, their mean and the floor"
        />
      </div>
    {/each}
  </div>
  {#snippet caption()}
    Each faint ray is one history, or path; they pile up on the rim, and the arrow is their mean (± one
    standard error). The <strong style:color={getTextColor(COLORS.floor)}>shaded floor</strong> is read from the
    data alone, without knowing the truth.
  {/snippet}
</Figure>

<style>
  .fans {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(25%, 1fr));
    gap: var(--space-5) clamp(var(--space-2), 2vw, var(--space-5));
    padding-bottom: var(--space-4);
  }

  .compact {
    grid-template-columns: repeat(auto-fill, minmax(min(9rem, 30%), 1fr));
  }
</style>
