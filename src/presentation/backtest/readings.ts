// Both readings of a run whose result depends on ambiguous events.

import type { Finding } from '../../common/finding.ts';
import { formatCountWithNoun, formatPercent } from '../../common/format.ts';
import type { Backtest, OtherReading, Run } from '../../engine/backtest/result.ts';
import type { Metrics } from '../../engine/backtest/scoring/metrics.ts';
import { formatFlags } from '../flags.ts';
import type { Table } from '../table.ts';
import { HEADLINE_METRICS, METRICS } from './score-tables.ts';

type ReadingEvent = OtherReading['events'][number];

export const OTHER_READING_LABEL = 'Read the other way';
export const COMBINING_FLAGS_NOTE = 'To settle several events with one flag, join its entries with commas.';

/** Without the warning that repeats the first run's two readings, for a view that shows them in full. */
export function listOtherFindings({ findings, runs: [run] }: Backtest): Finding[] {
  return run.otherReading ? findings.filter(({ code }) => code !== 'ambiguous-events') : findings;
}

/** Follows the headline. */
export function describeOtherOutcome(run: Run, { metrics, events }: OtherReading): string {
  const subject = formatCountWithNoun(events.length, 'event');
  return `This depends on ${subject} that the data do not settle. ${OTHER_READING_LABEL}, it returned ${formatOutcome(metrics)}, in place of ${formatOutcome(run.metrics)}.`;
}

export function describeEventEffect({ effect }: ReadingEvent): string {
  return effect === 0
    ? 'The other reading changes only later weights.'
    : `The other reading moves that date's equity by ${formatEffect(effect)}.`;
}

export function buildReadingsTable(run: Run, other: OtherReading): Table<[label: string, Metrics]> {
  return {
    label: 'Both readings',
    rows: [
      ['As reported', run.metrics],
      [OTHER_READING_LABEL, other.metrics],
    ],
    columns: [
      { label: 'Reading', value: ([label]) => label },
      ...HEADLINE_METRICS.map((name) => ({
        ...METRICS[name],
        value: ([, metrics]: [string, Metrics]) => metrics[name],
      })),
    ],
  };
}

export function buildAmbiguousEventsTable({ events }: OtherReading): Table<ReadingEvent> {
  return {
    label: 'Events that the data do not settle',
    rows: events,
    columns: [
      { label: 'Date', value: (event) => event.date },
      { label: 'Security', value: (event) => event.security },
      { label: 'As reported', value: (event) => event.description },
      { label: 'Equity the other way', value: (event) => event.effect || null, format: formatEffect },
      {
        label: 'To settle it',
        value: ({ offers }) => offers.map((offer) => `${offer.label}: ${formatFlags(offer)}`).join('; '),
      },
    ],
  };
}

function formatOutcome({ totalReturn, volatility }: Metrics): string {
  return `${formatPercent(totalReturn)} at ${formatPercent(volatility)} volatility`;
}

function formatEffect(effect: number): string {
  return `${effect > 0 ? '+' : ''}${formatPercent(effect, Math.abs(effect) < 0.001 ? 3 : 1)}`;
}
