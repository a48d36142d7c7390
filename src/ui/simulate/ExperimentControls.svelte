<!-- @component The simulation settings. All but the sizes and the solver are in collapsed sections. -->
<script lang="ts">
  import { range } from 'd3-array';
  import { simulationSettings, type SimulationSettings } from '../../settings/simulation.ts';
  import { PER_FACTOR_KEYS, SIMULATION_LIMITS } from '../../settings/simulation-design.ts';
  import { STRESSES } from '../../settings/simulation-stresses.ts';
  import Control from '../controls/Control.svelte';
  import MoreSettings from '../controls/MoreSettings.svelte';
  import { isDeepEqual } from '../state/deep-equal.ts';
  import type { LinkedSettings } from '../state/settings.svelte.ts';

  let { settings }: { settings: LinkedSettings<SimulationSettings> } = $props();

  const DATE_COUNT_STOPS = [10, 15, 20, 30, 45, 63, 90, 126, 180, 250, 375, 500];
  const TAIL_LABELS = { t: 'Student’s t', normal: 'Normal' };
  const DEFAULTS = simulationSettings.parse({});

  const current = $derived(settings.value);
  const stresses = $derived(STRESSES.filter((stress) => current.factors > 0 && stress.isEnabled(current)));

  /** Pads the per-factor lists to `k`, and resets pairwise correlations, whose count depends on k. */
  function resizeLists(k = DEFAULTS.factors): Partial<SimulationSettings> {
    const lists = PER_FACTOR_KEYS.map((key) => [
      key,
      [...current[key], ...DEFAULTS[key].slice(current[key].length, k)],
    ]);
    const correlations =
      current.factorCorrelations.length > 1 ? DEFAULTS.factorCorrelations : current.factorCorrelations;
    return { ...Object.fromEntries(lists), factorCorrelations: correlations };
  }
</script>

<div class="controls">
  <Control {settings} key="assets" index={0} label="Stocks, p" min={20} max={50_000} log />
  <Control {settings} key="dates" index={0} label="Days, n" stops={DATE_COUNT_STOPS} />
  <Control
    {settings}
    key="factors"
    label="Factors, k"
    max={SIMULATION_LIMITS.factors}
    getDependentChanges={resizeLists}
  />
  <Control {settings} key="solver" labels={{ auto: 'Auto', jacobi: 'Jacobi' }} />
  <MoreSettings label="Sampling">
    <Control {settings} key="paths" min={1} max={20_000} log />
    <Control {settings} key="seed" />
    <Control {settings} key="loadings" labels={{ 'per-path': 'For each path', fixed: 'Fixed' }} />
    <Control {settings} key="demean" />
  </MoreSettings>
  <MoreSettings label="Factors and loadings">
    {#each range(current.factors) as index (index)}
      {const name = $derived(`Factor ${index + 1}`)}
      <Control
        {settings}
        key="factorVolatilities"
        {index}
        label="{name} volatility"
        percent
        min={0.01}
        max={0.4}
      />
      <Control {settings} key="loadingMeans" {index} label="{name} loading mean" />
      <Control {settings} key="loadingDeviations" {index} label="{name} loading deviation" />
    {/each}
    <Control {settings} key="factorCorrelations" disabled={current.factors < 2} />
  </MoreSettings>
  <MoreSettings label="Noise and tails">
    <Control {settings} key="specificVolatility" percent min={0.05} max={1} />
    <Control {settings} key="specificTails" labels={TAIL_LABELS} />
    <Control {settings} key="specificDf" disabled={current.specificTails === 'normal'} />
    <Control {settings} key="factorTails" labels={TAIL_LABELS} />
    <Control {settings} key="factorDf" disabled={current.factorTails === 'normal'} />
  </MoreSettings>
  <MoreSettings label="Extra measures to export">
    <Control {settings} key="corrected" />
    <Control {settings} key="crossValidated" />
    <Control {settings} key="rescaled" />
    <Control {settings} key="costs" />
  </MoreSettings>
  {#if stresses.length > 0}
    <p class="note" style:margin="0">
      Stresses switched on: {stresses.map(({ title }) => title).join('; ')}.
    </p>
  {/if}
  {#if !isDeepEqual(current, DEFAULTS)}
    <button type="button" onclick={() => settings.reset()}>Back to the paper’s setting</button>
  {/if}
</div>
