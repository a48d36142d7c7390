<script lang="ts">
  import { formatPercent } from '../../../common/format.ts';
  import type { Estimate } from '../../../engine/simulation/summary.ts';
  import {
    buildHedgeChart,
    buildVolatilityChart,
    describeHedges,
    formatPortfolioHeading,
    VOLATILITY_SERIES,
  } from '../../../presentation/simulation/costs.ts';
  import { formatEstimateParts, formatRunSize } from '../../../presentation/simulation/format.ts';
  import { runSimulation } from '../../../runtime/simulation/simulate.ts';
  import { countIdentifiable } from '../../../settings/simulation-design.ts';
  import Stat from '../../controls/Stat.svelte';
  import { createStudyJob, getExperiment } from '../experiment.svelte.ts';
  import { Chart, Figure, StudyResult, TextWithFigure } from './components.ts';

  const experiment = getExperiment();

  const DEFINITIONS = {
    forecastVolatility: 'The portfolio’s volatility according to the PCA risk model that chose it.',
    bestVolatility: 'The least volatility that any such portfolio has, with the true model known.',
    trueVolatility: 'The same portfolio’s volatility under the true model.',
  };
  const run = createStudyJob(() => ({ ...experiment.model, costs: true }), runSimulation);
</script>

<h2>{run.latest ? formatPortfolioHeading(run.latest.cells[0]) : 'What the error costs a portfolio'}</h2>
<p class="prose">
  On each path we build a risk model from the principal components, and ask it for the fully invested
  portfolio of least variance, short sales allowed. An optimiser leans on exactly the risks that its model
  fails to see. This experiment is ours, not the paper’s.
</p>

<StudyResult job={run} sizeLabel={formatRunSize(experiment.model)} height={760}>
  {#snippet children({ cells: [cell], samples, settings })}
    {const directionCount = $derived(countIdentifiable(settings))}
    <div class="stats">
      {#each VOLATILITY_SERIES as { measure, label, color } (measure)}
        {const parts = $derived(formatEstimateParts(cell[measure] as Estimate, formatPercent))}
        <Stat {label} {color} {...parts} definition={DEFINITIONS[measure]} />
      {/each}
    </div>
    <Figure
      id="portfolio-volatility"
      title="Forecast against true volatility of the minimum-variance portfolio"
      caption="Volatilities are per the same period as those of the factors."
      panels={[buildVolatilityChart(samples[0])]}
    />
    {#if directionCount > 0}
      <TextWithFigure>
        {#snippet text()}
          <h3>A hedge on estimates leaves risk behind</h3>
          <p>{describeHedges(cell.factors, directionCount - 1)}</p>
          {#if cell.factors.length > 1}<p>
              Hedging with every estimate makes up for rotation, but not for the error out of the subspace.
            </p>{/if}
        {/snippet}
        <Figure id="hedges" title="Risk left after hedging one estimated factor, or all of them">
          <Chart {...buildHedgeChart(cell.factors.slice(0, directionCount))} />
        </Figure>
      </TextWithFigure>
    {/if}
  {/snippet}
</StudyResult>
