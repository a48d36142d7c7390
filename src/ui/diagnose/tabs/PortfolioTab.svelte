<script lang="ts">
  import { formatPercent } from '../../../common/format.ts';
  import type { PortfolioRisk } from '../../../engine/diagnosis/portfolio.ts';
  import type { Diagnosis } from '../../../engine/diagnosis/result.ts';
  import type { Market } from '../../../engine/panel/market.ts';
  import { buildExposuresFigure } from '../../../presentation/diagnosis/figures/components.ts';
  import { describePortfolioVolatility } from '../../../presentation/diagnosis/summary-text.ts';
  import { buildExposuresTable, buildOmittedHoldingsTable } from '../../../presentation/diagnosis/tables.ts';
  import { runPortfolioRisk } from '../../../runtime/diagnosis/diagnose.ts';
  import type { JobContext } from '../../../runtime/pool.ts';
  import DataTable from '../../controls/DataTable.svelte';
  import JobResult from '../../controls/JobResult.svelte';
  import JobStatus from '../../controls/JobStatus.svelte';
  import Notice from '../../controls/Notice.svelte';
  import Stat from '../../controls/Stat.svelte';
  import FigureView from '../../figure/FigureView.svelte';
  import { holdingsInput } from '../../portfolio/holdings-store.svelte.ts';
  import HoldingsEditor from '../../portfolio/HoldingsEditor.svelte';
  import { loadHoldings } from '../../portfolio/load-holdings.ts';
  import { createJob } from '../../state/job.svelte.ts';
  import { urlState } from '../../state/url-state.svelte.ts';
  import Badge from '../Badge.svelte';
  import { pickWindowSettings } from '../settings.ts';

  let { diagnosis, market }: { diagnosis: Diagnosis; market: Market } = $props();

  const run = createJob(
    () => ({ market, settings: pickWindowSettings(diagnosis), request: holdingsInput.request }),
    async ({ market, settings, request }, context: JobContext) => {
      const { end, screens, commonOnly, top } = settings;
      const { book, reading } = await loadHoldings(
        request,
        market,
        { end, screens, commonOnly, top },
        context,
      );
      return { reading, risk: await runPortfolioRisk(market, book, settings, context) };
    },
  );
</script>

{#snippet exposures(risk: PortfolioRisk)}
  {#each risk.findings as finding (finding.code)}<Notice {finding} />{/each}
  <p class="prose">{describePortfolioVolatility(risk, diagnosis)}</p>
  <div class="stats">
    <Stat
      label="Calibrated forecast"
      value={formatPercent(risk.calibratedVolatility)}
      definition="Yearly volatility, from these weights applied to the recent returns, with the latest counting most."
    />
    <Stat
      label="Factor model"
      value={formatPercent(risk.volatility)}
      definition="From the components as they are, before any repair. It takes the securities’ residuals as independent, and so can run low."
    />
    <Stat label="In the window" value={formatPercent(risk.windowVolatility)} />
  </div>
  <FigureView figure={buildExposuresFigure(risk)} />
  <DataTable {...buildExposuresTable(risk, diagnosis)} pageSize={20} file="eigenfloor-exposures.csv">
    {#snippet cell({ status }, column, text)}
      {#if column.key === 'status'}<Badge {status} />{:else}{text}{/if}
    {/snippet}
  </DataTable>
  {#if risk.omitted.length > 0}
    <h3>Holdings without usable returns</h3>
    <DataTable {...buildOmittedHoldingsTable(risk)} pageSize={6} />
  {/if}
{/snippet}

<h2>An exposure is only as good as its factor</h2>
<div class="with-controls">
  <div>
    <JobStatus job={run} onfix={(answers) => holdingsInput.addAnswers(answers)}>
      {run.result?.reading}
    </JobStatus>
    <JobResult job={run}>
      {#snippet children({ risk }, { settings })}
        {#if settings.factors === diagnosis.factors.length}{@render exposures(risk)}{/if}
      {/snippet}
    </JobResult>
  </div>
  <div class="controls">
    <HoldingsEditor input={holdingsInput} noun="holdings" label="Your holdings" assets={market.panel.assets}>
      Weights, amounts or share counts, with cash. They stay in this page.
    </HoldingsEditor>
    <p class="note">
      <a href={urlState.buildHref('portfolio')}>Portfolio</a> takes the same holdings through every risk model.
    </p>
  </div>
</div>

<style>
  p {
    margin: 0;
    overflow-wrap: anywhere;
  }
</style>
