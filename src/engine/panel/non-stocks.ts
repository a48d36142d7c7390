// Rates, yields and factor series among a panel's columns. A minimum-variance portfolio would hold them at the cap.

import { median } from 'd3-array';
import { getPeriodsPerYear } from './calendar.ts';
import { getSeries, type Panel } from './panel.ts';
import { getReturn } from './returns.ts';

export interface NonStock {
  security: string;
  /** Its returns keep one sign, as interest does; they are the other series' mean; or it is named as a rate or a factor. */
  cause: 'accrual' | 'market' | 'rate-name' | 'factor-name';
  /** False if the `keepSeries` setting keeps it in the panel. */
  excluded: boolean;
}

const RATE_NAME =
  /^(dgs\d+(mo)?|dtb\d+(wk|yr)?|tb\dms|sofr|effr|fedfunds|eonia|sonia|vixcls|\^(irx|fvx|tnx|tyx|vix)|rf[ _-]?rate|t[ _-]?bills?)$|risk[ _-]?free|libor|euribor|shibor|interest[ _-]rate$|\d ?(y|yr|year|m|mo|month)(?![a-z]).*(yield|rate)$/i;
const FACTOR_NAME = /^(mkt|rm)[ ._-]?rf$|^(hml|rmw|umd|wml|qmj|[sl]t[ ._-]?rev)$/i;
/** Also tickers, such as Regions Financial's and Comerica's: factors only beside another, and if less volatile than stocks. */
const AMBIGUOUS_FACTOR_NAME = /^(rf|smb|cma|mom|bab|mkt)$/i;
const MIN_MOVE_COUNT = 30;
/** A stock's return changes sign on about half of its moves. */
const MAX_SIGN_CHANGE_FRACTION = 0.05;
const MAX_ANNUAL_ACCRUAL = 0.25;
/** A series is the market if it follows the mean return this closely while the median series does not. */
const MARKET_CORRELATION = { min: 0.94, maxMedian: 0.65 };
const MIN_MARKET_ASSET_COUNT = 20;
const MIN_MARKET_RETURN_COUNT = 100;
/** With fewer stocks than this, and than other series, the panel is one of rates or factors, and is kept whole. */
const MIN_STOCK_COUNT = 5;

export function findNonStocks(panel: Panel, keptNames: readonly string[]): NonStock[] {
  const maxAccrual = MAX_ANNUAL_ACCRUAL / getPeriodsPerYear(panel.dates);
  const causes = panel.assets.map((name, assetIndex): NonStock['cause'] | undefined => {
    if (RATE_NAME.test(name)) return 'rate-name';
    if (FACTOR_NAME.test(name)) return 'factor-name';
    return isAccrual(panel, assetIndex, maxAccrual) ? 'accrual' : undefined;
  });
  if (causes.includes('factor-name')) {
    const { ambiguous = [], stocks = [] } = Object.groupBy(
      causes.keys().filter((assetIndex) => !causes[assetIndex]),
      (assetIndex) => (AMBIGUOUS_FACTOR_NAME.test(panel.assets[assetIndex]) ? 'ambiguous' : 'stocks'),
    );
    const stockMove = median(stocks, (assetIndex) => computeMeanMove(panel, assetIndex)) ?? Infinity;
    for (const assetIndex of ambiguous)
      if (computeMeanMove(panel, assetIndex) < stockMove) causes[assetIndex] = 'factor-name';
  }
  for (const assetIndex of findMarketSeries(panel, causes)) causes[assetIndex] ??= 'market';
  const nonStocks = panel.assets.flatMap((security, assetIndex) => {
    const cause = causes[assetIndex];
    return cause ? [{ security, cause, excluded: !keptNames.includes(security) }] : [];
  });
  const stockCount = panel.assets.length - nonStocks.length;
  return stockCount < Math.min(nonStocks.length, MIN_STOCK_COUNT) ? [] : nonStocks;
}

/** In a panel of returns, any series that keeps its sign is a rate or a yield. A cash index also grows slowly. */
function isAccrual(panel: Panel, assetIndex: number, maxAccrual: number): boolean {
  const { length } = panel.dates;
  let [moveCount, signChangeCount, previous, total] = [0, 0, 0, 0];
  for (let t = 0; t < length; t++) {
    const value = getReturn(panel, assetIndex, t);
    if (!value) continue;
    // A stock is rejected within its first few dozen moves.
    if (value * previous < 0 && ++signChangeCount > MAX_SIGN_CHANGE_FRACTION * moveCount + MIN_MOVE_COUNT / 3)
      return false;
    moveCount++;
    previous = value;
    total += Math.abs(value);
  }
  return (
    moveCount >= MIN_MOVE_COUNT &&
    signChangeCount <= MAX_SIGN_CHANGE_FRACTION * moveCount &&
    (panel.kind === 'returns' || total <= maxAccrual * length)
  );
}

/** Only among returns: a series of closes that follows the market is a fund, and can be bought. */
function findMarketSeries(panel: Panel, causes: (NonStock['cause'] | undefined)[]): number[] {
  const assetIndexes = [...causes.keys()].filter((assetIndex) => !causes[assetIndex]);
  if (panel.kind !== 'returns' || assetIndexes.length < MIN_MARKET_ASSET_COUNT) return [];
  const totals = new Float64Array(panel.dates.length);
  const counts = new Int32Array(panel.dates.length);
  for (const assetIndex of assetIndexes) {
    const series = getSeries(panel, assetIndex);
    for (let t = 0; t < series.length; t++) {
      if (!Number.isFinite(series[t])) continue;
      totals[t] += series[t];
      counts[t]++;
    }
  }
  const correlations = assetIndexes.map((assetIndex) => {
    const series = getSeries(panel, assetIndex);
    let [count, products, squares, marketSquares] = [0, 0, 0, 0];
    for (let t = 0; t < series.length; t++) {
      if (!Number.isFinite(series[t]) || counts[t] < MIN_MARKET_ASSET_COUNT) continue;
      const marketReturn = (totals[t] - series[t]) / (counts[t] - 1);
      count++;
      products += series[t] * marketReturn;
      squares += series[t] * series[t];
      marketSquares += marketReturn * marketReturn;
    }
    return count < MIN_MARKET_RETURN_COUNT ? NaN : products / Math.sqrt(squares * marketSquares);
  });
  if ((median(correlations) ?? 1) > MARKET_CORRELATION.maxMedian) return [];
  return assetIndexes.filter((_, i) => correlations[i] >= MARKET_CORRELATION.min);
}

function computeMeanMove(panel: Panel, assetIndex: number): number {
  let [total, count] = [0, 0];
  for (let t = 0; t < panel.dates.length; t++) {
    const value = getReturn(panel, assetIndex, t);
    if (Number.isNaN(value)) continue;
    total += Math.abs(value);
    count++;
  }
  return total / count;
}
