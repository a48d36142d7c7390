import { Refusal, type SourceLocation, type SuggestedFix } from '../common/finding.ts';
import type { ImportInput } from '../settings/import.ts';

export interface ImportFix extends SuggestedFix {
  settings: ImportInput;
}

const MAX_FIX_COUNT = 12;
const MAX_QUOTE_LENGTH = 40;

/** An error whose message starts with its location. Each of `offers` is a settings change that resolves it. */
export function createParseError(
  location: SourceLocation & { file: string },
  code: string,
  cause: string,
  { remedy, offers }: { remedy?: string; offers?: ImportFix[] },
): Refusal {
  const message = `${formatSourceLocation(location)}: ${cause}`;
  return new Refusal({ code, message, remedy, offers, place: location });
}

export function formatSourceLocation({ file, row, column }: SourceLocation): string {
  return [file, row && `row ${row}`, column && `column ${column}`].filter(Boolean).join(', ');
}

/** One suggested fix per distinct name, which assigns that name to `setting`. */
export function createChoiceFixes(
  setting: keyof ImportInput,
  names: string[],
  extraSettings: ImportInput = {},
): ImportFix[] {
  return [...new Set(names)]
    .filter((name) => name !== '')
    .slice(0, MAX_FIX_COUNT)
    .map((name) => ({ label: `Use ${quoteCell(name)}`, settings: { ...extraSettings, [setting]: name } }));
}

export function quoteCell(cell: string | number): string {
  const text = String(cell).trim();
  return `"${text.length > MAX_QUOTE_LENGTH ? `${text.slice(0, MAX_QUOTE_LENGTH)}…` : text}"`;
}
