import type { ErrorMeasure } from '../../engine/simulation/samples.ts';
import type { FactorSummary, SimulationSummary } from '../../engine/simulation/summary.ts';
import { STRESSES } from '../../settings/simulation-stresses.ts';
import { bars, COLORS, points, type PlotSpec } from '../charts/marks.ts';
import {
  createErrorAxis,
  ERROR_STYLES,
  formatDirection,
  formatMeanError,
  getErrorEstimate,
  getFocusDirection,
  getTheoremLabel,
  type ErrorUnit,
} from './format.ts';

export interface FloorCase {
  name: string;
  /** Absent until the case has been run. */
  factor?: FactorSummary;
  /** Selects the measures computed after date rescaling. */
  rescaled?: boolean;
}

/** One row per case: the true out-of-subspace error as a bar, and the three readings of it as points. */
export function buildFloorCaseChart(cases: FloorCase[], unit: ErrorUnit, title?: string): PlotSpec {
  const getMeans = (plain: ErrorMeasure, afterRescaling: ErrorMeasure): number[] =>
    cases.map(({ factor, rescaled }) =>
      factor ? getErrorEstimate(unit, factor, rescaled ? afterRescaling : plain).mean : NaN,
    );
  const errors = getMeans('outOfSubspace', 'rescaledOutOfSubspace');
  const floors = getMeans('floor', 'rescaledFloor');
  const corrected = getMeans('correctedFloor', 'rescaledCorrectedFloor');
  const estimates = getMeans('estimatedError', 'rescaledEstimatedError');
  return {
    title,
    x: createErrorAxis(unit, 'Out-of-subspace error'),
    y: { label: '', type: 'band' },
    marks: [
      bars(cases, { y: 'name', x: errors, ...ERROR_STYLES.outOfSubspace }),
      points(cases, { y: 'name', x: floors, ...ERROR_STYLES.floor }),
      points(cases, { y: 'name', x: corrected, ...ERROR_STYLES.correctedFloor }),
      points(cases, { y: 'name', x: estimates, ...ERROR_STYLES.estimatedError }),
    ],
  };
}

/** One direction with and without date rescaling, and Theorem 1's limit of its out-of-subspace error. */
export function buildStressChart(run: SimulationSummary, direction: number, unit: ErrorUnit): PlotSpec {
  const factor = run.cells[0].factors[direction];
  const cases = [
    { name: 'As drawn', factor },
    { name: 'Dates rescaled', factor, rescaled: true },
  ];
  const spec = buildFloorCaseChart(cases, unit, formatDirection(direction));
  const limit = points(cases.slice(0, 1), {
    y: 'name',
    x: getErrorEstimate(unit, factor, 'limitFloor').mean,
    label: getTheoremLabel(run.theoremsApply),
    color: run.theoremsApply ? COLORS.ink : COLORS.muted,
    symbol: 'ring',
    r: 6.5,
  });
  return { ...spec, height: 220, marks: [...spec.marks, limit] };
}

export function formatStressHeading({ settings, theoremsApply }: SimulationSummary): string {
  if (!theoremsApply) return 'The theory excludes this model, so Theorem 1 does not apply';
  return STRESSES.some((stress) => stress.isEnabled(settings))
    ? 'The theory allows this model, so the floor holds once there are enough stocks'
    : 'With no stress, this is what the floors do';
}

export function describeStressFloors({ settings, cells }: SimulationSummary, unit: ErrorUnit): string {
  const direction = getFocusDirection(settings);
  const formatMean = (error: ErrorMeasure): string =>
    formatMeanError(unit, cells[0].factors[direction], error);
  return (
    `Direction ${direction + 1} is ${formatMean('outOfSubspace')} out of the true subspace; the floor says ${formatMean('floor')}, the corrected floor ${formatMean('correctedFloor')} and the cross-validated estimate ${formatMean('estimatedError')}. ` +
    `With each date rescaled to the same noise, it is ${formatMean('rescaledOutOfSubspace')} out, and they say ${formatMean('rescaledFloor')}, ${formatMean('rescaledCorrectedFloor')} and ${formatMean('rescaledEstimatedError')}.`
  );
}
