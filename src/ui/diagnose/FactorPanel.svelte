<!-- @component One factor's estimate with its interval, and its floor: struck through if it does not apply. -->
<script lang="ts">
  import type { FactorDiagnosis } from '../../engine/diagnosis/result.ts';
  import { COLORS, getTextColor } from '../../presentation/charts/colors.ts';
  import type { PlotSpec } from '../../presentation/charts/frame/spec.ts';
  import {
    findLeadingStatistics,
    formatAngleInterval,
    formatWholeDegrees,
  } from '../../presentation/diagnosis/summary-text.ts';
  import Chart from '../figure/Chart.svelte';
  import Badge from './Badge.svelte';

  let { factor, name, protractor }: { factor: FactorDiagnosis; name: string; protractor: PlotSpec } =
    $props();

  const leading = $derived(findLeadingStatistics(factor));
  const { status, floorDeg } = $derived(leading ?? factor);
</script>

<div class="factor" role="group" aria-label={name} data-checks={factor.status}>
  <div class="name">{name}{leading && leading !== factor ? ', repaired' : ''}</div>
  <div class="estimate">{leading ? formatWholeDegrees(leading.estimatedErrorDeg) : '–'}</div>
  <div class="note">
    {#if leading}
      <div style:color={getTextColor(COLORS.estimate)}>
        estimate, <span class="nowrap">{formatAngleInterval(leading.interval)}</span>
      </div>
    {:else}<div>no usable estimate</div>
    {/if}
    <div style:color={getTextColor(COLORS.floor)}>
      large-p floor
      {#if status === 'unreliable'}
        <s><span class="visually-hidden">misleading:</span>{formatWholeDegrees(floorDeg)}</s>
      {:else}{formatWholeDegrees(floorDeg)}{/if}
      {#if status !== 'passed'}<Badge {status} />{/if}
    </div>
  </div>
  <Chart {...protractor} title={undefined} label="{name}: its estimate and floor as angles" />
</div>

<style>
  .factor {
    display: grid;
    grid-template-rows: subgrid;
    grid-template-columns: minmax(0, 1fr);
    grid-row: span 4;
    row-gap: 0;
    padding-top: var(--space-2);
    border-top: 1px solid var(--rule);
  }

  .name {
    color: var(--muted);
    font-size: var(--text-s);
  }

  .estimate {
    align-self: end;
    font: 600 clamp(1.9rem, 1rem + 3vw, 3.3rem) / 1.15 var(--serif);
  }

  .nowrap {
    white-space: nowrap;
  }

  s {
    color: var(--error);
  }
</style>
