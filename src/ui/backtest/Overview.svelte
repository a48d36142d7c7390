<!-- @component Warnings, the summary sentence, the headline metrics and the equity chart. -->
<script lang="ts">
  import { sum } from 'd3-array';
  import { partition } from 'es-toolkit';
  import { formatCountWithNoun } from '../../common/format.ts';
  import type { Backtest } from '../../engine/backtest/result.ts';
  import { buildEquityFigure } from '../../presentation/backtest/performance-figures.ts';
  import { listOtherFindings, OTHER_READING_LABEL } from '../../presentation/backtest/readings.ts';
  import { HEADLINE_METRICS, METRICS } from '../../presentation/backtest/score-tables.ts';
  import {
    describeBacktest,
    describeComputation,
    formatBacktestHeadline,
  } from '../../presentation/backtest/summary-text.ts';
  import Notice from '../controls/Notice.svelte';
  import Stat from '../controls/Stat.svelte';
  import FigureView from '../figure/FigureView.svelte';
  import AmbiguousEvents from './AmbiguousEvents.svelte';
  import type { BacktestPageSettings } from './settings.ts';

  let { backtest, settings }: { backtest: Backtest; settings: BacktestPageSettings } = $props();

  const ANSWER_KEYS = ['realMoves', 'falseMoves', 'settledJumps', 'haircuts'] as const;
  const { metrics, inSample, outOfSample, otherReading } = $derived(backtest.runs[0]);
  const findings = $derived(listOtherFindings(backtest));
  const answerCount = $derived(sum(ANSWER_KEYS, (key) => backtest.settings[key].length));
  /** It continues the first run's two readings, so it follows them. */
  const comparisonWarning = $derived(findings.find(({ code }) => code === 'compared-suspect-move'));
  const [notices, notes] = $derived(
    partition(
      findings.filter((finding) => finding !== comparisonWarning),
      ({ severity, offers }) => severity !== 'note' || !!offers,
    ),
  );

  function clearAnswers(): void {
    settings.set(Object.fromEntries(ANSWER_KEYS.map((key) => [key, undefined])));
  }
</script>

<div class="leading-notices keep-in-embed">
  {#each notices as finding, i (i)}<Notice {finding} onfix={settings.set} />{/each}
</div>
<p class="lede"><strong>{formatBacktestHeadline(backtest)}.</strong> {describeBacktest(backtest)}</p>
<div class="stats">
  {#each HEADLINE_METRICS as name (name)}
    {const { label, definition, format } = METRICS[name]}
    <Stat {label} {definition} value={format(metrics[name])}>
      {#if otherReading}
        <div class="other-reading">{OTHER_READING_LABEL}: <b>{format(otherReading.metrics[name])}</b></div>
      {/if}
      {#if inSample && outOfSample}{format(inSample[name])} in sample, {format(outOfSample[name])} out{/if}
    </Stat>
  {/each}
</div>
{#if otherReading}<AmbiguousEvents reading={otherReading} {settings} />{/if}
{#if comparisonWarning}<div class="keep-in-embed"><Notice finding={comparisonWarning} /></div>{/if}
{#if answerCount > 0}
  <p class="note">
    You settled {formatCountWithNoun(answerCount, 'event')}.
    <button type="button" class="link" onclick={clearAnswers}>Clear the answers</button>
  </p>
{/if}
<FigureView figure={buildEquityFigure(backtest)} />
{#each notes as { code, message }, i (i)}<p class="note" data-code={code}>{message}</p>{/each}
<p class="note">{describeComputation(backtest)}</p>

<style>
  .leading-notices :global(.notice:first-child) {
    margin-top: 0;
  }

  .other-reading b {
    color: var(--warning);
    font-weight: 600;
  }

  .note {
    margin-block: var(--space-1);
  }
</style>
