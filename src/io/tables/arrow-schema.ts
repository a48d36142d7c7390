// Parquet stores a timestamp's instant but not its time zone. Arrow-based writers (polars, pyarrow, R's arrow) keep
// the zone in a copy of their own schema: a FlatBuffers message, of which only the fields below are read.

/** Field indexes in Arrow's Message.fbs and Schema.fbs. */
const MESSAGE_HEADER = 2;
const SCHEMA_FIELDS = 1;
const FIELD = { name: 0, typeTag: 2, type: 3 };
const TIMESTAMP_TIMEZONE = 1;
const TIMESTAMP_TYPE_TAG = 10;
/** Precedes the message's length since Arrow 0.15. */
const CONTINUATION_MARKER = -1;

/** The time zone of each timestamp column that has one, by name. Throws if `base64Schema` is malformed. */
export function readArrowTimeZones(base64Schema: string): Map<string, string> {
  const { buffer } = Uint8Array.fromBase64(base64Schema);
  const view = new DataView(buffer);
  const dereference = (position: number): number => position + view.getUint32(position, true);
  /** The position of a table's field; undefined if it is absent. */
  const findField = (table: number | undefined, index: number): number | undefined => {
    if (table === undefined) return undefined;
    const vtable = table - view.getInt32(table, true);
    const entry = 4 + 2 * index;
    const offset = entry < view.getUint16(vtable, true) ? view.getUint16(vtable + entry, true) : 0;
    return offset === 0 ? undefined : table + offset;
  };
  const findChild = (table: number | undefined, index: number): number | undefined => {
    const position = findField(table, index);
    return position && dereference(position);
  };
  const readString = (position: number | undefined): string =>
    position
      ? new TextDecoder().decode(new Uint8Array(buffer, position + 4, view.getUint32(position, true)))
      : '';

  const message = dereference(view.getInt32(0, true) === CONTINUATION_MARKER ? 8 : 4);
  const fields = findChild(findChild(message, MESSAGE_HEADER), SCHEMA_FIELDS);
  const zones = new Map<string, string>();
  for (let i = 0; fields && i < view.getUint32(fields, true); i++) {
    const field = dereference(fields + 4 + 4 * i);
    const typeTag = findField(field, FIELD.typeTag);
    if (!typeTag || view.getUint8(typeTag) !== TIMESTAMP_TYPE_TAG) continue;
    const zone = readString(findChild(findChild(field, FIELD.type), TIMESTAMP_TIMEZONE));
    if (zone) zones.set(readString(findChild(field, FIELD.name)), zone);
  }
  return zones;
}
