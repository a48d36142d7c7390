import { parquetMetadata, parquetRead, parquetSchema, type FileMetaData } from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { formatDateInZone } from '../cells/time-zone.ts';
import { checkByteLimit } from '../limits.ts';
import { readArrowTimeZones } from './arrow-schema.ts';
import { createDamagedFileError } from './bytes.ts';
import { createPeriodDecoder } from './pandas-period.ts';
import {
  convertTypedCell,
  type ProgressCallback,
  type SourceRow,
  type SourceTable,
  type TableLabels,
} from './table.ts';

type ValueDecoder = (value: unknown) => unknown;

const BATCH_CELLS = 50_000;
/** Writers also record UTC when they do not know the exchange's zone, so these are left to the date parser. */
const UTC_ZONE = /^((Etc\/)?(UTC|GMT)|Z|[+-]00:?00)$/i;

export function openParquetTable(
  bytes: Uint8Array<ArrayBuffer>,
  labels: TableLabels,
  onProgress: ProgressCallback,
): SourceTable {
  const buffer = bytes.length === bytes.buffer.byteLength ? bytes.buffer : new Uint8Array(bytes).buffer;
  const { metadata, names, decoders } = readMetadata(buffer, labels.file);
  const rowCount = Number(metadata.num_rows);
  checkByteLimit(8 * rowCount * names.length, labels.file);

  return {
    ...labels,
    countRows: async () => rowCount,
    async *readBatches() {
      yield [names];
      let rowStart = 0;
      for (const group of metadata.row_groups) {
        const groupRowCount = Number(group.num_rows);
        const columns = await readColumns(rowStart, rowStart + groupRowCount);
        const rowsPerBatch = Math.ceil(BATCH_CELLS / names.length);
        for (let start = 0; start < groupRowCount; start += rowsPerBatch) {
          const rows: SourceRow[] = [];
          for (let row = start; row < Math.min(start + rowsPerBatch, groupRowCount); row++)
            rows.push(columns.map((column) => convertTypedCell(column[row])));
          yield rows;
          onProgress((rowStart + start + rows.length) / rowCount);
        }
        rowStart += groupRowCount;
      }
    },
  };

  async function readColumns(rowStart: number, rowEnd: number): Promise<ArrayLike<unknown>[]> {
    const columns = new Map<string, ArrayLike<unknown>>();
    try {
      await parquetRead({
        file: buffer,
        metadata,
        compressors,
        rowStart,
        rowEnd,
        onChunk: ({ columnName, columnData, rowStart: chunkStart }) => {
          const earlier = chunkStart > rowStart ? columns.get(columnName) : undefined;
          columns.set(columnName, earlier ? Array.from(earlier).concat(Array.from(columnData)) : columnData);
        },
      });
      return names.map((name) => {
        const column = columns.get(name);
        if (column?.length !== rowEnd - rowStart)
          throw new RangeError(`Column ${name} has ${column?.length} rows; expected ${rowEnd - rowStart}.`);
        const decode = decoders.get(name);
        return decode ? Array.from(column, decode) : column;
      });
    } catch {
      throw createDamagedFileError(labels.file, 'Parquet');
    }
  }
}

function readMetadata(
  buffer: ArrayBuffer,
  file: string,
): { metadata: FileMetaData; names: string[]; decoders: Map<string, ValueDecoder> } {
  try {
    const metadata = parquetMetadata(buffer);
    const names = parquetSchema(metadata).children.map(({ element }) => element.name);
    return { metadata, names, decoders: createDateDecoders(metadata) };
  } catch {
    throw createDamagedFileError(file, 'Parquet');
  }
}

/** Parquet has no type for a time zone or a period. Arrow and pandas record them in their own metadata. */
function createDateDecoders({ key_value_metadata: entries }: FileMetaData): Map<string, ValueDecoder> {
  const getEntry = (name: string): string | undefined => entries?.find(({ key }) => key === name)?.value;
  const arrowSchema = getEntry('ARROW:schema');
  const zones = arrowSchema ? readArrowTimeZones(arrowSchema) : new Map<string, string>();
  const decoders = new Map<string, ValueDecoder>();
  for (const column of JSON.parse(getEntry('pandas') ?? '{}').columns ?? []) {
    if (column.metadata?.timezone) zones.set(column.field_name, column.metadata.timezone);
    const decodePeriod = createPeriodDecoder(String(column.numpy_type));
    if (decodePeriod)
      decoders.set(column.field_name, (value) =>
        typeof value === 'bigint' ? decodePeriod(Number(value)) : value,
      );
  }
  for (const [name, zone] of zones)
    if (!UTC_ZONE.test(zone)) decoders.set(name, createLocalDateDecoder(zone));
  return decoders;
}

function createLocalDateDecoder(zone: string): ValueDecoder {
  const datesByTimestamp = new Map<number, string>();
  return (value) => {
    if (!(value instanceof Date)) return value;
    if (!datesByTimestamp.has(+value)) datesByTimestamp.set(+value, formatDateInZone(+value, zone));
    return datesByTimestamp.get(+value);
  };
}
