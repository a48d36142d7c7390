import { groups, least, mean, range, sort, sum } from 'd3-array';
import { convertToRows, getEntry } from '../../linalg/matrix.ts';
import { withScratch } from '../../linalg/memory.ts';
import type { ComponentSettings } from '../../settings/diagnosis.ts';
import { getPeriodsPerYear, parseDayNumber } from '../panel/calendar.ts';
import type { Universe } from '../panel/market.ts';
import { withMaxMissing } from '../panel/panel.ts';
import {
  gatherExcessReturns,
  getCandidates,
  getCentring,
  locateWindow,
  openWindow,
  type Centring,
  type PanelWithRiskFree,
} from '../windows/panel-window.ts';
import {
  findPartiallyObservedAssets,
  fitPlainApc,
  fitUnbalancedApc,
  fitWeightedApc,
  type ApcFit,
} from './apc.ts';
import { attachSuggestedFixes } from './suggest-settings.ts';

export interface AssetFit {
  security: string;
  sector?: string;
  /** Its return for a move of one root mean square in each factor. */
  loadings: number[];
  /** The mean squared residual, per period. */
  specificVariance: number;
  /** The fraction of its mean squared return that the factors fit. */
  fit: number;
}

/** Asymptotic principal components of one window. They are statistical, and have no economic names. */
export interface ComponentFit {
  apc: ComponentSettings['apc'];
  centring: Centring;
  periodsPerYear: number;
  dates: string[];
  /** A row for each factor, with a mean square of 1. */
  histories: number[][];
  /** Each factor's fraction of all squared returns. */
  varianceExplained: number[];
  /** The fraction that they fit together. */
  fit: number;
  securities: AssetFit[];
}

export function fitComponents(market: PanelWithRiskFree, settings: ComponentSettings): ComponentFit {
  const { panel } = market;
  const { assetIndexes, model } = attachSuggestedFixes(market, settings, () =>
    withScratch(() => fitModel(market, settings)),
  );
  const { from, to } = locateWindow(panel, settings);
  const { specificVariances, totalVariances } = model;
  const total = sum(totalVariances);
  return {
    apc: settings.apc,
    centring: getCentring(settings),
    periodsPerYear: getPeriodsPerYear(panel.dates),
    dates: panel.dates.slice(from, to),
    histories: convertToRows(model.histories),
    varianceExplained: range(settings.factors).map(
      (j) => sum(totalVariances, (_, i) => getEntry(model.loadings, i, j) ** 2) / total,
    ),
    fit: 1 - sum(specificVariances) / total,
    securities: convertToRows(model.loadings).map((loadings, i) => ({
      security: panel.assets[assetIndexes[i]],
      loadings,
      specificVariance: specificVariances[i],
      fit: totalVariances[i] > 0 ? 1 - specificVariances[i] / totalVariances[i] : 0,
    })),
  };
}

function fitModel(
  market: PanelWithRiskFree,
  settings: ComponentSettings,
): { assetIndexes: ArrayLike<number>; model: ApcFit } {
  if (settings.apc === 'unbalanced') {
    const dateRange = locateWindow(market.panel, settings);
    // This fit fills no gap.
    const panel = withMaxMissing(market.panel, 0);
    const assetIndexes = findPartiallyObservedAssets(
      panel,
      getCandidates(market, dateRange.to, settings),
      dateRange,
      settings,
    );
    return {
      assetIndexes,
      model: fitUnbalancedApc(
        gatherExcessReturns({ ...market, panel }, assetIndexes, dateRange, settings),
        settings,
      ),
    };
  }
  const { window } = openWindow(market, settings);
  const fit = settings.apc === 'plain' ? fitPlainApc : fitWeightedApc;
  return { assetIndexes: window.assetIndexes, model: fit(window, settings.factors, settings.solver) };
}

export interface SectorLoadings {
  sector: string;
  securities: number;
  /** The mean on each factor. */
  loadings: number[];
}

/** From the nearest snapshot that has sectors, and that one only: their names change over the years. */
export function attachSectors(
  assetFits: AssetFit[],
  universe: Universe | undefined,
  date: string,
): AssetFit[] {
  const labelled = universe?.snapshots.filter(({ members }) => members.some(({ sector }) => sector)) ?? [];
  const nearest = least(labelled, (snapshot) =>
    Math.abs(parseDayNumber(snapshot.date) - parseDayNumber(date)),
  );
  if (!nearest) return assetFits;
  const sectors = new Map(nearest.members.map(({ ticker, sector }) => [ticker, sector]));
  return assetFits.map((fit) => ({ ...fit, sector: sectors.get(fit.security) }));
}

export function computeSectorLoadings(assetFits: AssetFit[]): SectorLoadings[] {
  const sectors = groups(assetFits, ({ sector }) => sector).flatMap(([sector, members]) => {
    if (!sector) return [];
    const loadings = members[0].loadings.map((_, j) => mean(members, (member) => member.loadings[j]) ?? NaN);
    return { sector, securities: members.length, loadings };
  });
  return sort(sectors, ({ sector }) => sector);
}

/** The assets with the largest absolute loadings on factor j. */
export function findLargestLoadings(assetFits: AssetFit[], j: number, count: number): AssetFit[] {
  const getMagnitude = ({ loadings }: AssetFit): number => Math.abs(loadings[j]);
  // Sorting plain numbers first is many times faster than sorting thousands of objects.
  const threshold = Float64Array.from(assetFits.map(getMagnitude)).sort().at(-count) ?? 0;
  return sort(
    assetFits.filter((fit) => getMagnitude(fit) >= threshold),
    (fit) => -getMagnitude(fit),
  ).slice(0, count);
}
