// The findings about how a file of dated weights was traded.

import { sum } from 'd3-array';
import type { Finding } from '../../common/finding.ts';
import { formatCountWithNoun, formatTruncatedList } from '../../common/format.ts';
import type { WeightsRow, WeightsSchedule } from '../../engine/backtest/dated-weights.ts';
import type { Run } from '../../engine/backtest/result.ts';
import type { ErrorText } from '../errors.ts';

/** `dates` are the first and last that a row must lie between. */
export function describeNoOverlap(file: string, rows: WeightsRow[], dates: [string, string]): ErrorText {
  return {
    code: 'no-overlap',
    message: `${file}: the weights are dated ${rows[0].date} to ${rows[rows.length - 1].date}, and none is dated from ${dates[0]}, when the data start, to before ${dates[1]}, the last close of the run.`,
    remedy: 'A row is traded at the first close after its date. Use weights and data that overlap.',
  };
}

export function describeWeightsSchedule(
  { earlyDates, supersededDates, lateDates }: WeightsSchedule,
  { name: file, rebalances }: Run,
): Finding[] {
  const findings: Finding[] = [];
  const addFinding = (code: string, severity: Finding['severity'], cause: string, remedy?: string): number =>
    findings.push({
      code,
      severity,
      message: `${file}: ${cause}`,
      ...(remedy && { remedy }),
      place: { file },
    });
  const formatSubject = (dates: string[]): string =>
    `the weights of ${formatCountWithNoun(dates.length, 'date')} (${formatTruncatedList(dates, String, 3)}) are not traded`;
  if (earlyDates.length > 0)
    addFinding(
      'early-weights',
      'warning',
      `${formatSubject(earlyDates)}, because every run starts on ${rebalances[0].date}, with the latest weights known then.`,
      'The models first need their windows of history: shorter windows, earlier data or an earlier from date start the runs sooner.',
    );
  if (supersededDates.length > 0)
    addFinding(
      'superseded-weights',
      'note',
      `${formatSubject(supersededDates)}, because later weights are known before the next close.`,
    );
  if (lateDates.length > 0)
    addFinding('late-weights', 'note', `${formatSubject(lateDates)}, because the run has no later close.`);
  const incomplete = rebalances.filter(({ skippedOrders }) => skippedOrders > 0);
  if (incomplete.length > 0)
    addFinding(
      'untradable-weights',
      'warning',
      `${formatCountWithNoun(
        sum(incomplete, ({ skippedOrders }) => skippedOrders),
        'order was',
        'orders were',
      )} skipped for lack of a close, the first on ${incomplete[0].date}. A holding then stays, and a purchase stays in cash.`,
      'The audit of that date names the securities.',
    );
  return findings;
}
