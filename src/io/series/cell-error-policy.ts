import type { Finding, SourceLocation } from '../../common/finding.ts';
import { formatCountWithNoun, formatTruncatedList } from '../../common/format.ts';
import type { ImportSettings } from '../../settings/import.ts';
import { createParseError, formatSourceLocation, quoteCell } from '../parse-error.ts';
import { getCellText, type SourceCell } from '../tables/table.ts';

export type CellLocation = SourceLocation & { file: string };

const MAX_EXAMPLE_COUNT = 5;
const DEFAULT_REMEDY = 'Correct it in the file, or skip it.';

/** Throws on a bad cell or a conflicting duplicate, or only counts it if `badCells` or `duplicates` allows. */
export class CellErrorPolicy {
  readonly #settings: ImportSettings;
  readonly #examples: CellLocation[] = [];
  #badCellCount = 0;
  #conflictCount = 0;

  constructor(settings: ImportSettings) {
    this.#settings = settings;
  }

  reportBadCell(location: CellLocation, code: string, cause: string, remedy = DEFAULT_REMEDY): void {
    if (this.#settings.badCells === 'ask') {
      const fix = {
        label: 'Count what cannot be read as missing',
        settings: { badCells: 'missing' },
      } as const;
      throw createParseError(location, code, cause, { remedy, offers: [fix] });
    }
    if (this.#badCellCount++ < MAX_EXAMPLE_COUNT) this.#examples.push(location);
  }

  reportBadDate(location: CellLocation, cell: SourceCell): void {
    const cause = getCellText(cell) === '' ? 'the date is missing.' : `${quoteCell(cell)} is not a date.`;
    this.reportBadCell(location, 'bad-date', cause);
  }

  /** Returns the value to keep of two for the same asset and date. */
  resolveConflict(first: number, last: number, location: CellLocation): number {
    const { duplicates } = this.#settings;
    if (duplicates === 'ask') {
      const cause = `${location.security} has two different values on ${location.date}: ${first} and ${last}.`;
      throw createParseError(location, 'conflicting-duplicates', cause, {
        remedy:
          'If they are two securities, give each its own name. If they are two times of one day, or a correction, choose which to keep.',
        offers: [
          { label: 'Keep the first in the file', settings: { duplicates: 'first' } },
          { label: 'Keep the last in the file', settings: { duplicates: 'last' } },
        ],
      });
    }
    this.#conflictCount++;
    return duplicates === 'first' ? first : last;
  }

  getFindings(): Finding[] {
    const findings: Finding[] = [];
    if (this.#badCellCount > 0) {
      const examples = formatTruncatedList(
        this.#examples,
        (location) => `(${formatSourceLocation(location)})`,
      );
      const message = `${formatCountWithNoun(this.#badCellCount, 'cell or row', 'cells or rows')} could not be read and count as missing${this.#badCellCount > MAX_EXAMPLE_COUNT ? ', starting with' : ':'} ${examples}.`;
      findings.push({ code: 'bad-cells', severity: 'warning', message, place: this.#examples[0] });
    }
    if (this.#conflictCount > 0) {
      const message = `Of ${formatCountWithNoun(this.#conflictCount, 'conflicting duplicate')}, the ${this.#settings.duplicates} value was kept.`;
      findings.push({ code: 'duplicates', severity: 'warning', message });
    }
    return findings;
  }
}
