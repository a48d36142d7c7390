<!-- @component One rebalance in full. -->
<script lang="ts">
  import { formatCount, formatMoney, formatPercent } from '../../../common/format.ts';
  import type { Backtest, Rebalance, Run } from '../../../engine/backtest/result.ts';
  import type { Market } from '../../../engine/panel/market.ts';
  import {
    buildOrdersTable,
    buildPositionsTable,
    buildReasonsTable,
    formatGap,
  } from '../../../presentation/backtest/audit-tables.ts';
  import { describeAuditWindows } from '../../../presentation/backtest/summary-text.ts';
  import { auditRebalance } from '../../../runtime/backtest/replay.ts';
  import type { JobContext } from '../../../runtime/pool.ts';
  import DataTable from '../../controls/DataTable.svelte';
  import JobResult from '../../controls/JobResult.svelte';
  import JobStatus from '../../controls/JobStatus.svelte';
  import Stat from '../../controls/Stat.svelte';
  import { createJob } from '../../state/job.svelte.ts';

  interface Props {
    backtest: Backtest;
    market: Market;
    run: Run;
    rebalance: Rebalance | Run['skipped'][0];
  }

  let { backtest, market, run, rebalance }: Props = $props();

  const auditJob = createJob(
    () => ({ rebalance, run, backtest, market }),
    ({ market, backtest, run, rebalance }, context: JobContext) =>
      auditRebalance(market, backtest, run, rebalance.date, context),
  );
</script>

<JobResult job={auditJob}>
  {#snippet children(audit, { rebalance, run })}
    <p class="prose">
      {describeAuditWindows(audit, run)}
      {#if 'code' in rebalance}
        This rebalance was skipped. {rebalance.message}
      {:else}
        {#if run.model !== 'weights'}Of {formatCount(rebalance.assets)} usable securities, {formatCount(
            rebalance.held.length,
          )} got a weight.{/if}
        {#if audit.buyScale < 1}The buys were cut to {formatPercent(audit.buyScale, 2)} to fit the cash.{/if}
      {/if}
    </p>
    {#if 'weights' in rebalance}
      <div class="stats">
        <Stat label="Equity after" value={formatMoney(rebalance.equity)} />
        <Stat label="Cash after" value={formatMoney(rebalance.cash, 2)} />
        <Stat label="Commissions paid" value={formatMoney(rebalance.commissions, 2)} />
        <Stat label="Forecast" value={formatPercent(rebalance.forecastVolatility)} />
        <Stat label="Calibrated forecast" value={formatPercent(rebalance.calibratedVolatility)} />
        <Stat label="Optimality gap" value={formatGap(rebalance.optimalityGap)} />
      </div>
    {/if}
    <div class="columns">
      <section>
        <h3>Weights</h3>
        <DataTable {...buildPositionsTable(audit)} pageSize={8} file="eigenfloor-weights-{audit.date}.csv" />
      </section>
      <section>
        <h3>Orders, sales first</h3>
        <DataTable {...buildOrdersTable(audit)} pageSize={8} file="eigenfloor-orders-{audit.date}.csv" />
      </section>
      <section>
        <h3>Left out</h3>
        {#each Map.groupBy(audit.leftOut, ({ reason }) => reason) as [reason, assets] (reason)}
          <div class="note">{reason}: {formatCount(assets.length)}</div>
        {/each}
        <DataTable
          {...buildReasonsTable('Left out', audit.leftOut)}
          pageSize={8}
          file="eigenfloor-left-out-{audit.date}.csv"
        />
      </section>
      <section>
        <h3>Skipped orders</h3>
        <DataTable {...buildReasonsTable('Skipped orders', audit.skippedOrders)} pageSize={8} />
      </section>
    </div>
  {/snippet}
</JobResult>
{#if auditJob.error}<JobStatus job={auditJob} />{/if}

<style>
  .prose {
    margin-top: var(--space-4);
  }

  .columns {
    --column: 28rem;
  }

  h3 {
    margin-top: 0;
  }
</style>
