<!-- @component A title, one or more charts and a caption, with their table, exports and embed code. -->
<script lang="ts" generics="Row">
  import { untrack, type Snippet } from 'svelte';
  import { buildFigureTable } from '../../presentation/charts/frame/plot-table.ts';
  import type { PlotSpec } from '../../presentation/charts/frame/spec.ts';
  import { serializeTableCsv, type Table } from '../../presentation/table.ts';
  import DataTable from '../controls/DataTable.svelte';
  import { downloadFile } from '../controls/download.ts';
  import Lazy, { LOAD_ERROR } from '../controls/Lazy.svelte';
  import Notice from '../controls/Notice.svelte';
  import Popover from '../controls/Popover.svelte';
  import { display } from '../state/display.svelte.ts';
  import Chart from './Chart.svelte';
  import { setFigureContext } from './context.ts';

  interface Props {
    /** Unique in its view, in kebab-case: it names the figure in embed links and exported files. */
    id: string;
    title: string;
    caption?: string | Snippet;
    /** Replaces the table that is derived from the charts. */
    table?: () => Omit<Table<Row>, 'label'>;
    /** The charts. Those that need more than a spec are passed as `children`. */
    panels?: PlotSpec[];
    /** Lays the charts out in columns of at least this CSS width. */
    column?: string;
    children?: Snippet;
  }

  let { id, title, caption, table, panels = [], column, children }: Props = $props();

  let specGetters = $state.raw<(() => PlotSpec)[]>([]);
  let isTableOpen = $state(false);
  let hasLoadError = $state(false);
  let height = $state(0);
  let body: HTMLElement;

  setFigureContext({
    getTitle: () => title,
    registerPlot(getSpec) {
      untrack(() => (specGetters = [...specGetters, getSpec]));
      return () => queueMicrotask(() => (specGetters = specGetters.filter((other) => other !== getSpec)));
    },
  });

  const data: Omit<Table<unknown>, 'label'> = $derived.by(() => {
    if (table) return table();
    const specs = specGetters.map((getSpec) => getSpec());
    return buildFigureTable(title, specs);
  });

  async function exportFigure(format: string): Promise<void> {
    const fileName = `eigenfloor-${id}.${format.toLowerCase()}`;
    if (format === 'CSV') return downloadFile(fileName, serializeTableCsv(data));
    const exporter = await import('./export-image.ts').catch(() => undefined);
    hasLoadError = !exporter;
    if (!exporter) return;
    const svg = exporter.serializeSvg(body, title);
    downloadFile(fileName, format === 'SVG' ? svg : await exporter.rasterizeSvg(svg));
  }

  const toggleTable = (): boolean => (isTableOpen = !isTableOpen);
</script>

<figure
  data-figure={id}
  class={{ 'embedded-figure': display.embedded === id }}
  aria-label={title}
  bind:offsetHeight={height}
>
  <div class="title">{title}</div>
  <div class={column ? 'columns' : 'body'} style:--column={column} bind:this={body}>
    {#each panels as panel, i (i)}<Chart {...panel} />{/each}
    {@render children?.()}
  </div>
  <div class="footer row">
    <div class="caption note">
      {#if typeof caption === 'string'}{caption}{:else}{@render caption?.()}{/if}
    </div>
    <div class="tools screen-only" role="group" aria-label="Figure tools" hidden={display.presenting}>
      <button type="button" class="quiet" aria-expanded={isTableOpen} onclick={toggleTable}>Table</button>
      {#each ['CSV', 'SVG', 'PNG'] as format (format)}
        <button type="button" class="quiet" onclick={() => exportFigure(format)}>{format}</button>
      {/each}
      {#if !display.embedded}
        <Popover quiet>
          {#snippet trigger()}Embed{/snippet}
          <Lazy load={() => import('./EmbedCode.svelte')}>
            {#snippet children({ default: Code })}<Code {id} {title} figureHeight={height} />{/snippet}
          </Lazy>
        </Popover>
      {/if}
    </div>
  </div>
  {#if hasLoadError}<Notice finding={LOAD_ERROR} />{/if}
  {#if isTableOpen}<DataTable {...data} label={title} />{/if}
</figure>

<style>
  figure {
    min-width: 0;
    margin: var(--space-5) 0 var(--space-2);
    font-family: var(--sans);

    &:first-child {
      margin-top: 0;
    }
  }

  .title {
    margin-bottom: var(--space-2);
    font: 600 var(--text-m) / 1.35 var(--sans);
  }

  .body > :global(.chart + .chart) {
    margin-top: var(--space-2);
  }

  .footer {
    gap: var(--space-1) var(--space-5);
    align-items: baseline;
    justify-content: space-between;
    margin-top: var(--space-2);
  }

  .caption {
    flex: 1 1 26rem;
    max-width: 52rem;
  }

  .tools {
    display: flex;
    margin-inline: -0.4rem;

    > :global(button) {
      font-size: var(--text-xs);
    }
  }
</style>
