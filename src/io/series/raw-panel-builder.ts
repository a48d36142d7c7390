import { groups, range, sort } from 'd3-array';
import type { Finding } from '../../common/finding.ts';
import { formatTruncatedList } from '../../common/format.ts';
import { formatDayNumber } from '../../engine/panel/calendar.ts';
import type { Panel } from '../../engine/panel/panel.ts';
import type { ImportSettings } from '../../settings/import.ts';
import type { DateOrder } from '../cells/date.ts';
import { cloneCell, parseName } from '../cells/name.ts';
import type { AssetIdColumns } from '../layouts/table-layout.ts';
import type { AdjustmentRole, LabelRole } from '../layouts/vocabulary.ts';
import { checkCellLimit } from '../limits.ts';
import type { SourceCell, SourceRow } from '../tables/table.ts';
import { CellErrorPolicy } from './cell-error-policy.ts';
import { CellLookup } from './cell-lookup.ts';
import { DateRegistry } from './date-registry.ts';
import { TiledGrid } from './grid.ts';

/** A panel of values as parsed, before they are classified as prices or returns. */
export type RawPanel = Omit<Panel, 'kind'>;

export interface AdjustmentColumn {
  role: AdjustmentRole;
  label: string;
  /** The role of the value column that it accompanies. */
  valueRole?: LabelRole;
  /** The assets of the tables that have this column. */
  assetIndexes: Set<number>;
  /** One value per date of the panel, NaN where it has none. */
  readSeries(assetIndex: number): Float64Array;
}

type AdjustmentSource = Pick<AdjustmentColumn, 'role' | 'label' | 'valueRole'>;

export const NO_ASSET = -1;

/** Accumulates the values of any number of tables, by asset index and date id. */
export class RawPanelBuilder {
  readonly grid = new TiledGrid();
  readonly dates: DateRegistry;
  readonly errorPolicy: CellErrorPolicy;
  readonly findings: Finding[] = [];
  /** By asset index, the latest ticker of each asset whose key is a permanent identifier. */
  readonly #tickers: (string | undefined)[] = [];
  readonly #adjustments = new Map<
    string,
    AdjustmentSource & { grid: TiledGrid; assetIndexes: Set<number> }
  >();
  readonly #duplicates: ImportSettings['duplicates'];

  constructor(settings: ImportSettings) {
    this.errorPolicy = new CellErrorPolicy(settings);
    this.dates = new DateRegistry(settings, this.errorPolicy);
    this.#duplicates = settings.duplicates;
  }

  /** Returns a function that stores a value of a column beside the closes. Tables with equal headers share one. */
  createAdjustmentWriter(
    column: AdjustmentSource,
  ): (assetIndex: number, dateId: number, value: number) => void {
    const key = JSON.stringify(column);
    const entry = this.#adjustments.get(key) ?? { ...column, grid: new TiledGrid(), assetIndexes: new Set() };
    this.#adjustments.set(key, entry);
    const { grid, assetIndexes } = entry;
    let previousAssetIndex = NO_ASSET;
    return (assetIndex, dateId, value) => {
      if (assetIndex !== previousAssetIndex) assetIndexes.add((previousAssetIndex = assetIndex));
      const previous = grid.swapValue(assetIndex, dateId, value);
      if (this.#duplicates === 'first' && !Number.isNaN(previous))
        grid.swapValue(assetIndex, dateId, previous);
    };
  }

  addValue(
    assetIndex: number,
    dateId: number,
    value: number,
    file: string,
    rowIndex: number,
    column: number,
  ): void {
    const previous = this.grid.swapValue(assetIndex, dateId, value);
    if (Number.isNaN(previous) || previous === value) return;
    if (this.#duplicates === 'ask') this.dates.assertSingleOrder();
    const location = {
      file,
      row: rowIndex + 1,
      column: column + 1,
      ...this.#getLocation(assetIndex, dateId),
    };
    this.grid.swapValue(assetIndex, dateId, this.errorPolicy.resolveConflict(previous, value, location));
  }

  checkSize(file: string): void {
    checkCellLimit(this.grid.assetKeys.length * this.dates.estimatedDayCount, file);
  }

  /** Returns a function from a row to its asset index or NO_ASSET. It parses each distinct identifier once. */
  createAssetResolver({ columns, tickerColumn, fillDown }: AssetIdColumns): (row: SourceRow) => number {
    const tickers = this.#tickers;
    const indexByCell = new CellLookup();
    let previousCell: SourceCell | undefined;
    let previousTicker: SourceCell | undefined;
    let assetIndex = NO_ASSET;
    const registerKey = (key: string): number => (key === '' ? NO_ASSET : this.grid.registerAsset(key));
    return (row) => {
      const cell = columns.length === 1 ? row[columns[0]] : `${row[columns[0]]}\n${row[columns[1]]}`;
      if (cell !== previousCell && !(fillDown && cell === '')) {
        previousCell = cell;
        previousTicker = undefined;
        assetIndex =
          indexByCell.get(cell) ?? indexByCell.set(cell, registerKey(getAssetKey(row, { columns })));
      }
      if (tickerColumn !== undefined && row[tickerColumn] !== previousTicker && assetIndex !== NO_ASSET) {
        previousTicker = row[tickerColumn];
        if (previousTicker !== tickers[assetIndex])
          tickers[assetIndex] = cloneCell(parseName(previousTicker)) || tickers[assetIndex];
      }
      return assetIndex;
    };
  }

  /** Releases the grid, so the builder cannot be used afterwards. */
  build(file: string): {
    rawPanel: RawPanel;
    dateOrders: DateOrder[];
    namesByKey: Map<string, string>;
    adjustmentColumns: AdjustmentColumn[];
  } {
    const mergedKeys = this.#mergeSpellingVariants();
    const { days, dateOrders } = this.dates.resolve();
    const sortedDays = sort(new Set(days.filter((day) => !Number.isNaN(day))));
    checkCellLimit(this.grid.assetKeys.length * sortedDays.length, file);
    const dateIndexByDay = new Map(sortedDays.map((day, dateIndex) => [day, dateIndex]));
    const dateIndexById = Int32Array.from(days, (day) => dateIndexByDay.get(day) ?? -1);
    const values = this.grid.toMatrix(dateIndexById, sortedDays.length, (first, last, assetIndex, dateId) =>
      this.errorPolicy.resolveConflict(first, last, { file, ...this.#getLocation(assetIndex, dateId) }),
    );
    const assets = this.#getDisplayNames();
    const namesByKey = new Map(this.grid.assetKeys.map((key, assetIndex) => [key, assets[assetIndex]]));
    for (const key of mergedKeys) namesByKey.delete(key);
    const adjustmentColumns = [...this.#adjustments.values()].map(({ grid, ...column }) => ({
      ...column,
      readSeries: (assetIndex: number) => grid.readSeries(assetIndex, dateIndexById, sortedDays.length),
    }));
    return {
      rawPanel: { dates: sortedDays.map(formatDayNumber), assets, values },
      dateOrders,
      namesByKey,
      adjustmentColumns,
    };
  }

  /** Merges keys such as aapl into the more frequent AAPL, unless they share a date. Returns the emptied keys. */
  #mergeSpellingVariants(): string[] {
    const keys = this.grid.assetKeys;
    const normalizeKey = (index: number): string =>
      keys[index].normalize('NFKC').toUpperCase().replace(/\.$/, '');
    const countValues = (index: number): number => this.grid.listDateIds(index, this.dates.count).length;
    const merges = groups(range(keys.length), normalizeKey).flatMap(([, indexes]) => {
      const [target, ...sources] =
        indexes.length > 1 ? sort(indexes, (index) => -countValues(index)) : indexes;
      return sources
        .filter((source) => this.#mergeAssets(target, source))
        .map((source) => [keys[source], keys[target]]);
    });
    if (merges.length === 0) return [];
    const message = `Names that differ only in spelling, and never share a date, were joined: ${formatTruncatedList(merges, (pair) => pair.join(' to '))}.`;
    this.findings.unshift({ code: 'joined-names', severity: 'note', message });
    return merges.map(([sourceKey]) => sourceKey);
  }

  #mergeAssets(targetIndex: number, sourceIndex: number): boolean {
    if (!this.grid.mergeAssets(targetIndex, sourceIndex, this.dates.count)) return false;
    for (const { grid, assetIndexes } of this.#adjustments.values()) {
      if (!assetIndexes.delete(sourceIndex)) continue;
      grid.mergeAssets(targetIndex, sourceIndex, this.dates.count);
      assetIndexes.add(targetIndex);
    }
    return true;
  }

  #getLocation(assetIndex: number, dateId: number): { security: string; date: string } {
    return {
      security: this.#tickers[assetIndex] ?? this.grid.assetKeys[assetIndex],
      date: this.dates.getText(dateId),
    };
  }

  /** A ticker shared by several assets is suffixed with each one's key. */
  #getDisplayNames(): string[] {
    const keys = this.grid.assetKeys;
    const names = keys.map((key, assetIndex) => this.#tickers[assetIndex] ?? key);
    const byName = Map.groupBy(names, (name) => name);
    return names.map((name, i) =>
      byName.get(name)?.length === 1 || name === keys[i] ? name : `${name} (${keys[i]})`,
    );
  }
}

/** The key that identifies the row's asset; empty if the row has no identifier. */
export function getAssetKey(row: SourceRow, { columns }: Pick<AssetIdColumns, 'columns'>): string {
  // pandas writes an integer column that has missing values as 10001.0.
  const parts = columns.map((column) => parseName(row[column]).replace(/^(\d+)\.0$/, '$1'));
  return parts[0] === '' ? '' : parts.join('-');
}
