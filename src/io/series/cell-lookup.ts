import { cloneCell } from '../cells/name.ts';
import type { SourceCell } from '../tables/table.ts';

interface CellLookupEntry {
  cell: SourceCell;
  index: number;
  /** The entry that was looked up after this one, most recently. */
  next?: CellLookupEntry;
}

/** A map for cells that repeat or cycle in a fixed order. Comparing with a predicted entry is faster than hashing. */
export class CellLookup {
  readonly #entries = new Map<SourceCell, CellLookupEntry>();
  #last: CellLookupEntry = { cell: NaN, index: 0, next: undefined };

  get size(): number {
    return this.#entries.size;
  }

  get(cell: SourceCell): number | undefined {
    const last = this.#last;
    if (last.cell === cell) return last.index;
    const entry = last.next?.cell === cell ? last.next : this.#entries.get(cell);
    if (entry) this.#last = last.next = entry;
    return entry?.index;
  }

  /** Returns `index`. */
  set(cell: SourceCell, index: number): number {
    const entry = { cell: cloneCell(cell), index, next: undefined };
    this.#entries.set(entry.cell, entry);
    return index;
  }
}
