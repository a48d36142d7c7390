import { bisectLeft } from 'd3-array';
import type { ImportSettings, SCREEN_SETTING_KEYS } from '../../settings/import.ts';
import { removeBadTicks } from './bad-ticks.ts';
import { detectFrequency } from './calendar.ts';
import { chooseMaxMissing, findHolidayTraders, findOtherCalendarAssets } from './gaps.ts';
import { findIrregularRowIndexes, getStep, listGaps } from './irregular-rows.ts';
import { proposeRepairs, type ProposedRepair } from './large-moves.ts';
import { findNonStocks } from './non-stocks.ts';
import { findPreviousIndex, findValueRange, getSeries, type Panel } from './panel.ts';
import { assessQuality, type AffectedRows, type Quality } from './quality.ts';
import { getRepairKey, sortRepairs, toggleRepairsInPlace, type Repair } from './repairs.ts';
import { compoundIntoNextDate, findNonTradingDays } from './trading-days.ts';

export type ScreenOptions = Partial<Pick<ImportSettings, (typeof SCREEN_SETTING_KEYS)[number]>>;

/** A series that ends in this many repeats of its last close stopped trading before them. */
export const MIN_PADDING_ROW_COUNTS = { daily: 10, weekly: 10, monthly: 4 };

/**
 * Applies the import screens of docs/data-quality.md. Overwrites `raw.values`, so that a large panel is never
 * copied. The returned panel has no assets if no value is usable.
 */
export function screenInPlace(raw: Panel, screens: ScreenOptions): { panel: Panel; quality: Quality } {
  const nonStocks = findNonStocks(raw, screens.keepSeries ?? []);
  for (const { security, excluded } of nonStocks)
    if (excluded) getSeries(raw, raw.assets.indexOf(security)).fill(NaN);
  const zeroEndings = findZeroEndings(raw);
  const impossibleValues = removeImpossibleValues(raw);

  const nonTradingDays = findNonTradingDays(raw).filter(
    ({ cause }) => screens.tradingDays !== false || cause === 'empty',
  );
  const holidayTraders = findHolidayTraders(raw, nonTradingDays);
  if (raw.kind === 'returns') compoundIntoNextDate(raw, nonTradingDays);
  const compacted = dropDates(raw, new Set(nonTradingDays.map(({ dateIndex }) => dateIndex)));
  const paddedEndings = screens.trimPadding === false ? [] : removePadding(compacted);
  const repairs = repairMoves(compacted, screens);

  const gapsByAsset = listGaps(compacted);
  const otherCalendar = findOtherCalendarAssets(compacted, gapsByAsset, holidayTraders);
  const maxMissing =
    typeof screens.maxMissing === 'number'
      ? screens.maxMissing
      : chooseMaxMissing(compacted, gapsByAsset, otherCalendar);
  const panel = maxMissing > 0 ? { ...compacted, maxMissing } : compacted;

  // Leading and trailing empty rows are padding, and are not reported.
  const isInterior = (date: string): boolean =>
    date > panel.dates[0] && date < panel.dates[panel.dates.length - 1];
  const droppedDays = nonTradingDays
    .map(({ dateIndex, cause }) => ({ date: raw.dates[dateIndex], cause }))
    .filter(({ date, cause }) => cause !== 'empty' || isInterior(date));
  const quality = assessQuality(panel, gapsByAsset, {
    droppedDays,
    impossibleValues,
    zeroEndings,
    paddedEndings,
    nonStocks,
    otherCalendar: otherCalendar.map((assetIndex) => panel.assets[assetIndex]),
    repairs,
  });
  return { panel, quality };
}

function findZeroEndings(panel: Panel): Quality['zeroEndings'] {
  if (panel.kind !== 'prices') return [];
  return panel.assets.flatMap((security, assetIndex) => {
    const series = getSeries(panel, assetIndex);
    const { startIndex, count } = findFinalRun(series, 0);
    const hasEarlierClose = count > 0 && series[findPreviousIndex(series, startIndex)] > 0;
    return hasEarlierClose ? [{ security, date: panel.dates[startIndex] }] : [];
  });
}

function removeImpossibleValues(panel: Panel): AffectedRows[] {
  const minValue = panel.kind === 'prices' ? Number.MIN_VALUE : -1;
  return panel.assets.flatMap((security, assetIndex) => {
    const series = getSeries(panel, assetIndex);
    const dateIndexes = findIrregularRowIndexes(series, panel.kind).filter(
      (t) => series[t] < minValue || series[t] === Infinity,
    );
    for (const t of dateIndexes) series[t] = NaN;
    const { length } = dateIndexes;
    return length > 0 ? [{ security, date: panel.dates[dateIndexes[0]], rows: length }] : [];
  });
}

function removePadding(panel: Panel): AffectedRows[] {
  const minRowCount = MIN_PADDING_ROW_COUNTS[detectFrequency(panel.dates)];
  return panel.assets.flatMap((security, assetIndex) => {
    const series = getSeries(panel, assetIndex);
    const { from, to } = findValueRange(series);
    const { startIndex, count } = findFinalRun(series, panel.kind === 'prices' ? series[to - 1] : 0);
    // The run's first close is a real one, and every asset keeps its first value.
    const keptCount = panel.kind === 'prices' || startIndex === from ? 1 : 0;
    if (count - keptCount < minRowCount) return [];
    series.fill(NaN, startIndex + keptCount);
    return [{ security, date: panel.dates[startIndex + keptCount], rows: count - keptCount }];
  });
}

/** The run of `value` with which `series` ends, ignoring NaN. */
function findFinalRun(series: Float64Array, value: number): { startIndex: number; count: number } {
  let [startIndex, count] = [series.length, 0];
  for (let t = findPreviousIndex(series, startIndex); series[t] === value; t = findPreviousIndex(series, t)) {
    startIndex = t;
    count++;
  }
  return { startIndex, count };
}

/** Finds the large moves, and repairs in place those that the evidence or the settings select. */
function repairMoves(panel: Panel, screens: ScreenOptions): Repair[] {
  const [realKeys, repairKeys] = [new Set(screens.notSplits), new Set(screens.repairMoves)];
  const getChoice = (repair: Omit<Repair, 'applied'>): boolean | undefined => {
    if (repairKeys.has(getRepairKey(repair))) return true;
    if (realKeys.has(getRepairKey(repair)) || realKeys.has(repair.security)) return false;
    if (repair.kind === 'bad-tick') return screens.badTicks === false ? false : undefined;
    return screens.adjustSplits === true && repair.kind !== 'jump' ? true : undefined;
  };
  const decideRepair = (repair: Omit<Repair, 'applied'>, byDefault: boolean): Repair => {
    const choice = getChoice(repair);
    if (choice !== undefined) return { ...repair, applied: choice, status: 'settled' };
    return { ...repair, applied: byDefault };
  };
  const usesEvidence = screens.adjustSplits !== false;

  // Every tick is removed while the other moves are found, so that a choice for one never changes the list.
  const ticks = panel.kind === 'prices' ? removeBadTicks(panel, usesEvidence) : [];
  const proposals = proposeRepairs(panel);
  const listedKeys = new Set([...ticks, ...proposals].map(getRepairKey));
  const rescalings = [...proposals, ...locateMoves(panel, repairKeys.difference(listedKeys))].map(
    ({ recommended, ...repair }) =>
      recommended && !usesEvidence
        ? decideRepair({ ...repair, status: 'ambiguous' }, false)
        : decideRepair(repair, recommended),
  );
  const removals = ticks.map((tick) => decideRepair(tick, true));
  toggleRepairsInPlace(panel, [
    ...removals.filter(({ applied }) => !applied).map((tick) => ({ ...tick, applied: true })),
    ...rescalings.filter(({ applied }) => applied).map((repair) => ({ ...repair, applied: false })),
  ]);
  return sortRepairs([...removals, ...rescalings]);
}

/** Moves too small to be listed, such as a spin-off, that the user named. A key that matches no return is skipped. */
function locateMoves(panel: Panel, keys: Set<string>): ProposedRepair[] {
  return [...keys].flatMap((key): ProposedRepair[] => {
    const separatorIndex = key.lastIndexOf('@');
    const [security, date] = [key.slice(0, separatorIndex), key.slice(separatorIndex + 1)];
    const [assetIndex, dateIndex] = [panel.assets.indexOf(security), bisectLeft(panel.dates, date)];
    if (assetIndex < 0 || panel.dates[dateIndex] !== date) return [];
    const step = getStep(getSeries(panel, assetIndex), panel.kind, dateIndex);
    if (!(step > 0)) return [];
    return [
      {
        kind: 'jump',
        security,
        date,
        move: step - 1,
        ratio: 1 / step,
        recommended: false,
        status: 'certain',
      },
    ];
  });
}

/** Compacts `panel.values` in place, and also drops the assets that have no value left. */
function dropDates(panel: Panel, droppedIndexes: Set<number>): Panel {
  const keptIndexes = Int32Array.from(panel.dates.keys()).filter((t) => !droppedIndexes.has(t));
  const { values } = panel;
  const assets: string[] = [];
  panel.assets.forEach((assetName, assetIndex) => {
    const sourceOffset = assetIndex * panel.dates.length;
    const targetOffset = assets.length * keptIndexes.length;
    if (sourceOffset !== targetOffset || droppedIndexes.size > 0) {
      for (let i = 0; i < keptIndexes.length; i++)
        values[targetOffset + i] = values[sourceOffset + keptIndexes[i]];
    }
    const series = values.subarray(targetOffset, targetOffset + keptIndexes.length);
    if (series.some((value) => !Number.isNaN(value))) assets.push(assetName);
  });
  const dates = panel.dates.filter((_, t) => !droppedIndexes.has(t));
  return { kind: panel.kind, dates, assets, values: values.subarray(0, assets.length * dates.length) };
}
