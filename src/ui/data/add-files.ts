// Adding files to a market reads all of them again under one set of import settings, which must suit both parts.

import { range } from 'd3-array';
import { omitBy } from 'es-toolkit';
import { Refusal } from '../../common/finding.ts';
import { detectFrequency } from '../../engine/panel/calendar.ts';
import { getSeries, type Panel } from '../../engine/panel/panel.ts';
import type { LoadedMarket } from '../../io/loaded-market.ts';
import { VALUE_LABELS } from '../../io/parse-summary-labels.ts';
import type { LoadRequest, PersistedMarket } from '../../io/stored-market.ts';

const MAX_SAMPLED_ASSET_COUNT = 50;
const RETURN_TOLERANCE = 1e-9;
/** Screening the combined panel changes some returns: 3 in 7 when it drops weekends. A misreading changes nearly all. */
const MIN_MATCHING_FRACTION = 0.5;

/** The reason why `incoming` cannot be added to `current`, as a sentence, or undefined if it can. */
export function describeIncompatibility(current: LoadedMarket, incoming: LoadedMarket): string | undefined {
  const [expected, actual] = [current, incoming].map(
    ({ market, reading }) =>
      `${detectFrequency(market.panel.dates)} ${VALUE_LABELS[reading?.values ?? market.panel.kind]}`,
  );
  return expected === actual ? undefined : `Its ${actual} cannot be added to your ${expected}.`;
}

/** The request that reads both markets' price files. `current`'s settings take precedence, except for the date order. */
export function mergeRequests(current: PersistedMarket, incoming: PersistedMarket): LoadRequest {
  const prices = [...current.files.prices, ...incoming.files.prices];
  const files = { ...current.files, prices, universe: current.files.universe ?? incoming.files.universe };
  const settings = { ...incoming.settings, ...omitBy(current.settings, (value) => value === undefined) };
  settings.fileDateOrders = [current, incoming].flatMap((part) => part.settings.fileDateOrders ?? []);

  const [currentOrder, incomingOrder] = [current, incoming].map(({ loaded }) => loaded.reading?.dateOrder);
  if (
    currentOrder !== 'year-first' &&
    currentOrder !== incomingOrder &&
    !incoming.loaded.reading?.dateOrders
  ) {
    settings.dateOrder = current.settings.dateOrder;
    settings.fileDateOrders.push(...incoming.files.prices.map(({ name }) => `${name}=${incomingOrder}`));
  }
  return { files, settings };
}

/**
 * Throws unless `combined` has the returns that each part has alone. Assets in both parts may differ, and rates or
 * factors may be excluded, which a finding reports.
 */
export function assertPartsPreserved(
  combined: LoadedMarket,
  current: LoadedMarket,
  incoming: LoadedMarket,
): void {
  const nonStocks = combined.quality.nonStocks.map(({ security }) => security);
  for (const [part, other] of [
    [current, incoming],
    [incoming, current],
  ]) {
    const ignoredAssets = new Set([...other.market.panel.assets, ...nonStocks]);
    if (containsReturns(combined.market.panel, part.market.panel, ignoredAssets)) continue;
    throw new Refusal({
      code: 'incompatible-files',
      message: `${incoming.name} was not added: read together with ${other.name}, ${part.name} gives other securities, dates or returns than it does alone.`,
      remedy: 'Save both in the same layout, date order and units, and add it again.',
    });
  }
}

function containsReturns(combined: Panel, part: Panel, ignoredAssets: Set<string>): boolean {
  if (combined.kind !== part.kind) return false;
  const dateIndexByDate = new Map(combined.dates.map((date, dateIndex) => [date, dateIndex]));
  const dateIndexes = part.dates.map((date) => dateIndexByDate.get(date) ?? -1);
  const computeReturn = (series: Float64Array, from: number, to: number): number =>
    part.kind === 'prices' ? series[to] / series[from] - 1 : series[to];
  const assets = part.assets.filter((asset) => !ignoredAssets.has(asset));

  let returnCount = 0;
  let matchCount = 0;
  for (const index of range(0, assets.length, Math.ceil(assets.length / MAX_SAMPLED_ASSET_COUNT) || 1)) {
    const series = getSeries(part, part.assets.indexOf(assets[index]));
    const combinedIndex = combined.assets.indexOf(assets[index]);
    const combinedSeries = combinedIndex < 0 ? new Float64Array() : getSeries(combined, combinedIndex);
    for (let t = 1; t < series.length; t++) {
      const expected = computeReturn(series, t - 1, t);
      if (Number.isNaN(expected)) continue;
      returnCount++;
      const actual = computeReturn(combinedSeries, dateIndexes[t - 1], dateIndexes[t]);
      if (Math.abs(actual - expected) <= RETURN_TOLERANCE) matchCount++;
    }
  }
  return matchCount >= MIN_MATCHING_FRACTION * returnCount;
}
