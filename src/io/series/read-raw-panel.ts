/*
 * From tables to a raw panel. For each table:
 *   1. `detectLayout` finds its dates, assets and values from the head (its first rows);
 *   2. `detectDecimalMark` decides how its numbers are parsed;
 *   3. `readRows` streams its cells into the `RawPanelBuilder` that all the tables share.
 * `RawPanelBuilder.build` then resolves the date orders and sorts the dates, and `applyPriceAdjustments` applies
 * the columns beside the closes. value-kind.ts decides afterwards whether the values are prices or returns.
 */
import { sum } from 'd3-array';
import { Refusal, type Finding } from '../../common/finding.ts';
import { formatCountWithNoun, formatTruncatedList } from '../../common/format.ts';
import { createCellBuffer } from '../../linalg/cells.ts';
import type { ImportSettings } from '../../settings/import.ts';
import { detectDecimalMark } from '../cells/decimal-mark.ts';
import { NumberReader, type DecimalMark } from '../cells/number.ts';
import { detectLayout, isNoTableError } from '../layouts/detect-layout.ts';
import { selectSheets } from '../layouts/sheets.ts';
import type { TableLayout } from '../layouts/table-layout.ts';
import { isReturnRole } from '../layouts/vocabulary.ts';
import { checkCellLimit, MAX_CELL_COUNT } from '../limits.ts';
import type { ParseSummary } from '../loaded-market.ts';
import { createParseError, quoteCell } from '../parse-error.ts';
import {
  peekTable,
  SplitLines,
  type NumberColumns,
  type SourceRow,
  type SourceTable,
} from '../tables/table.ts';
import { describeTable } from './describe-table.ts';
import { dropTruncatedValue } from './malformed-rows.ts';
import { applyPriceAdjustments } from './price-adjustments.ts';
import { RawPanelBuilder, type RawPanel } from './raw-panel-builder.ts';
import { readRows } from './read-rows.ts';
import type { ValueKindHints } from './value-kind.ts';

export interface RawPanelResult {
  rawPanel: RawPanel;
  hints: ValueKindHints;
  reading: Omit<ParseSummary, 'values'>;
  findings: Finding[];
  /** Each asset's display name, by its identifier in the file. */
  namesByKey: Map<string, string>;
}

interface ParsedTable {
  file: string;
  layout: TableLayout;
  /** The rows above the data, one per line. */
  headerText: string;
}

/** A directory of files would otherwise repeat one finding thousands of times. */
const MAX_BUILDER_FINDING_COUNT = 5;

/** Reads every table into one raw panel, except those for which `shouldSkip` is true, such as a universe. */
export async function readRawPanel(
  files: AsyncIterable<SourceTable[]>,
  settings: ImportSettings,
  shouldSkip: (table: SourceTable, head: SourceRow[]) => boolean = () => false,
): Promise<RawPanelResult> {
  const builder = new RawPanelBuilder(settings);
  const cellBuffers = createCellBuffer();
  const parsedTables: ParsedTable[] = [];
  const noTableErrors: Refusal[] = [];
  let summary: Omit<ParseSummary, 'values' | 'tables' | 'dateOrder'> | undefined;
  let defaultMark: DecimalMark | undefined;
  let hasPercentSigns = false;

  for await (const sheets of files) {
    for (const table of await selectSheets(sheets, settings)) {
      const { head, batches: rowBatches } = await peekTable(table);
      if (shouldSkip(table, head)) continue;
      const layout =
        findReusableLayout(parsedTables.at(-1), head) ??
        (await detectLayout(table, head, settings).catch((error: unknown) => {
          if (!isNoTableError(error)) throw error;
          noTableErrors.push(error);
        }));
      if (!layout) continue;
      const parsedTable = { file: table.file, layout, headerText: getHeaderText(head, layout) };
      parsedTables.push(parsedTable);
      assertSameValueKind(parsedTables[0], parsedTable);
      await assertTableSize(table, layout);

      const columns = layout.blocks.flatMap(({ values }) => values.map(({ column }) => column));
      const sample = { head, firstRow: layout.firstRow, columns, fallbackColumns: layout.numericColumns };
      const { mark, isCertain } =
        settings.decimal === 'auto'
          ? await detectDecimalMark(table, sample, defaultMark)
          : { mark: settings.decimal, isCertain: true };
      if (isCertain) defaultMark = mark;
      const numberReader = new NumberReader(mark);
      const batches =
        table.readKernelBatches?.(new SplitLines(getNumberColumns(layout, mark), cellBuffers)) ?? rowBatches;
      const rows = await dropTruncatedValue(table, { head, batches }, layout, builder.errorPolicy);
      await readRows(table, rows, layout, numberReader, builder);
      hasPercentSigns ||= numberReader.hasPercentSigns;
      summary ??= { ...describeTable(table, sheets, head, layout), decimal: mark };
    }
  }
  if (!summary) {
    const message = 'None of the files contains a table of closes or returns.';
    const remedy = 'Provide a CSV, TSV, xlsx or Parquet file, or a directory or zip of them.';
    throw noTableErrors[0] ?? new Refusal({ code: 'no-table', message, remedy });
  }

  const [{ file, layout, headerText }] = parsedTables;
  const { rawPanel, dateOrders, namesByKey, adjustmentColumns } = builder.build(file);
  const mayBePrices = settings.values === 'auto' || settings.values === 'prices';
  const adjustment = applyPriceAdjustments(
    rawPanel,
    adjustmentColumns,
    mayBePrices ? settings.adjustmentColumns : 'ignore',
  );
  const skippedFiles = noTableErrors.map(({ finding }) => finding.place?.file ?? '');
  const titles = headerText.split('\n', Math.min(layout.firstRow, ...layout.headerRowIndexes));
  const titleText = [file.split('/').at(-1), ...titles, layout.field?.name ?? layout.labels.slice(0, 3)].join(
    ' ',
  );
  return {
    rawPanel,
    namesByKey,
    hints: { file, role: layout.field?.role, hasPercentSigns, titleText },
    reading: {
      ...summary,
      tables: parsedTables.length,
      dateOrder: dateOrders[0],
      ...(dateOrders.length > 1 && { dateOrders }),
      ...(adjustmentColumns.length > 0 && { adjustments: adjustment.appliedLabels }),
    },
    findings: [
      ...collectTableFindings(parsedTables, skippedFiles, adjustment.dividendLabels),
      ...adjustment.findings,
      ...builder.findings.slice(0, MAX_BUILDER_FINDING_COUNT),
      ...builder.errorPolicy.getFindings(),
    ],
  };
}

/** A directory can hold thousands of files with the same header, whose layout is then detected only once. */
function findReusableLayout(previous: ParsedTable | undefined, head: SourceRow[]): TableLayout | undefined {
  if (!previous || head.length <= 2) return undefined;
  const { layout, headerText } = previous;
  const isReusable = layout.field && layout.fieldNameColumn === undefined && layout.firstRow === 1;
  return isReusable && getHeaderText(head, layout) === headerText ? layout : undefined;
}

function getHeaderText(head: SourceRow[], { firstRow }: TableLayout): string {
  const lines = head.slice(0, firstRow).map((row) => row.join('\t').replaceAll('\n', ' '));
  return lines.join('\n');
}

function getNumberColumns({ columnCount, numericColumns }: TableLayout, mark: DecimalMark): NumberColumns {
  const holdsNumbers = new Uint8Array(columnCount);
  for (const column of numericColumns) holdsNumbers[column] = 1;
  return { isNumeric: holdsNumbers, mark };
}

/** Fails early: counting lines is fast, whereas parsing up to the cell limit takes many seconds. */
async function assertTableSize(table: SourceTable, { blocks, firstRow }: TableLayout): Promise<void> {
  const valuesPerRow = sum(blocks, ({ values }) => values.length);
  const rowCount = await table.countRows?.(MAX_CELL_COUNT / valuesPerRow + firstRow + 1);
  if (rowCount) checkCellLimit((rowCount - firstRow) * valuesPerRow, table.file);
}

function assertSameValueKind(first: ParsedTable, current: ParsedTable): void {
  const [expected, actual] = [first.layout.field, current.layout.field];
  if (!expected?.role || !actual?.role || isReturnRole(expected.role) === isReturnRole(actual.role)) return;
  const cause = `the value column is ${quoteCell(actual.name)}, but in ${first.file} it is ${quoteCell(expected.name)}.`;
  throw createParseError({ file: current.file }, 'mixed-values', cause, {
    remedy: 'Provide either closes in every file or returns in every file.',
  });
}

function collectTableFindings(
  tables: ParsedTable[],
  skippedFiles: string[],
  dividendLabels: string[],
): Finding[] {
  const findings: Finding[] = [];
  const unadjusted = tables.filter(
    ({ layout: { field, labels } }) =>
      ['close', 'quote'].includes(field?.role ?? '') &&
      !dividendLabels.some((label) => labels.includes(label)),
  );
  if (unadjusted.length > 0) {
    const files = unadjusted.map(({ file }) => file);
    const scope = files.length === tables.length ? '' : ` in ${formatTruncatedList(files, String, 3)}`;
    findings.push({
      code: 'unadjusted-closes',
      severity: 'warning',
      message: `The header${scope} says ${quoteCell(unadjusted[0].layout.field?.name ?? '')}, not an adjusted close. Unless the source adjusts that column, dividends are left out and returns are too low.`,
      remedy: 'Use adjusted closes or total returns if you can get them.',
      place: { file: files[0] },
    });
  }
  const ignoredLabels = tables.flatMap(({ layout }) => layout.ignoredLabels);
  if (ignoredLabels.length > 0) {
    const message = `Skipped ${formatCountWithNoun(ignoredLabels.length, 'column')} with text instead of numbers: ${formatTruncatedList(ignoredLabels, quoteCell)}.`;
    findings.push({ code: 'text-columns', severity: 'warning', message });
  }
  if (skippedFiles.length > 0) {
    const message = `Skipped ${formatCountWithNoun(skippedFiles.length, 'file')} with no table of dates and numbers: ${formatTruncatedList(skippedFiles)}.`;
    findings.push({ code: 'skipped-files', severity: 'warning', message, place: { file: skippedFiles[0] } });
  }
  return findings;
}
