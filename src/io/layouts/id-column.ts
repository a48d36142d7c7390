import { greatest } from 'd3-array';
import { formatTruncatedList } from '../../common/format.ts';
import type { ImportSettings } from '../../settings/import.ts';
import { createChoiceFixes, createParseError, quoteCell } from '../parse-error.ts';
import { getCellText, readRowsFrom, type SourceRow, type SourceTable } from '../tables/table.ts';
import { getColumnTexts, getDateCell, type ColumnInfo } from './columns.ts';
import type { DataRegion } from './data-region.ts';
import { areFieldNames, findLabelIndex } from './field.ts';
import type { AssetIdColumns } from './table-layout.ts';
import { findBestLabelIndex, getLabelRole, hasRole, IDENTIFIER_ROLES } from './vocabulary.ts';

/** In a wider table the columns are assets, one of which may be named ID or CODE. */
const MAX_LONG_COLUMN_COUNT = 200;

/** Finds the columns that name each row's asset. Returns undefined unless the layout is `long`. */
export async function findAssetIdColumns(
  table: SourceTable,
  region: DataRegion,
  infos: ColumnInfo[],
  { layout, idColumn }: ImportSettings,
): Promise<AssetIdColumns | undefined> {
  if (layout !== 'auto' && layout !== 'long') return undefined;
  const labels = infos.map(({ label }) => label);
  let id: ColumnInfo | undefined;
  if (idColumn === undefined) id = await detectIdColumn(table, region, infos);
  else id = infos[findLabelIndex(labels, idColumn)];
  if (!id && idColumn === undefined && layout === 'auto') return undefined;
  if (!id) throw createIdColumnError(labels, idColumn, table.file);

  const { dateColumns, dataRows } = region;
  const isOftenBlank = (column: number): boolean =>
    getColumnTexts(dataRows, column).filter((text) => text === '').length >= 0.4 * dataRows.length;
  const fillDown = isOftenBlank(id.column) || isOftenBlank(dateColumns[0]);
  if (getLabelRole(id.label) !== 'permanentId') return { columns: [id.column], fillDown };
  // A permanent identifier is qualified by its issue, and displayed as its ticker unless `idColumn` is set.
  const issue = infos[findBestLabelIndex(labels, ['issue'])];
  const tickerColumn =
    idColumn === undefined ? infos[findBestLabelIndex(labels, ['ticker'])]?.column : undefined;
  return { columns: issue ? [id.column, issue.column] : [id.column], tickerColumn, fillDown };
}

/** Detects the identifier by its label or, failing that, as the column that best separates rows with equal dates. */
async function detectIdColumn(
  table: SourceTable,
  region: DataRegion,
  infos: ColumnInfo[],
): Promise<ColumnInfo | undefined> {
  if (infos.length > MAX_LONG_COLUMN_COUNT) return undefined;
  const { datedRows, dateColumns } = region;
  const countDates = (rows: SourceRow[]): number =>
    new Set(rows.map((row) => getDateCell(row, dateColumns))).size;
  const hasRepeatedDates = (rows: SourceRow[]): boolean => countDates(rows) < 0.75 * rows.length;
  const repeatsInHead = hasRepeatedDates(datedRows);
  const hasFewValues = ({ column }: ColumnInfo): boolean =>
    new Set(getColumnTexts(datedRows, column)).size <= Math.ceil(datedRows.length / 4);
  const isBesideFields = (id: ColumnInfo): boolean => {
    const others = infos.filter((info) => info !== id && info.kind === 'number');
    return others.length === 1 || areFieldNames(others.map(({ label }) => label));
  };
  const candidates = infos.filter((info) => canHoldIdentifiers(datedRows, info));

  const known = candidates
    .filter(({ label }) => hasRole(label, IDENTIFIER_ROLES))
    .filter((info) => info.kind === 'text' || repeatsInHead || (hasFewValues(info) && isBesideFields(info)));
  const knownLabels = known.map(({ label }) => label);
  if (known.length > 0) return known[findBestLabelIndex(knownLabels, IDENTIFIER_ROLES)];

  const unknown = candidates.filter(
    (info) =>
      (!getLabelRole(info.label) || hasRole(info.label, IDENTIFIER_ROLES)) &&
      (repeatsInHead || hasFewValues(info)),
  );
  if (unknown.length === 0) return undefined;
  // In a file sorted by asset, the first asset may fill the whole head.
  const rows = repeatsInHead ? datedRows : [...datedRows, ...(await readRowsWithHeadDates(table, region))];
  const scoreColumn = ({ column, kind, label }: ColumnInfo): number =>
    new Set(rows.map((row) => `${getDateCell(row, dateColumns)}\n${getCellText(row[column])}`)).size +
    (kind === 'number' ? 0 : 0.5) +
    (getLabelRole(label) ? 0.25 : 0);
  const best = greatest(unknown, scoreColumn);
  return best && hasRepeatedDates(rows) && scoreColumn(best) > 1.2 * countDates(rows) ? best : undefined;
}

function canHoldIdentifiers(rows: SourceRow[], { column, kind }: ColumnInfo): boolean {
  const texts = getColumnTexts(rows, column).filter(Boolean);
  return texts.length > 0 && (kind !== 'number' || !texts.some((text) => /^-\d|\d[.,]\d*[1-9]/.test(text)));
}

/** Reads past the head for rows that repeat one of its dates. */
async function readRowsWithHeadDates(table: SourceTable, region: DataRegion): Promise<SourceRow[]> {
  const { datedRows, dateColumns, headRowCount } = region;
  const dates = new Set(datedRows.map((row) => getDateCell(row, dateColumns)));
  const matches: SourceRow[] = [];
  for await (const rows of readRowsFrom(table, headRowCount)) {
    for (const row of rows) if (dates.has(getDateCell(row, dateColumns))) matches.push(row);
    if (matches.length >= datedRows.length) break;
  }
  return matches;
}

function createIdColumnError(labels: string[], name: string | undefined, file: string): Error {
  const problem =
    name === undefined ? 'is recognised as a security identifier' : `is named ${quoteCell(name)}`;
  const cause = `no column ${problem}. The columns are ${formatTruncatedList(labels, quoteCell, 12)}.`;
  return createParseError({ file }, 'unknown-id-column', cause, {
    remedy: 'Choose the identifier column.',
    offers: createChoiceFixes('idColumn', labels),
  });
}
