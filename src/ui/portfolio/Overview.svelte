<!-- @component The headline, the forecasts and the largest contributions. -->
<script lang="ts">
  import { formatPercent } from '../../common/format.ts';
  import { MODEL_LABELS } from '../../presentation/backtest/model-labels.ts';
  import { buildContributionsFigure } from '../../presentation/portfolio/risk-figures.ts';
  import {
    describeBookContributions,
    formatRiskHeadline,
    RISK_DEFINITIONS,
  } from '../../presentation/portfolio/risk-text.ts';
  import Notice from '../controls/Notice.svelte';
  import Stat from '../controls/Stat.svelte';
  import FigureView from '../figure/FigureView.svelte';
  import type { PortfolioAnalysis } from './analysis.ts';
  import { applyFix, benchmarkInput, isReaderQuestion } from './holdings-store.svelte.ts';
  import type { PortfolioPageSettings } from './settings.ts';

  let { analysis, settings }: { analysis: PortfolioAnalysis; settings: PortfolioPageSettings } = $props();

  const { risk, portfolio, reading, benchmark } = $derived(analysis);
  const { active } = $derived(portfolio);
</script>

<h1>{formatRiskHeadline(risk)}</h1>
<p class="lede" data-testid="verdict">{describeBookContributions(portfolio)}</p>
<div class="readings note keep-in-embed">
  <p data-testid="reading">{reading}</p>
  {#if benchmark.reading}<p data-testid="benchmark-reading">Benchmark: {benchmark.reading}</p>{/if}
</div>
<div class="keep-in-embed">
  {#if benchmark.error}
    <Notice
      finding={benchmark.error}
      onfix={(answers) => benchmarkInput.addAnswers(answers)}
      isQuestion={isReaderQuestion(benchmark.error)}
    />
  {/if}
  {#each risk.findings as finding, i (i)}
    <Notice {finding} onfix={(fix) => applyFix(fix, settings.set)} />
  {/each}
</div>
<div class="stats">
  <Stat
    label="Calibrated forecast"
    value={formatPercent(portfolio.calibratedVolatility)}
    definition={RISK_DEFINITIONS.calibrated}
  >
    {portfolio.calibratedVolatility === null ? 'too few returns' : 'from these weights’ own returns'}
  </Stat>
  <Stat
    label="Model’s forecast"
    value={formatPercent(portfolio.forecastVolatility)}
    definition={RISK_DEFINITIONS.forecast}
  >
    {MODEL_LABELS[risk.settings.model]}, through {risk.end}
  </Stat>
  {#if active}
    <Stat
      label="Tracking error"
      value={formatPercent(active.calibratedVolatility ?? active.forecastVolatility)}
      definition={RISK_DEFINITIONS.trackingError}
    >
      {#if active.calibratedVolatility === null}the model’s
      {:else}calibrated; the model’s is {formatPercent(active.forecastVolatility)}{/if}
    </Stat>
  {/if}
</div>
<FigureView figure={buildContributionsFigure(portfolio, 'holding')} />

<style>
  .readings {
    margin-top: calc(-1 * var(--space-3));
    overflow-wrap: anywhere;
  }

  .readings p {
    max-width: none;
    margin: 0;
  }
</style>
