import { getRow, type Matrix } from '../../linalg/matrix.ts';
import type { SimulationSettings } from '../../settings/simulation.ts';
import { getFittedCount } from '../../settings/simulation-design.ts';

/** One cell's per-path results. */
export interface Samples {
  layout: SampleLayout;
  /** A row for each column of the layout, and a column for each path. */
  table: Matrix;
}

/** Errors of a sample direction, in sin² units, that every run measures. */
const BASE_ERRORS = [
  'total',
  'outOfSubspace',
  'rotation',
  'floor',
  'limitFloor',
  'limitRotation',
  'limitTotal',
] as const;
type BaseError = (typeof BASE_ERRORS)[number];
type RescaledError = `rescaled${'Total' | 'OutOfSubspace' | 'Floor' | 'CorrectedFloor' | 'EstimatedError'}`;
/** `factorOutOfSubspace` is the error of a factor's history v_j against the span of the true histories. */
export type ErrorMeasure =
  BaseError | 'correctedFloor' | 'estimatedError' | 'factorOutOfSubspace' | RescaledError;
type AngleMeasure<Error extends ErrorMeasure> = Error extends 'total' ? 'angleDeg' : `${Error}Deg`;

/** Measured for each direction in every run. */
export type BaseMeasure = BaseError | AngleMeasure<BaseError> | 'inSubspace' | 'eigenvalue';

/** `hedgeOne` and `hedgeAll`: the fraction of true factor j's volatility after hedging with h_j, or with every h. */
export type DirectionMeasure =
  BaseMeasure | ErrorMeasure | AngleMeasure<ErrorMeasure> | 'hedgeOne' | 'hedgeAll';

/** The volatilities are the minimum-variance portfolio's: the PCA forecast, the true value and the optimum. */
export type PathMeasure =
  'subspaceDistance' | 'floorSum' | 'forecastVolatility' | 'trueVolatility' | 'bestVolatility';

export type StoredMeasure = DirectionMeasure | PathMeasure | 'overlap';

/** The offset of each measure in a table of samples. A direction measure has one column per direction. */
export interface SampleLayout {
  first: Map<StoredMeasure, number>;
  columns: number;
}

/** A view of one measure over the paths. `direction` is 0-based. */
export function samplesOf(
  { layout, table }: Samples,
  measure: DirectionMeasure | PathMeasure,
  direction = 0,
): Float64Array {
  return getRow(table, getMeasureOffset(layout, measure) + direction);
}

/** h_direction · b_trueDirection over the paths, in a run with `factorCount` true factors. */
export function getOverlaps(
  { layout, table }: Samples,
  factorCount: number,
  direction: number,
  trueDirection: number,
): Float64Array {
  return getRow(table, getMeasureOffset(layout, 'overlap') + direction * factorCount + trueDirection);
}

export function getMeasureOffset(layout: SampleLayout, measure: StoredMeasure): number {
  const offset = layout.first.get(measure);
  if (offset === undefined) throw new Error(`The measure ${measure} is not in this run's layout.`);
  return offset;
}

/** The measure that stores `error` in degrees. */
export function getAngleMeasure(error: ErrorMeasure): DirectionMeasure {
  return error === 'total' ? 'angleDeg' : `${error}Deg`;
}

export function listErrorMeasures(settings: SimulationSettings): ErrorMeasure[] {
  const { corrected, crossValidated, rescaled } = settings;
  const errors: ErrorMeasure[] = [...BASE_ERRORS];
  if (corrected) errors.push('correctedFloor');
  if (crossValidated) errors.push('estimatedError', 'factorOutOfSubspace');
  if (rescaled) errors.push('rescaledTotal', 'rescaledOutOfSubspace', 'rescaledFloor');
  if (rescaled && corrected) errors.push('rescaledCorrectedFloor');
  if (rescaled && crossValidated) errors.push('rescaledEstimatedError');
  return errors;
}

export function listDirectionMeasures(settings: SimulationSettings): DirectionMeasure[] {
  const hedges: DirectionMeasure[] = settings.costs ? ['hedgeOne', 'hedgeAll'] : [];
  const errorMeasures = listErrorMeasures(settings).flatMap((error) => [getAngleMeasure(error), error]);
  return [...errorMeasures, 'inSubspace', 'eigenvalue', ...hedges];
}

export function listPathMeasures({ costs }: SimulationSettings): PathMeasure[] {
  const volatilities: PathMeasure[] = costs ? ['forecastVolatility', 'trueVolatility', 'bestVolatility'] : [];
  return ['subspaceDistance', 'floorSum', ...volatilities];
}

export function createSampleLayout(settings: SimulationSettings): SampleLayout {
  const fittedFactorCount = getFittedCount(settings);
  const layout: SampleLayout = { first: new Map(), columns: 0 };
  const addMeasure = (name: StoredMeasure, width: number): void => {
    layout.first.set(name, layout.columns);
    layout.columns += width;
  };
  for (const name of listDirectionMeasures(settings)) addMeasure(name, fittedFactorCount);
  for (const name of listPathMeasures(settings)) addMeasure(name, 1);
  addMeasure('overlap', fittedFactorCount * settings.factors);
  return layout;
}
