import { asin } from '../../linalg/scalar.ts';
import type { Spectrum } from './spectrum.ts';

/** ℓ: the mean of the eigenvalues after the first k. */
export function computeNoiseLevel({ eigenvalues, trace, dimensionCount }: Spectrum, k: number): number {
  let trailingSum = trace;
  for (let j = 0; j < k; j++) trailingSum -= eigenvalues[j];
  return Math.max(trailingSum, 0) / (dimensionCount - k);
}

/** The large-p floor under each direction's error, q_j = ℓ/θ_j, in sin² units. */
export function computeErrorFloors(spectrum: Spectrum, k: number): number[] {
  const noise = computeNoiseLevel(spectrum, k);
  const result: number[] = [];
  for (let j = 0; j < k; j++) result.push(clampUnit(noise / spectrum.eigenvalues[j]));
  return result;
}

/**
 * An estimate of the out-of-subspace error at finite p, from a full spectrum. With a and b the Stieltjes
 * transforms of the trailing eigenvalues on the dates' and the assets' side, and D = z·a·b, it is 1 + b·D/D′.
 */
export function computeCorrectedFloors(
  { eigenvalues, assetCount, dimensionCount }: Spectrum,
  k: number,
): number[] {
  const size = Math.min(assetCount, dimensionCount);
  if (eigenvalues.length < size)
    throw new Error(`Expected all ${size} eigenvalues, got ${eigenvalues.length}.`);
  return Array.from({ length: k }, (_, j) => {
    const z = eigenvalues[j];
    if (z <= eigenvalues[k]) return 1;
    // In units of z, so that no scale overflows.
    let firstMoment = 0;
    let secondMoment = 0;
    for (let i = k; i < size; i++) {
      const inverse = z / (z - eigenvalues[i]);
      firstMoment += inverse;
      secondMoment += inverse * inverse;
    }
    const computeLogSlope = (side: number): number =>
      -(secondMoment + side - size) / (firstMoment + side - size);
    const b = (firstMoment + assetCount - size) / (assetCount - k);
    return clampUnit(1 + b / (1 + computeLogSlope(dimensionCount) + computeLogSlope(assetCount)));
  });
}

export function clampUnit(value: number): number {
  return Math.min(Math.max(value, 0), 1);
}

/** The angle, in degrees, of an error in sin² units. */
export function convertToAngleDeg(sineSquared: number): number {
  return (asin(Math.sqrt(clampUnit(sineSquared))) * 180) / Math.PI;
}
