// The findings, questions and offers about single securities: ambiguous events, zeros, takeovers and omissions.

import { max, sort } from 'd3-array';
import type { Finding, SuggestedFix } from '../../common/finding.ts';
import { formatCount, formatCountWithNoun, formatPercent, formatTruncatedList } from '../../common/format.ts';
import {
  ANSWERS,
  applyAnswers,
  MAX_RETURN_DIFFERENCE,
  OTHER_READING_HAIRCUT,
  type Answer,
  type Reading,
} from '../../engine/backtest/ambiguous-events.ts';
import type { LeftOutAsset } from '../../engine/backtest/left-out.ts';
import type { UnknownName } from '../../engine/backtest/overrides.ts';
import type { PinnedHoldings } from '../../engine/backtest/pinned.ts';
import type { ResolvedBacktestSettings } from '../../engine/backtest/resolve-settings.ts';
import type { AmbiguousEvent, OtherReading, Run } from '../../engine/backtest/result.ts';
import type { Metrics } from '../../engine/backtest/scoring/metrics.ts';
import type { Quality } from '../../engine/panel/quality.ts';
import { getRepairKey } from '../../engine/panel/repairs.ts';
import { formatSettingName } from '../../settings/schema.ts';
import { LEFT_OUT_CAUSES } from './findings.ts';

type Question = Omit<Finding, 'severity'>;

const MAX_NAMED_COUNT = 3;
const MAX_NAMED_PINNED_COUNT = 10;
/** From this total weight on, pinned holdings are a warning rather than a note. */
const MIN_PINNED_WARNING_WEIGHT = 0.1;
/** As a fraction of the most assets that a rebalance could use. */
const MAX_LEFT_OUT_NOTE_FRACTION = 0.25;

const ANSWER_LABELS: Record<Answer, string> = {
  real: 'Real move',
  false: 'Split or data error',
  'settle-jump': 'Cash at the close before',
  'full-payout': 'Paid its last close',
  'partial-payout': `Lost ${formatPercent(OTHER_READING_HAIRCUT, 0)}`,
  'total-loss': 'Total loss',
};

export function describeOtherReading(
  { metrics, events }: Reading,
  settings: ResolvedBacktestSettings,
): OtherReading {
  const createOffer = (label: string, answerIndex: number): SuggestedFix => ({
    label,
    settings: applyAnswers(settings, events, ({ kind }) => ANSWERS[kind][answerIndex]),
  });
  return {
    metrics,
    events: events.map((event) => ({
      ...event,
      description: describeAmbiguousEvent(event),
      offers: ANSWERS[event.kind].map((answer) => ({
        label: ANSWER_LABELS[answer],
        settings: applyAnswers(settings, [event], () => answer),
      })),
    })),
    offers: [createOffer('Keep this reading', 0), createOffer('Take the other reading', 1)],
  };
}

/** `readings` has each run's other reading, material or not. */
export function describeReadings([run, ...compared]: Run[], [reading]: (Reading | undefined)[]): Finding[] {
  const findings: Finding[] = [];
  if (reading) {
    const { events, metrics } = reading;
    const [{ security, date }] = events;
    const names = formatTruncatedList(events, formatEvent, MAX_NAMED_COUNT);
    const subject = formatCountWithNoun(events.length, 'event');
    const offers = run.otherReading?.offers;
    findings.push({
      code: 'ambiguous-events',
      severity: offers ? 'warning' : 'note',
      message: offers
        ? `The result depends on ${subject} that the data do not settle: ${names}. Read the other way, ${run.label} returns ${formatOutcome(metrics)}, in place of ${formatOutcome(run.metrics)}.`
        : `The data do not settle ${subject}: ${names}. Read the other way, the return changes by under ${formatCountWithNoun(100 * MAX_RETURN_DIFFERENCE, 'point')}.`,
      place: { security, date },
      ...(offers && { offers }),
    });
  }
  const affected = compared.flatMap(({ label, metrics, otherReading }) =>
    otherReading
      ? `${label} returns ${formatOutcome(otherReading.metrics)}, in place of ${formatOutcome(metrics)}`
      : [],
  );
  if (affected.length > 0)
    findings.push({
      code: 'compared-suspect-move',
      severity: 'warning',
      message: `Events that the data do not settle also affect the comparison. Read the other way, ${affected.join('; ')}.`,
      remedy: 'Put a model first to list and settle its events.',
    });
  return findings;
}

export function describeZeroEndings(
  endings: Quality['zeroEndings'],
  settings: ResolvedBacktestSettings,
): Question {
  const [{ security, date }] = endings;
  const names = formatTruncatedList(endings, (ending) => `${ending.security} on ${ending.date}`);
  const createOffer = (label: string, answer: Answer): SuggestedFix => ({
    label,
    settings: applyAnswers(settings, endings, () => answer),
  });
  return {
    code: 'zero-close',
    message: `The close of ${endings.length > 1 ? `${formatCount(endings.length)} holdings` : 'a holding'} goes to zero and stays there: ${names}. That may be a bankruptcy, or only how the file marks the end of a series.`,
    remedy: 'Say what a holder received.',
    place: { security, date },
    offers: [
      createOffer('Nothing: a total loss', 'total-loss'),
      createOffer('The last close', 'full-payout'),
    ],
  };
}

export function describePinnedHoldings(
  pinned: PinnedHoldings | undefined,
  { exclude }: ResolvedBacktestSettings,
): Finding[] {
  if (!pinned?.assets.length) return [];
  const { assets, maxWeight } = pinned;
  const names = formatTruncatedList(
    assets,
    ({ security, date }) => `${security} (${date})`,
    MAX_NAMED_PINNED_COUNT,
  );
  const pronoun = assets.length > 1 ? 'them' : 'it';
  return [
    {
      code: 'pinned-prices',
      severity: maxWeight >= MIN_PINNED_WARNING_WEIGHT ? 'warning' : 'note',
      message: `${formatCountWithNoun(assets.length, 'holding')} rose sharply and then barely moved, as under a takeover bid: ${names}. The optimiser put up to ${formatPercent(maxWeight, 0)} in ${pronoun}, and no window shows the risk that a deal fails.`,
      place: assets[0],
      offers: [
        {
          label: `Leave ${pronoun} out after the rise`,
          settings: { exclude: [...exclude, ...assets.map(getRepairKey)] },
        },
      ],
    },
  ];
}

export function describeLeftOut(leftOut: LeftOutAsset[], { rebalances }: Run): Finding[] {
  if (leftOut.length === 0) return [];
  const groups = sort(
    Map.groupBy(leftOut, ({ cause }) => cause),
    ([cause]) => Object.keys(LEFT_OUT_CAUSES).indexOf(cause),
  );
  const phrases = groups.map(
    ([cause, assets]) =>
      `${formatCount(assets.length)} for ${LEFT_OUT_CAUSES[cause]} (${formatTruncatedList(assets, ({ security }) => security)})`,
  );
  // Late listings and delistings are normal, so only the other causes make it a warning.
  const defectCount = leftOut.filter(({ cause }) => cause !== 'short-history').length;
  const usableCount = max(rebalances, ({ assets }) => assets) ?? 0;
  return [
    {
      code: 'often-left-out',
      severity: defectCount > MAX_LEFT_OUT_NOTE_FRACTION * usableCount ? 'warning' : 'note',
      message: `${formatCountWithNoun(leftOut.length, 'security is', 'securities are')} left out of most windows: ${phrases.join('; ')}.`,
      ...(groups[0][0] === 'missing' && {
        remedy: 'A higher max-missing admits securities with short gaps.',
      }),
      place: { security: groups[0][1][0].security },
    },
  ];
}

export function describeUnknownNames(names: UnknownName[], settings: ResolvedBacktestSettings): Finding[] {
  if (names.length === 0) return [];
  const remaining = Array.from(
    Map.groupBy(names, ({ setting }) => setting),
    ([setting, unknown]) => [
      setting,
      settings[setting].filter((name) => !unknown.some(({ entry }) => entry === name)),
    ],
  );
  return [
    {
      code: 'unknown-names',
      severity: 'warning',
      message: `These entries match no security, or no move on that date, and have no effect: ${formatTruncatedList(names, ({ setting, entry }) => `"${entry}" in ${formatSettingName(setting)}`)}.`,
      offers: [{ label: 'Remove them', settings: Object.fromEntries(remaining) }],
    },
  ];
}

export function describeContradiction(entry: string): Question {
  return {
    code: 'bad-setting',
    message: `"${entry}" is in real-moves, and also in false-moves or settled-jumps.`,
    remedy: 'Remove it from one of them.',
  };
}

function describeAmbiguousEvent({ kind, move }: AmbiguousEvent): string {
  const moved = `${move < 0 ? 'Fell' : 'Rose'} ${formatPercent(Math.abs(move), 0)}`;
  return {
    jump: `${moved}, like a reverse split: turned into cash at the close before`,
    'suspected-split': `${moved}, like an unadjusted split: counted as it stands`,
    'adjusted-split': `${moved}, probably a split: adjusted`,
    fall: `${moved}: counted as it stands`,
    rise: `${moved}: counted as it stands`,
    'bad-tick': `${moved} and came back: removed as a bad tick`,
    delisting: 'No more closes: paid out at the last one',
  }[kind];
}

function formatEvent({ kind, security, date, move }: AmbiguousEvent): string {
  const change = `${move > 0 ? '+' : ''}${formatPercent(move, 0)}`;
  const detail = kind === 'delisting' ? `delisted at its last close, or ${change}` : change;
  return `${security} on ${date} (${detail})`;
}

function formatOutcome({ totalReturn, volatility }: Metrics): string {
  return `${formatPercent(totalReturn)} at ${formatPercent(volatility)} volatility`;
}
