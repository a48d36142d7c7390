<!-- @component A figure from the specification that the report also draws. -->
<script lang="ts">
  import type { FigureSpec, PlotValue } from '../../presentation/charts/frame/spec.ts';
  import Chart from './Chart.svelte';
  import Figure from './Figure.svelte';

  interface Props {
    figure: FigureSpec;
    /** A CSS length, for panels that are side by side. */
    minColumnWidth?: string;
    onselect?: (x: PlotValue, panelIndex: number) => void;
  }

  let { figure, minColumnWidth, onselect }: Props = $props();
</script>

<Figure id={figure.id} title={figure.title} caption={figure.caption}>
  <div class={{ columns: figure.sideBySide }} style:--column={minColumnWidth}>
    {#each figure.panels as panel, i (i)}
      <Chart {...panel} onselect={onselect && (({ x }) => onselect(x, i))} />
    {/each}
  </div>
</Figure>
