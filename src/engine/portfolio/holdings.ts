// From a user's positions to weights, and from their names to the panel's assets.

import { sum } from 'd3-array';
import { EngineError } from '../errors.ts';
import { findPreviousIndex, getSeries, type Panel } from '../panel/panel.ts';

export interface Holding {
  security: string;
  /** A fraction of the portfolio's value; negative if short. */
  weight: number;
}

export const BOOK_UNITS = ['weights', 'amounts', 'shares'] as const;

/** Positions in the unit in which the user gave them. A negative quantity is a short position. */
export interface Book {
  unit: (typeof BOOK_UNITS)[number];
  positions: { security: string; quantity: number }[];
  /** A weight if `unit` is `weights`, else an amount of money. */
  cash: number;
}

export interface ValuedHolding extends Holding {
  /** The panel's index of the security, or −1 if it has none of that name. */
  assetIndex: number;
  /** The last close on or before the valuation date; null if there is none, or the panel holds returns. */
  close: number | null;
}

export interface ValuedBook {
  /** One for each security, named as in the panel. Positions of zero are dropped. */
  holdings: ValuedHolding[];
  /** The amount of money that a weight of 1 stands for; null for a book of weights. */
  value: number | null;
  /** 1 less the holdings' weights. */
  cashWeight: number;
  /** The book's cash and its positions named as cash, in the unit of `Book.cash`. */
  cash: number;
}

/** Cash has no risk. These names match a security only if spelled exactly like it. */
const CASH_NAME = /^(cash|usd)$/i;
/** Below this ratio of net to gross value, long and short amounts nearly cancel. */
const MIN_NET_TO_GROSS_RATIO = 0.25;

export function convertToBook(holdings: Book | Holding[]): Book {
  if (!Array.isArray(holdings)) return holdings;
  const positions = holdings.map(({ security, weight }) => ({ security, quantity: weight }));
  return { unit: 'weights', positions, cash: 0 };
}

/** Weights at the last closes before date index `to`. Throws if a share count has no close. */
export function valueBook(panel: Panel, { unit, positions, cash }: Book, to: number): ValuedBook {
  const findAssetIndex = createAssetMatcher(panel.assets);
  const quantities = new Map<string, number>();
  for (const { security, quantity } of positions) {
    const assetIndex = findAssetIndex(security);
    if (CASH_NAME.test(security) && panel.assets[assetIndex] !== security) cash += quantity;
    else {
      const name = panel.assets[assetIndex] ?? security;
      quantities.set(name, (quantities.get(name) ?? 0) + quantity);
    }
  }
  const rows = [...quantities]
    .filter(([, quantity]) => quantity !== 0)
    .map(([security, quantity]) => {
      const assetIndex = findAssetIndex(security);
      return { security, assetIndex, quantity, close: findLastClose(panel, assetIndex, to) };
    });
  const unpriced = unit === 'shares' ? rows.filter(({ close }) => close === null) : [];
  if (unpriced.length > 0)
    throw new EngineError({
      code: 'no-share-price',
      securities: unpriced.map(({ security }) => security),
      end: panel.dates[to - 1],
      hasCloses: panel.kind === 'prices',
    });
  const amounts = rows.map(({ quantity, close }) => quantity * (unit === 'shares' ? (close as number) : 1));
  const value = unit === 'weights' ? null : computeBookValue([...amounts, cash]).value;
  const holdings = rows.map(({ security, assetIndex, close }, i) => ({
    security,
    weight: amounts[i] / (value ?? 1),
    assetIndex,
    close,
  }));
  return { holdings, value, cash, cashWeight: 1 - sum(holdings, ({ weight }) => weight) };
}

/** The divisor that turns `amounts` into weights: their sum, or their absolute sum if they nearly cancel. */
export function computeBookValue(amounts: number[]): { value: number; isGross: boolean } {
  const [net, gross] = [sum(amounts), sum(amounts, Math.abs)];
  const isGross = net < MIN_NET_TO_GROSS_RATIO * gross;
  return { value: isGross ? gross : net, isGross };
}

/** The function matches by exact name, or else by a case-insensitive name that is unique; it returns −1 otherwise. */
export function createAssetMatcher(assets: readonly string[]): (security: string) => number {
  const indexesByName = new Map(assets.map((name, assetIndex) => [name, assetIndex]));
  const indexesByUpperCase = Map.groupBy(assets.keys(), (assetIndex) => assets[assetIndex].toUpperCase());
  return (security) => {
    const matches = indexesByUpperCase.get(security.toUpperCase());
    return indexesByName.get(security) ?? (matches?.length === 1 ? matches[0] : -1);
  };
}

function findLastClose(panel: Panel, assetIndex: number, to: number): number | null {
  if (assetIndex < 0 || panel.kind !== 'prices') return null;
  const series = getSeries(panel, assetIndex);
  return series[findPreviousIndex(series, to)] ?? null;
}
