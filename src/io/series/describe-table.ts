import { range } from 'd3-array';
import type { TableLayout } from '../layouts/table-layout.ts';
import type { ColumnRole, ParseSummary, TablePreview } from '../loaded-market.ts';
import { getCellText, isBlankRow, type SourceRow, type SourceTable } from '../tables/table.ts';

const PREVIEW_LIMITS = { titleRows: 4, dataRows: 6, columns: 14, cellLength: 90 };
const MAX_OPTION_COUNT = 100;

/** Summarises for the user how the table was parsed, and which other columns and sheets could be selected. */
export function describeTable(
  { file, sheet }: SourceTable,
  sheets: SourceTable[],
  head: SourceRow[],
  layout: TableLayout,
): Omit<ParseSummary, 'values' | 'tables' | 'dateOrder' | 'decimal'> {
  const { kind, field, assetId, labels } = layout;
  const [{ dateColumns, values }] = layout.blocks;
  const assetNames =
    kind === 'wide' ? values.slice(0, MAX_OPTION_COUNT).flatMap(({ label }) => label ?? []) : [];
  const columnLabels = labels.slice(0, kind === 'across' ? values[0].column : MAX_OPTION_COUNT);
  return {
    file,
    layout: kind,
    valueColumn: field?.name,
    idColumn: (assetId && labels[assetId.columns[0]]) || undefined,
    dateColumn: labels[dateColumns[0]] || undefined,
    sheet,
    fields: field?.availableNames ?? [...new Set(assetNames)],
    columns: [...new Set(columnLabels)].filter(Boolean),
    sheets: sheets.flatMap((table) => table.sheet ?? []),
    preview: buildPreview(head, layout),
  };
}

function buildPreview(head: SourceRow[], layout: TableLayout): TablePreview {
  const { firstRow, headerRowIndexes, columnCount, blocks, assetId } = layout;
  const start = Math.max(Math.min(firstRow, ...headerRowIndexes) - PREVIEW_LIMITS.titleRows, 0);
  const end = Math.min(firstRow + PREVIEW_LIMITS.dataRows, head.findLastIndex((row) => !isBlankRow(row)) + 1);
  const usedColumns = blocks.flatMap(({ dateColumns, values }) => [...dateColumns, values[0].column]);
  const leadingColumns = range(Math.min(columnCount, PREVIEW_LIMITS.columns));
  const byPriority = new Set([...usedColumns.slice(0, 4), ...(assetId?.columns ?? []), ...leadingColumns]);
  const columns = [...byPriority].slice(0, PREVIEW_LIMITS.columns).sort((a, b) => a - b);
  return {
    columns: columns.map((column) => ({ number: column + 1, role: getColumnRole(layout, column) })),
    rows: range(start, end).map((rowIndex) => {
      const row = head[rowIndex];
      const role = rowIndex >= firstRow ? 'data' : headerRowIndexes.includes(rowIndex) ? 'header' : 'skipped';
      // R's header has no cell above the row names.
      const shift = role === 'header' && row.length === columnCount - 1 ? 1 : 0;
      const cells = columns.map((column) =>
        getCellText(row[column - shift]).slice(0, PREVIEW_LIMITS.cellLength),
      );
      return { number: rowIndex + 1, role, cells };
    }),
  };
}

function getColumnRole({ blocks, assetId }: TableLayout, column: number): ColumnRole {
  if (blocks.some(({ dateColumns }) => dateColumns.includes(column))) return 'date';
  if (assetId?.columns.includes(column) || assetId?.tickerColumn === column) return 'identifier';
  return blocks.some(({ values }) => values.some((value) => value.column === column)) ? 'value' : 'unused';
}
