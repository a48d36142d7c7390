<!-- @component A switch for each departure from the paper's design, and its strength while it is on. -->
<script lang="ts">
  import type { Finding } from '../../../common/finding.ts';
  import type { SimulationSettings } from '../../../settings/simulation.ts';
  import { STRESSES, type Stress } from '../../../settings/simulation-stresses.ts';
  import Control from '../../controls/Control.svelte';
  import Notice from '../../controls/Notice.svelte';
  import Switch from '../../controls/Switch.svelte';
  import type { LinkedSettings } from '../../state/settings.svelte.ts';

  let { settings }: { settings: LinkedSettings<SimulationSettings> } = $props();

  interface StressSlider {
    key: keyof SimulationSettings;
    label?: string;
    min?: number;
    max: number;
    step?: number;
  }

  const SPIKE_SLIDERS: StressSlider[] = [
    { key: 'spikeDates', max: 30 },
    { key: 'spikeSize', max: 10, step: 0.25 },
  ];
  /** No slider reaches the value that disables its stress, which would remove the slider during a drag. */
  const SLIDERS: Record<string, StressSlider[]> = {
    unequal: [{ key: 'specificSpread', label: 'Spread of log volatility', min: 0.05, max: 1.5, step: 0.05 }],
    autocorrelated: [{ key: 'autocorrelation', min: 0.05, max: 0.95, step: 0.05 }],
    garch: [
      { key: 'garchAlpha', min: 0.01, max: 0.5, step: 0.01 },
      { key: 'garchBeta', max: 0.98, step: 0.01 },
    ],
    sectors: [
      { key: 'sectorCorrelation', min: 0.01, max: 0.9, step: 0.01 },
      { key: 'sectors', max: 50 },
    ],
    'specific-spike': SPIKE_SLIDERS,
    'shared-spike': SPIKE_SLIDERS,
  };
  const GROUPS = [
    { isAllowed: true, title: 'Allowed by the theory' },
    { isAllowed: false, title: 'Excluded by it' },
  ];

  let rejection = $state.raw<{ settings: SimulationSettings; finding?: Finding }>();

  function toggleStress(stress: Stress, isEnabled: boolean): void {
    const changes = isEnabled ? stress.getEnabledSettings(settings.value) : stress.disabledSettings;
    const finding = settings.set(changes);
    rejection = { settings: settings.value, finding };
  }
</script>

<div class="columns">
  {#each GROUPS as { isAllowed, title } (title)}
    <div class="card" role="group" aria-label={title}>
      <p class="eyebrow" style:color={isAllowed ? 'var(--good)' : 'var(--warning)'}>{title}</p>
      {#each STRESSES.filter((stress) => stress.isAllowed === isAllowed) as stress (stress.key)}
        {const isEnabled = $derived(stress.isEnabled(settings.value))}
        <div class="stress">
          <Switch
            label={stress.title}
            checked={isEnabled}
            disabled={stress.key === 'wrong-k' && settings.value.factors === 0}
            onchange={(isEnabled) => toggleStress(stress, isEnabled)}
          />
          {#if isEnabled}
            <div class="controls">
              {#each SLIDERS[stress.key] ?? [] as slider (slider.key)}
                <Control {settings} {...slider} />
              {/each}
              {#if stress.key === 'wrong-k'}<Control {settings} key="fittedFactors" placeholder="3" />{/if}
            </div>
          {/if}
        </div>
      {/each}
    </div>
  {/each}
</div>
{#if rejection?.finding && rejection.settings === settings.value}<Notice finding={rejection.finding} />{/if}

<style>
  .columns {
    align-items: stretch;
    margin-bottom: var(--space-4);
  }

  .stress {
    padding-block: var(--space-1);
  }

  .controls {
    margin: var(--space-1) 0 var(--space-2) 2.5rem;
  }
</style>
