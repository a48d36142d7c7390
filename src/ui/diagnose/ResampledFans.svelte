<!-- @component Each factor's mean resampled angle beside the paper's, as a number and as a fan chart. -->
<script lang="ts">
  import type { Resampling } from '../../engine/diagnosis/result.ts';
  import { COLORS, getTextColor } from '../../presentation/charts/colors.ts';
  import { buildResampledAnglesFigure } from '../../presentation/diagnosis/figures/resampling.ts';
  import {
    buildResampledAnglesTable,
    findComparableAngles,
  } from '../../presentation/diagnosis/resampling-summary.ts';
  import { formatEstimateParts } from '../../presentation/simulation/format.ts';
  import Stat from '../controls/Stat.svelte';
  import Chart from '../figure/Chart.svelte';
  import Figure from '../figure/Figure.svelte';

  let { resampling, id }: { resampling: Resampling; id: string } = $props();

  const { title, caption, panels } = $derived(buildResampledAnglesFigure(resampling));
  const anglesDeg = $derived(findComparableAngles(resampling.dates));
</script>

<Figure {id} {title} {caption} table={() => buildResampledAnglesTable(resampling)}>
  <div class={['fans', { many: panels.length > 3 }]}>
    {#each panels as panel, j (j)}
      <div>
        <Stat label="Resampled factor {j + 1}" {...formatEstimateParts(resampling.factors[j].angleDeg)}>
          {#if j < anglesDeg.length}
            <div style:color={getTextColor(COLORS.published)}>◆ the paper {anglesDeg[j]}°</div>
          {/if}
        </Stat>
        <Chart
          {...panel}
          title={undefined}
          label="Factor {j + 1}: each window’s miss, their mean and the floor"
        />
      </div>
    {/each}
  </div>
</Figure>

<style>
  .fans {
    display: grid;
    grid-template-columns: repeat(3, minmax(0, 1fr));
    gap: var(--space-5) clamp(var(--space-2), 2vw, var(--space-5));
    padding-bottom: var(--space-4);

    > div {
      display: grid;
      grid-template-columns: minmax(0, 1fr);
      align-content: space-between;
    }
  }

  .many {
    grid-template-columns: repeat(auto-fill, minmax(min(12rem, 30%), 1fr));
  }
</style>
