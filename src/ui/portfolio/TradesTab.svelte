<!-- @component The target after the last close, and the orders that reach it from the current holdings. -->
<script lang="ts" module>
  import { marketStore } from '../data/market-store.svelte.ts';

  /** An offered exclusion can name a holding, so it stays out of the link. It survives a change of tab. */
  let offeredExclusions = $state.raw<string[]>([]);
  marketStore.registerUserInputs({
    get isEmpty() {
      return offeredExclusions.length === 0;
    },
    clear: () => (offeredExclusions = []),
  });
</script>

<script lang="ts">
  import { difference, omitBy, pickBy } from 'es-toolkit';
  import { formatMoney, formatPercent } from '../../common/format.ts';
  import type { TradePlan } from '../../engine/portfolio/trade-plan.ts';
  import { listTradeFiles } from '../../io/export/trade-files.ts';
  import type { LoadedMarket } from '../../io/loaded-market.ts';
  import * as summary from '../../presentation/portfolio/trade-summary.ts';
  import type { JobContext } from '../../runtime/pool.ts';
  import { runTrades } from '../../runtime/portfolio/trades.ts';
  import { orderSettings } from '../../settings/trades.ts';
  import Control from '../controls/Control.svelte';
  import DataTable from '../controls/DataTable.svelte';
  import { downloadFile } from '../controls/download.ts';
  import JobResult from '../controls/JobResult.svelte';
  import JobStatus from '../controls/JobStatus.svelte';
  import MoreSettings from '../controls/MoreSettings.svelte';
  import Notice from '../controls/Notice.svelte';
  import Stat from '../controls/Stat.svelte';
  import FigureView from '../figure/FigureView.svelte';
  import { createJob } from '../state/job.svelte.ts';
  import { createLinkedSettings } from '../state/settings.svelte.ts';
  import { applyFix, holdingsInput } from './holdings-store.svelte.ts';
  import { loadHoldings } from './load-holdings.ts';
  import type { PortfolioPageSettings } from './settings.ts';

  let { loaded, settings: model }: { loaded: LoadedMarket; settings: PortfolioPageSettings } = $props();

  const DOWNLOADS = {
    'trades.csv': 'Orders',
    'weights.csv': 'Target weights',
    'holdings.csv': 'Holdings after',
  };
  const { TRADE_DEFINITIONS } = summary;
  const settings = createLinkedSettings('portfolio', orderSettings, { prefix: 'trades' });
  const hasPrices = $derived(loaded.market.panel.kind === 'prices');

  const run = createJob(
    () => ({
      loaded,
      request: holdingsInput.request,
      model: model.value,
      orders: { ...settings.value, exclude: [...settings.value.exclude, ...offeredExclusions] },
    }),
    async ({ loaded, request, model, orders }, { onPartial, ...context }: JobContext<TradePlan>) => {
      const { book } = await loadHoldings(request, loaded.market, model, context, { prefersShares: true });
      return runTrades(loaded, book, { ...model, ...orders }, { ...context, onPartial });
    },
  );

  function applySettings({ exclude, ...changes }: Record<string, unknown>): void {
    if (Array.isArray(exclude)) offeredExclusions = difference(exclude, settings.value.exclude);
    const isOrderSetting = (_: unknown, key: string): boolean => key in orderSettings.shape;
    settings.set(pickBy(changes, isOrderSetting));
    model.set(omitBy(changes, isOrderSetting));
  }

  function onFix(fix: Record<string, unknown>): void {
    applyFix(fix, applySettings);
  }
</script>

{#snippet result(plan: TradePlan)}
  {const { before, after } = $derived(plan)}
  {const isCalibrating = $derived(run.status === 'running' && plan.settings.calibrate)}
  {#each plan.findings.filter(({ severity }) => severity !== 'note') as finding, i (i)}
    <Notice {finding} onfix={onFix} />
  {/each}
  <p class="prose"><strong>{summary.formatTradesHeadline(plan)}.</strong> {summary.describeTrades(plan)}</p>
  <div class="stats">
    <Stat
      label="Calibrated forecast"
      definition={TRADE_DEFINITIONS.calibrated}
      value={isCalibrating ? '…' : summary.formatCalibratedForecast(plan)}
    >
      {formatPercent(before.calibratedVolatility)} before
    </Stat>
    <Stat
      label="Model’s forecast"
      definition={TRADE_DEFINITIONS.forecast}
      value={formatPercent(after.forecastVolatility)}
    >
      {formatPercent(before.forecastVolatility)} before
    </Stat>
    <Stat label="Turnover" definition={TRADE_DEFINITIONS.turnover} value={formatPercent(plan.turnover)}>
      {formatMoney(plan.commissions, 2)} in commissions
    </Stat>
  </div>
  <DataTable {...summary.buildTradesTable(plan)} pageSize={10} empty="There is nothing to trade." />
  <div class="row">
    {#each Object.entries(DOWNLOADS) as [name, label] (name)}
      <button
        type="button"
        onclick={() => downloadFile(`eigenfloor-${name}`, listTradeFiles(plan, loaded)[name])}
      >
        {label} (CSV)
      </button>
    {/each}
  </div>
  <FigureView figure={summary.buildWeightChangeFigure(plan)} />
  <details>
    <summary>Every position</summary>
    <DataTable {...summary.buildPlannedPositionsTable(plan)} file="eigenfloor-positions.csv" />
  </details>
  {#if plan.sectors.length > 0}
    <details>
      <summary>Sector weights</summary>
      <DataTable {...summary.buildPlannedSectorsTable(plan)} pageSize={20} file="eigenfloor-sectors.csv" />
    </details>
  {/if}
  {#each plan.findings.filter(({ severity }) => severity === 'note') as { code, message, remedy }, i (i)}
    <p class="note" data-code={code}>{message} {remedy ?? ''}</p>
  {/each}
  <p class="note">{summary.describeTradeMethod(plan)}</p>
{/snippet}

<h2>What should I trade today?</h2>
<div class="with-controls">
  <div>
    <JobStatus job={run} onfix={onFix}>
      {#if !holdingsInput.request}From the example holdings, until you give your own.{/if}
    </JobStatus>
    <JobResult job={run} height={560}>
      {#snippet children(plan)}{@render result(plan)}{/snippet}
    </JobResult>
  </div>
  <div class="controls">
    <Control {settings} key="cap" percent min={0.01} max={0.5} step={0.01} />
    <Control {settings} key="sectorCap" percent placeholder="none" />
    <Control {settings} key="maxTurnover" percent placeholder="none" />
    <Control {settings} key="exclude" placeholder="TICKER, TICKER" />
    {#if offeredExclusions.length > 0}
      <p class="note">
        Also left out: {offeredExclusions.join(', ')}.
        <button type="button" class="link" onclick={() => (offeredExclusions = [])}>Allow again</button>
      </p>
    {/if}
    <MoreSettings label="Capital and costs">
      <Control {settings} key="capital" unit="$" />
      <Control {settings} key="fractional" disabled={!hasPrices} />
      <Control {settings} key="commission" unit="$" disabled={!hasPrices} />
      <Control {settings} key="minCommission" unit="$" disabled={!hasPrices} />
      <Control {settings} key="maxCommission" percent disabled={!hasPrices} />
      <Control {settings} key="costBps" placeholder="auto" />
      <Control {settings} key="minAssets" placeholder="auto" />
      <Control {settings} key="zeroWeight" />
    </MoreSettings>
    <MoreSettings label="Calibration">
      <Control {settings} key="calibrate" />
      <Control {settings} key="rebalance" disabled={!settings.value.calibrate} />
      <Control {settings} key="from" disabled={!settings.value.calibrate} />
      <Control {settings} key="haircuts" placeholder="TICKER=FRACTION" disabled={!settings.value.calibrate} />
    </MoreSettings>
  </div>
</div>

<style>
  p {
    overflow-wrap: anywhere;
  }

  .note,
  details {
    margin-block: var(--space-2);
  }
</style>
