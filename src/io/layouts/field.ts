import { formatTruncatedList } from '../../common/format.ts';
import type { ImportSettings } from '../../settings/import.ts';
import { normalizeLabel } from '../cells/name.ts';
import { createChoiceFixes, createParseError, quoteCell } from '../parse-error.ts';
import type { SourceRow } from '../tables/table.ts';
import { getColumnTexts, type ColumnInfo } from './columns.ts';
import type { ValueField } from './table-layout.ts';
import {
  ADJUSTMENT_ROLES,
  BAR_ROLES,
  findBestLabelIndex,
  getLabelRole,
  hasRole,
  isReturnRole,
  VALUE_ROLES,
  type LabelRole,
} from './vocabulary.ts';

const FIELD_ROLES: LabelRole[] = [...VALUE_ROLES, 'bar', ...ADJUSTMENT_ROLES, 'marketCap', 'shares'];
const PRICE_ROLES: LabelRole[] = ['adjustedClose', 'close', 'price'];
const UNADJUSTED_ROLES: LabelRole[] = ['quote', 'close', 'price', 'value'];
export const MAX_FIELD_COUNT = 100;

/** Whether `labels` name fields, such as Open and Close, not assets. OPEN, LOW, NAV and TRI are also tickers. */
export function areFieldNames(labels: string[]): boolean {
  const distinct = [...new Set(labels)].filter(Boolean);
  const known = distinct.filter((label) => hasRole(label, FIELD_ROLES));
  if (distinct.length > MAX_FIELD_COUNT || known.length === 0) return false;
  const hasAnyRole = (roles: LabelRole[], names = known): boolean =>
    names.some((name) => hasRole(name, roles));
  const nonTickers = known.filter((label) => !isTickerLike(label));
  if (hasAnyRole(PRICE_ROLES, nonTickers)) return true;

  // Upper-case labels are tickers unless one is CLOSE or PRICE, or all are vendor codes such as PRC and RET.
  const areAllKnown = known.length === distinct.length;
  const areVendorCodes = areAllKnown && (hasAnyRole(['quote', 'totalReturn']) || known.join() === 'NAV');
  if (nonTickers.length === 0 && !hasAnyRole(PRICE_ROLES) && !areVendorCodes) return false;
  if (areAllKnown && hasAnyRole(VALUE_ROLES)) return true;
  return known.length >= Math.max(distinct.length / 2, hasAnyRole(VALUE_ROLES) ? 2 : 3);
}

/** Selects the field to read: `valueColumn` if set, otherwise the best-ranked known name or the only name. */
export function selectField(
  labels: string[],
  { valueColumn, values }: ImportSettings,
  file: string,
): ValueField {
  const names = [...new Set(labels)].filter(Boolean);
  const preferredRoles = VALUE_ROLES.filter(
    (role) => values !== 'auto' && isReturnRole(role) === (values !== 'prices'),
  );
  const onlyName = names.length === 1 && !hasRole(names[0], BAR_ROLES) ? names[0] : undefined;
  const name =
    valueColumn === undefined
      ? (names[findBestLabelIndex(names, [...preferredRoles, ...VALUE_ROLES])] ?? onlyName)
      : findLabel(names, valueColumn);
  if (name !== undefined) return { name, role: getLabelRole(name), availableNames: names };

  const problem =
    valueColumn === undefined ? 'recognised as a close or a return' : `named ${quoteCell(valueColumn)}`;
  const cause = `no numeric column is ${problem}. The columns are ${formatTruncatedList(names, quoteCell, 12)}.`;
  throw createParseError({ file }, 'unknown-value-column', cause, {
    remedy: 'Choose the value column.',
    offers: createChoiceFixes('valueColumn', names),
  });
}

/** Finds the column whose cells are Open, High, Low or Close, in a table that stacks its fields as rows. */
export function findFieldNameColumn(infos: ColumnInfo[], rows: SourceRow[]): number | undefined {
  return infos.find(({ column, kind, label }) => {
    if (kind !== 'text' || hasRole(label, ['permanentId', 'ticker'])) return false;
    const texts = [...new Set(getColumnTexts(rows, column))].filter(Boolean);
    if (texts.length > 1) return areFieldNames(texts);
    // In a table sorted by field, the first field may fill the whole head.
    return hasRole(texts[0], [...VALUE_ROLES, ...BAR_ROLES]) && !isTickerLike(texts[0]);
  })?.column;
}

/** Adds the columns that may adjust a value for splits, dividends and delisting. */
export function addAdjustmentColumns(field: ValueField, labels: string[]): ValueField {
  const otherLabels = labels.map((label) => (label === field.name ? '' : label));
  if (field.role === 'totalReturn') {
    const column = findBestLabelIndex(otherLabels, ['delistingReturn']);
    return column < 0 ? field : { ...field, delistingReturnColumn: column };
  }
  if (field.role && !UNADJUSTED_ROLES.includes(field.role)) return field;
  const adjustmentColumns = ADJUSTMENT_ROLES.map((role) => ({
    role,
    column: findBestLabelIndex(otherLabels, role === 'statedReturn' ? [role, 'return'] : [role]),
  }));
  const present = adjustmentColumns.filter(({ column }) => column >= 0);
  // A previous close states the same as a return, in a known unit.
  const hasPreviousClose = present.some(({ role }) => role === 'previousClose');
  return {
    ...field,
    adjustmentColumns: present.filter(({ role }) => role !== 'statedReturn' || !hasPreviousClose),
  };
}

/** The index of the label that equals `name` exactly or, failing that, after normalisation; -1 if none. */
export function findLabelIndex(labels: string[], name: string): number {
  if (labels.includes(name)) return labels.indexOf(name);
  return labels.findIndex(
    (label) => normalizeLabel(label) !== '' && normalizeLabel(label) === normalizeLabel(name),
  );
}

export function findLabel(labels: string[], name: string): string | undefined {
  return labels[findLabelIndex(labels, name)];
}

function isTickerLike(label: string): boolean {
  return /^[A-Z]{1,5}$/.test(label);
}
