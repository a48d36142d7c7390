import type { UniverseMember } from '../../engine/panel/market.ts';
import { parseDate } from '../cells/date.ts';
import { cloneCell, normalizeLabel, parseName } from '../cells/name.ts';
import { isMissing, UNREADABLE, type NumberReader } from '../cells/number.ts';
import {
  findBestLabelIndex,
  getLabelRole,
  hasRole,
  IDENTIFIER_ROLES,
  VALUE_ROLES,
  type LabelRole,
} from '../layouts/vocabulary.ts';
import { getCellText, type SourceRow } from '../tables/table.ts';

const ROLES = ['date', 'year', 'start', 'end', 'marketCap', 'shares', 'type', 'adr', 'sector'] as const;
const MAX_TITLE_ROWS = 30;
const MAX_HEADER_WIDTH = 200;
/** CRSP's CIZ format splits the share code into five flags. These are their values for share codes 10 and 11. */
const COMMON_CODES_BY_FLAG = new Map([
  ['sharetype', ['NS']],
  ['securitytype', ['EQTY']],
  ['securitysubtype', ['COM']],
  ['usincflg', ['Y']],
  ['issuertype', ['ACOR', 'CORP']],
]);
const MIN_SHARE_FLAG_COUNT = 2;

/** The column index of each role in a universe file. */
export interface UniverseColumns extends Partial<
  Record<(typeof ROLES)[number] | 'price' | 'ticker', number>
> {
  headerRow: number;
  labels: string[];
  id: number[];
  /** Columns that must each hold one of their `commonCodes` for a common stock. */
  shareFlags: { column: number; commonCodes: string[] }[];
}

export function findUniverseColumns(head: SourceRow[]): UniverseColumns | undefined {
  const rows = head
    .slice(0, MAX_TITLE_ROWS)
    .map((row) => (row.length > MAX_HEADER_WIDTH ? [] : row.map(parseName)));
  const countKnownLabels = (labels: string[]): number => labels.filter(getLabelRole).length;
  const candidateHeaders = rows.filter((labels) => findBestLabelIndex(labels, IDENTIFIER_ROLES) >= 0);
  const labels = candidateHeaders.find((row) => countKnownLabels(row) >= 2) ?? candidateHeaders[0];
  if (!labels) return undefined;
  const findColumn = (...roles: LabelRole[]): number | undefined => {
    const column = findBestLabelIndex(labels, roles);
    return column < 0 ? undefined : column;
  };
  const id = findColumn(...IDENTIFIER_ROLES) as number;
  const isPermanentId = getLabelRole(labels[id]) === 'permanentId';
  const issue = isPermanentId ? findColumn('issue') : undefined;
  const headerRow = rows.indexOf(labels);
  const shareFlags = labels.flatMap((label, column) => {
    const commonCodes = COMMON_CODES_BY_FLAG.get(normalizeLabel(label));
    return commonCodes ? [{ column, commonCodes }] : [];
  });
  const columns: UniverseColumns = {
    ...Object.fromEntries(ROLES.map((role) => [role, findColumn(role)])),
    headerRow,
    labels,
    id: issue === undefined ? [id] : [id, issue],
    shareFlags: shareFlags.length >= MIN_SHARE_FLAG_COUNT ? shareFlags : [],
    ticker: isPermanentId ? findColumn('ticker') : undefined,
    price: findColumn('quote', 'close', 'price'),
  };
  if (isUndated(columns))
    [columns.start, columns.end] = [findColumn('listingDate'), findColumn('delistingDate')];
  if (isUndated(columns)) {
    const firstDataRow = rows[headerRow + 1] ?? [];
    const dateColumn = firstDataRow.findIndex(
      (cell, column) => !getLabelRole(labels[column] ?? '') && /\D/.test(cell) && parseDate(cell),
    );
    // A snapshot lists several assets. A different date for each asset is an attribute, such as its last update.
    const dataRows = head.slice(headerRow + 1).filter((row) => getCellText(row[id]) !== '');
    const countDistinct = (column: number): number => new Set(dataRows.map((row) => row[column])).size;
    const isAttribute =
      countDistinct(id) === dataRows.length && countDistinct(dateColumn) > Math.max(dataRows.length / 2, 1);
    if (dateColumn >= 0 && !isAttribute) columns.date = dateColumn;
  }
  return columns;
}

/** True if a table among the price files describes assets and has no prices. */
export function isUniverse(head: SourceRow[], valueColumn?: string): boolean {
  const columns = findUniverseColumns(head);
  if (!columns) return false;
  const { marketCap, type, sector, start, end, labels } = columns;
  if (labels.some((label) => hasRole(label, VALUE_ROLES) || label === valueColumn || parseDate(label)))
    return false;
  const allKnown = labels.every((label) => label === '' || getLabelRole(label));
  const hasAttributes = [marketCap, type, sector, start].some((column) => column !== undefined);
  return (
    hasAttributes &&
    (allKnown ||
      (start !== undefined && end !== undefined && columns.date === undefined) ||
      (marketCap !== undefined && labels.length <= 20 && labels[marketCap].length > 3))
  );
}

export function isUndated({ date, year, start, end }: UniverseColumns): boolean {
  return [date, year, start, end].every((column) => column === undefined);
}

export function hasMarketCaps({ marketCap, price, shares }: UniverseColumns): boolean {
  return marketCap !== undefined || (price !== undefined && shares !== undefined);
}

export type MemberAttributes = Pick<UniverseMember, 'commonStock' | 'sector'>;

/** CRSP's share codes 10 and 11, and Compustat's issue type 0, are ordinary common shares. */
const COMMON = /^(1[01]|0|cs|ns|eqty?|com|aktien?|actions?)$|stock|common|equity|ordinary|share/i;
const NOT_COMMON = /\b(adr|ads|gdr|et[fnp]|units?)\b|deposit[ao]ry|prefer|warrant|right|fund/i;
const YES = /^(1|y|yes|t|true|x|adr|ja|wahr|oui|vrai)$/i;
const SUFFIX_MULTIPLIERS: Record<string, number> = { k: 1e3, m: 1e6, mm: 1e6, b: 1e9, bn: 1e9, t: 1e12 };

export function parseMemberAttributes(
  row: SourceRow,
  { type, adr, sector, shareFlags }: UniverseColumns,
): MemberAttributes {
  const getText = (column: number): string => getCellText(row[column]).replace(/\.0$/, '');
  const isCommonType = type === undefined || (COMMON.test(getText(type)) && !NOT_COMMON.test(getText(type)));
  // Other vendors have these column names too, with words such as "Class A" instead of codes.
  const hasCommonFlags = shareFlags.every(
    ({ column, commonCodes }) =>
      commonCodes.includes(getText(column)) || !/^[A-Z]{1,4}$/.test(getText(column)),
  );
  const commonStock = isCommonType && hasCommonFlags && !(adr !== undefined && YES.test(getText(adr)));
  const name = sector === undefined ? '' : parseName(row[sector]);
  return isMissing(name) ? { commonStock } : { commonStock, sector: cloneCell(name) };
}

/** Returns NaN if the market cap is missing, and UNREADABLE if a cell is not a number. */
export function parseMarketCap(
  row: SourceRow,
  { marketCap, price, shares, labels }: UniverseColumns,
  numberReader: NumberReader,
): number {
  if (marketCap !== undefined) {
    const value = numberReader.read(row[marketCap]);
    const suffixMatch = value === UNREADABLE && /^(.*\d)\s*(k|mm?|bn?|t)$/i.exec(getCellText(row[marketCap]));
    return suffixMatch
      ? numberReader.read(suffixMatch[1]) * SUFFIX_MULTIPLIERS[suffixMatch[2].toLowerCase()]
      : value;
  }
  if (price === undefined || shares === undefined) return NaN;
  const inThousands = labels[shares].toLowerCase() === 'shrout';
  return Math.abs(numberReader.read(row[price])) * numberReader.read(row[shares]) * (inThousands ? 1000 : 1);
}
