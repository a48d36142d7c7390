import { extent, max, sort, sum } from 'd3-array';
import { Refusal, type Finding, type SuggestedFix } from '../../common/finding.ts';
import {
  formatCountWithNoun,
  formatPercent,
  formatSignificant,
  formatTruncatedList,
} from '../../common/format.ts';
import type { WeightsRow } from '../../engine/backtest/dated-weights.ts';
import { computeMarketHash } from '../../engine/panel/market.ts';
import type { DatedWeightsSettings } from '../../settings/dated-weights.ts';
import type { Source } from '../loaded-market.ts';
import { quoteCell } from '../parse-error.ts';
import type { RawPanel } from '../series/raw-panel-builder.ts';
import type { RawPanelResult } from '../series/read-raw-panel.ts';
import { findCashRows } from './cash.ts';
import { parseWeightsTable } from './dated-weights-table.ts';
import { isAmountHeading } from './weight-column.ts';

export interface DatedWeights {
  name: string;
  /** Of the dates, names and weights as read: independent of the layout and the file format. */
  hash: string;
  /** Ascending by date. */
  rows: WeightsRow[];
  findings: Finding[];
}

type Unit = NonNullable<DatedWeightsSettings['weightsUnit']>;

/** One date of the table, with cash and unknown names in its total. */
interface DateTotal {
  date: string;
  dateIndex: number;
  total: number;
}

/** Rounded weights may exceed their total by this fraction, and are then scaled down to it. */
const ROUNDING_TOLERANCE = 0.01;
/** An optimiser's weights miss their sum, and zero, by up to this much. */
const SOLVER_TOLERANCE = 1e-6;
/** The reader's findings that assume a table of closes. */
const PRICE_FINDING_CODES = ['unadjusted-closes'];

/** Reads a long or wide table of long-only, unleveraged weights of `assets`, the panel's names. */
export async function readDatedWeights(
  source: Source,
  settings: DatedWeightsSettings,
  assets: readonly string[],
): Promise<DatedWeights> {
  const file = source.name;
  const findAssetIndex = createAssetMatcher(assets);
  const parsed = await parseWeightsTable(source, settings, (name) => findAssetIndex(name) !== undefined);
  const table = parsed.rawPanel;
  const totals = sumByDate(file, table);
  const { columns, unknownNames } = matchColumns(file, table, settings, assets, findAssetIndex);
  const unit = selectUnit(parsed, totals, settings.weightsUnit);
  const scale = unit === 'percent' && !parsed.hints.hasPercentSigns ? 100 : 1;
  if (unit !== 'amounts') assertUnleveraged(file, totals, scale, settings);

  const rows = totals.map(({ date, dateIndex, total }): WeightsRow => {
    const divisor = unit === 'amounts' || total > scale * (1 + SOLVER_TOLERANCE) ? total : scale;
    // Two spellings of one name are two lots of it.
    const weights = new Map<number, number>();
    for (const { column, assetIndex } of columns) {
      const value = table.values[column * table.dates.length + dateIndex];
      if (value > 0) weights.set(assetIndex, (weights.get(assetIndex) ?? 0) + value / divisor);
    }
    return { date, held: Int32Array.from(weights.keys()), weights: Float64Array.from(weights.values()) };
  });
  if (rows.every(({ held }) => held.length === 0))
    throw createWeightsError(file, 'unreadable-weights', 'no security in the data has a positive weight.', {
      remedy: 'Provide at least one security and its weight.',
    });

  const [minInvested = 0, maxInvested = 0] = extent(rows, ({ weights }) => sum(weights));
  const invested = [...new Set([minInvested, maxInvested].map((value) => formatPercent(value)))].join(' to ');
  const scaledCount =
    unit === 'amounts' ? 0 : totals.filter(({ total }) => total > scale * (1 + SOLVER_TOLERANCE)).length;
  const sentences = [
    `${file} has weights on ${formatCountWithNoun(rows.length, 'date')}, from ${rows[0].date} to ${rows[rows.length - 1].date}, read as ${unit}.`,
    `They invest ${invested} of the equity${minInvested < 1 - ROUNDING_TOLERANCE ? '; the rest is cash' : ''}.`,
    scaledCount > 0 &&
      `On ${formatCountWithNoun(scaledCount, 'date')} they sum to just over 100%, and are scaled down to it.`,
    'Each date’s weights are traded at the next close.',
  ];
  const findings: Finding[] = [
    ...parsed.findings
      .filter(({ code }) => !PRICE_FINDING_CODES.includes(code))
      .map((finding) => ({ ...finding, offers: undefined })),
    { code: 'weights-file', severity: 'note', message: sentences.filter(Boolean).join(' '), place: { file } },
  ];
  const partialDates = unit === 'amounts' ? [] : listPartialDates(totals, scale);
  if (partialDates.length > 0)
    findings.push({
      code: 'partial-weights',
      severity: 'warning',
      message: `${file}: the weights sum to 100% on most dates, but to less on ${formatTruncatedList(partialDates, String, 3)}. The rest is held in cash.`,
      remedy:
        'Check those dates for a missing weight. If the cash is intended, give it as a security named Cash.',
      place: { file, date: partialDates[0] },
    });
  if (unknownNames.length > 0)
    findings.push({
      code: 'unknown-weights-names',
      severity: 'warning',
      message: `${file}: ${describeUnknownNames(unknownNames)} That weight is held in cash.`,
      place: { file, security: unknownNames[0] },
    });
  return { name: file, hash: computeWeightsHash(rows, assets), rows, findings };
}

/** A name matches exactly or, if that is unambiguous, in another case. */
function createAssetMatcher(assets: readonly string[]): (name: string) => number | undefined {
  const indexByName = new Map(assets.map((name, assetIndex) => [name, assetIndex]));
  const indexesByUpperCase = Map.groupBy(assets.keys(), (assetIndex) => assets[assetIndex].toUpperCase());
  return (name) => {
    const matches = indexesByUpperCase.get(name.toUpperCase());
    return indexByName.get(name) ?? (matches?.length === 1 ? matches[0] : undefined);
  };
}

/** Omits a date whose cells are all empty: it is not a rebalance, whereas a date of zeros sells everything. */
function sumByDate(file: string, { dates, assets, values }: RawPanel): DateTotal[] {
  const totals = new Array<number | undefined>(dates.length);
  assets.forEach((security, column) =>
    dates.forEach((date, dateIndex) => {
      const value = values[column * dates.length + dateIndex];
      if (value < -SOLVER_TOLERANCE) {
        const cause = `${quoteCell(security)} has the negative weight ${formatSignificant(value, 4)} on ${date}.`;
        throw createWeightsError(file, 'short-weights', cause, {
          remedy: 'The ledger neither sells short nor borrows: provide weights of zero or more.',
          place: { file, security, date },
        });
      }
      if (!Number.isNaN(value)) totals[dateIndex] = (totals[dateIndex] ?? 0) + Math.max(value, 0);
    }),
  );
  return totals.flatMap((total = 0, dateIndex) => ({ date: dates[dateIndex], dateIndex, total }));
}

/** The table's columns that are assets, by ascending asset index. A name that never has a weight is ignored. */
function matchColumns(
  file: string,
  { assets: names, dates, values }: RawPanel,
  { weightsCash, weightsUnknown }: DatedWeightsSettings,
  assets: readonly string[],
  findAssetIndex: (name: string) => number | undefined,
): { columns: { column: number; assetIndex: number }[]; unknownNames: string[] } {
  const weighted = names
    .map((name, column) => ({ name, column, descriptions: [] }))
    .filter(({ column }) =>
      values.subarray(column * dates.length, (column + 1) * dates.length).some((value) => value > 0),
    );
  const cash = findCashRows(file, weighted, weightsCash ?? 'auto', assets);
  const securities = weighted.filter((entry) => !cash.has(entry));
  const unknownNames = securities
    .map(({ name }) => name)
    .filter((name) => findAssetIndex(name) === undefined);
  if (unknownNames.length > 0 && weightsUnknown !== 'cash') {
    const offer: SuggestedFix = { label: 'Hold their weight in cash', settings: { weightsUnknown: 'cash' } };
    throw createWeightsError(file, 'unknown-weights-names', describeUnknownNames(unknownNames), {
      remedy: `Name the securities as the data do (${formatTruncatedList(assets, String, 3)}).`,
      place: { file, security: unknownNames[0] },
      ...(unknownNames.length < securities.length && { offers: [offer] }),
    });
  }
  const columns = securities.flatMap(({ name, column }) => {
    const assetIndex = findAssetIndex(name);
    return assetIndex === undefined ? [] : { column, assetIndex };
  });
  return { columns: sort(columns, ({ assetIndex }) => assetIndex), unknownNames };
}

/** One unit applies to the whole file. Sums that fit none are read as fractions, and so are rejected as leveraged. */
function selectUnit({ hints, reading }: RawPanelResult, totals: DateTotal[], requested?: Unit): Unit {
  if (requested === 'amounts') return requested;
  if (hints.hasPercentSigns) return 'percent';
  if (requested) return requested;
  const maxTotal = max(totals, ({ total }) => total) ?? 0;
  const isNear = (expected: number): boolean => Math.abs(maxTotal / expected - 1) <= ROUNDING_TOLERANCE;
  const heading = reading.valueColumn ?? '';
  if (isNear(1)) return 'fractions';
  if (isNear(100) || /%|percent|pct/i.test(heading)) return 'percent';
  // "value" is also what pandas calls a melted column of weights.
  return maxTotal > 100 && isAmountHeading(heading) ? 'amounts' : 'fractions';
}

function assertUnleveraged(
  file: string,
  totals: DateTotal[],
  scale: number,
  { weightsUnit }: DatedWeightsSettings,
): void {
  const maxTotal = (1 + ROUNDING_TOLERANCE) * scale;
  const leveraged = totals.find(({ total }) => total > maxTotal);
  if (!leveraged) return;
  const { date, total } = leveraged;
  const mayBePercent =
    !weightsUnit && scale === 1 && total > 2 && totals.every((other) => other.total <= 100 * maxTotal);
  const cause = `the weights on ${date} sum to ${formatSignificant(total, 4)}; the maximum is ${scale}.`;
  throw createWeightsError(file, 'leveraged-weights', cause, {
    remedy: 'The ledger does not borrow. Correct that date, or specify the unit.',
    place: { file, date },
    offers: [
      ...(mayBePercent ? [{ label: 'They are percent', settings: { weightsUnit: 'percent' } }] : []),
      { label: 'Divide each date by its sum', settings: { weightsUnit: 'amounts' } },
    ],
  });
}

/** The dates that are partly invested, if at least half of all dates are fully invested. */
function listPartialDates(totals: DateTotal[], scale: number): string[] {
  const incomplete = totals.filter(({ total }) => total < (1 - ROUNDING_TOLERANCE) * scale);
  if (2 * incomplete.length > totals.length) return [];
  return incomplete.filter(({ total }) => total > 0).map(({ date }) => date);
}

function computeWeightsHash(rows: WeightsRow[], assets: readonly string[]): string {
  const labels = rows.map(({ date, held }) => [date, ...Array.from(held, (i) => assets[i])].join('\n'));
  const values = new Float64Array(sum(rows, ({ weights }) => weights.length));
  let offset = 0;
  for (const { weights } of rows) {
    values.set(weights, offset);
    offset += weights.length;
  }
  return computeMarketHash({ panel: { kind: 'returns', dates: labels, assets: [], values } });
}

function describeUnknownNames(names: string[]): string {
  return `${formatCountWithNoun(names.length, 'name is', 'names are')} not in the data: ${formatTruncatedList(names, quoteCell)}.`;
}

function createWeightsError(file: string, code: string, cause: string, details: Partial<Finding>): Refusal {
  return new Refusal({ code, message: `${file}: ${cause}`, place: { file }, ...details });
}
