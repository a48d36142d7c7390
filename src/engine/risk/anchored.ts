/** g_j = (1 − α_j) h_j + α_j a_j, where a_j is h_j projected on the anchor's directions and normalised. */
import { getRow, type Matrix } from '../../linalg/matrix.ts';
import { multiply, multiplyRows } from '../../linalg/products.ts';
import { addScaled, dot, scaleVector } from '../../linalg/vector.ts';
import { EngineError } from '../errors.ts';
import { computeErrorFloors, convertToAngleDeg } from '../pca/floor.ts';
import { getReturns } from '../windows/return-window.ts';
import { createCovarianceFromDirections } from './factor-covariance.ts';
import { getComponents, type ModelWindows, type RiskModelFit, type RiskModelOptions } from './risk-model.ts';

const MIN_NORM = 1e-12;

/** α_j is the floor q_j: the less certain a direction, the more weight the anchor gets. */
export function fitFloorAnchored(windows: ModelWindows, options: RiskModelOptions): RiskModelFit {
  return shrinkTowardAnchor(windows, options, (floor) => floor);
}

export function fitAnchored(windows: ModelWindows, options: RiskModelOptions): RiskModelFit {
  return shrinkTowardAnchor(windows, options, () => 1);
}

function shrinkTowardAnchor(
  windows: ModelWindows,
  options: RiskModelOptions,
  getShrinkage: (floor: number) => number,
): RiskModelFit {
  const short = getComponents(windows, 'short', options);
  const anchor = getComponents(windows, 'anchor', options).directions;
  const directions = multiply(multiplyRows(short.directions, anchor), anchor);
  const factorFloors = computeErrorFloors(short, directions.rows);
  const pullDeg = factorFloors.map((floor, j) => {
    const h = getRow(short.directions, j);
    const g = getRow(directions, j);
    const norm = Math.sqrt(dot(g, g));
    const shrinkage = norm > MIN_NORM ? getShrinkage(floor) : 0;
    scaleVector(g, shrinkage && shrinkage / norm);
    addScaled(g, h, 1 - shrinkage);
    return convertToAngleDeg(Math.max(1 - dot(g, h) ** 2 / dot(g, g), 0));
  });
  orthonormalizeRows(directions);
  const covariance = createCovarianceFromDirections(
    getReturns(windows.short),
    directions,
    options.varianceFloor,
  );
  return { ...covariance, floors: factorFloors, pullDeg };
}

/** The Q of QR, by Gram–Schmidt on the rows. A second sweep removes the rounding error of the first. */
function orthonormalizeRows(directions: Matrix): void {
  for (let j = 0; j < directions.rows; j++) {
    const g = getRow(directions, j);
    for (let sweep = 0; sweep < 2; sweep++) {
      for (let i = 0; i < j; i++) addScaled(g, getRow(directions, i), -dot(g, getRow(directions, i)));
    }
    const norm = Math.sqrt(dot(g, g));
    if (!(norm > MIN_NORM))
      throw new EngineError({
        code: 'rank-too-low',
        matrix: 'directions',
        factorIndex: j,
        norm,
        minNorm: MIN_NORM,
      });
    scaleVector(g, 1 / norm);
  }
}
