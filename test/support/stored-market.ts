import { readFileSync } from 'node:fs';
import { getFixturePath } from './cli.ts';

/** An IndexedDB record of format `version`, with its values as a Float64Array instead of a Blob. */
export function loadStoredRecord(version) {
  const record = JSON.parse(readFileSync(getFixturePath(`stored-market-v${version}.json`), 'utf8'));
  return { ...record, values: Float64Array.from(record.values, (value) => value ?? NaN) };
}
