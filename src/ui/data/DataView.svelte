<script lang="ts">
  import { formatParseSummary } from '../../io/parse-summary-labels.ts';
  import { buildCoverageChart } from '../../presentation/data/charts.ts';
  import { formatDataHeadline, formatDataSummary } from '../../presentation/data/summary.ts';
  import Notice from '../controls/Notice.svelte';
  import Tabs from '../controls/Tabs.svelte';
  import Chart from '../figure/Chart.svelte';
  import Figure from '../figure/Figure.svelte';
  import AuxiliaryFilesTab from './AuxiliaryFilesTab.svelte';
  import FileButton from './FileButton.svelte';
  import FormatsTab from './FormatsTab.svelte';
  import { marketStore } from './market-store.svelte.ts';
  import MarketBar from './MarketBar.svelte';
  import ParseControls from './ParseControls.svelte';
  import PasteCells from './PasteCells.svelte';
  import QualityTab from './QualityTab.svelte';
  import SourceCard from './SourceCard.svelte';
  import SplitsTab from './SplitsTab.svelte';

  /** Codes of the parser notes that no tab displays. */
  const PARSER_NOTE_CODES = [
    'footer',
    'joined-names',
    'empty-securities',
    'own-universe',
    'adjustment-applied',
    'adjustment-skipped',
  ];

  const { loaded } = $derived(marketStore);
  const tabs = $derived([
    { id: 'reading', label: loaded?.reading ? 'How it was read' : 'Your own file' },
    { id: 'quality', label: 'Quality' },
    { id: 'splits', label: 'Repairs' },
    { id: 'side-files', label: 'Side files' },
  ]);
  const notices = $derived(
    loaded?.findings.filter(({ severity, code }) => severity !== 'note' || PARSER_NOTE_CODES.includes(code)),
  );
</script>

<MarketBar>
  <FileButton
    text="Choose a folder"
    mode="directory"
    onchoose={(sources) => marketStore.openSources(sources)}
  />
  <PasteCells />
</MarketBar>

{#if loaded}
  <div class="with-controls">
    <div>
      <h1>{formatDataHeadline(loaded)}</h1>
      <p class="lede">{formatDataSummary(loaded)}</p>
      {#each notices as finding, i (i)}
        <Notice {finding} onfix={(changes) => marketStore.changeSettings(changes)} />
      {/each}
      <Figure
        id="coverage"
        title="Securities with a value on each date{loaded.synthetic ? ' (synthetic)' : ''}"
        caption="A panel in which nothing ever ends holds only survivors."
      >
        <Chart {...buildCoverageChart(loaded.market.panel, loaded.quality)} />
      </Figure>
    </div>
    <SourceCard {loaded} />
  </div>

  <Tabs label="About the data" {tabs}>
    {#snippet children(tab)}
      {#if tab === 'reading'}
        {#if loaded.reading}
          <h2>It was read as {formatParseSummary(loaded.reading)}</h2>
          <ParseControls reading={loaded.reading} />
        {:else}<FormatsTab />{/if}
      {:else if tab === 'quality'}
        <QualityTab {loaded} />
      {:else if tab === 'splits'}
        <SplitsTab {loaded} />
      {:else}
        <AuxiliaryFilesTab {loaded} />
      {/if}
    {/snippet}
  </Tabs>
{:else}
  <h1>A backtest is only as right as its data</h1>
  {#if marketStore.attempt?.request}<FormatsTab />{/if}
{/if}
