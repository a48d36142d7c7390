// The benchmark and the risk-free rate: single series that are aligned to the panel's dates.

import { quantile } from 'd3-array';
import { Refusal, type Finding } from '../../common/finding.ts';
import { formatTruncatedList } from '../../common/format.ts';
import { accrueRates, compoundReturns, hasLowerFrequency } from '../../engine/panel/align.ts';
import { detectFrequency, getPeriodsPerYear } from '../../engine/panel/calendar.ts';
import type { ReturnSeries } from '../../engine/panel/market.ts';
import { importSettings, type ImportSettings } from '../../settings/import.ts';
import { findLabel } from '../layouts/field.ts';
import type { Source } from '../loaded-market.ts';
import { createChoiceFixes, createParseError, quoteCell } from '../parse-error.ts';
import { RISK_FREE_UNIT_LABELS, VALUE_LABELS, type RiskFreeUnit } from '../parse-summary-labels.ts';
import { AUXILIARY_SCREENS, screenWithFindings } from '../screen-panel.ts';
import type { RawPanel } from '../series/raw-panel-builder.ts';
import { readRawPanel, type RawPanelResult } from '../series/read-raw-panel.ts';
import { convertToPanel, inferValueKind, type ValueKindHints } from '../series/value-kind.ts';
import { openFiles } from '../tables/open.ts';
import { readAuxiliaryFile } from './settings.ts';

export interface AuxiliarySeries {
  series: ReturnSeries;
  findings: Finding[];
}

/** A money-market convention. `convertToYield` maps a quoted decimal rate to what a 365-day year earns. */
interface RateQuotation {
  label: string;
  convertToYield(rate: number): number;
}

const RISK_FREE_NAME = /^(rf|risk.?free.*)$/i;
/** Symbols for bill and overnight rates, all in percent per year. Without `quotation`, it is a 365-day yield. */
const QUOTED_RATES: { symbol: RegExp; quotation?: RateQuotation }[] = [
  { symbol: /^[DW]?TB4WK$/i, quotation: createDiscountQuotation(28) },
  { symbol: /^(\^?IRX|DTB3|W?TB3MS)$/i, quotation: createDiscountQuotation(91) },
  { symbol: /^(DTB6|W?TB6MS)$/i, quotation: createDiscountQuotation(182) },
  { symbol: /^[DW]?TB1YR$/i, quotation: createDiscountQuotation(364) },
  {
    symbol: /^(SOFR(\d+DAYAVG)?|DFF|EFFR|OBFR|FEDFUNDS|ESTR|EONIA|SARON|EURIBOR\w*)$/i,
    quotation: { label: 'an actual/360 rate', convertToYield: (rate) => (rate * 365) / 360 },
  },
  { symbol: /^([DW]?GS\d\w*|SONIA|IUDSOIA)$/i },
];
const MAX_SINGLE_SERIES_BYTES = 5e6;
/** The plausible range of a series' 90th percentile, as an annual rate. */
const PLAUSIBLE_RATE = { min: 0.001, max: 0.25 };

export function readBenchmark(
  source: Source,
  panelDates: readonly string[],
  settings: ImportSettings,
): Promise<AuxiliarySeries> {
  const file = source.name;
  const keyMap = { valueColumn: 'benchmarkColumn', values: 'benchmarkValues' } as const;
  return readAuxiliaryFile(settings, keyMap, async (fileSettings) => {
    const { rawPanel, hints } = await readOneSeries(source, fileSettings);
    const values = fileSettings.values === 'auto' ? inferValueKind(rawPanel, hints) : fileSettings.values;
    const { panel } = screenWithFindings(convertToPanel(rawPanel, values, hints), {
      ...AUXILIARY_SCREENS,
      badTicks: settings.badTicks,
    });
    if (hasLowerFrequency(panel.dates, panelDates)) {
      const cause = `the benchmark is ${detectFrequency(panel.dates)}, but the panel is ${detectFrequency(panelDates)}.`;
      throw createParseError({ file }, 'coarse-benchmark', cause, {
        remedy: 'Use a benchmark that is at least as frequent as the panel.',
      });
    }
    return checkSeriesCoverage(compoundReturns(panelDates, panel), panelDates, {
      file,
      role: 'benchmark',
      unitLabel: VALUE_LABELS[values],
    });
  });
}

export async function readRiskFree(
  source: Source,
  panelDates: readonly string[],
  settings: ImportSettings,
): Promise<AuxiliarySeries> {
  const { rawPanel, hints, seriesNames } = await readAuxiliaryFile(
    settings,
    { valueColumn: 'riskFreeColumn' },
    (fileSettings) =>
      readOneSeries(source, { ...fileSettings, adjustmentColumns: 'ignore' }, (name) =>
        RISK_FREE_NAME.test(name),
      ),
  );
  const unit =
    settings.riskFreeUnit === 'auto'
      ? detectRiskFreeUnit(rawPanel, hints, seriesNames)
      : settings.riskFreeUnit;
  const quotation = unit.startsWith('annual') ? findQuotedRate(rawPanel.assets[0])?.quotation : undefined;
  const series =
    rawPanel.dates.length > 0
      ? alignRiskFree(rawPanel, unit, quotation, hints, panelDates)
      : { name: '', dates: [], returns: rawPanel.values };
  return checkSeriesCoverage(series, panelDates, {
    file: source.name,
    role: 'risk-free',
    unitLabel: quotation
      ? `${quotation.label} and converted to a 365-day yield`
      : RISK_FREE_UNIT_LABELS[unit],
  });
}

/** Describes an upload that holds one series, which could serve as a benchmark or a risk-free rate. */
export async function findSingleSeries(
  sources: Source[],
): Promise<{ name: string; isRate: boolean } | undefined> {
  if (sources.length !== 1) return undefined;
  const [{ data }] = sources;
  if (
    (typeof data === 'string' || data instanceof Uint8Array ? data.length : data.size) >
    MAX_SINGLE_SERIES_BYTES
  )
    return undefined;
  // Only the number of series matters here. A question about the file is asked when it is loaded.
  const lenientSettings = importSettings.parse({ badCells: 'missing', duplicates: 'last', timeZone: 'UTC' });
  const readAssets = async (settings: ImportSettings, retryCount: number): Promise<readonly string[]> => {
    try {
      return (await readRawPanel(openFiles(sources, settings.encoding), settings)).rawPanel.assets;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const fix = error.finding.offers?.[0];
      return fix && retryCount > 0 ? readAssets({ ...settings, ...fix.settings }, retryCount - 1) : [];
    }
  };
  const assets = await readAssets(lenientSettings, 3);
  if (assets.length !== 1) return undefined;
  const [name] = assets;
  return { name, isRate: RISK_FREE_NAME.test(name) || findQuotedRate(name) !== undefined };
}

function findQuotedRate(name: string): (typeof QUOTED_RATES)[number] | undefined {
  return QUOTED_RATES.find(({ symbol }) => symbol.test(name));
}

/** A bill's discount is a fraction of its face value, not of its price, over a 360-day year. */
function createDiscountQuotation(maturityDays: number): RateQuotation {
  return {
    label: `the discount rate of a ${maturityDays}-day bill`,
    convertToYield: (rate) => (365 * rate) / (360 - maturityDays * rate),
  };
}

function alignRiskFree(
  figures: RawPanel,
  unit: RiskFreeUnit,
  quotation: RateQuotation | undefined,
  { hasPercentSigns }: ValueKindHints,
  panelDates: readonly string[],
): ReturnSeries {
  const scaleValues = (factor: number): RawPanel => ({
    ...figures,
    values: figures.values.map((value) => quotation?.convertToYield(value * factor) ?? value * factor),
  });
  const fraction = unit.endsWith('percent') && !hasPercentSigns ? 0.01 : 1;
  if (unit === 'prices') return compoundReturns(panelDates, { ...figures, kind: 'prices' });
  if (unit.startsWith('annual')) return accrueRates(panelDates, scaleValues(fraction), 'ahead');
  if (!hasLowerFrequency(figures.dates, panelDates))
    return compoundReturns(panelDates, { ...scaleValues(fraction), kind: 'returns' });
  return accrueRates(panelDates, scaleValues(fraction * getPeriodsPerYear(figures.dates)), 'behind');
}

/** Returns the only unit in which the rates are plausible. Otherwise throws, with the candidates as fixes. */
function detectRiskFreeUnit(
  { assets: [name], dates, values }: RawPanel,
  hints: ValueKindHints,
  seriesNames: readonly string[],
): RiskFreeUnit {
  if (findQuotedRate(name)) return 'annual-percent';
  const highValue = quantile(values, 0.9, Math.abs) ?? 0;
  if (highValue === 0) return 'decimal';
  if (highValue > 50) return 'prices';

  const periodsPerYear = getPeriodsPerYear(dates);
  const percent = hints.hasPercentSigns ? highValue : highValue / 100;
  const rates: [RiskFreeUnit, number][] = [
    ['annual-percent', percent],
    ['percent', percent * periodsPerYear],
  ];
  if (!hints.hasPercentSigns)
    rates.push(['annual-decimal', highValue], ['decimal', highValue * periodsPerYear]);
  // Yields have been quoted as low as 0.01%.
  const plausibleRates = rates.filter(
    ([unit, rate]) =>
      rate <= PLAUSIBLE_RATE.max && rate >= PLAUSIBLE_RATE.min / (unit === 'annual-percent' ? 10 : 1),
  );
  // Ken French's factor files hold per-period returns, in percent unless they were rescaled.
  const isFactorFile = seriesNames.some((other) => /^mkt.?rf$/i.test(other));
  const units = (plausibleRates.length > 0 ? plausibleRates : rates).filter(
    ([unit]) => !isFactorFile || !unit.startsWith('annual'),
  );
  const resemblesIndexLevel =
    values.length > 10 &&
    values[0] >= 1 &&
    values.every((value, i) => i === 0 || value >= values[i - 1]) &&
    new Set(values).size > 0.8 * values.length;
  if (units.length === 1 && plausibleRates.length > 0 && !resemblesIndexLevel) return units[0][0];

  const offers = units.map(([riskFreeUnit, rate]) => ({
    label: `It is ${RISK_FREE_UNIT_LABELS[riskFreeUnit]} (${Number((100 * rate).toPrecision(2))}% a year)`,
    settings: { riskFreeUnit },
  }));
  if (highValue >= 1)
    offers.push({ label: `It is ${RISK_FREE_UNIT_LABELS.prices}`, settings: { riskFreeUnit: 'prices' } });
  const cause = `a risk-free value of ${Number((hints.hasPercentSigns ? 100 * highValue : highValue).toPrecision(3))} could be an annual yield or a per-row return, in percent or as a decimal.`;
  throw createParseError({ file: hints.file }, 'ambiguous-risk-free-unit', cause, {
    remedy: 'Specify the unit.',
    offers,
  });
}

/**
 * Reads a file of any layout and returns one series without its missing dates: the column or asset that
 * `valueColumn` names, else the only series, else the first for which `isDefaultSeries` is true.
 */
async function readOneSeries(
  source: Source,
  settings: ImportSettings,
  isDefaultSeries: (name: string) => boolean = () => false,
): Promise<RawPanelResult & { seriesNames: readonly string[] }> {
  const readColumn = (valueColumn: string | undefined): Promise<RawPanelResult> =>
    readRawPanel(openFiles([source], settings.encoding), { ...settings, valueColumn });
  const requestedName = settings.valueColumn;
  const parsed = await readColumn(requestedName).catch((error: unknown) => {
    if (requestedName === undefined || !(error instanceof Refusal)) throw error;
    return readColumn(undefined);
  });

  const { assets, dates, values } = parsed.rawPanel;
  const isSelectedByColumn =
    requestedName !== undefined && findLabel([parsed.reading.valueColumn ?? ''], requestedName) !== undefined;
  const assetName = isSelectedByColumn ? undefined : requestedName;
  const defaultName = assets.length === 1 ? assets[0] : assets.find(isDefaultSeries);
  const name = assetName === undefined ? defaultName : findLabel([...assets], assetName);
  if (name === undefined) {
    const problem =
      assetName === undefined ? 'several series:' : `no series named ${quoteCell(assetName)}, only`;
    const cause = `the file has ${problem} ${formatTruncatedList(assets, quoteCell, 12)}.`;
    const offers = createChoiceFixes('valueColumn', [...assets]);
    throw createParseError({ file: source.name }, 'which-series', cause, { remedy: 'Choose one.', offers });
  }
  const series = values.subarray(assets.indexOf(name) * dates.length).subarray(0, dates.length);
  const figures = {
    assets: [isSelectedByColumn && !parsed.hints.role ? (parsed.reading.valueColumn ?? name) : name],
    dates: dates.filter((_, dateIndex) => !Number.isNaN(series[dateIndex])),
    values: series.filter((value) => !Number.isNaN(value)),
  };
  return { ...parsed, rawPanel: figures, seriesNames: [...assets, ...parsed.reading.fields] };
}

/** Reports how `series` was read and how many of `panelDates` it covers. Throws if it covers none. */
function checkSeriesCoverage(
  series: ReturnSeries,
  panelDates: readonly string[],
  { file, role, unitLabel }: { file: string; role: 'benchmark' | 'risk-free'; unitLabel: string },
): AuxiliarySeries {
  const formatDateRange = (dates: readonly string[]): string => `${dates[0]} to ${dates[dates.length - 1]}`;
  if (series.dates.length === 0) {
    const cause = `no date is within the panel’s date range, ${formatDateRange(panelDates)}.`;
    throw createParseError({ file }, 'no-overlap', cause, {
      remedy: `Use a ${role} series for those dates.`,
    });
  }
  const isPartial = series.dates.length < 0.98 * panelDates.length - 1;
  const coverageNote = isPartial
    ? ` It covers only ${series.dates.length} of the panel’s ${panelDates.length} dates, within ${formatDateRange(series.dates)}.`
    : '';
  const message = `The ${role} series is ${series.name}, read as ${unitLabel}.${coverageNote}`;
  const severity = isPartial ? 'warning' : 'note';
  return { series, findings: [{ code: role, severity, message, place: { file } }] };
}
