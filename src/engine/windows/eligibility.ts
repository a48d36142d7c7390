import { findIrregularRowIndexes } from '../panel/irregular-rows.ts';
import { findValueRange, getSeries, type Panel } from '../panel/panel.ts';
import { getReturn, type DateRange } from '../panel/returns.ts';

export type ExclusionCause = 'missing' | 'extreme' | 'frozen';

/** Asset indexes, by whether and why they are excluded from a window. */
export type EligibilityGroups = Record<'eligible' | ExclusionCause, number[]>;

/** With `screens` on, every return of an eligible asset lies strictly between these. */
export const MIN_RETURN = -0.8;
export const MAX_RETURN = 4;
/** With `screens` on, an eligible asset has a non-zero return on at least this fraction of the dates. */
export const MIN_MOVING_FRACTION = 0.5;

const bitmapsByPanel = new WeakMap<Panel, ReturnQualityBitmap>();

/** Undefined if the asset is eligible. With `screens` off, only missing values, beyond `panel.maxMissing`, exclude it. */
export function findExclusionCause(
  panel: Panel,
  assetIndex: number,
  range: DateRange,
  screens = true,
): ExclusionCause | undefined {
  return getBitmap(panel).createScreen(range, screens)(assetIndex);
}

/** The candidates (every asset, if undefined) that are eligible in all of `ranges`. */
export function findEligibleAssets(
  panel: Panel,
  candidates: ArrayLike<number> | undefined,
  ranges: DateRange[],
  screens = true,
): Int32Array {
  const eligible = new Int32Array((candidates ?? panel.assets).length);
  for (let i = 0; i < eligible.length; i++) eligible[i] = candidates ? candidates[i] : i;
  let count = eligible.length;
  for (const range of ranges) {
    const findCause = getBitmap(panel).createScreen(range, screens);
    let eligibleCount = 0;
    for (let i = 0; i < count; i++) if (!findCause(eligible[i])) eligible[eligibleCount++] = eligible[i];
    count = eligibleCount;
  }
  return eligible.slice(0, count);
}

export function groupByEligibility(
  panel: Panel,
  candidates: Int32Array | undefined,
  range: DateRange,
  screens: boolean,
): EligibilityGroups {
  const groups: EligibilityGroups = { eligible: [], missing: [], extreme: [], frozen: [] };
  const findCause = getBitmap(panel).createScreen(range, screens);
  for (const assetIndex of candidates ?? panel.assets.keys())
    groups[findCause(assetIndex) ?? 'eligible'].push(assetIndex);
  return groups;
}

function getBitmap(panel: Panel): ReturnQualityBitmap {
  let bitmap = bitmapsByPanel.get(panel);
  if (!bitmap) bitmapsByPanel.set(panel, (bitmap = new ReturnQualityBitmap(panel)));
  return bitmap;
}

const MISSING = 0;
const EXTREME = 1;
const ZERO = 2;

/** One bit for each return that is missing, extreme or zero, so that a window is screened 32 dates at a time. */
class ReturnQualityBitmap {
  readonly #panel: Panel;
  /** For each asset and each 32 dates, a word for each of the three kinds. */
  readonly #words: Int32Array;
  readonly #wordsPerAsset: number;
  /** Only if gaps are bridged: for each asset and each 32 dates, a word that marks the carried values. */
  readonly #gapWords: Int32Array | undefined;

  constructor(panel: Panel) {
    this.#panel = panel;
    this.#wordsPerAsset = 3 * Math.ceil(panel.dates.length / 32);
    this.#words = new Int32Array(panel.assets.length * this.#wordsPerAsset);
    this.#gapWords = panel.maxMissing ? new Int32Array(this.#words.length / 3) : undefined;
    for (let assetIndex = 0; assetIndex < panel.assets.length; assetIndex++) this.#markAsset(assetIndex);
  }

  createScreen(
    { from, to }: DateRange,
    screens: boolean,
  ): (assetIndex: number) => ExclusionCause | undefined {
    if (from < 0 || to > this.#panel.dates.length) return () => 'missing';
    const first = from >> 5;
    const masks = createMasks(from, to);
    const hasTooManyGaps = this.#createGapScreen({ from, to });
    return (assetIndex) => {
      if (hasTooManyGaps?.(assetIndex)) return 'missing';
      const cause = findFirstCause(
        this.#words,
        assetIndex * this.#wordsPerAsset + 3 * first,
        masks,
        to - from,
      );
      return screens || cause === 'missing' ? cause : undefined;
    };
  }

  #createGapScreen({ from, to }: DateRange): ((assetIndex: number) => boolean) | undefined {
    const gapWords = this.#gapWords;
    if (!gapWords) return undefined;
    const { kind, maxMissing = 0 } = this.#panel;
    // n returns come from n + 1 closes.
    const start = Math.max(kind === 'prices' ? from - 1 : from, 0);
    const masks = createMasks(start, to);
    return (assetIndex) => {
      const offset = (assetIndex * this.#wordsPerAsset) / 3 + (start >> 5);
      let gapCount = 0;
      for (let i = 0; i < masks.length; i++) gapCount += countBits(gapWords[offset + i] & masks[i]);
      return gapCount > maxMissing * (to - from);
    };
  }

  #markAsset(assetIndex: number): void {
    const panel = this.#panel;
    const words = this.#words.subarray(
      assetIndex * this.#wordsPerAsset,
      (assetIndex + 1) * this.#wordsPerAsset,
    );
    const series = getSeries(panel, assetIndex);
    const { from, to } = findValueRange(series);
    markMissing(words, 0, from);
    const gapWords = this.#gapWords?.subarray((assetIndex * this.#wordsPerAsset) / 3);
    const markGap = (dateIndex: number): void => {
      if (gapWords) gapWords[dateIndex >> 5] |= 1 << (dateIndex & 31);
      setBit(words, dateIndex, gapWords ? ZERO : MISSING);
    };
    // The dates after the last value are a gap like any other: a window cannot know that none follows.
    if (gapWords) for (let dateIndex = to; dateIndex < series.length; dateIndex++) markGap(dateIndex);
    else markMissing(words, to, series.length);
    for (const dateIndex of findIrregularRowIndexes(series, panel.kind)) {
      if (Number.isNaN(series[dateIndex])) {
        markGap(dateIndex);
        continue;
      }
      const value = getReturn(panel, assetIndex, dateIndex);
      if (value === 0) setBit(words, dateIndex, ZERO);
      else if (!(value > MIN_RETURN && value < MAX_RETURN))
        setBit(words, dateIndex, Number.isFinite(value) ? EXTREME : MISSING);
    }
  }
}

function findFirstCause(
  words: Int32Array,
  offset: number,
  masks: number[],
  dateCount: number,
): ExclusionCause | undefined {
  let extreme = 0;
  let zeroCount = 0;
  for (let i = 0; i < masks.length; i++, offset += 3) {
    const mask = masks[i];
    if (words[offset + MISSING] & mask) return 'missing';
    extreme |= words[offset + EXTREME] & mask;
    zeroCount += countBits(words[offset + ZERO] & mask);
  }
  return extreme ? 'extreme' : dateCount - zeroCount < MIN_MOVING_FRACTION * dateCount ? 'frozen' : undefined;
}

/** Branch-free population count. */
function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

function setBit(words: Int32Array, dateIndex: number, kind: number): void {
  words[3 * (dateIndex >> 5) + kind] |= 1 << (dateIndex & 31);
}

function markMissing(words: Int32Array, from: number, to: number): void {
  for (let word = from >> 5; 32 * word < to; word++) words[3 * word + MISSING] |= createMask(word, from, to);
}

function createMasks(from: number, to: number): number[] {
  const masks: number[] = [];
  for (let word = from >> 5; 32 * word < to; word++) masks.push(createMask(word, from, to));
  return masks;
}

/** The bits of a word that stand for the date indexes from … to − 1. */
function createMask(word: number, from: number, to: number): number {
  return (-1 << Math.max(from - 32 * word, 0)) & (-1 >>> Math.max(32 * word + 32 - to, 0));
}
