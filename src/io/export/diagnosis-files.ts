import { snakeCase } from 'es-toolkit';
import { version } from '../../../package.json';
import { doesEstimateApply } from '../../engine/diagnosis/checks.ts';
import type { ComponentFit } from '../../engine/diagnosis/components.ts';
import type { Diagnosis, FactorStatistics, Resampling } from '../../engine/diagnosis/result.ts';
import type { RollingDiagnosis, RollingFactor } from '../../engine/diagnosis/rolling-result.ts';
import type { LoadedMarket } from '../loaded-market.ts';
import { formatCsv, type CsvCell } from './csv.ts';

const FLOOR_COLUMNS = ['status', 'flags', 'floor', 'corrected_floor', 'floor_deg', 'corrected_floor_deg'];
const FACTOR_COLUMNS = [...FLOOR_COLUMNS, 'interval_low_deg', 'interval_high_deg'];
/** These follow all other columns, whose positions are published. */
const ESTIMATE_COLUMNS = ['estimated_error', 'estimated_error_deg', 'estimate_applies'];
const RESAMPLED_MEASURES = [
  'angleDeg',
  'total',
  'outOfSubspace',
  'outOfSubspaceDeg',
  'floor',
  'floorDeg',
  'correctedFloor',
  'correctedFloorDeg',
  'estimatedError',
  'estimatedErrorDeg',
  'intervalCoverage',
  'scaledIntervalCoverage',
] as const;

/** Lazy content generators, by file name. */
export type CsvFiles = Record<string, () => string>;

/** A single-window or rolling diagnosis, with the eigenfloor version and the identity of the data. */
export function formatDiagnosisJson(result: object, loaded: LoadedMarket): string {
  const { name, hash, synthetic, findings } = loaded;
  return `${JSON.stringify({ ...result, version, data: { name, hash, synthetic, findings } })}\n`;
}

/** `lengths` are the resamplings to export: by default, that of the window's own length. */
export function createWindowFiles(
  { factors, spectrum, windowDates, checks, repair, standardized, resampling }: Diagnosis,
  lengths: Resampling[] = resampling ? [resampling] : [],
): CsvFiles {
  const convertFlagsToCodes = (factor?: FactorStatistics): RollingFactor | undefined =>
    factor && { ...factor, flags: factor.flags.map(({ code }) => code) };
  const getFactorCells = (factor?: FactorStatistics): CsvCell[] => [
    ...getFloorCells(convertFlagsToCodes(factor)),
    factor?.interval.lowDeg,
    factor?.interval.highDeg,
  ];
  return {
    'floors.csv': () =>
      formatCsv(
        [
          ['factor', 'eigenvalue', ...addRepairedColumns(FACTOR_COLUMNS), 'causes'],
          addRepairedColumns(ESTIMATE_COLUMNS),
          ['interval_scale', 'serial_correlation_removed', 'standardized'],
        ].flat(),
        factors.map((factor, j) => [
          j + 1,
          factor.eigenvalue,
          ...getFactorCells(factor),
          ...getFactorCells(factor.repaired),
          factor.flags.map(({ message }) => message).join(' '),
          ...getEstimateCells(convertFlagsToCodes(factor)),
          ...getEstimateCells(convertFlagsToCodes(factor.repaired)),
          factor.interval.scale,
          repair?.serialCorrelationRemoved,
          standardized,
        ]),
      ),
    'resampling.csv': () => formatResamplingCsv(lengths, standardized),
    'spectrum.csv': () =>
      formatCsv(
        ['rank', 'eigenvalue'],
        spectrum.eigenvalues.map((value, i) => [i + 1, value]),
      ),
    'dates.csv': () =>
      formatCsv(
        ['date', 'mean_squared_residual'],
        windowDates.map((date, dateIndex) => [date, checks.dates.residualVariances[dateIndex]]),
      ),
  };
}

export function createComponentFiles({
  dates,
  histories,
  securities,
  varianceExplained,
}: ComponentFit): CsvFiles {
  const listFactorColumns = (name: string): string[] => histories.map((_, j) => `${name}_${j + 1}`);
  return {
    'histories.csv': () =>
      formatCsv(
        ['date', ...listFactorColumns('factor')],
        dates.map((date, dateIndex) => [date, ...histories.map((history) => history[dateIndex])]),
      ),
    'loadings.csv': () =>
      formatCsv(
        ['security', 'sector', ...listFactorColumns('loading'), 'specific_variance', 'fit'],
        securities.map(({ security, sector, loadings, specificVariance, fit }) => [
          security,
          sector,
          ...loadings,
          specificVariance,
          fit,
        ]),
      ),
    'variance-explained.csv': () =>
      formatCsv(
        ['factor', 'share'],
        varianceExplained.map((fraction, j) => [j + 1, fraction]),
      ),
    'fitted-returns.csv': () =>
      formatCsv(
        ['date', ...securities.map(({ security }) => security)],
        dates.map((date, dateIndex) => [
          date,
          ...securities.map(({ loadings }) =>
            loadings.reduce((total, loading, j) => total + loading * histories[j][dateIndex], 0),
          ),
        ]),
      ),
  };
}

/** A row for each window and factor. */
export function formatRollingCsv({ series, settings }: RollingDiagnosis): string {
  const header = [
    ['window', 'end', 'factor', 'assets', ...addRepairedColumns(FLOOR_COLUMNS)],
    ['removed', 'dates_rescaled', 'turn_deg'],
    ['k_onatski', 'k_ahn_horenstein', 'k_bai_ng', 'volatility', 'specific_volatility', 'date_ratio'],
    ['overlap', 'overlap_by_floor', 'overlap_by_corrected_floor'],
    addRepairedColumns(ESTIMATE_COLUMNS),
    ['overlap_by_estimated_error', 'serial_correlation_removed', 'standardized'],
  ].flat();
  const rows = series.flatMap(({ points }) =>
    points.flatMap(({ factorCounts: counts, splitHalf, repair, ...point }) =>
      point.factors.map((factor, j) =>
        [
          [point.window, point.end, j + 1, point.assets],
          [...getFloorCells(factor), ...getFloorCells(repair?.factors[j])],
          [repair?.without.join(' '), repair?.datesRescaled, point.turnDeg[j]],
          [counts?.onatski, counts?.ahnHorenstein, counts?.baiNg],
          [point.volatility, point.specificVolatility, point.dateRatio],
          [splitHalf?.overlap, splitHalf?.predictedByFloor, splitHalf?.predictedByCorrectedFloor],
          [...getEstimateCells(factor), ...getEstimateCells(repair?.factors[j])],
          [splitHalf?.predictedByEstimatedError, repair?.serialCorrelationRemoved, settings.standardize],
        ].flat(),
      ),
    ),
  );
  return formatCsv(header, rows);
}

/** A row for each window length and factor, with each measure's mean over the paths and its standard error. */
function formatResamplingCsv(lengths: Resampling[], isStandardized: boolean): string {
  const header = [
    ['window', 'factor', 'assets', 'pool_dates', 'pool_start', 'pool_end', 'paths', 'standardized'],
    RESAMPLED_MEASURES.map(snakeCase).flatMap((name) => [name, `${name}_se`]),
    ['interval_scale', 'floor_rms_error', 'corrected_floor_rms_error', 'estimated_error_rms_error'],
  ].flat();
  const rows = lengths.flatMap(({ dates, assets, poolDates, start, end, paths, factors }) =>
    factors.map(({ intervalScale, rmsError, ...factor }, j) =>
      [
        [dates, j + 1, assets, poolDates, start, end, paths, isStandardized],
        RESAMPLED_MEASURES.flatMap((name) => [factor[name].mean, factor[name].se]),
        [intervalScale, rmsError.floor, rmsError.correctedFloor, rmsError.estimatedError],
      ].flat(),
    ),
  );
  return formatCsv(header, rows);
}

function getEstimateCells(factor?: RollingFactor): CsvCell[] {
  if (!factor) return ESTIMATE_COLUMNS.map(() => null);
  return [factor.estimatedError, factor.estimatedErrorDeg, doesEstimateApply(factor.flags)];
}

function getFloorCells(factor?: RollingFactor): CsvCell[] {
  if (!factor) return FLOOR_COLUMNS.map(() => null);
  const { status, flags, floor, correctedFloor, floorDeg, correctedFloorDeg } = factor;
  return [status, flags.join(' '), floor, correctedFloor, floorDeg, correctedFloorDeg];
}

function addRepairedColumns(columns: string[]): string[] {
  return [...columns, ...columns.map((column) => `repaired_${column}`)];
}
