<!-- @component The headline, one panel per factor, the checks that did not pass, and resampling's result. -->
<script lang="ts">
  import type { Diagnosis } from '../../engine/diagnosis/result.ts';
  import { buildVerdictFigure } from '../../presentation/diagnosis/figures/protractor.ts';
  import {
    describePublishedAngles,
    formatResamplingHeadline,
    RESAMPLING_TITLE,
  } from '../../presentation/diagnosis/resampling-summary.ts';
  import { buildHeadline, listFlagGroups } from '../../presentation/diagnosis/summary-text.ts';
  import { buildEstimatesTable } from '../../presentation/diagnosis/tables.ts';
  import Notice from '../controls/Notice.svelte';
  import Figure from '../figure/Figure.svelte';
  import { updateLink } from '../state/url-state.svelte.ts';
  import Badge from './Badge.svelte';
  import FactorPanel from './FactorPanel.svelte';
  import type { DiagnosePageSettings } from './settings.ts';

  let { diagnosis, settings }: { diagnosis: Diagnosis; settings: DiagnosePageSettings } = $props();

  const { factors, findings, resampling } = $derived(diagnosis);
  const { title, lede } = $derived(buildHeadline(diagnosis));
  const figure = $derived(buildVerdictFigure(diagnosis));
  const flagGroups = $derived(listFlagGroups(diagnosis));

  function openResamplingTab(): void {
    updateLink('diagnose', [['tab', 'resampling']]);
    document.querySelector('main [role=tablist]')?.scrollIntoView();
  }
</script>

<h1>{title}</h1>
<p class="lede" data-testid="verdict">{lede}</p>

<Figure
  id={figure.id}
  title={figure.title}
  caption={figure.caption}
  table={() => buildEstimatesTable(diagnosis)}
>
  <div class={['factors', { many: factors.length > 3 }]}>
    {#each factors as factor, j (j)}<FactorPanel
        {factor}
        name="Factor {j + 1}"
        protractor={figure.panels[j]}
      />{/each}
  </div>
  {#if flagGroups.length > 0}
    <ul aria-label="Failed checks">
      {#each flagGroups as { code, status, outcome, subject, message } (subject + message)}
        <li data-code={code}>
          <Badge {status} text={outcome} /><span><strong>{subject}.</strong> {message}</span>
        </li>
      {/each}
    </ul>
  {/if}
</Figure>
{#if resampling}
  <p class="prose" data-testid="resampled">
    {formatResamplingHeadline(resampling)} on average, rotation included. {describePublishedAngles(
      resampling,
    )}
    <button type="button" class="quiet screen-only" onclick={openResamplingTab}>{RESAMPLING_TITLE} ↓</button>
  </p>
{/if}
{#each findings as finding (finding.code)}<div class="keep-in-embed">
    <Notice {finding} onfix={settings.set} />
  </div>{/each}

<style>
  h1 {
    overflow-wrap: anywhere;
  }

  .prose {
    max-width: none;
    margin-top: var(--space-4);
  }

  .factors {
    display: grid;
    grid-template-columns: repeat(3, minmax(0, 1fr));
    gap: var(--space-4) clamp(var(--space-2), 2vw, var(--space-5));
  }

  .many {
    grid-template-columns: repeat(auto-fill, minmax(min(11.5rem, 30%), 1fr));
  }

  ul {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    gap: var(--space-2) var(--space-3);
    align-items: baseline;
    max-width: none;
    margin: var(--space-3) 0;
    padding: 0;
    font-size: var(--text-s);
  }

  li {
    display: grid;
    grid-template-columns: subgrid;
    grid-column: span 2;
    align-items: baseline;
    justify-items: start;
    max-width: none;
    overflow-wrap: anywhere;

    @media (max-width: 36rem) {
      grid-template-columns: minmax(0, 1fr);
    }
  }
</style>
