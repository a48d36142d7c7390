<script lang="ts">
  import { formatCountWithNoun, formatDegrees } from '../../../common/format.ts';
  import { getPublishedAngles } from '../../../engine/simulation/published.ts';
  import type { LoadingSpread } from '../../../engine/simulation/studies.ts';
  import { formatList } from '../../../presentation/simulation/format.ts';
  import {
    buildLoadingDrawChart,
    describeLoadingSpread,
  } from '../../../presentation/simulation/loading-draws.ts';
  import { runLoadingSpread } from '../../../runtime/simulation/studies.ts';
  import { countIdentifiable } from '../../../settings/simulation-design.ts';
  import { spreadSettings } from '../../../settings/simulation-studies.ts';
  import { createStudyJob, getExperiment } from '../experiment.svelte.ts';
  import { Control, DirectionFigure, StudyResult, TooFewFactors } from './components.ts';

  const experiment = getExperiment();
  const options = experiment.bindSettings(spreadSettings, 'spread');
  const { model, settings, headline } = $derived(experiment);
  const selectedDraw = $derived(model.loadings === 'fixed' ? model.loadingsDraw : undefined);
  const inputs = $derived({
    fixed: { ...model, loadings: 'fixed' as const, loadingsDraw: 0 },
    draws: options.value.draws,
  });
  const spread = createStudyJob<typeof inputs, LoadingSpread>(
    () => (model.factors > 0 ? inputs : undefined),
    ({ fixed, draws }, context) => runLoadingSpread(fixed, { draws }, context),
  );
  const angles = $derived(
    headline.result?.cells[0].factors.map(({ angleDeg }) => formatDegrees(angleDeg.mean)),
  );

  function selectDraw(loadingsDraw: number): void {
    settings.set({ loadings: 'fixed', loadingsDraw });
  }
</script>

{#if model.factors === 0}
  <h2>Pure noise has no loadings to draw</h2>
  <TooFewFactors message="Loadings tie stocks to factors, and this model has no factor." />
{:else}
  <h2>The luck of one draw of loadings moves the angles</h2>
  <p class="prose">
    A loading says how strongly a stock follows a factor. The paper draws them once and keeps them for every
    path, so its figures carry that draw’s luck. Drawing them anew for each path averages it away.
  </p>
  <div class="controls">
    <Control {settings} key="loadings" labels={{ 'per-path': 'For each path', fixed: 'Fixed' }} />
    <Control settings={options} key="draws" max={100} />
    <button type="button" style:align-self="end" onclick={() => selectDraw((selectedDraw ?? -1) + 1)}>
      Redraw the loadings
    </button>
  </div>
  <p class="note" role="status">
    {selectedDraw === undefined ? 'With new loadings for each path' : `With draw ${selectedDraw}`}, the
    headline is {angles ? `${formatList(angles)}.` : '…'}
  </p>
  <StudyResult
    job={spread}
    sizeLabel="{formatCountWithNoun(inputs.draws, 'draw')} of {formatCountWithNoun(model.paths, 'path')}"
    height={420}
  >
    {#snippet children(result, { fixed, draws: drawCount })}
      {const published = $derived(getPublishedAngles(fixed))}
      <p class="prose">{describeLoadingSpread(result, countIdentifiable(fixed))}</p>
      <DirectionFigure
        id="loading-draws"
        title="The mean miss under each fixed draw of loadings"
        caption="Every draw meets the same factor and specific returns. Click a dot to run the whole view on that draw."
        count={countIdentifiable(fixed)}
        plot={(j) =>
          buildLoadingDrawChart(result.angles, j, { drawCount, selectedDraw, published: published.at(j) })}
        onpick={({ index }) => selectDraw(index)}
      />
    {/snippet}
  </StudyResult>
{/if}
