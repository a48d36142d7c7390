<script lang="ts">
  import { sort, union } from 'd3-array';
  import { resolveBacktestSettings } from '../../engine/backtest/resolve-settings.ts';
  import { detectFrequency } from '../../engine/panel/calendar.ts';
  import type { Panel } from '../../engine/panel/panel.ts';
  import { MODEL_LABELS } from '../../presentation/backtest/model-labels.ts';
  import { getModelColor } from '../../presentation/charts/colors.ts';
  import type { ModelName } from '../../settings/backtest.ts';
  import Control from '../controls/Control.svelte';
  import MoreSettings from '../controls/MoreSettings.svelte';
  import type { BacktestPageSettings } from './settings.ts';
  import { weightsFileStore } from './weights-file.svelte.ts';
  import WeightsFile from './WeightsFile.svelte';

  let { settings, panel }: { settings: BacktestPageSettings; panel?: Panel } = $props();

  const WINDOWS = { daily: [21, 63, 126, 252], weekly: [13, 26, 52, 104], monthly: [12, 24, 36, 60] };

  const calendar = $derived(panel ?? { dates: [], kind: 'prices' as const });
  const resolved = $derived(resolveBacktestSettings(calendar, settings.value));
  const windows = $derived(sort(union(WINDOWS[detectFrequency(calendar.dates)], resolved.window)));
  /** Displays the windows and dates that were resolved from the data or the preset. */
  const effectiveSettings = $derived({
    ...settings,
    value: {
      ...settings.value,
      window: resolved.window,
      factors: [resolved.factors].flat(),
      from: resolved.from,
      to: resolved.to,
    },
  });
  const hasPrices = $derived(calendar.kind === 'prices');
</script>

<div class="controls">
  <Control
    {settings}
    key="model"
    index={0}
    label="Risk model"
    labels={MODEL_LABELS}
    getDependentChanges={(first: ModelName) => ({ model: [...new Set([first, ...settings.value.model])] })}
  />
  <Control {settings} key="model" label="Side by side" labels={MODEL_LABELS} getColor={getModelColor} />
  <Control settings={effectiveSettings} key="window" label="Short windows" choices={windows} />
  <Control {settings} key="rebalance" />
  <Control {settings} key="preset" labels={{ none: 'None', review: 'The review' }} />

  <MoreSettings label={weightsFileStore.source ? 'Your weights (in use)' : 'Your weights'}>
    <WeightsFile {settings} />
  </MoreSettings>
  <MoreSettings label="Dates">
    <Control settings={effectiveSettings} key="from" />
    <Control settings={effectiveSettings} key="to" />
    <Control {settings} key="split" />
  </MoreSettings>
  <MoreSettings label="Estimation">
    <Control {settings} key="window" label="Other short windows" placeholder={resolved.window.join(', ')} />
    <Control {settings} key="anchor" placeholder={String(resolved.anchor)} />
    <Control {settings} key="factorRule" labels={{ fixed: 'Fixed', onatski: 'Onatski’s rule' }} />
    {#if settings.value.factorRule === 'fixed'}
      <!-- A slider that crossed another value of the list would merge with it. -->
      {#if typeof resolved.factors === 'number'}<Control
          settings={effectiveSettings}
          key="factors"
          index={0}
          max={10}
        />{/if}
      <Control settings={effectiveSettings} key="factors" label="Values of k, side by side" />
    {:else}
      <Control {settings} key="maxFactors" />
    {/if}
    <Control {settings} key="varianceFloor" />
    <Control {settings} key="longFactors" />
    <Control {settings} key="halfLife" placeholder={String(resolved.halfLife)} />
    <Control {settings} key="solver" />
  </MoreSettings>
  <MoreSettings label="Mandate">
    <Control {settings} key="cap" percent min={0.01} max={0.5} step={0.01} />
    <Control {settings} key="sectorCap" percent placeholder="none" />
    <Control {settings} key="maxTurnover" percent placeholder="none" />
    <Control {settings} key="exclude" placeholder="TICKER, TICKER@DATE" />
  </MoreSettings>
  <MoreSettings label="Securities">
    <Control {settings} key="minAssets" placeholder={String(resolved.minAssets ?? 'auto')} />
    <Control {settings} key="top" />
    <Control {settings} key="commonOnly" />
    <Control {settings} key="screens" />
    <Control {settings} key="zeroWeight" />
  </MoreSettings>
  <MoreSettings label="Trading and costs">
    <Control {settings} key="capital" unit="$" />
    <Control {settings} key="fractional" disabled={!hasPrices} />
    <Control {settings} key="commission" unit="$" disabled={!hasPrices} />
    <Control {settings} key="minCommission" unit="$" disabled={!hasPrices} />
    <Control {settings} key="maxCommission" percent disabled={!hasPrices} />
    <Control {settings} key="costBps" placeholder={String(resolved.costBps)} />
    <Control {settings} key="cashRate" percent />
  </MoreSettings>
  <MoreSettings label="Delistings and jumps">
    <Control {settings} key="settleAfter" />
    <Control {settings} key="haircut" percent placeholder={String(resolved.haircut)} />
    <Control {settings} key="haircuts" placeholder="TICKER=FRACTION" />
    <Control {settings} key="realMoves" placeholder="TICKER@DATE" />
    <Control {settings} key="falseMoves" placeholder="TICKER@DATE" />
    <Control {settings} key="settledJumps" placeholder="TICKER@DATE" />
    <Control {settings} key="jumpFactor" />
    <Control {settings} key="jumpRows" />
    <Control {settings} key="listedFactor" />
  </MoreSettings>
  <MoreSettings label="Scoring">
    <Control {settings} key="riskFreeRate" percent />
    <Control {settings} key="periodsPerYear" placeholder={String(resolved.periodsPerYear)} />
    <Control {settings} key="resamples" />
    <Control {settings} key="block" placeholder={String(resolved.block)} />
    <Control {settings} key="seed" />
  </MoreSettings>
</div>
