// Parses a table of dated weights with the panel's reader, which detects the layout, dates and numbers.

import { Refusal } from '../../common/finding.ts';
import { formatTruncatedList } from '../../common/format.ts';
import type { DatedWeightsSettings } from '../../settings/dated-weights.ts';
import { importSettings, type ImportSettings } from '../../settings/import.ts';
import { parseName } from '../cells/name.ts';
import { detectDateFormat } from '../layouts/columns.ts';
import { detectLayout, isNoTableError } from '../layouts/detect-layout.ts';
import { selectSheets } from '../layouts/sheets.ts';
import type { TableLayout } from '../layouts/table-layout.ts';
import { hasRole, IDENTIFIER_ROLES } from '../layouts/vocabulary.ts';
import type { Source } from '../loaded-market.ts';
import { createParseError, quoteCell } from '../parse-error.ts';
import { readRawPanel, type RawPanelResult } from '../series/read-raw-panel.ts';
import { openFiles } from '../tables/open.ts';
import { getCellText, peekTable, type SourceRow, type SourceTable } from '../tables/table.ts';
import {
  isAmountHeading,
  isCountHeading,
  isOwnerHeading,
  isWeightHeading,
  selectWeightColumn,
} from './weight-column.ts';

/** For each of the reader's settings, the one that replaces it for the weights file. */
const SETTING_KEYS: Record<string, keyof DatedWeightsSettings> = {
  dateOrder: 'weightsDateOrder',
  decimal: 'weightsDecimal',
  encoding: 'weightsEncoding',
  sheet: 'weightsSheet',
  valueColumn: 'weightsColumn',
};
/** #N/A is not among them: a lookup gives it for a security that is not held. */
const ERROR_CELL = /^(#(?!n[/.]?[avd]\b)|[+-]?inf(inity)?$)/i;
const LAYOUT_REMEDY =
  'Provide a date, a security and a weight on each row, or a date on each row and a column for each security.';

export async function parseWeightsTable(
  source: Source,
  settings: DatedWeightsSettings,
  isAsset: (name: string) => boolean,
): Promise<RawPanelResult> {
  const entries = Object.entries(SETTING_KEYS).map(([key, weightsKey]) => [key, settings[weightsKey]]);
  const readerSettings = importSettings.parse({
    ...Object.fromEntries(entries),
    adjustmentColumns: 'ignore',
  });
  try {
    const openTables = (): ReturnType<typeof openFiles> => openFiles([source], readerSettings.encoding);
    const { value: sheets } = await openTables().next();
    const [table] = sheets ? await selectSheets(sheets, readerSettings) : [];
    const head = table ? (await peekTable(table)).head : [];
    const layoutSettings = selectLayout(source.name, head, readerSettings, isAsset);
    const tableSettings = { ...readerSettings, ...layoutSettings };
    if (table) await validateCells(table, await detectLayout(table, head, tableSettings));
    const parsed = await readRawPanel(openTables(), tableSettings);
    if (!layoutSettings.valueColumn) assertWeightColumn(source.name, parsed);
    return parsed;
  } catch (error) {
    throw error instanceof Refusal ? convertReaderError(error) : error;
  }
}

/** The reader's own detection prefers closes, so the header decides wherever it names assets or weights. */
function selectLayout(
  file: string,
  head: SourceRow[],
  { valueColumn }: ImportSettings,
  isAsset: (name: string) => boolean,
): Partial<ImportSettings> {
  const isDated = (row: SourceRow): boolean =>
    row.some((cell) => !isAsset(parseName(cell)) && detectDateFormat(cell) !== undefined);
  const headerRows = head.filter((row) => row.filter((cell) => cell !== '').length > 1);
  const headings = headerRows
    .slice(0, Math.max(headerRows.findIndex(isDated), 0))
    .map((row) => row.map(parseName));
  const listWeightColumns = (row: string[]): { index: number; heading: string }[] =>
    row.flatMap((heading, index) =>
      !isAsset(heading) && (isWeightHeading(heading) || isAmountHeading(heading) || isOwnerHeading(heading))
        ? { index, heading }
        : [],
    );
  const hasIdentifier = (row: string[]): boolean =>
    row.some((heading) => !isAsset(heading) && hasRole(heading, IDENTIFIER_ROLES));
  const isWide = headings.some((row) => row.filter(isAsset).length > (hasIdentifier(row) ? 1 : 0));
  if (isWide) return { layout: 'wide', valueColumn: undefined };
  if (valueColumn !== undefined) return { valueColumn };
  const columns = headings.map(listWeightColumns).findLast(({ length }) => length > 0);
  return columns ? { valueColumn: selectWeightColumn(file, columns).heading } : {};
}

/** Rejects what the reader skips as a missing close, since a missing weight is a sale. */
async function validateCells(table: SourceTable, layout: TableLayout): Promise<void> {
  const { file } = table;
  if (layout.kind === 'single')
    throw createParseError({ file }, 'no-table', 'no column or heading names a security.', {});
  let rowIndex = 0;
  for await (const rows of table.readBatches())
    for (const row of rows) {
      for (const { dateColumns, values } of layout.blocks) {
        // A first row whose weight is not a number is taken for a header.
        const isSkippedData =
          rowIndex < layout.firstRow &&
          dateColumns.length > 0 &&
          detectDateFormat(row[dateColumns[0]]) === 'text';
        for (const { column } of values) {
          const text = getCellText(row[column]);
          if (isSkippedData ? text === '' : rowIndex < layout.firstRow || !ERROR_CELL.test(text)) continue;
          const location = { file, row: rowIndex + 1, column: column + 1 };
          throw createParseError(location, 'bad-cell', `${quoteCell(text)} is not a number.`, {
            remedy: 'Correct it in the file.',
          });
        }
      }
      rowIndex++;
    }
}

/** No heading named the weights, so the reader's choice stands only if it had no other and is not a count. */
function assertWeightColumn(file: string, { reading: { fields, valueColumn } }: RawPanelResult): void {
  if (valueColumn === undefined || (fields.length <= 1 && !isCountHeading(valueColumn))) return;
  const cause = `no column is headed as weights or amounts. The columns of numbers are ${formatTruncatedList(fields, quoteCell, 12)}.`;
  throw createParseError({ file }, 'unknown-weights-column', cause, {
    remedy: 'Provide weights or market values, under the heading "weight".',
  });
}

/** Drops the offers that would skip a cell: a missing weight is a sale. */
function convertReaderError(error: Refusal): Refusal {
  const { finding } = error;
  const offers = (finding.offers ?? []).flatMap(({ label, settings }) => {
    const entries = Object.entries(settings).map(([key, value]) => [
      key === 'weightsColumn' ? key : SETTING_KEYS[key],
      value,
    ]);
    return entries.every(([key]) => key) ? { label, settings: Object.fromEntries(entries) } : [];
  });
  const lacksOffers = offers.length === 0 && finding.offers !== undefined;
  const remedy = isNoTableError(error)
    ? LAYOUT_REMEDY
    : lacksOffers
      ? 'Correct it in the file.'
      : finding.remedy;
  return new Refusal({ ...finding, remedy, offers: offers.length > 0 ? offers : undefined });
}
