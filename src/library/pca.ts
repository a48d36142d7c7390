import { Refusal } from '../common/finding.ts';
import { computeDualPca } from '../engine/pca/dual-pca.ts';
import { computeCorrectedFloors, computeErrorFloors } from '../engine/pca/floor.ts';
import { createMatrixFromRows, convertToRows, transpose } from '../linalg/matrix.ts';
import { convertEngineError } from '../presentation/errors.ts';
import { pcaSettings, type PcaInput } from '../settings/pca.ts';
import { resolveSettings } from '../settings/schema.ts';

export interface DualPca {
  /** Of Y'Y/(np), largest first: the full spectrum. */
  eigenvalues: number[];
  /** For each factor, a unit vector with an entry for each security. */
  directions: number[][];
  /** For each factor, a unit vector with an entry for each date. */
  dateVectors: number[][];
  /** In sin² units. */
  floors: number[];
  correctedFloors: number[];
}

/** Principal components of `returns`, which has a row for each date and no gaps. Runs on the calling thread. */
export function dualPca(returns: readonly ArrayLike<number>[], settings: PcaInput = {}): DualPca {
  const { factors, ...options } = resolveSettings(pcaSettings, settings);
  returns.forEach((row, dateIndex) => validateRow(row, dateIndex, returns[0].length));
  try {
    const matrix = transpose(createMatrixFromRows(returns));
    const components = computeDualPca(matrix, factors, { ...options, fullSpectrum: true });
    return {
      eigenvalues: [...components.eigenvalues],
      directions: convertToRows(components.directions),
      dateVectors: convertToRows(components.dateVectors),
      floors: computeErrorFloors(components, factors),
      correctedFloors: computeCorrectedFloors(components, factors),
    };
  } catch (error) {
    throw convertEngineError(error);
  }
}

/** A null would otherwise be stored as zero. */
function validateRow(row: ArrayLike<number>, dateIndex: number, assetCount: number): void {
  const createError = (problem: string): Refusal =>
    new Refusal({
      code: 'bad-panel',
      message: `returns[${dateIndex}]${problem}.`,
      remedy: 'Give a number for every security on every date.',
    });
  if (row.length !== assetCount)
    throw createError(` has ${row.length} entries, and returns[0] has ${assetCount}`);
  for (let i = 0; i < assetCount; i++)
    if (!Number.isFinite(row[i]))
      throw createError(
        `[${i}] is ${typeof row[i] === 'string' ? `"${row[i]}"` : String(row[i])}, not a finite number`,
      );
}
