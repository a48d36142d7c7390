<script lang="ts">
  import { formatCount, formatPercent } from '../../../common/format.ts';
  import { buildPortfolioRiskChart } from '../../../presentation/lesson/sweeps.ts';
  import { buildHedgeChart } from '../../../presentation/simulation/costs.ts';
  import { assetSweepSettings, REFERENCE_SIZE } from '../../../settings/lesson.ts';
  import { Chapter, Chart, Figure, Formula, JobResult, OursBadge, Scene } from '../components.ts';
  import { createSimulationJob, getLesson } from '../lesson.svelte.ts';
  import NextSteps from '../scenes/NextSteps.svelte';

  const ASSET_COUNTS = [50, 100, 200, 500, 1000, 2000];
  const REFERENCE_INDEX = ASSET_COUNTS.indexOf(REFERENCE_SIZE.assetCount);
  const lesson = getLesson();
  const settings = lesson.bindSettings(assetSweepSettings);
  const control = { settings, key: 'days', stops: [21, 42, 63, 126, 252] } as const;
  const experiment = $derived({ dates: [settings.value.days], costs: true, paths: 100, seed: lesson.seed });
  const simulationJob = createSimulationJob(() => ({ ...experiment, assets: ASSET_COUNTS }));
  const question = {
    prompt: `With ${REFERENCE_SIZE.assetCount} stocks and ${REFERENCE_SIZE.dateCount} days, how does the portfolio’s true volatility compare with the forecast?`,
    options: ['Within a few percent of it', 'Nearly twice as high', 'About five times as high'],
    correct: 'b',
    rationale: 'The optimiser hedges the directions that it was given, and stays exposed to the true ones.',
  } as const;
</script>

<Chapter
  claim="A portfolio built on these directions is riskier than it looks"
  {experiment}
  linkParameters={{ tab: 'costs' }}
  credits={{
    review: 'the minimum-variance strategy that Backtest runs.',
    ours: 'this experiment on forecast and true risk, and the one on hedging.',
  }}
>
  <Scene {control} {question} job={simulationJob} height={440}>
    <p>
      Why care about an angle? Because directions become risk models, and risk models choose portfolios. Build
      a covariance matrix from the three components and each stock’s leftover variance. Then ask for the
      calmest fully invested portfolio, short sales allowed:
    </p>
    <Formula
      tex={String.raw`\min_w \; w^\top \hat\Sigma\, w \quad \text{with} \quad \textstyle\sum_i w_i = 1`}
    />
    <p>
      The model forecasts that portfolio’s volatility, and the more stocks it has, the better it claims to do.
      In a simulated market we can check. <OursBadge />
    </p>

    {#snippet figure({ cells })}
      <Figure
        id="cost-risk"
        title="The minimum-variance portfolio, from {cells[0].dates} days"
        caption="Means over {formatCount(cells[0].paths)} samples.{lesson.revealed
          ? ' The best possible portfolio knows the true covariance.'
          : ''}"
        panels={[buildPortfolioRiskChart(cells, lesson.revealed)]}
      />
      {#if lesson.revealed}
        <Figure id="cost-hedges" title="What a hedge leaves behind, with {REFERENCE_SIZE.assetCount} stocks">
          <Chart {...buildHedgeChart(cells[REFERENCE_INDEX].factors)} />
        </Figure>
      {/if}
    {/snippet}

    {#snippet explanation()}
      <JobResult job={simulationJob} height={260}>
        {#snippet children({ cells })}
          {const cell = $derived(cells[REFERENCE_INDEX])}
          {const { hedgeOne, hedgeAll } = $derived(cell.factors[2])}
          <p>
            With {cell.assets} stocks and {cell.dates} days the forecast is
            <strong>{formatPercent(cell.forecastVolatility?.mean)}</strong> and the truth is
            <strong>{formatPercent(cell.trueVolatility?.mean)}</strong>, where
            {formatPercent(cell.bestVolatility?.mean)} was possible. An optimiser seeks out whatever the model wrongly
            calls safe, in the directions and in the stocks’ own variances. More stocks widen the ratio of truth
            to forecast; more days narrow it.
          </p>
          <p>
            Hedges leak in the same way. Hold the third true direction and hedge it with the third estimate:
            {formatPercent(hedgeOne?.mean, 0)} of its factor volatility remains. Hedge with all three estimates,
            so that rotation among them does no harm, and {formatPercent(hedgeAll?.mean, 0)} still does.
          </p>
        {/snippet}
      </JobResult>
    {/snippet}
  </Scene>
  <NextSteps />
</Chapter>
