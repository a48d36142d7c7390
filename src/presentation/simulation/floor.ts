import { extent } from 'd3-array';
import { formatNumber, formatPercent } from '../../common/format.ts';
import type { ErrorMeasure } from '../../engine/simulation/samples.ts';
import type {
  Accuracy,
  CellSummary,
  Estimate,
  FactorSummary,
  SimulationSummary,
} from '../../engine/simulation/summary.ts';
import type { Column, Table } from '../table.ts';
import {
  ERROR_UNITS,
  formatList,
  formatMeanError,
  formatMeanWithError,
  getFocusDirection,
  type ErrorUnit,
} from './format.ts';

export function describeFloorAccuracy({ settings, cells }: SimulationSummary, unit: ErrorUnit): string {
  const direction = getFocusDirection(settings);
  const factor = cells[0].factors[direction];
  const formatMean = (error: ErrorMeasure): string => formatMeanError(unit, factor, error);
  const accuracies = [factor.floorAccuracy, factor.correctedFloorAccuracy, factor.estimatedErrorAccuracy];
  const rmsErrors = accuracies.flatMap((accuracy) => (accuracy ? formatNumber(accuracy.rms, 3) : []));
  const readings = formatList([
    `The floor says ${formatMean('floor')}`,
    `the corrected floor ${formatMean('correctedFloor')}`,
    ...(factor.estimatedError ? [`the cross-validated estimate ${formatMean('estimatedError')}`] : []),
  ]);
  return `Direction ${direction + 1} is ${formatMean('outOfSubspace')} out of the subspace. ${readings}; path by path, their RMS errors in sin² are ${formatList(rmsErrors)}.`;
}

/** Compares the error of a factor's history with that of its direction. Requires `crossValidated`. */
export function describeHistoryError({ settings, cells }: SimulationSummary, unit: ErrorUnit): string {
  const direction = getFocusDirection(settings);
  const formatMean = (error: ErrorMeasure): string =>
    formatMeanError(unit, cells[0].factors[direction], error);
  return `Each component also has a history: its return on every day. That of component ${direction + 1} is ${formatMean('factorOutOfSubspace')} out of the span of the true factors’ histories, against ${formatMean('outOfSubspace')} for its direction.`;
}

/** The range, over `factors`, of the floor's fraction of the limiting error: "78% to 91%". */
export function formatFloorFractionRange(factors: FactorSummary[]): string {
  const range = extent(factors, ({ floorShare }) => floorShare.mean);
  return [...new Set(range.map((fraction) => formatPercent(fraction, 0)))].join(' to ');
}

export function buildFloorTable({ factors }: CellSummary): Table<FactorSummary> {
  return {
    label: 'Accuracy of the floors',
    rows: factors,
    columns: [
      { label: 'Direction', value: (factor) => String(factors.indexOf(factor) + 1) },
      createEstimateColumn('True error (sin²)', ({ outOfSubspace }) => outOfSubspace),
      ...createAccuracyColumns('Floor', 'floorAccuracy'),
      ...createAccuracyColumns('Corrected', 'correctedFloorAccuracy'),
      ...(factors[0].estimatedError
        ? createAccuracyColumns('Cross-validated', 'estimatedErrorAccuracy')
        : []),
      {
        ...createEstimateColumn('Floor’s share', ({ floorShare }) => floorShare, formatPercent),
        definition: 'The mean limiting floor over the mean limiting error, in sin². The rest is rotation.',
      },
    ],
  };
}

function createEstimateColumn(
  label: string,
  getEstimate: (factor: FactorSummary) => Estimate,
  format = ERROR_UNITS.sin2.format,
): Column<FactorSummary> {
  const text = (factor: FactorSummary): string => formatMeanWithError(getEstimate(factor), format);
  return { label, value: (factor) => getEstimate(factor).mean, text };
}

function createAccuracyColumns(name: string, key: keyof FactorSummary): Column<FactorSummary>[] {
  const getAccuracy = (factor: FactorSummary): Accuracy => factor[key] as Accuracy;
  const bias = createEstimateColumn(`${name}: bias`, (factor) => getAccuracy(factor).bias);
  return [
    { ...bias, definition: 'The mean of reading − truth.' },
    {
      label: `${name}: RMS`,
      value: (factor) => getAccuracy(factor).rms,
      format: ERROR_UNITS.sin2.format,
      definition: 'The root mean square, over the paths, of reading − truth.',
    },
  ];
}
