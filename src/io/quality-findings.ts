import { pairs } from 'd3-array';
import type { Finding } from '../common/finding.ts';
import { formatCountWithNoun, formatPercent, formatTruncatedList } from '../common/format.ts';
import {
  computeMedianGapDays,
  detectFrequency,
  getPeriodsPerYear,
  MAX_CLOSURE_DAYS,
  parseDayNumber,
  type Frequency,
} from '../engine/panel/calendar.ts';
import { MIN_BAD_TICK_FACTOR } from '../engine/panel/bad-ticks.ts';
import type { Panel } from '../engine/panel/panel.ts';
import { MIN_FROZEN_ROW_COUNT, type Quality } from '../engine/panel/quality.ts';
import { getRepairKey, settleRepairs, type Repair } from '../engine/panel/repairs.ts';
import type { ScreenOptions } from '../engine/panel/screen.ts';

type DatedItem = { security?: string; date?: string };

/** An offer lists each move that it settles, so a longer list is left to the settings. */
const MAX_OFFERED_REPAIR_COUNT = 5;

/** One finding per kind of defect, which lists the first few cases. `Quality` holds all of them. */
export function buildQualityFindings(quality: Quality, panel: Panel, screens: ScreenOptions): Finding[] {
  return [
    ...buildSurvivorshipFindings(quality),
    ...buildRepairFindings(quality, screens),
    ...buildColumnFindings(quality, screens),
    ...buildCoverageFindings(quality, panel),
  ];
}

export function formatRepair(repair: Repair): string {
  return `${repair.security} (${repair.date}, ${formatRepairSize(repair)})`;
}

/** A split's ratio, or else the factor by which the close moved. */
export function formatRepairSize({ kind, ratio, move }: Repair): string {
  if (kind === 'split') return formatSplitRatio(ratio);
  const step = kind === 'unit-change' ? 1 / ratio : 1 + move;
  const formatFactor = (factor: number): string =>
    factor.toLocaleString(
      'en-US',
      factor < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
    );
  return step >= 1 ? `× ${formatFactor(step)}` : `÷ ${formatFactor(1 / step)}`;
}

export function formatSplitRatio(ratio: number): string {
  if (ratio < 1) return `1-for-${Math.round(1 / ratio)}`;
  return Number.isInteger(ratio) ? `${ratio}-for-1` : `${2 * ratio}-for-2`;
}

function buildSurvivorshipFindings({ likelySurvivorship, delistings: { length } }: Quality): Finding[] {
  if (!likelySurvivorship) return [];
  const message = `${length === 0 ? 'No security ever delists' : `Only ${formatCountWithNoun(length, 'security delists', 'securities delist')}`}, so the panel probably holds survivors only, and a backtest on it will look better than it should.`;
  const remedy = 'For an investment claim, use data that keep delisted securities.';
  return [{ code: 'survivorship', severity: 'warning', message, remedy }];
}

function buildRepairFindings({ repairs, badTicks }: Quality, screens: ScreenOptions): Finding[] {
  const selectRepairs = (kinds: Repair['kind'][], applied: boolean): Repair[] =>
    repairs.filter(
      (repair) =>
        kinds.includes(repair.kind) && repair.applied === applied && (applied || repair.status !== 'settled'),
    );
  const buildOffers = (selected: Repair[], apply: boolean): Finding['offers'] =>
    selected.length > MAX_OFFERED_REPAIR_COUNT
      ? undefined
      : selected.map((repair) => ({
          label: `${apply ? 'Repair' : 'Keep'} the move of ${repair.security} on ${repair.date}`,
          settings: settleRepairs(screens, [repair], apply),
        }));
  const buildNote = (code: string, selected: Repair[], message: string): Finding[] =>
    buildListFinding(selected, formatRepair, {
      code,
      severity: 'note',
      message,
      offers: buildOffers(selected, false),
    });

  const suspected = selectRepairs(['split'], false);
  const splits = selectRepairs(['split'], true);
  const unitChanges = selectRepairs(['unit-change'], true);
  const ticks = selectRepairs(['bad-tick'], true);
  const namedMoves = selectRepairs(['jump'], true);
  const getSize = ({ move }: Repair): number => Math.max(1 + move, 1 / (1 + move));
  const unexplained = selectRepairs(['jump', 'unit-change', 'bad-tick'], false).sort(
    (a, b) => getSize(b) - getSize(a),
  );
  const isSevere = unexplained.length > 0 && getSize(unexplained[0]) >= MIN_BAD_TICK_FACTOR;
  const listedKeys = new Set(repairs.map(getRepairKey));
  const unmatchedKeys = screens.repairMoves?.filter((key) => !listedKeys.has(key)) ?? [];
  return [
    ...buildListFinding(suspected, formatRepair, {
      code: 'suspected-splits',
      severity: 'warning',
      message: `${formatCountWithNoun(suspected.length, 'move may be an unadjusted split', 'moves may be unadjusted splits')}`,
      remedy: 'A real crash can look the same, so check before adjusting.',
      offers: [{ label: 'Adjust suspected splits', settings: { adjustSplits: true } }],
    }),
    ...buildListFinding(unexplained, formatRepair, {
      code: 'large-moves',
      severity: isSevere ? 'warning' : 'note',
      message: `${formatCountWithNoun(unexplained.length, 'large move is', 'large moves are')} left as the file has ${unexplained.length === 1 ? 'it' : 'them'}`,
      ...(isSevere && {
        remedy: 'Check for a reverse split, a change of unit or a reused ticker.',
        offers: buildOffers(unexplained, true),
      }),
    }),
    ...buildListFinding(
      unmatchedKeys.map((key) => ({ key, security: undefined })),
      ({ key }) => key,
      {
        code: 'unknown-moves',
        severity: 'warning',
        message: 'The panel has no return for these entries of repair-moves',
        remedy: 'Write each as TICKER@YYYY-MM-DD, with the first date at the new level.',
      },
    ),
    ...buildNote('adjusted-splits', splits, `Adjusted ${formatCountWithNoun(splits.length, 'split')}`),
    ...buildNote(
      'unit-changes',
      unitChanges,
      `Converted ${formatCountWithNoun(unitChanges.length, 'change of unit', 'changes of unit')}`,
    ),
    ...buildNote(
      'bad-ticks',
      ticks,
      `Removed ${formatCountWithNoun(badTicks.length || ticks.length, 'bad tick')}`,
    ),
    ...buildNote(
      'repaired-moves',
      namedMoves,
      `Took out ${formatCountWithNoun(namedMoves.length, 'move')} named in repair-moves`,
    ),
  ];
}

function buildColumnFindings(quality: Quality, { keepSeries = [] }: ScreenOptions): Finding[] {
  const buildGroupFinding = (
    code: string,
    groups: string[][],
    relation: string,
    separator: string,
  ): Finding[] =>
    buildListFinding(
      groups.map((names) => ({ security: names[0], names })),
      ({ names }) => names.slice(0, 4).join(separator),
      {
        code,
        severity: 'warning',
        message: `Some names hold ${relation}, and together could take more than the weight cap`,
        remedy: 'Keep one of each in the file.',
      },
    );
  const excluded = quality.nonStocks.filter((series) => series.excluded);
  const settings = { keepSeries: [...keepSeries, ...excluded.map(({ security }) => security)] };
  return [
    ...buildGroupFinding('identical-series', quality.identical, 'the same series', ' = '),
    ...buildGroupFinding(
      'rescaled-copies',
      quality.rescaledCopies,
      'one series at different scales',
      ' and ',
    ),
    ...buildListFinding(excluded, ({ security }) => security, {
      code: 'non-stocks',
      severity: 'warning',
      message: `Left out ${formatCountWithNoun(excluded.length, 'column that looks like a rate or a factor', 'columns that look like rates or factors')}`,
      remedy: 'A rate can be loaded as the risk-free series instead.',
      offers: [
        { label: `Keep ${excluded.length === 1 ? 'it as a security' : 'them as securities'}`, settings },
      ],
    }),
  ];
}

function buildCoverageFindings(quality: Quality, { maxMissing }: Panel): Finding[] {
  const {
    droppedDays,
    impossibleValues,
    zeroEndings,
    paddedEndings,
    frozen,
    gaps,
    lateListings,
    delistings,
  } = quality;
  const formatItem = ({ security, date }: DatedItem): string =>
    security && date ? `${security} (${date})` : String(security ?? date);
  const buildNote = (code: string, items: DatedItem[], message: string): Finding[] =>
    buildListFinding(items, formatItem, { code, severity: 'note', message });
  const countAssets = (items: unknown[], singularVerb = '', pluralVerb = ''): string =>
    formatCountWithNoun(items.length, `security ${singularVerb}`.trim(), `securities ${pluralVerb}`.trim());
  const { weekends = [], holidays = [] } = Object.groupBy(droppedDays, ({ cause }) =>
    cause === 'weekend' ? 'weekends' : 'holidays',
  );
  const otherCalendar = quality.otherCalendar.map((security) => ({ security }));
  const gapRule = maxMissing
    ? `The last close is carried across missing values, up to ${formatPercent(maxMissing, 0)} of a window, in`
    : 'Values are missing, and are not filled, within the life of';
  return [
    ...buildNote(
      'false-trading-days',
      holidays,
      `Dropped ${formatCountWithNoun(holidays.length, 'row')} on which most securities had no value or repeated the last one`,
    ),
    ...buildNote(
      'weekend-rows',
      weekends,
      `Dropped ${formatCountWithNoun(weekends.length, 'weekend row')}, since some securities never trade at weekends`,
    ),
    ...buildNote(
      'other-calendar',
      otherCalendar,
      `${countAssets(otherCalendar, 'has', 'have')} the holidays of another exchange`,
    ),
    ...buildNote(
      'impossible-values',
      impossibleValues,
      `Closes of zero or less, or returns below −100%, count as missing in ${countAssets(impossibleValues)}`,
    ),
    ...buildNote(
      'zero-endings',
      zeroEndings,
      `The close goes to zero and stays there in ${countAssets(zeroEndings)}`,
    ),
    ...buildNote(
      'padded-endings',
      paddedEndings,
      `Removed the repeats of the last close that pad the end of ${countAssets(paddedEndings)}`,
    ),
    ...buildNote(
      'frozen-prices',
      frozen,
      `The price stands still for ${MIN_FROZEN_ROW_COUNT} rows or more in ${countAssets(frozen)}`,
    ),
    ...buildNote('gaps', gaps, `${gapRule} ${countAssets(gaps)}`),
    ...buildNote('late-listings', lateListings, `${countAssets(lateListings, 'starts', 'start')} late`),
    ...buildNote('delistings', delistings, `${countAssets(delistings, 'ends', 'end')} early`),
  ];
}

/** `finding` with the first few `items` appended to its message; no finding if there are no items. */
function buildListFinding<Item extends DatedItem>(
  items: Item[],
  formatItem: (item: Item) => string,
  { message, offers, ...finding }: Finding,
): Finding[] {
  if (items.length === 0) return [];
  const { security, date } = items[0];
  const place = { ...(security !== undefined && { security }), ...(date !== undefined && { date }) };
  return [
    {
      ...finding,
      message: `${message}: ${formatTruncatedList(items, formatItem)}.`,
      place,
      ...(offers && { offers }),
    },
  ];
}

/** The largest median gap between dates, in days, that is consistent with each frequency. */
const MAX_MEDIAN_GAP_DAYS: Record<Frequency, number> = { daily: 3, weekly: 9, monthly: 40 };

/** Windows are measured in rows, so warn if the dates are not evenly a day, a week or a month apart. */
export function buildSpacingFindings(dates: readonly string[]): Finding[] {
  const frequency = detectFrequency(dates);
  const gaps = pairs(dates.map(parseDayNumber), (before, after) => after - before);
  const medianGap = computeMedianGapDays(dates);
  if (medianGap > MAX_MEDIAN_GAP_DAYS[frequency]) {
    const message = `The dates are about ${Math.round(medianGap)} days apart, so a year is taken as ${formatCountWithNoun(getPeriodsPerYear(dates), 'row')}, and the windows default to those of ${frequency} data.`;
    const remedy = 'Check that no rows are missing.';
    return [{ code: 'unusual-frequency', severity: 'warning', message, remedy }];
  }
  const datesAfterGaps = dates.slice(1).filter((_, i) => gaps[i] > 2 * medianGap + MAX_CLOSURE_DAYS);
  if (datesAfterGaps.length === 0) return [];
  const message = `The dates jump ahead, so that one return spans far more than a period, before ${formatTruncatedList(datesAfterGaps)}.`;
  const remedy = 'Check for missing rows or mistyped dates.';
  return [
    { code: 'calendar-holes', severity: 'warning', message, remedy, place: { date: datesAfterGaps[0] } },
  ];
}
