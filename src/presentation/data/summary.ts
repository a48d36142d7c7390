import { sum } from 'd3-array';
import { formatCount, formatCountWithNoun, formatPercent } from '../../common/format.ts';
import {
  detectFrequency,
  getPeriodsPerYear,
  parseDayNumber,
  TRADING_DAYS_PER_YEAR,
} from '../../engine/panel/calendar.ts';
import type { Panel } from '../../engine/panel/panel.ts';
import type { Quality } from '../../engine/panel/quality.ts';
import type { Repair } from '../../engine/panel/repairs.ts';
import type { LoadedMarket } from '../../io/loaded-market.ts';
import { formatParseSummary } from '../../io/parse-summary-labels.ts';

const LIST_FORMAT = new Intl.ListFormat('en-GB');

export function formatDataHeadline(loaded: LoadedMarket): string {
  const { panel } = loaded.market;
  if (loaded.synthetic)
    return `${formatCountWithNoun(panel.assets.length, 'made-up security', 'made-up securities')} to try, until you bring your own`;
  const count = countWarnings(loaded);
  const status =
    count > 0 ? `with ${formatCountWithNoun(count, 'thing')} to check` : 'and nothing to warn of';
  return `${formatAssetCount(panel)} over ${formatTimeSpan(panel)}, ${status}`;
}

export function formatDataSummary({ market, quality }: LoadedMarket): string {
  const { assets, dates, kind, maxMissing } = market.panel;
  const { coverage, lateListings, delistings, gaps, droppedDays, badTicks } = quality;
  const density = sum(coverage.present) / (assets.length * dates.length);
  const formatClause = (items: unknown[], singular: string, plural: string): string =>
    items.length === 0 ? `none ${singular}` : formatCountWithNoun(items.length, singular, plural);
  const listings = `${formatClause(lateListings, 'starts late', 'start late')}, ${formatClause(delistings, 'ends early', 'end early')} and ${formatClause(gaps, 'has gaps', 'have gaps')}`;
  const formatItems = (items: unknown[], singular: string, plural?: string): string[] =>
    items.length > 0 ? [formatCountWithNoun(items.length, singular, plural)] : [];
  const listApplied = (kind: Repair['kind']): Repair[] =>
    quality.repairs.filter((repair) => repair.applied && repair.kind === kind);
  const removals = [
    ...formatItems(droppedDays, 'false trading day'),
    ...formatItems(badTicks, 'bad tick'),
    ...formatItems(quality.paddedEndings, 'padded ending'),
    ...formatItems(
      quality.nonStocks.filter(({ excluded }) => excluded),
      'rate or factor',
      'rates or factors',
    ),
  ];
  const adjustments = [
    ...formatItems(listApplied('split'), 'split'),
    ...formatItems(listApplied('unit-change'), 'change of unit', 'changes of unit'),
  ];
  const changes = [
    ...(removals.length > 0 ? [`removed ${LIST_FORMAT.format(removals)}`] : []),
    ...(adjustments.length > 0 ? [`adjusted ${LIST_FORMAT.format(adjustments)}`] : []),
  ];
  const periodsPerYear = getPeriodsPerYear(dates);
  return [
    `The panel has ${detectFrequency(dates)} ${kind === 'prices' ? 'closes' : 'returns'} on ${formatCountWithNoun(dates.length, 'date')}, and ${formatPercent(density, density > 0.99 && density < 1 ? 2 : 0)} of its cells hold a value.`,
    assets.length > 1 ? `Of its securities, ${listings}.` : '',
    periodsPerYear > TRADING_DAYS_PER_YEAR ? `A year has ${periodsPerYear} rows.` : '',
    changes.length > 0 ? `The screens ${changes.join(', and ')}.` : '',
    maxMissing ? `A security may lack ${formatPercent(maxMissing, 0)} of a window’s rows.` : '',
  ]
    .filter(Boolean)
    .join(' ');
}

/** One line for the panel's dimensions, and one for how it was parsed. */
export function formatMarketHeading({ market: { panel }, name, hash, reading }: LoadedMarket): string[] {
  const { dates } = panel;
  return [
    `${name}: ${formatAssetCount(panel)}, ${formatCountWithNoun(dates.length, `${detectFrequency(dates)} date`)} from ${dates[0]} to ${dates.at(-1)}`,
    `${reading ? `Read as ${formatParseSummary(reading)}` : 'Made-up closes'}. Hash ${hash}.`,
  ];
}

export function formatRepairsHeadline({ repairs }: Quality): string {
  if (repairs.length === 0) return 'No move looks like a split or a data error';
  const appliedCount = repairs.filter(({ applied }) => applied).length;
  const ambiguousCount = repairs.filter(({ status }) => status === 'ambiguous').length;
  const outcome = appliedCount === 0 ? 'none is' : formatCountWithNoun(appliedCount, 'is', 'are');
  const doubt = ambiguousCount > 0 ? `; ${formatCount(ambiguousCount)} could be read either way` : '';
  return `${formatCountWithNoun(repairs.length, 'large move')}: ${outcome} repaired${doubt}`;
}

export function formatAssetCount({ assets }: Panel): string {
  return formatCountWithNoun(assets.length, 'security', 'securities');
}

export function countWarnings({ findings }: LoadedMarket): number {
  return findings.filter(({ severity }) => severity !== 'note').length;
}

function formatTimeSpan({ dates }: Panel): string {
  const dayCount = parseDayNumber(dates[dates.length - 1]) - parseDayNumber(dates[0]) + 1;
  if (dayCount > 700) return formatCountWithNoun(Math.round(dayCount / 365.25), 'year');
  if (dayCount > 60) return formatCountWithNoun(Math.round(dayCount / 30.4), 'month');
  return formatCountWithNoun(dayCount, 'day');
}
