import { range } from 'd3-array';
import type { SourceLocation } from '../common/finding.ts';
import type { ImportSettings } from '../settings/import.ts';
import type { Source, TablePreview } from './loaded-market.ts';
import { openFiles } from './tables/open.ts';
import { getCellText, type SourceRow } from './tables/table.ts';

const EXCERPT_SIZE = { top: 5, around: 1, columns: 12, characters: 60 };

/** The first rows of the table that an error names, and the cells around the error's location. */
export async function readExcerpt(
  sources: Source[],
  { file, row = 1, column = 1 }: SourceLocation,
  encoding: ImportSettings['encoding'],
): Promise<TablePreview | undefined> {
  for await (const tables of openFiles(sources, encoding)) {
    const table = tables.find((candidate) => candidate.file === file);
    if (!table) continue;
    const topRowCount = row > EXCERPT_SIZE.top ? 2 : EXCERPT_SIZE.top + EXCERPT_SIZE.around;
    const rows: { number: number; cells: SourceRow }[] = [];
    let number = 0;
    for await (const batch of table.readBatches()) {
      for (const cells of batch)
        if (++number <= topRowCount || Math.abs(number - row) <= EXCERPT_SIZE.around)
          rows.push({ number, cells });
      if (number > Math.max(row, topRowCount)) break;
    }
    const width = Math.max(...rows.map(({ cells }) => cells.length));
    const firstColumn = column > EXCERPT_SIZE.columns ? column - EXCERPT_SIZE.columns / 2 : 1;
    const columns = [0, ...range(firstColumn, Math.min(firstColumn + EXCERPT_SIZE.columns - 1, width))];
    return {
      columns: columns.map((index) => ({ number: index + 1 })),
      rows: rows.map(({ number, cells }) => ({
        number,
        role: 'data',
        cells: columns.map((index) => getCellText(cells[index]).slice(0, EXCERPT_SIZE.characters)),
      })),
    };
  }
  return undefined;
}
