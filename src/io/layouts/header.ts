import { greatest } from 'd3-array';
import type { ImportSettings } from '../../settings/import.ts';
import { createChoiceFixes, createParseError } from '../parse-error.ts';
import type { DataRegion, HeaderRow } from './data-region.ts';
import { areFieldNames, findLabelIndex } from './field.ts';
import { BAR_ROLES, hasRole, VALUE_ROLES, type LabelRole } from './vocabulary.ts';

/** One name per value column. Without `assetNames`, the columns are the fields of a single asset. */
export interface ParsedHeader {
  rowIndexes: number[];
  assetNames?: string[];
  fieldNames?: string[];
}

interface HeaderCandidate {
  rowIndex: number;
  /** The cell above the dates. */
  corner: string;
  /** The cells above the value columns. */
  labels: string[];
  /** `labels` with each blank filled from its left, which undoes merged cells. */
  filledLabels: string[];
}

const COMPOUND_FIELD_ROLES: LabelRole[] = [...VALUE_ROLES, ...BAR_ROLES, 'marketCap'];
const COMPOUND_SEPARATOR = /[\s._:|,()-]+/g;

/** Classifies the rows above `columns` as titles, asset names and field names. */
export function parseHeader(
  region: DataRegion,
  columns: number[],
  { valueColumn }: ImportSettings,
  file: string,
): ParsedHeader {
  const rows = region.headerRows.map((row) => createCandidate(row, region, columns));
  const fieldRow =
    rows.find((row) => valueColumn !== undefined && findLabelIndex(row.filledLabels, valueColumn) >= 0) ??
    rows.find((row, depth) => areFieldNames(row.filledLabels) && !isTitle(row, rows.slice(0, depth)));
  if (fieldRow) {
    const fieldNames = fieldRow.filledLabels;
    const assetRow = findAssetRow(rows, fieldRow);
    const rowIndexes = assetRow ? [fieldRow.rowIndex, assetRow.rowIndex] : [fieldRow.rowIndex];
    if (assetRow || !hasDuplicates(fieldNames))
      return { rowIndexes, assetNames: assetRow?.filledLabels, fieldNames };
  }

  const scoreCorner = (row: HeaderCandidate): number => (hasIdCorner(row) ? 2 : hasDateCorner(row) ? 1 : 0);
  const assetRow = greatest(rows, (row) => 4 * countDistinct(row.labels) + scoreCorner(row));
  if (!assetRow || countDistinct(assetRow.labels) === 0) return { rowIndexes: [] };
  const { rowIndex, labels } = assetRow;
  const compoundNames = splitCompoundLabels(labels);
  if (!compoundNames && 2 * countDistinct(labels) <= labels.length)
    assertNoUnknownFieldRow(assetRow, rows, file);
  return { rowIndexes: [rowIndex], assetNames: labels, ...compoundNames };
}

function createCandidate(row: HeaderRow, region: DataRegion, columns: number[]): HeaderCandidate {
  const { rowIndex, cells } = row;
  const { dateColumns, allDateColumns } = region;
  // When each asset has its own date column, its name may be above that column.
  const hasDatesPerAsset = allDateColumns.length > dateColumns.length;
  const labels = columns.map((column) => {
    const dateLabel =
      hasDatesPerAsset && allDateColumns.includes(column - 1) ? (cells[column - 1] ?? '') : '';
    return cells[column] || (hasRole(dateLabel, ['date']) ? '' : dateLabel);
  });
  let previous = '';
  const filledLabels = labels.map((label) => (previous = label || previous));
  return { rowIndex, corner: cells[dateColumns[0]] ?? '', labels, filledLabels };
}

/** Finds the row of asset names that, together with `fieldRow`, identifies each column uniquely. */
function findAssetRow(rows: HeaderCandidate[], fieldRow: HeaderCandidate): HeaderCandidate | undefined {
  const hasRepeats = hasDuplicates(fieldRow.filledLabels);
  const candidates = rows
    .filter((row) => row !== fieldRow && !(hasRepeats && areFieldNames(row.filledLabels)))
    .filter((row) => row.filledLabels.every(Boolean) && areLabelPairsUnique(row, fieldRow));
  // With a single asset's fields, "Source, Yahoo" above or a row of units below is not an asset name.
  const isSingleAssetName = (row: HeaderCandidate): boolean =>
    countDistinct(row.filledLabels) === 1 &&
    !areFieldNames(row.filledLabels) &&
    (hasDateCorner(row) || (row.corner === '' && row.rowIndex < fieldRow.rowIndex));
  return candidates.find(hasIdCorner) ?? (hasRepeats ? candidates[0] : candidates.find(isSingleAssetName));
}

/** Two rows that identify the columns only jointly are assets and fields, but either could be the fields. */
function assertNoUnknownFieldRow(first: HeaderCandidate, rows: HeaderCandidate[], file: string): void {
  const second = rows.find(
    (row) => row !== first && countDistinct(row.filledLabels) > 1 && areLabelPairsUnique(row, first),
  );
  if (!second) return;
  const cause = `header rows ${first.rowIndex + 1} and ${second.rowIndex + 1} name securities and fields, but no field is recognised as the close.`;
  throw createParseError({ file, row: first.rowIndex + 1 }, 'unknown-value-column', cause, {
    remedy: 'Choose the field to read.',
    offers: [first, second].flatMap(({ filledLabels }) => createChoiceFixes('valueColumn', filledLabels)),
  });
}

/** Splits labels such as AAPL.Close, Close_AAPL or ('Close', 'AAPL'), if the whole row has that form. */
function splitCompoundLabels(labels: string[]): Omit<ParsedHeader, 'rowIndexes'> | undefined {
  for (const isSuffix of [true, false]) {
    const splits = labels.map((label) => splitCompoundLabel(label, isSuffix));
    const assetNames = new Set(splits.map((split) => split?.asset));
    // Beside AAPL_Volume, a bare AAPL is the price.
    const parts = labels.map(
      (asset, i) => splits[i] ?? (assetNames.has(asset) ? { asset, field: 'price' } : undefined),
    );
    const known = parts.filter((part) => part !== undefined);
    const fields = [...new Set(known.map(({ field }) => field))];
    // "Small Value" and "Large Value" are two portfolios.
    if (!fields.some((field) => hasRole(field, VALUE_ROLES) && !hasRole(field, ['value']))) continue;
    if (known.length < 0.6 * labels.length || !areFieldNames(fields)) continue;
    // The remaining labels may be unknown fields of known assets, such as AAPL_RSI.
    const hasKnownAsset = (label: string): boolean => known.some(({ asset }) => label.includes(asset));
    if (!labels.every((label, i) => parts[i] ?? (fields.length > 1 && hasKnownAsset(label)))) continue;
    return {
      assetNames: parts.map((part) => part?.asset ?? ''),
      fieldNames: parts.map((part) => part?.field ?? ''),
    };
  }
  return undefined;
}

/** Splits off the longest known field name, from the end if `isSuffix` and otherwise from the start. */
function splitCompoundLabel(label: string, isSuffix: boolean): { asset: string; field: string } | undefined {
  const text = label.replace(/^\('(.*)', '(.*)'\)$/, '$1|$2');
  const matches = [...text.matchAll(COMPOUND_SEPARATOR)];
  for (const { index, 0: separator } of isSuffix ? matches : matches.reverse()) {
    const [before, after] = [text.slice(0, index), text.slice(index + separator.length)];
    const [asset, field] = isSuffix ? [before, after.replace(/\)$/, '')] : [after, before];
    if (asset !== '' && hasRole(field, COMPOUND_FIELD_ROLES)) return { asset, field };
  }
  return undefined;
}

/** Words such as Value and Returns, above a row of unique asset names, are a title split by the delimiter. */
function isTitle(row: HeaderCandidate, rowsBelow: HeaderCandidate[]): boolean {
  if (countDistinct(row.filledLabels) <= 1) return false;
  return rowsBelow.some(({ labels }) => countDistinct(labels) === labels.length && !areFieldNames(labels));
}

function hasIdCorner({ corner }: HeaderCandidate): boolean {
  return hasRole(corner, ['ticker', 'permanentId']);
}

function hasDateCorner({ corner }: HeaderCandidate): boolean {
  return hasRole(corner, ['date']);
}

function areLabelPairsUnique(first: HeaderCandidate, second: HeaderCandidate): boolean {
  return !hasDuplicates(first.filledLabels.map((label, i) => `${label}\n${second.filledLabels[i]}`));
}

function countDistinct(labels: string[]): number {
  return new Set(labels.filter(Boolean)).size;
}

function hasDuplicates(labels: string[]): boolean {
  return new Set(labels).size < labels.length;
}
