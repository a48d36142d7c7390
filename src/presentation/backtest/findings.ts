// The messages and labels in a backtest's result, from the engine's codes and values.

import { max } from 'd3-array';
import type { Finding, SuggestedFix } from '../../common/finding.ts';
import {
  formatCount,
  formatCountWithNoun,
  formatMoney,
  formatNumber,
  formatPercent,
  formatSignificant,
} from '../../common/format.ts';
import type { Audit, AuditReason } from '../../engine/backtest/audit.ts';
import {
  collectReviewWarnings,
  collectRunWarnings,
  findTypicalSkip,
  type BacktestWarning,
  type PreconditionFailure,
} from '../../engine/backtest/checks.ts';
import type { Skip } from '../../engine/backtest/estimate.ts';
import type { LeftOutAsset } from '../../engine/backtest/left-out.ts';
import {
  REVIEW_PRESET,
  type ResolvedBacktestSettings,
  type Variant,
} from '../../engine/backtest/resolve-settings.ts';
import type { Backtest, HoldingEvent, Review, Run } from '../../engine/backtest/result.ts';
import { REVIEW_UNIVERSE_SIZE, type ReviewComparison } from '../../engine/backtest/review.ts';
import type { Market } from '../../engine/panel/market.ts';
import type { Panel } from '../../engine/panel/panel.ts';
import { MAX_RETURN, MIN_RETURN } from '../../engine/windows/eligibility.ts';
import { describeFailure, OMISSION_CAUSES, type ErrorText } from '../errors.ts';
import { MODELS } from './model-labels.ts';

export type ScoredBacktest = Pick<Backtest, 'settings' | 'dates' | 'runs' | 'data'>;

/** A typical all-in cost of trading liquid stocks. */
const SUGGESTED_COST_BPS = 10;
/** The reader's warnings that the other reading replaces, since only held moves matter to a backtest. */
const SUSPECT_MOVE_CODES = ['suspected-splits', 'large-moves'];
/** The reader's notes on what its screens changed in the data. */
const REPAIR_CODES = [
  'adjusted-splits',
  'unit-changes',
  'bad-ticks',
  'false-trading-days',
  'padded-endings',
  'non-stocks',
  'other-calendar',
];

export const LEFT_OUT_CAUSES: Record<LeftOutAsset['cause'], string> = {
  missing: 'gaps',
  extreme: OMISSION_CAUSES.extreme,
  frozen: OMISSION_CAUSES.frozen,
  'short-history': 'a history that starts late or ends early',
};

export function formatRunLabel(
  { model, window, factors, name = '' }: Variant,
  settings: ResolvedBacktestSettings,
): string {
  if (model === 'weights') return `Weights (${name})`;
  const label = model === 'custom' ? name : MODELS[model].label;
  const details = [settings.window.length > 1 && window, factors && `k = ${factors}`].filter(Boolean);
  return details.length > 0 ? `${label} (${details.join(', ')})` : label;
}

export function formatBenchmarkLabel(name: string): string {
  return `Benchmark (${name})`;
}

/** The backtest's and the reader's findings. */
export function describeBacktestFindings(
  backtest: ScoredBacktest,
  market: Market,
  readerFindings: Finding[],
  cappedCommissions: number,
): Finding[] {
  const describe = (warning: BacktestWarning): Finding => ({
    code: warning.code,
    severity: 'warning',
    ...describeWarning(warning, backtest),
  });
  return [
    ...listReaderFindings(readerFindings, 'warning'),
    ...collectRunWarnings(backtest, market, cappedCommissions).map(describe),
    ...listReaderFindings(readerFindings, 'note'),
    ...collectReviewWarnings(backtest.settings, market.panel).map(describe),
  ];
}

/** The reader's findings that bear on trading. Their offers change import settings, which a job cannot apply. */
export function listReaderFindings(findings: Finding[], severity: 'warning' | 'note'): Finding[] {
  const isRelevant = (code: string): boolean =>
    severity === 'warning' ? !SUSPECT_MOVE_CODES.includes(code) : REPAIR_CODES.includes(code);
  return findings
    .filter((finding) => finding.severity === severity && isRelevant(finding.code))
    .map((finding) => ({ ...finding, offers: undefined }));
}

/** Warnings first, and otherwise in the given order. */
export function sortFindings(findings: Finding[]): Finding[] {
  return findings.toSorted((a, b) => Number(a.severity === 'note') - Number(b.severity === 'note'));
}

export function describePreconditionFailure(
  failure: PreconditionFailure,
  { dates, assets }: Panel,
  settings: ResolvedBacktestSettings,
): ErrorText {
  const { from, to, cap, window, anchor } = settings;
  const createText = (message: string, remedy: string): ErrorText => ({
    code: failure.code,
    message,
    remedy,
  });
  switch (failure.code) {
    case 'too-few-assets':
      return createText(
        'A portfolio needs at least two securities, and these data hold only one.',
        'Load several files together, or one with a column for each security.',
      );
    case 'dates-reversed':
      return createText(
        `The run would start on ${from}, after it ends on ${to}.`,
        'Change one of the two dates.',
      );
    case 'too-little-history':
      return createText(
        `A window of ${max(window)} returns and an anchor of ${anchor} need ${formatCount(failure.requiredCount)} dates for a first trade, and the data have ${formatCount(failure.dateCount)}${failure.dateCount < dates.length ? ` up to ${to}` : ''}.`,
        'Use shorter windows, or more dates.',
      );
    case 'no-dates-in-range':
      return createText(
        `The data go from ${dates[0]} to ${dates.at(-1)}, and have no date${from ? ` from ${from}` : ''}${to ? ` up to ${to}` : ''}.`,
        'Choose dates inside the data.',
      );
    case 'cap-too-low':
      return createText(
        `Weights of at most ${formatSignificant(100 * cap)}% need ${formatCount(failure.minAssetCount)} securities to sum to one, and the data have ${formatCount(assets.length)}.`,
        'Raise the cap, or load more securities.',
      );
  }
}

/** Why a run executed no order. */
export function describeIdleRun(
  { label, skipped }: Pick<Run, 'label' | 'skipped'>,
  targetCount: number,
  { capital, fractional, exclude }: ResolvedBacktestSettings,
): ErrorText {
  if (targetCount > 0) {
    const [cause, remedy] = fractional
      ? ['no target security had a close on a rebalance date', 'Choose other dates.']
      : [
          `${formatMoney(capital)} buys no whole share at its weights`,
          'Trade fractional shares, or start with more capital.',
        ];
    return { code: 'no-trade', message: `${label} made no trade: ${cause}.`, remedy };
  }
  const { date, code, message } = findTypicalSkip(skipped);
  const remedies: Record<string, string> = {
    'no-snapshot': 'Use a universe that starts earlier, or none.',
    'no-candidates': 'Spell the tickers alike in both files, or use no universe.',
    'too-few-assets': `Lower min-assets, ${exclude.length > 0 ? 'exclude fewer securities, ' : ''}or use shorter windows, in which more securities are usable.`,
  };
  return {
    code: 'all-skipped',
    message: `${label} skipped every rebalance (${formatCount(skipped.length)}). On ${date}: ${message}`,
    remedy: remedies[code] ?? 'Use fewer factors, longer windows or another model.',
  };
}

export function describeOmittedRun({ message, remedy }: ErrorText): Finding {
  return { code: 'run-left-out', severity: 'warning', message: `${message} It is left out.`, remedy };
}

export function describeSkip(
  { dateIndex, assetCount, cause }: Skip,
  { dates }: Panel,
): Run['skipped'][number] {
  return {
    date: dates[dateIndex],
    row: dateIndex,
    assets: assetCount,
    code: cause.code,
    message: formatSkipCause(cause, assetCount),
  };
}

export function describeEvent({ kind, before, after }: HoldingEvent): string {
  const move = formatPercent(after / before - 1, 0);
  return {
    delisting: `No more closes: turned into cash at ${formatSignificant(after, 4)}`,
    jump: `Leapt ${move}, like a reverse split: turned into cash at the close before, ${formatSignificant(before, 4)}`,
    'write-off': 'Lost everything: written off',
    'suspected-split': `Moved ${move}, like an unadjusted split: counted as it stands`,
    fall: `Fell ${formatPercent(1 - after / before, 0)}: counted as it stands`,
    rise: `Rose ${move}: counted as it stands`,
  }[kind];
}

export function describeAudit(audit: Audit<AuditReason>): Audit {
  const [leftOut, skippedOrders] = [audit.leftOut, audit.skippedOrders].map((entries) =>
    entries.map(({ security, reason }) => ({ security, reason: formatAuditReason(reason) })),
  );
  return { ...audit, leftOut, skippedOrders };
}

export function describeReview(
  comparison: ReviewComparison,
  { settings, dates, runs, data }: ScoredBacktest,
): Review {
  const { isMet, lastDate, minAssetCount, delistingCount, maxMissing, otherScreensReturn, figures } =
    comparison;
  const { top, commonOnly, factorRule, factors, screens } = settings;
  const ownReturn = (runs[0].inSample ?? runs[0].metrics).totalReturn;
  const [withScreens, withoutScreens] = screens
    ? [ownReturn, otherScreensReturn]
    : [otherScreensReturn, ownReturn];
  const conditions: [string, boolean, string, SuggestedFix[]?][] = [
    [
      `Dates from ${REVIEW_PRESET.from} to ${REVIEW_PRESET.to}`,
      isMet.dates,
      `These figures cover ${dates[0]} to ${lastDate}.`,
    ],
    [
      `The ${formatCount(REVIEW_UNIVERSE_SIZE)} largest common stocks, as known at the time`,
      isMet.universe,
      data.universe
        ? `The universe gives its ${formatCount(top)} largest ${commonOnly ? 'common stocks' : 'securities'}.`
        : 'No universe was given.',
    ],
    [
      `At least ${REVIEW_PRESET.minAssets} securities at every rebalance`,
      isMet.assetCount,
      `The fewest usable were ${formatCount(minAssetCount)}.`,
    ],
    [
      'Delisted stocks are in the data',
      isMet.delistings,
      `Securities that leave the data on these dates: ${formatCount(delistingCount)}.`,
    ],
    [
      "The review's model: floor-anchored, with three factors",
      isMet.model,
      `${runs[0].label}, with k ${factorRule === 'fixed' ? `= ${runs[0].factors ?? [factors].flat()[0]}` : "by Onatski's rule"}.`,
    ],
    [
      'No security with a gap in its windows',
      isMet.gaps,
      isMet.gaps
        ? 'One missing close leaves a security out.'
        : `max-missing allows gaps on ${formatPercent(maxMissing, 0)} of a window's rows.`,
    ],
    [
      'No screens for extreme or frozen prices',
      isMet.screens,
      `The screens are ours. The total return is ${formatPercent(withScreens)} with them and ${formatPercent(withoutScreens)} without.`,
      [{ label: `Run ${screens ? 'without' : 'with'} the screens`, settings: { screens: !screens } }],
    ],
  ];
  return {
    conditions: conditions.map(([name, met, detail, offers]) => ({
      name,
      met,
      detail,
      ...(offers && { offers }),
    })),
    figures,
  };
}

function describeWarning(
  warning: BacktestWarning,
  { settings, dates }: ScoredBacktest,
): Partial<Finding> & Pick<Finding, 'message'> {
  switch (warning.code) {
    case 'commission-cap-binds':
      return {
        message: `On shares priced under ${formatSignificant(settings.commission / settings.maxCommission)} the commission by the share reaches its cap of ${formatSignificant(100 * settings.maxCommission)}% of the order. Such orders cost ${formatMoney(warning.cappedCommissions)} of the ${formatMoney(warning.commissions)} paid.`,
        remedy:
          'If the prices are adjusted, rebased or in another currency, a cost by the share means little.',
        offers: [
          {
            label: `Charge ${settings.costBps || SUGGESTED_COST_BPS} basis points instead`,
            settings: { commission: 0, minCommission: 0, costBps: settings.costBps || SUGGESTED_COST_BPS },
          },
        ],
      };
    case 'many-skipped': {
      const { skipped, rebalances } = warning.run;
      const { date, message } = findTypicalSkip(skipped);
      const delay = skipped.every(({ row }) => row < rebalances[0].row)
        ? `, so the run starts on ${rebalances[0].date}`
        : '';
      return {
        message: `${formatCount(skipped.length)} of ${formatCount(skipped.length + rebalances.length)} rebalances were skipped${delay}. On ${date}: ${message}`,
        place: { date },
      };
    }
    case 'much-cash':
      return {
        message: `${warning.run.label} kept ${formatPercent(warning.run.metrics.cashShare, 0)} in cash on average, which lowers its volatility: whole shares do not fit small weights.`,
        offers: [{ label: 'Trade fractional shares', settings: { fractional: true } }],
      };
    case 'short-run':
      return {
        message: `The run covers only ${formatCountWithNoun(dates.length, 'date')}, so its yearly figures are mostly chance.`,
        remedy: 'Shorter windows, or more dates, make it longer.',
      };
    case 'split-outside-run':
      return {
        message: `The split date ${settings.split} does not divide the run, which goes from ${dates[0]} to ${dates.at(-1)}.`,
      };
    case 'benchmark-too-short':
    case 'risk-free-too-short': {
      const gap = `has no return on ${formatCountWithNoun(warning.dates.length, 'date')} of the run, from ${warning.dates[0]} to ${warning.dates.at(-1)}`;
      if (warning.code === 'risk-free-too-short')
        return { message: `The risk-free series ${gap}; on those the risk-free-rate setting applies.` };
      return {
        message: `The benchmark ${gap}, so it is left out.`,
        remedy: 'Give one that covers the run, or set the dates of the run to those that it covers.',
      };
    }
    case 'traded-as-returns':
      return {
        severity: 'note',
        message: `Returns carry no share prices, so trades are fractional and cost ${formatNumber(settings.costBps, 1)} bp in place of a commission by the share.`,
      };
    case 'no-universe':
      return {
        severity: 'note',
        message: 'There is no point-in-time universe, so every security in the data is a candidate.',
      };
    case 'out-of-sample-available':
      return {
        severity: 'note',
        message: `The data go on to ${warning.fix.to}, past the review's last date.`,
        offers: [{ label: 'Extend the run and split it there', settings: warning.fix }],
      };
  }
}

function formatSkipCause(cause: Skip['cause'], assetCount: number): string {
  switch (cause.code) {
    case 'waiting':
      return 'A run compared with this one could not start yet.';
    case 'no-snapshot':
      return 'The universe has no snapshot dated before this day.';
    case 'no-candidates':
      return `No member of the universe of ${cause.snapshotDate} is among the prices.`;
    case 'too-few-assets': {
      const setting = { cap: 'the weight cap', factors: 'the number of factors', minAssets: 'min-assets' }[
        cause.requirement.setting
      ];
      return `${formatCount(assetCount)} usable, but ${setting} asks for ${formatCount(cause.requirement.count)} securities.`;
    }
    default:
      return describeFailure(cause).message;
  }
}

function formatAuditReason(reason: AuditReason): string {
  switch (reason.code) {
    case 'missing':
      return `A missing return in the ${reason.span} window`;
    case 'extreme':
      return `A fall of ${formatPercent(-MIN_RETURN, 0)} or a rise of ${formatPercent(MAX_RETURN, 0)} in the ${reason.span} window`;
    case 'frozen':
      return `No move on over half of the dates in the ${reason.span} window`;
    case 'no-close':
      return `No close on this date: ${reason.isHeld ? 'the holding stays' : 'the money stays in cash'}`;
    case 'not-in-universe':
      return `Not in the universe of ${reason.snapshotDate}`;
    case 'not-largest':
      return `Not among the ${reason.top} largest`;
    default:
      return {
        'no-snapshot': 'No universe snapshot yet',
        'no-prices': 'No prices',
        'not-common': 'Not a common stock',
        excluded: 'Named in the exclude setting',
      }[reason.code];
  }
}
