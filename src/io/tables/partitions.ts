// Hive partitioning, as Spark, DuckDB and Arrow write it: a column's value is in the path, as in ticker=AAA/0.parquet,
// and not in the file.

import { normalizeLabel } from '../cells/name.ts';
import { getLabelRole, IDENTIFIER_ROLES, type LabelRole } from '../layouts/vocabulary.ts';
import { listPartitions, type Partition } from './file-names.ts';
import { getCellText, type SourceRow, type SourceTable } from './table.ts';

const CALENDAR_ROLES: LabelRole[] = ['year', 'month', 'day'];
const ISO_DATE = /^\d{4}-\d\d-\d\d/;
/** The names that writers give to the files of a partition. Any other name may be an asset's. */
const GENERATED_FILE_NAME = /\/(part|data|chunk|\d+(_\d+)?\.|[\da-f]{8}-?[\da-f]{4})[^/]*$/;

/** Appends the partition keys in `table.file` to the table as columns. */
export async function addPartitionColumns(table: SourceTable): Promise<SourceTable> {
  const partitions = listPartitions(table.file);
  if (partitions.length === 0) return table;
  const [header, firstRow] = await readFirstRows(table, 2);
  // A table with a title above its header was not written by a partitioning tool.
  if (!firstRow || header.length !== firstRow.length) return table;
  const columns = selectColumns(partitions, header.map(getCellText), GENERATED_FILE_NAME.test(table.file));
  if (columns.length === 0) return table;
  const [keys, values] = [columns.map(({ key }) => key), columns.map(({ value }) => value)];
  const { file, name, delimiter, countRows } = table;
  return {
    file,
    name,
    delimiter,
    countRows,
    async *readBatches() {
      let rowCount = 0;
      for await (const rows of table.readBatches())
        yield rows.map((row) =>
          row.every((cell) => cell === '') ? row : row.concat(rowCount++ ? values : keys),
        );
    },
  };
}

/** Omits keys that the table already has, and keys such as `year` that a wide table would take for an asset. */
function selectColumns(partitions: Partition[], header: string[], hasGeneratedName: boolean): Partition[] {
  const labels = new Set(header.map(normalizeLabel));
  const roles = header.map(getLabelRole);
  const hasDate = roles.includes('date');
  const isWide = roles.filter((role) => role === undefined).length > header.length / 2;
  const hasDayKey = partitions.some(({ key }) => getLabelRole(key) === 'day');
  return partitions.filter(({ key, value }) => {
    const role = getLabelRole(key);
    if (labels.has(normalizeLabel(key))) return false;
    if (role === 'date' || ISO_DATE.test(value)) return !hasDate && (hasGeneratedName || !isWide);
    if (role && CALENDAR_ROLES.includes(role)) return !hasDate && (hasDayKey || !isWide);
    if (role && IDENTIFIER_ROLES.includes(role)) return true;
    return hasGeneratedName && !isWide;
  });
}

async function readFirstRows(table: SourceTable, count: number): Promise<SourceRow[]> {
  const rows: SourceRow[] = [];
  for await (const batch of table.readBatches()) {
    rows.push(...batch.slice(0, count));
    if (rows.length >= count) break;
  }
  return rows;
}
