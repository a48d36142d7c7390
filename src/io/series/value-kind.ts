import { deviation, mean, median, quantile, sum } from 'd3-array';
import { formatTruncatedList } from '../../common/format.ts';
import { detectFrequency, getPeriodsPerYear, type Frequency } from '../../engine/panel/calendar.ts';
import type { Panel } from '../../engine/panel/panel.ts';
import { exp } from '../../linalg/scalar.ts';
import { isReturnRole, type LabelRole } from '../layouts/vocabulary.ts';
import type { ParseSummary } from '../loaded-market.ts';
import { createChoiceFixes, createParseError, quoteCell, type ImportFix } from '../parse-error.ts';
import type { RawPanel } from './raw-panel-builder.ts';

type ValueKind = ParseSummary['values'];

/** Evidence for the value kind other than the values themselves. */
export interface ValueKindHints {
  file: string;
  role?: LabelRole;
  /** The file's name, the title rows and the value column's name. */
  titleText: string;
  /** Cells with a percent sign were already divided by 100. */
  hasPercentSigns: boolean;
}

/** Statistics of one asset's first non-zero values. */
interface AssetSample {
  assetIndex: number;
  name: string;
  count: number;
  negativeCount: number;
  /** Values that are impossible for a decimal return. */
  belowMinusOneCount: number;
  /** The median absolute value. */
  magnitude: number;
  hasAtMostTwoDecimals: boolean;
  /** The median change between consecutive absolute values, over `magnitude`: small for a price. */
  relativeChange: number;
  /** Whether the values are near 1 and change by about their distance from 1. */
  resemblesGrossReturns: boolean;
}

const MAX_SAMPLED_ASSET_COUNT = 60;
const MAX_SAMPLE_SIZE = 120;
/** Smaller samples can be round numbers, or all of one sign, by chance. */
const MIN_SAMPLE_SIZE = 15;
/** The median absolute return of a stock is well below these. */
const MAX_DECIMAL_MAGNITUDE: Record<Frequency, number> = { daily: 0.045, weekly: 0.07, monthly: 0.11 };
const MAX_PERCENT_MAGNITUDE = 15;
const MIN_OUTLIER_FRACTION = 0.1;
/** The annual volatility that the calmest quarter of a panel of stocks stays below. A broad panel has more small caps. */
const MAX_CALM_VOLATILITY = { narrowPanel: 0.39, broadPanel: 0.6 };
const MIN_BROAD_ASSET_COUNT = 100;
const KIND_LABELS: Record<ValueKind, string> = {
  prices: 'They are prices',
  returns: 'Decimal returns (0.012 is 1.2%)',
  percent: 'Percent returns (1.2 is 1.2%)',
  log: 'Log returns',
  gross: 'Gross returns (1.012 is 1.2%)',
};

/** Infers whether the values are prices or returns, and in which unit. Throws if that is ambiguous. */
export function inferValueKind(
  rawPanel: RawPanel,
  { file, role, titleText, hasPercentSigns }: ValueKindHints,
): ValueKind {
  if (role && role !== 'value' && !isReturnRole(role) && !hasPercentSigns) return 'prices';
  const samples = sampleAssets(rawPanel);
  if (samples.length === 0) return 'prices';
  const magnitude = median(samples, (sample) => sample.magnitude) as number;
  const rounded = Number(magnitude.toPrecision(2));
  const createError = (
    code: string,
    cause: string,
    kinds: ValueKind[],
    otherFixes: ImportFix[] = [],
  ): Error => {
    const fixes = kinds.map((values) => ({ label: KIND_LABELS[values], settings: { values } }));
    const remedy = 'Specify the kind of values.';
    return createParseError({ file }, code, cause, { remedy, offers: [...otherFixes, ...fixes] });
  };

  const returnLike = samples.filter(
    ({ negativeCount, count, relativeChange }) =>
      negativeCount >= 0.1 * count && !(count > 3 && relativeChange < 0.2),
  );
  // A rate beside percent returns may be as high as 2; beside decimal returns, a fund's price of 1 is no return.
  const minPriceMagnitude = Math.min(
    2,
    Math.max(0.5, 20 * (median(returnLike, (sample) => sample.magnitude) ?? 1)),
  );
  const priceNames = samples
    .filter(
      (sample) => sample.count >= 5 && sample.magnitude > minPriceMagnitude && sample.relativeChange < 0.2,
    )
    .map(({ name }) => name);
  if (returnLike.some(({ count }) => count >= 5) && priceNames.length > 0 && !isReturnRole(role)) {
    const cause = `the columns are of different kinds: prices in ${formatTruncatedList(priceNames, quoteCell, 3)}, but changes or returns in ${formatTruncatedList(returnLike, ({ name }) => quoteCell(name), 3)}.`;
    const columnFixes = samples.length <= 24 ? createChoiceFixes('valueColumn', priceNames) : [];
    throw createError('mixed-values', cause, ['prices', 'percent'], columnFixes);
  }
  if (samples.every((sample) => sample.resemblesGrossReturns) && !hasPercentSigns) {
    const cause = 'the values fluctuate around 1, so they could be gross returns or prices.';
    throw createError('ambiguous-values', cause, ['gross', 'prices']);
  }

  const isDeclaredReturn = hasPercentSigns || isReturnRole(role);
  if (!isDeclaredReturn && returnLike.length < Math.max(samples.length / 4, priceNames.length + 1)) {
    const isErratic = magnitude < 0.2 && (median(samples, (sample) => sample.relativeChange) ?? 0) > 0.3;
    if (!isErratic) return 'prices';
    const cause = `the values vary like returns (median absolute value ${rounded}), but almost none is negative.`;
    throw createError('ambiguous-values', cause, ['returns', 'percent', 'prices']);
  }

  const decimalKind =
    role === 'logReturn' || /\blog(arithmic)?[\s_-]*ret/i.test(titleText) ? 'log' : 'returns';
  if (hasPercentSigns) return decimalKind;
  const isSmall = magnitude <= MAX_DECIMAL_MAGNITUDE[detectFrequency(rawPanel.dates)];
  const suggestsPercent =
    sum(samples, (sample) => sample.belowMinusOneCount) > 0.004 * sum(samples, ({ count }) => count) ||
    /%|percent|per cent|prozent|\bpct\b|trt1m|-99\.99/i.test(titleText);
  const isDeclaredDecimal =
    role === 'totalReturn' || decimalKind === 'log' || /decimal|fraction/i.test(titleText);
  const mayBePercent =
    suggestsPercent ||
    mayBeLowVolatilityPercent(rawPanel, samples) ||
    (!isDeclaredDecimal && lacksCalmAssets(rawPanel, samples));
  if (isSmall && !mayBePercent) return decimalKind;
  if (!isSmall && suggestsPercent && magnitude <= MAX_PERCENT_MAGNITUDE && decimalKind === 'returns')
    return 'percent';
  const cause = `the values look like returns with a median absolute value of ${rounded}, which could mean ${rounded}% or ${Number((100 * magnitude).toPrecision(2))}%.`;
  throw createError('percent-or-decimal', cause, ['percent', decimalKind]);
}

/** Converts the values to closes or decimal returns, in place. */
export function convertToPanel(
  rawPanel: RawPanel,
  valueKind: ValueKind,
  { hasPercentSigns }: ValueKindHints,
): Panel {
  const convertValue = {
    percent: hasPercentSigns ? undefined : (value: number) => value / 100,
    log: (value: number) => exp(value) - 1,
    gross: (value: number) => value - 1,
    returns: undefined,
    prices: undefined,
  }[valueKind];
  const { values } = rawPanel;
  if (convertValue) for (let i = 0; i < values.length; i++) values[i] = convertValue(values[i]);
  return { ...rawPanel, kind: valueKind === 'prices' ? 'prices' : 'returns' };
}

function sampleAssets({ assets, dates, values }: RawPanel): AssetSample[] {
  const samples: AssetSample[] = [];
  const step = Math.ceil(assets.length / MAX_SAMPLED_ASSET_COUNT);
  for (let assetIndex = 0; assetIndex < assets.length; assetIndex += step) {
    const sample: number[] = [];
    for (let dateIndex = 0; dateIndex < dates.length && sample.length < MAX_SAMPLE_SIZE; dateIndex++) {
      const value = values[assetIndex * dates.length + dateIndex];
      if (value) sample.push(value);
    }
    if (sample.length === 0) continue;
    const absolutes = sample.map(Math.abs);
    const magnitude = median(absolutes) as number;
    const change = median(absolutes, (value, i) => Math.abs(value - absolutes[i - 1])) ?? 0;
    const distanceFromOne = median(sample, (value) => Math.abs(value - 1)) as number;
    samples.push({
      assetIndex,
      name: assets[assetIndex],
      count: sample.length,
      negativeCount: sample.filter((value) => value < 0).length,
      belowMinusOneCount: sample.filter((value) => value < -1).length,
      magnitude,
      hasAtMostTwoDecimals: sample.every((value) => Number(value.toFixed(2)) === value),
      relativeChange: change / magnitude,
      resemblesGrossReturns: sample.length >= 5 && distanceFromOne < 0.15 && change > 0.7 * distanceFromOne,
    });
  }
  return samples;
}

/**
 * A bill that moves 0.02% a day, written in percent, has the magnitude of a stock written in decimals. Read as
 * decimals, though, such returns are rounded to whole percents, include outliers, or double every year.
 */
function mayBeLowVolatilityPercent(rawPanel: RawPanel, allSamples: AssetSample[]): boolean {
  const samples = allSamples.filter(({ count }) => count >= MIN_SAMPLE_SIZE);
  if (samples.length === 0) return false;
  const outlierThreshold = 3 * MAX_DECIMAL_MAGNITUDE[detectFrequency(rawPanel.dates)];
  const periodsPerYear = getPeriodsPerYear(rawPanel.dates);
  if (samples.every((sample) => sample.hasAtMostTwoDecimals)) return true;
  const outliers = samples.filter(({ magnitude }) => magnitude > outlierThreshold);
  if (outliers.length >= MIN_OUTLIER_FRACTION * samples.length) return true;
  const doubling = samples.filter(({ assetIndex }) => isDoublingYearly(rawPanel, assetIndex, periodsPerYear));
  return doubling.length > samples.length / 2;
}

/** Volatile stocks at 44% a year in decimals and short bonds at 0.44% in percent are the same numbers. */
function lacksCalmAssets({ assets, dates, values }: RawPanel, samples: AssetSample[]): boolean {
  // For normal returns, the standard deviation is the mean absolute value times the square root of π / 2.
  const scale = Math.sqrt((Math.PI / 2) * getPeriodsPerYear(dates));
  const volatilities = samples
    .filter(({ count }) => count >= MIN_SAMPLE_SIZE)
    .map(({ assetIndex }) => values.subarray(assetIndex * dates.length, (assetIndex + 1) * dates.length))
    .map((returns) => scale * (mean(returns, Math.abs) ?? 0));
  const limit = MAX_CALM_VOLATILITY[assets.length >= MIN_BROAD_ASSET_COUNT ? 'broadPanel' : 'narrowPanel'];
  return (quantile(volatilities, 0.25) ?? 0) > limit;
}

/** Requires a t-statistic above 3.5 or three years of data, to exclude a stock's ordinary rally. */
function isDoublingYearly({ dates, values }: RawPanel, assetIndex: number, periodsPerYear: number): boolean {
  const offset = assetIndex * dates.length;
  const returns = values.subarray(offset, offset + dates.length).filter(Number.isFinite);
  const [drift = 0, volatility = 0] = [mean(returns), deviation(returns)];
  const isSignificant = drift * Math.sqrt(returns.length) > 3.5 * volatility;
  const logGrowth = drift - volatility ** 2 / 2;
  return logGrowth * periodsPerYear > Math.LN2 && (isSignificant || returns.length >= 3 * periodsPerYear);
}
