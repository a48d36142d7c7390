<script lang="ts">
  import type { Market } from '../../engine/panel/market.ts';
  import { resolveModelSettings } from '../../engine/portfolio/fit-model.ts';
  import { MODEL_LABELS } from '../../presentation/backtest/model-labels.ts';
  import Control from '../controls/Control.svelte';
  import MoreSettings from '../controls/MoreSettings.svelte';
  import { benchmarkInput, holdingsInput } from './holdings-store.svelte.ts';
  import HoldingsEditor from './HoldingsEditor.svelte';
  import type { PortfolioPageSettings } from './settings.ts';

  let { settings, market }: { settings: PortfolioPageSettings; market?: Market } = $props();

  const { dates = [], assets = [] } = $derived({ ...market?.panel });
  const resolved = $derived(resolveModelSettings({ dates }, settings.value));
  /** Displays the last date while `end` is unset. */
  const effectiveSettings: PortfolioPageSettings = $derived({
    ...settings,
    value: { ...settings.value, end: settings.value.end ?? dates.at(-1) },
  });
</script>

<div class="controls">
  <HoldingsEditor input={holdingsInput} noun="holdings" label="Your holdings" {assets}>
    Weights, amounts or share counts, with cash. They stay in this page.
  </HoldingsEditor>
  <Control {settings} key="model" labels={MODEL_LABELS} />
  <Control settings={effectiveSettings} key="end" />

  <MoreSettings label={benchmarkInput.isEmpty ? 'Benchmark' : 'Benchmark, in use'}>
    <HoldingsEditor input={benchmarkInput} noun="benchmark" label="The benchmark’s weights" {assets}>
      They add the tracking error.
    </HoldingsEditor>
  </MoreSettings>
  <MoreSettings label="Estimation">
    <Control {settings} key="window" placeholder={String(resolved.window)} />
    <Control {settings} key="anchor" placeholder={String(resolved.anchor)} />
    <Control {settings} key="factorRule" labels={{ fixed: 'Fixed', onatski: 'Onatski’s rule' }} />
    {#if settings.value.factorRule === 'fixed'}
      <Control {settings} key="factors" max={10} />
    {:else}
      <Control {settings} key="maxFactors" />
    {/if}
    <Control {settings} key="varianceFloor" />
    <Control {settings} key="longFactors" />
    <Control {settings} key="halfLife" placeholder={String(resolved.halfLife)} />
    <Control {settings} key="periodsPerYear" placeholder={String(resolved.periodsPerYear)} />
    <Control {settings} key="solver" />
  </MoreSettings>
  <MoreSettings label="Securities">
    <Control {settings} key="top" disabled={!market?.universe} />
    <Control {settings} key="commonOnly" disabled={!market?.universe} />
    <Control {settings} key="screens" />
  </MoreSettings>
</div>
