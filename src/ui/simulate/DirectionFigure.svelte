<!-- @component A figure with one chart per direction, side by side. -->
<script lang="ts">
  import { range } from 'd3-array';
  import type { PlotSpec } from '../../presentation/charts/marks.ts';
  import Chart from '../figure/Chart.svelte';
  import Figure from '../figure/Figure.svelte';

  interface Props {
    id: string;
    title: string;
    caption: string;
    count: number;
    plot: (direction: number) => PlotSpec;
    onpick?: (point: { index: number }) => void;
  }

  let { count, plot, onpick, ...figure }: Props = $props();
</script>

<Figure {...figure}>
  <div class="columns" style:--column="18rem" style:max-width={count === 1 ? 'var(--measure)' : undefined}>
    {#each range(count) as direction (direction)}<Chart {...plot(direction)} onselect={onpick} />{/each}
  </div>
</Figure>
