import { mean, range } from 'd3-array';
import { getRow } from '../../linalg/matrix.ts';
import { drawMatrix, drawUniforms } from '../../linalg/random.ts';
import { exp } from '../../linalg/scalar.ts';
import { formatDayNumber, parseDayNumber } from '../panel/calendar.ts';
import type { Market, ReturnSeries, Universe } from '../panel/market.ts';
import { getSeries, type Panel } from '../panel/panel.ts';

interface SyntheticOptions {
  seed?: number;
  assetCount?: number;
  years?: number;
}

interface Company {
  ticker: string;
  sectorIndex: number;
  commonStock: boolean;
  beta: number;
  styleExposures: [number, number];
  /** Annualized. */
  specificVolatility: number;
  firstClose: number;
  shareCount: number;
  /** It trades on the date indexes in [from, to). */
  from: number;
  to: number;
  /** Added to the last return of a delisted company: a takeover premium or a failure's loss. */
  delistingReturn: number;
}

/** Daily factor returns, and the multiplier of specific volatility on each date. */
interface CommonFactors {
  market: Float64Array;
  styles: Float64Array[];
  sectors: Float64Array[];
  specificScale: Float64Array;
}

const SECTORS = [
  { name: 'Energy', beta: 1.1 },
  { name: 'Materials', beta: 1.1 },
  { name: 'Industrials', beta: 1.05 },
  { name: 'Consumer', beta: 1.1 },
  { name: 'Staples', beta: 0.65 },
  { name: 'Health', beta: 0.85 },
  { name: 'Finance', beta: 1.15 },
  { name: 'Technology', beta: 1.25 },
  { name: 'Utilities', beta: 0.5 },
  { name: 'Property', beta: 0.9 },
];
const STREAMS = { attributes: 101, listings: 102, factors: 103, specific: 104 };
const PROBABILITY = { lateListing: 0.12, delisting: 0.15, takeover: 0.6, notCommonStock: 0.03 };
const ANNUAL_VOLATILITY = { market: 0.14, styles: [0.07, 0.05], sector: 0.08 };
const CRASH = { startFraction: 0.4, dayCount: 15, dailyLoss: 0.022, peakScale: 3.5, decay: 0.96 };
const ANNUAL_TO_DAILY = 1 / Math.sqrt(252);
const DAILY_MARKET_DRIFT = 0.15 / 252;
const MIN_DAILY_RETURN = -0.6;
const MIN_LISTED_DAYS = 60;
const LAST_DATE = '2024-09-30';
const SNAPSHOT_INTERVAL = 130;
/** Closes are rounded to four decimals, so that the exported CSV reads back bitwise identical. */
const TICKS_PER_UNIT = 1e4;

/** Daily closes with sectors, a crash, listings and delistings, plus a universe and a cap-weighted index. */
export function generateSyntheticMarket(options: SyntheticOptions = {}): Market {
  const { seed = 1, assetCount = 1000, years = 6 } = options;
  const lastDay = parseDayNumber(LAST_DATE);
  const isWeekday = (day: number): boolean => (day + 3) % 7 < 5;
  const days = range(lastDay - Math.round(365.25 * years) + 1, lastDay + 1);
  const dates = days.filter(isWeekday).map(formatDayNumber);
  const companies = drawCompanies(assetCount, dates.length, seed);
  const factors = drawCommonFactors(dates.length, seed);
  const shocks = drawMatrix(assetCount, dates.length, { seed, stream: STREAMS.specific, df: 5 });
  const values = new Float64Array(assetCount * dates.length).fill(NaN);
  const panel: Panel = { kind: 'prices', dates, assets: companies.map(({ ticker }) => ticker), values };
  companies.forEach((company, i) => writeCloses(getSeries(panel, i), company, factors, getRow(shocks, i)));
  return { panel, universe: buildUniverse(panel, companies), benchmark: buildBenchmark(panel, companies) };
}

function drawCompanies(count: number, dateCount: number, seed: number): Company[] {
  const normals = drawMatrix(count, 6, { seed, stream: STREAMS.attributes });
  return Array.from({ length: count }, (_, i) => {
    const [beta, firstStyle, secondStyle, risk, price, size] = getRow(normals, i);
    const uniforms = drawUniforms(7, { seed, stream: STREAMS.listings, path: i });
    const [sector, stockType, lateListing, listingTime, delisting, delistingTime, takeover] = uniforms;
    const sectorIndex = Math.floor(sector * SECTORS.length);
    const from =
      lateListing < PROBABILITY.lateListing ? Math.floor(listingTime * (dateCount - MIN_LISTED_DAYS)) : 0;
    const delistingIndex =
      from + MIN_LISTED_DAYS + Math.floor(delistingTime * (dateCount - from - MIN_LISTED_DAYS));
    const to = delisting < PROBABILITY.delisting ? delistingIndex : dateCount;
    const firstClose = 45 * exp(0.6 * price);
    return {
      ticker: `SYN${String(i + 1).padStart(4, '0')}`,
      sectorIndex,
      commonStock: stockType >= PROBABILITY.notCommonStock,
      beta: Math.max(SECTORS[sectorIndex].beta + 0.25 * beta, 0.1),
      styleExposures: [firstStyle, secondStyle],
      // Specific volatility decreases with size.
      specificVolatility: 0.24 * exp(0.25 * risk - 0.15 * size),
      firstClose,
      shareCount: (6e9 * exp(1.2 * size)) / firstClose,
      from,
      to,
      delistingReturn: to === dateCount ? 0 : takeover < PROBABILITY.takeover ? 0.2 : -0.3,
    };
  });
}

/** Volatility is constant except for one crash, in which both factor and specific volatility rise. */
function drawCommonFactors(dateCount: number, seed: number): CommonFactors {
  const shocks = drawMatrix(3 + SECTORS.length, dateCount, { seed, stream: STREAMS.factors, df: 6 });
  const crashStart = Math.round(CRASH.startFraction * dateCount);
  const isCrashDay = (t: number): boolean => t >= crashStart && t < crashStart + CRASH.dayCount;
  const scale = new Float64Array(dateCount);
  for (let t = 0, excess = 0; t < dateCount; t++) {
    excess = isCrashDay(t) ? CRASH.peakScale - 1 : excess * CRASH.decay;
    scale[t] = 1 + excess;
  }
  const computeReturns = (index: number, volatility: number): Float64Array => {
    const returns = getRow(shocks, index).map((shock, t) => shock * volatility * ANNUAL_TO_DAILY * scale[t]);
    // Demeaned, so that the realized drift does not depend on the seed.
    const meanReturn = mean(returns) ?? 0;
    return returns.map((value) => value - meanReturn);
  };
  return {
    market: computeReturns(0, ANNUAL_VOLATILITY.market).map(
      (value, t) => value + (isCrashDay(t) ? -CRASH.dailyLoss : DAILY_MARKET_DRIFT),
    ),
    styles: ANNUAL_VOLATILITY.styles.map((volatility, i) => computeReturns(1 + i, volatility)),
    sectors: SECTORS.map((_, i) => computeReturns(3 + i, ANNUAL_VOLATILITY.sector)),
    specificScale: scale.map((value) => 1 + 0.7 * (value - 1)),
  };
}

function writeCloses(out: Float64Array, company: Company, common: CommonFactors, shocks: Float64Array): void {
  const { from, to, beta, styleExposures, sectorIndex, specificVolatility, delistingReturn } = company;
  const { market, styles, sectors, specificScale } = common;
  let close = company.firstClose;
  for (let t = from; t < to; t++) {
    const systematic = beta * market[t] + styleExposures[0] * styles[0][t] + styleExposures[1] * styles[1][t];
    const jump = t === to - 1 ? delistingReturn : 0;
    const specific = specificVolatility * ANNUAL_TO_DAILY * specificScale[t] * shocks[t] + jump;
    close *= 1 + Math.max(systematic + sectors[sectorIndex][t] + specific, MIN_DAILY_RETURN);
    out[t] = Math.max(Math.round(close * TICKS_PER_UNIT), 1) / TICKS_PER_UNIT;
  }
}

function buildUniverse(panel: Panel, companies: Company[]): Universe {
  const snapshots = range(0, panel.dates.length, SNAPSHOT_INTERVAL).map((t) => ({
    date: panel.dates[t],
    members: companies.flatMap(({ ticker, shareCount, commonStock, sectorIndex }, i) => {
      const marketCap = Math.round(shareCount * getSeries(panel, i)[t]);
      const sector = SECTORS[sectorIndex].name;
      return Number.isNaN(marketCap) ? [] : [{ ticker, marketCap, commonStock, sector }];
    }),
  }));
  return { snapshots };
}

function buildBenchmark(panel: Panel, companies: Company[]): ReturnSeries {
  const startCaps = new Float64Array(panel.dates.length);
  const endCaps = new Float64Array(panel.dates.length);
  companies.forEach(({ from, to, shareCount }, i) => {
    const closes = getSeries(panel, i);
    for (let t = from + 1; t < to; t++) {
      startCaps[t] += shareCount * closes[t - 1];
      endCaps[t] += shareCount * closes[t];
    }
  });
  const returns = endCaps.map((endCap, t) => (startCaps[t] > 0 ? endCap / startCaps[t] - 1 : 0)).slice(1);
  return { name: 'Synthetic index', dates: panel.dates.slice(1), returns };
}
