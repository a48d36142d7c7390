import { range } from 'd3-array';
import { cloneCell } from '../cells/name.ts';
import { MAX_SENTINEL } from '../cells/number.ts';

/** A tile holds 32 assets by 128 dates, date-major, so that writes along either axis stay in cache. */
const ASSET_BITS = 5;
const DATE_BITS = 7;
const TILE_ASSET_COUNT = 1 << ASSET_BITS;
const TILE_DATE_COUNT = 1 << DATE_BITS;
/** Not a power of two, so that one asset's values do not map to the same few cache sets. */
const TILE_STRIDE = TILE_ASSET_COUNT + 1;
const TILE_LENGTH = TILE_STRIDE * TILE_DATE_COUNT;
const TILES_PER_SLAB = 16;

/** A sparse matrix by asset index and date id, written in any order. It grows by tiles and never reallocates. */
export class TiledGrid {
  readonly assetKeys: string[] = [];
  readonly #indexByKey = new Map<string, number>();
  /** A band is the tiles of TILE_ASSET_COUNT consecutive assets, with holes where it has no values. */
  readonly #bands: Float64Array[][] = [];
  readonly #slabs: Float64Array<ArrayBuffer>[] = [];
  #freeTiles: Float64Array[] = [];

  /** Returns the index of the asset with this key, adding it if it is new. */
  registerAsset(key: string): number {
    let assetIndex = this.#indexByKey.get(key);
    if (assetIndex === undefined) {
      assetIndex = this.assetKeys.push(cloneCell(key)) - 1;
      this.#indexByKey.set(this.assetKeys[assetIndex], assetIndex);
    }
    return assetIndex;
  }

  getValue(assetIndex: number, dateId: number): number {
    const tile = this.#bands[assetIndex >> ASSET_BITS]?.[dateId >> DATE_BITS];
    return tile?.[getTileOffset(assetIndex, dateId)] ?? NaN;
  }

  /** Stores `value` and returns the previous value, or NaN. */
  swapValue(assetIndex: number, dateId: number, value: number): number {
    const tile = this.#getOrCreateTile(assetIndex, dateId);
    const previous = tile[getTileOffset(assetIndex, dateId)];
    tile[getTileOffset(assetIndex, dateId)] = value;
    return previous;
  }

  /**
   * Stores `values[rowOffset + columns[i]]` for `assetIndexes[i]`, from i = `start`. Stops at the first value that
   * is a duplicate, infinite or a possible sentinel, and returns its i; otherwise returns `assetIndexes.length`.
   */
  storeRow(
    assetIndexes: number[],
    dateId: number,
    values: Float64Array,
    rowOffset: number,
    columns: number[],
    start: number,
  ): number {
    for (let i = start; i < assetIndexes.length;) {
      if (Number.isNaN(values[rowOffset + columns[i]])) {
        i++;
        continue;
      }
      const band = assetIndexes[i] >> ASSET_BITS;
      const tile = this.#getOrCreateTile(assetIndexes[i], dateId);
      for (; i < assetIndexes.length && assetIndexes[i] >> ASSET_BITS === band; i++) {
        const value = values[rowOffset + columns[i]];
        const offset = getTileOffset(assetIndexes[i], dateId);
        if (value <= MAX_SENTINEL || value === Infinity || !Number.isNaN(tile[offset])) return i;
        tile[offset] = value;
      }
    }
    return assetIndexes.length;
  }

  /** The asset's values by date index. Ids whose `dateIndexById` is -1 are dropped. */
  readSeries(assetIndex: number, dateIndexById: Int32Array, dateCount: number): Float64Array {
    const series = new Float64Array(dateCount).fill(NaN);
    this.#bands[assetIndex >> ASSET_BITS]?.forEach((tile, tileIndex) => {
      const endId = Math.min((tileIndex + 1) * TILE_DATE_COUNT, dateIndexById.length);
      for (let dateId = tileIndex * TILE_DATE_COUNT; dateId < endId; dateId++) {
        const value = tile[getTileOffset(assetIndex, dateId)];
        if (!Number.isNaN(value) && dateIndexById[dateId] >= 0) series[dateIndexById[dateId]] = value;
      }
    });
    return series;
  }

  /** The date ids at which the asset has a value. */
  listDateIds(assetIndex: number, dateCount: number): number[] {
    return range(dateCount).filter((dateId) => !Number.isNaN(this.getValue(assetIndex, dateId)));
  }

  /** Moves the values of one asset to another. Returns false, and moves nothing, if they share a date. */
  mergeAssets(targetIndex: number, sourceIndex: number, dateCount: number): boolean {
    const dateIds = this.listDateIds(sourceIndex, dateCount);
    if (dateIds.some((dateId) => !Number.isNaN(this.getValue(targetIndex, dateId)))) return false;
    for (const dateId of dateIds)
      this.swapValue(targetIndex, dateId, this.swapValue(sourceIndex, dateId, NaN));
    return true;
  }

  /**
   * Returns the dense asset-major matrix and releases the tiles. Ids whose `dateIndexById` is -1 are dropped.
   * `resolveConflict` is called where two ids map to one date index and their values differ.
   */
  toMatrix(
    dateIndexById: Int32Array,
    dateCount: number,
    resolveConflict: (first: number, last: number, assetIndex: number, dateId: number) => number,
  ): Float64Array {
    const values = new Float64Array(this.assetKeys.length * dateCount).fill(NaN);
    const mergeValue = (offset: number, assetIndex: number, dateId: number): void => {
      const [previous, value] = [values[offset], this.getValue(assetIndex, dateId)];
      if (Number.isNaN(value) || previous === value) return;
      values[offset] = Number.isNaN(previous) ? value : resolveConflict(previous, value, assetIndex, dateId);
    };
    const seen = new Set<number>();
    const isFirstId = Array.from(dateIndexById, (dateIndex) => !seen.has(dateIndex) && !!seen.add(dateIndex));
    this.#bands.forEach((tiles, band) => {
      const firstAsset = band * TILE_ASSET_COUNT;
      const assetCount = Math.min(TILE_ASSET_COUNT, this.assetKeys.length - firstAsset);
      tiles.forEach((tile, tileIndex) => {
        const endId = Math.min((tileIndex + 1) * TILE_DATE_COUNT, dateIndexById.length);
        for (let dateId = tileIndex * TILE_DATE_COUNT; dateId < endId; dateId++) {
          if (dateIndexById[dateId] < 0) continue;
          const offset = firstAsset * dateCount + dateIndexById[dateId];
          if (isFirstId[dateId])
            copyStrided(values, offset, dateCount, tile, getTileOffset(0, dateId), assetCount);
          else
            for (let i = 0; i < assetCount; i++) mergeValue(offset + i * dateCount, firstAsset + i, dateId);
        }
      });
    });
    // Detaching frees the slabs now instead of at a later garbage collection.
    for (const slab of this.#slabs.splice(0)) slab.buffer.transfer(0);
    return values;
  }

  #getOrCreateTile(assetIndex: number, dateId: number): Float64Array {
    return ((this.#bands[assetIndex >> ASSET_BITS] ??= [])[dateId >> DATE_BITS] ??= this.#allocateTile());
  }

  #allocateTile(): Float64Array {
    if (this.#freeTiles.length === 0) {
      const slab = new Float64Array(TILE_LENGTH * TILES_PER_SLAB).fill(NaN);
      this.#slabs.push(slab);
      this.#freeTiles = range(TILES_PER_SLAB).map((i) =>
        slab.subarray(i * TILE_LENGTH, (i + 1) * TILE_LENGTH),
      );
    }
    return this.#freeTiles.pop() as Float64Array;
  }
}

function getTileOffset(assetIndex: number, dateId: number): number {
  return (dateId & (TILE_DATE_COUNT - 1)) * TILE_STRIDE + (assetIndex & (TILE_ASSET_COUNT - 1));
}

function copyStrided(
  target: Float64Array,
  targetOffset: number,
  stride: number,
  source: Float64Array,
  sourceOffset: number,
  count: number,
): void {
  for (let i = 0; i < count; i++, targetOffset += stride) target[targetOffset] = source[sourceOffset + i];
}
