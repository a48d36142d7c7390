<!-- @component The events behind a run's other reading, largest effect first, with a button for each answer. -->
<script lang="ts">
  import type { SuggestedFix } from '../../common/finding.ts';
  import { formatCount } from '../../common/format.ts';
  import type { OtherReading } from '../../engine/backtest/result.ts';
  import { describeEventEffect } from '../../presentation/backtest/readings.ts';
  import type { BacktestPageSettings } from './settings.ts';

  let { reading, settings }: { reading: OtherReading; settings: BacktestPageSettings } = $props();

  const INITIAL_EVENT_COUNT = 3;
  const PAGE_SIZE = 20;
  let visibleCount = $state(INITIAL_EVENT_COUNT);
  const { events, offers } = $derived(reading);
  const hiddenCount = $derived(events.length - visibleCount);
</script>

{#snippet offerButton({ label, settings: changes }: SuggestedFix)}
  <button type="button" onclick={() => settings.set(changes)}>{label}</button>
{/snippet}

<section class="keep-in-embed" aria-label="Events that the data do not settle" data-code="ambiguous-events">
  <strong>What happened on {events.length > 1 ? 'these dates' : 'this date'}?</strong>
  {#each events.slice(0, visibleCount) as event, i (i)}
    <div class="event" role="group" aria-label="{event.security} on {event.date}">
      <p>
        <b>{event.security} on {event.date}.</b>
        {event.description}. <span class="note">{describeEventEffect(event)}</span>
      </p>
      <div class="row">
        {#each event.offers as offer (offer.label)}{@render offerButton(offer)}{/each}
      </div>
    </div>
  {/each}
  {#if events.length > 1}
    <div class="event row" role="group" aria-label="All events">
      <b>All {formatCount(events.length)} at once</b>
      {#each offers as offer (offer.label)}{@render offerButton(offer)}{/each}
      {#if hiddenCount > 0}
        <button type="button" class="link" onclick={() => (visibleCount += PAGE_SIZE)}>
          Show {formatCount(Math.min(hiddenCount, PAGE_SIZE))} more
        </button>
      {/if}
    </div>
  {/if}
</section>

<style>
  section {
    max-width: 56rem;
    margin-block: var(--space-4);
    padding-left: var(--space-4);
    border-left: 3px solid var(--warning);
    font: var(--text-s) / 1.5 var(--sans);
  }

  strong {
    color: var(--warning);
  }

  .event {
    margin-top: var(--space-3);
  }

  p {
    max-width: none;
    margin: 0 0 var(--space-1);
    overflow-wrap: anywhere;
  }

  b {
    font-weight: 600;
  }
</style>
