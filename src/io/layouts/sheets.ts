import { formatTruncatedList } from '../../common/format.ts';
import type { ImportSettings } from '../../settings/import.ts';
import { createChoiceFixes, createParseError, quoteCell } from '../parse-error.ts';
import { peekTable, type SourceTable } from '../tables/table.ts';
import { detectLayout, isNoTableError } from './detect-layout.ts';
import { areFieldNames, findLabel } from './field.ts';
import { findBestLabelIndex, VALUE_ROLES } from './vocabulary.ts';

const ALL_SHEETS = '*';
const READ_ALL_FIX = { label: 'Read them all as one panel', settings: { sheet: ALL_SHEETS } };

/** Selects the sheets to read: `settings.sheet`, the only one with data, or all if each holds one asset. */
export async function selectSheets(sheets: SourceTable[], settings: ImportSettings): Promise<SourceTable[]> {
  if (sheets.length < 2) return sheets;
  const file = sheets[0].file.replace(/ \(sheet .*\)$/, '');
  const getNames = (tables: SourceTable[]): string[] => tables.map(({ sheet }) => sheet ?? '');
  const createError = (cause: string, names: string[]): Error =>
    createParseError({ file }, 'which-sheet', `${cause} ${formatTruncatedList(names, quoteCell, 12)}.`, {
      remedy: 'Choose a sheet.',
      offers: [...createChoiceFixes('sheet', names), READ_ALL_FIX],
    });
  if (settings.sheet !== undefined && settings.sheet !== ALL_SHEETS) {
    const name = findLabel(getNames(sheets), settings.sheet);
    if (name !== undefined) return sheets.filter(({ sheet }) => sheet === name);
    throw createError(`no sheet is named ${quoteCell(settings.sheet)}. The sheets are`, getNames(sheets));
  }

  const kinds = await Promise.all(sheets.map((sheet) => classifySheet(sheet, settings)));
  const dataSheets = sheets.filter((_, i) => kinds[i] !== 'none');
  if (dataSheets.length <= 1) return [dataSheets[0] ?? sheets[0]];
  if (settings.sheet !== ALL_SHEETS) {
    const names = getNames(dataSheets);
    const bestIndex = findBestLabelIndex(names, VALUE_ROLES);
    if (areFieldNames(names) && bestIndex >= 0) return [dataSheets[bestIndex]];
    if (kinds.includes('panel')) throw createError('several sheets hold data:', names);
  }
  return dataSheets.map((table) => ({ ...table, name: table.sheet ?? table.name }));
}

async function classifySheet(
  sheet: SourceTable,
  settings: ImportSettings,
): Promise<'none' | 'single' | 'panel'> {
  try {
    const { kind } = await detectLayout(sheet, (await peekTable(sheet)).head, settings);
    return kind === 'single' ? 'single' : 'panel';
  } catch (error) {
    return isNoTableError(error) ? 'none' : 'panel';
  }
}
