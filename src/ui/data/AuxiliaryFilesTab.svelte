<script lang="ts">
  import type { Finding } from '../../common/finding.ts';
  import type { LoadedMarket } from '../../io/loaded-market.ts';
  import { RISK_FREE_UNIT_LABELS, VALUE_LABELS } from '../../io/parse-summary-labels.ts';
  import Control from '../controls/Control.svelte';
  import type { AuxiliaryRole } from './auxiliary-files.ts';
  import FileButton from './FileButton.svelte';
  import { importControls as settings, marketStore } from './market-store.svelte.ts';

  let { loaded }: { loaded: LoadedMarket } = $props();

  /** The finding with a card's `code` describes how its file was parsed. */
  const CARDS: { role: AuxiliaryRole; code: string; title: string; description: string }[] = [
    {
      role: 'universe',
      code: 'universe',
      title: 'Universe',
      description:
        'Who could have been held at the time: date, ticker, market cap, type and sector; or ticker, start and end. Without one, every security is a candidate.',
    },
    {
      role: 'benchmark',
      code: 'benchmark',
      title: 'Benchmark',
      description: 'An index or a fund to compare with, as levels or returns, in any layout.',
    },
    {
      role: 'riskFree',
      code: 'risk-free',
      title: 'Risk-free rate',
      description:
        'A bill yield, or a return for each date, for Sharpe ratios and excess returns. Without one, the rate is zero.',
    },
  ];

  const getFinding = (code: string): Finding | undefined =>
    loaded.findings.find((item) => item.code === code);
</script>

<h2>Three more files make a backtest fairer</h2>
{#if loaded.synthetic}
  <p class="note">
    The synthetic market comes with its own universe and benchmark. Load your prices to add yours.
  </p>
{/if}
<div class="columns" style:--column="17rem">
  {#each CARDS as { role, code, title, description } (role)}
    {const finding = $derived(getFinding(code))}
    {const source = $derived(marketStore.userMarket?.files[role])}
    <div class="card">
      <h3>{title}</h3>
      <p class="note">{description}</p>
      {#if finding}<p class="parse-summary" data-code={code}>{finding.message}</p>{/if}
      {#if !loaded.synthetic}
        <div class="row">
          <FileButton
            text={source ? 'Replace' : 'Choose a file'}
            label="{source ? 'Replace' : 'Choose a file for'} the {title.toLowerCase()}"
            onchoose={([file]) => marketStore.setAuxiliaryFile(role, file)}
          />
          {#if source}
            <button type="button" class="quiet" onclick={() => marketStore.setAuxiliaryFile(role, undefined)}>
              Remove {source.name}
            </button>
          {:else if role === 'universe' && !settings.value.ownUniverse}
            {#if finding}
              <button type="button" class="quiet" onclick={() => settings.set({ bundledUniverse: false })}>
                Remove {finding.place?.file}
              </button>
            {:else if !settings.value.bundledUniverse}
              <button
                type="button"
                class="quiet"
                onclick={() => settings.set({ bundledUniverse: undefined })}
              >
                Use the one that came with the prices
              </button>
            {/if}
          {/if}
        </div>
        {#if role === 'universe' && (getFinding('own-universe') || settings.value.ownUniverse)}
          <Control {settings} key="ownUniverse" />
        {:else if role === 'benchmark' && loaded.market.benchmark}
          <Control {settings} key="benchmarkValues" labels={{ ...VALUE_LABELS, auto: 'automatic' }} />
        {:else if role === 'riskFree' && loaded.market.riskFree}
          <Control {settings} key="riskFreeUnit" labels={{ ...RISK_FREE_UNIT_LABELS, auto: 'automatic' }} />
        {/if}
      {/if}
    </div>
  {/each}
</div>

<style>
  .card {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: var(--space-3);
    overflow-wrap: anywhere;
  }

  h3,
  .card p {
    margin: 0;
  }

  .parse-summary {
    font: var(--text-s) / 1.5 var(--sans);
  }
</style>
