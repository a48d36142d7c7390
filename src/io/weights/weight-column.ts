import { Refusal } from '../../common/finding.ts';
import { formatTruncatedList } from '../../common/format.ts';
import { normalizeLabel } from '../cells/name.ts';
import { quoteCell } from '../parse-error.ts';

/** A column that contains numbers. `heading` is empty if the table has no header. */
export interface NumericColumn {
  index: number;
  heading: string;
}

/** Which column is taken first, if the table has one of that kind. */
export type ColumnPreference = 'weights' | 'shares' | 'benchmark';

const MAX_FIX_COUNT = 12;
const WEIGHT_HEADING =
  /weight(?!edav)|^(wt|wgt|w)$|alloc|gewicht|anteil|poids|peso|^(pct|percent|ofport|ofnet|ofassets|offund|ofacc)|权重/;
const AMOUNT_HEADING = /value|amount|notional|exposure|^mv$|wert|valeur|valor/;
const MARKET_VALUE_HEADING = /market|mkt|current|markt|kurswert/;
const COUNT_HEADING = /shares|quantity|^qty|units|stuck|price/;
const SHARES_HEADING = /(?<!^i)shares|quantit|^qty|units|stuck|anzahl|股数/;
/** Headings that mention shares but are not the number held. */
const OTHER_SHARES_HEADING = /price|cost|outstanding|float|traded|sold|bought/;
/** Headings of what is not the portfolio's own position: a benchmark's, a difference, a limit or a performance. */
const OTHER_QUANTITY =
  /\b(bench\w*|bm|bmk|bmrk|index|idx|indice|ref\w*|active|aktiv\w*|relative|rel|diff\w*|delta|over\w*|under\w*|excess|change|chg|gain|return|min|max)\b|基准|指数/;
const BENCHMARK = /\b(bench\w*|bm|bmk|bmrk|index|idx|indice)\b|基准|指数/;
const PORTFOLIO = /\b(portfolio|portefeuille|port|ptf|pf|fund|fonds|depot|my|mine)\b|组合/;

export function isWeightHeading(heading: string): boolean {
  const label = normalizeLabel(heading);
  return heading === '%' || WEIGHT_HEADING.test(label) || /\b(wt|wgt)\b/.test(splitWords(heading));
}

export function isAmountHeading(heading: string): boolean {
  return AMOUNT_HEADING.test(normalizeLabel(heading));
}

export function isCountHeading(heading: string): boolean {
  return COUNT_HEADING.test(normalizeLabel(heading));
}

export function isSharesHeading(heading: string): boolean {
  const label = normalizeLabel(heading);
  return (
    SHARES_HEADING.test(label) &&
    !OTHER_SHARES_HEADING.test(label) &&
    !heading.includes('%') &&
    !isWeightHeading(heading) &&
    !isAmountHeading(heading)
  );
}

/** True for a heading that only says whose weights they are, such as "Portfolio" or "Benchmark". */
export function isOwnerHeading(heading: string): boolean {
  return /^(my ?)?(portfolio|benchmark|active)$/i.test(heading);
}

/**
 * The column of `preference`, or else that of the portfolio's weights, market values or share counts, in that order.
 * Throws if that is ambiguous.
 */
export function selectWeightColumn(
  file: string,
  columns: NumericColumn[],
  requested?: string,
  preference: ColumnPreference = 'weights',
): NumericColumn {
  if (requested !== undefined) return findRequestedColumn(file, columns, requested);
  if (columns.length === 1) return columns[0];
  const ownColumns = columns.filter(({ heading }) => !OTHER_QUANTITY.test(splitWords(heading)));
  const filterByHeading = (
    subset: NumericColumn[],
    predicate: (heading: string) => boolean,
  ): NumericColumn[] => subset.filter(({ heading }) => predicate(heading));
  const weights = filterByHeading(
    ownColumns,
    (heading) => isWeightHeading(heading) || isOwnerHeading(heading),
  );
  const benchmark = filterByHeading(columns, (heading) => {
    const words = splitWords(heading);
    const otherWords = words.replace(BENCHMARK, '');
    return (
      otherWords !== words &&
      !OTHER_QUANTITY.test(otherWords) &&
      (isWeightHeading(heading) || !/\p{L}/u.test(otherWords))
    );
  });
  const shares = filterByHeading(ownColumns, isSharesHeading);
  const candidates =
    [
      { weights, shares, benchmark }[preference],
      weights,
      filterByHeading(ownColumns, isAmountHeading),
      shares,
    ].find(({ length }) => length > 0) ?? [];
  for (const subset of [
    candidates,
    filterByHeading(candidates, (heading) => PORTFOLIO.test(splitWords(heading))),
    filterByHeading(
      candidates,
      (heading) => weights.length === 0 && MARKET_VALUE_HEADING.test(normalizeLabel(heading)),
    ),
  ])
    if (subset.length === 1) return subset[0];

  const choices =
    candidates.length > 0 ? candidates : filterByHeading(columns, (heading) => !isCountHeading(heading));
  if (choices.length === 0) return columns[0];
  const list = formatTruncatedList(choices, (column) => describeColumn(column, columns));
  const cause = `it is ambiguous which column holds the portfolio's weights: ${list}.`;
  throw createColumnError(file, 'ambiguous-weights-column', cause, choices, columns);
}

export function findMarketValueColumn(columns: NumericColumn[]): NumericColumn | undefined {
  const amounts = columns.filter(
    ({ heading }) => isAmountHeading(heading) && !OTHER_QUANTITY.test(splitWords(heading)),
  );
  return amounts.find(({ heading }) => MARKET_VALUE_HEADING.test(normalizeLabel(heading))) ?? amounts.at(0);
}

/** The quoted heading, or the column's number if the heading does not identify it among `columns`. */
export function describeColumn(column: NumericColumn, columns: NumericColumn[]): string {
  return hasUniqueHeading(column, columns) ? quoteCell(column.heading) : `column ${column.index + 1}`;
}

function findRequestedColumn(file: string, columns: NumericColumn[], requested: string): NumericColumn {
  const matchers: ((column: NumericColumn) => boolean)[] = [
    ({ heading }) => heading === requested,
    ({ index }) => String(index + 1) === requested,
    ({ heading }) => heading.toLowerCase() === requested.toLowerCase(),
  ];
  const matches = matchers.map((matcher) => columns.filter(matcher)).find(({ length }) => length > 0) ?? [];
  if (matches.length === 1) return matches[0];
  const cause = `weightsColumn is ${quoteCell(requested)}, which matches ${matches.length} columns of numbers; expected 1.`;
  throw createColumnError(file, 'unknown-weights-column', cause, columns, columns);
}

function createColumnError(
  file: string,
  code: string,
  cause: string,
  choices: NumericColumn[],
  columns: NumericColumn[],
): Refusal {
  const offers = choices.slice(0, MAX_FIX_COUNT).map((column) => ({
    label: `Use ${describeColumn(column, columns)}`,
    settings: {
      weightsColumn: hasUniqueHeading(column, columns) ? column.heading : String(column.index + 1),
    },
  }));
  return new Refusal({
    code,
    message: `${file}: ${cause}`,
    remedy: 'Choose the column.',
    place: { file },
    offers,
  });
}

/** A heading of digits could be mistaken for a column number. */
function hasUniqueHeading({ heading }: NumericColumn, columns: NumericColumn[]): boolean {
  return /\D/.test(heading) && columns.filter((other) => other.heading === heading).length === 1;
}

/** "BenchmarkWeight" and "benchmark_weight" both become "benchmark weight". */
function splitWords(heading: string): string {
  return heading.replace(/(?<=[a-z])(?=[A-Z])|_/g, ' ').toLowerCase();
}
