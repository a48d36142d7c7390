import { getCellText, type SourceCell } from '../tables/table.ts';

const ALPHANUMERIC = /^[a-z\d]*$/i;

/** An asset or column name, without the escapes that stop a spreadsheet from parsing it as a number or formula. */
export function parseName(cell: SourceCell | undefined): string {
  const text = getCellText(cell);
  if (ALPHANUMERIC.test(text)) return text;
  return text
    .normalize()
    .replace(/^="(.*)"$/, '$1')
    .replace(/^'(?=[=+\-@\d])/, '')
    .replace(/\s*\n\s*/g, ' ');
}

/** Copies a cell for long-term storage: a sliced string would retain the whole chunk that it was split from. */
export function cloneCell<T extends SourceCell>(cell: T): T {
  return typeof cell === 'string' ? ([...cell].join('') as T) : cell;
}

/** Lower case, without accents, spaces or punctuation: for comparing labels. */
export function normalizeLabel(text: string): string {
  if (ALPHANUMERIC.test(text)) return text.toLowerCase();
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
}
