import { max } from 'd3-array';
import { Refusal } from '../../common/finding.ts';
import type { ImportSettings } from '../../settings/import.ts';
import { checkColumnLimit } from '../limits.ts';
import { createParseError, quoteCell } from '../parse-error.ts';
import { getCellText, isBlankRow, readRowsFrom, type SourceRow, type SourceTable } from '../tables/table.ts';
import { detectDatesInColumns } from './dates-in-columns.ts';
import { detectDatesInRows } from './dates-in-rows.ts';
import { MAX_FIELD_COUNT, selectField } from './field.ts';
import type { TableLayout } from './table-layout.ts';

/** Detects the layout from `head`, the table's first rows. Throws if there is none or it is ambiguous. */
export async function detectLayout(
  table: SourceTable,
  head: SourceRow[],
  settings: ImportSettings,
): Promise<TableLayout> {
  checkColumnLimit(max(head, ({ length }) => length) ?? 0, table.file);
  let layout = ['auto', 'across'].includes(settings.layout)
    ? detectDatesInColumns(head, settings)
    : undefined;
  if (settings.layout !== 'across') layout ??= await detectDatesInRows(table, head, settings);
  if (!layout) throw createNoTableError(table.file, head, settings);
  if (layout.fieldNameColumn === undefined) return layout;

  // Stacked fields need a scan of the whole column, because the head may not contain every field.
  const names = new Set<string>();
  for await (const rows of readRowsFrom(table, layout.firstRow)) {
    for (const row of rows)
      if (names.size < MAX_FIELD_COUNT) names.add(getCellText(row[layout.fieldNameColumn]));
  }
  return { ...layout, field: selectField([...names], settings, table.file) };
}

export function isNoTableError(error: unknown): error is Refusal {
  return error instanceof Refusal && ['no-table', 'empty-file'].includes(error.finding.code);
}

function createNoTableError(file: string, head: SourceRow[], { layout }: ImportSettings): Refusal {
  const rows = head.filter((row) => !isBlankRow(row));
  if (rows.length === 0) {
    const remedy = 'Check that it was saved or downloaded completely.';
    return createParseError({ file }, 'empty-file', 'the file is empty.', { remedy });
  }
  const example = quoteCell(rows[rows.length >> 1].slice(0, 4).join(', '));
  const cause =
    rows.length === 1
      ? `the file has only one line (${example}); expected at least one data row.`
      : `found no ${layout === 'across' ? 'row' : 'column'} of dates with numbers beside it. Example line: ${example}.`;
  return createParseError({ file }, 'no-table', cause, {
    remedy: 'Provide dates such as 2024-01-31 in one column, and the closes or returns beside them.',
  });
}
