// Theorem 3. With one path's Y, B, F and the strengths μ fixed, rotate the population's eigenvectors to
// U(a) = W·R(a). The factor covariance Σ_f(a) = G_B^−½ U(a) diag(μ) U(a)' G_B^−½ explains the same data
// at every a, while the true directions, and so the error, change.

import { range } from 'd3-array';
import { convertToRows, copyMatrix, getRow, scaleRows, transpose, type Matrix } from '../../linalg/matrix.ts';
import { withScratch } from '../../linalg/memory.ts';
import { computeGram, multiply } from '../../linalg/products.ts';
import { cos, sin } from '../../linalg/scalar.ts';
import type { SimulationSettings } from '../../settings/simulation.ts';
import { listCells, NO_OPTIONAL_MEASURES, type SimulationCell } from '../../settings/simulation-design.ts';
import { computeErrorFloors, convertToAngleDeg } from '../pca/floor.ts';
import {
  compareWithTruth,
  computeDirectionErrors,
  computeLimitErrors,
  computeRealisedStrengths,
} from './ground-truth.ts';
import { createPathSimulator, planPasses, type CellFit } from './path-simulator.ts';
import { createPopulation, transformEigenvalues } from './population.ts';

export interface DialError {
  total: number;
  angleDeg: number;
  limitTotal: number;
  limitTotalDeg: number;
}

export interface Dial extends SimulationCell {
  path: number;
  plane: number[];
  /** Invariant under the rotation, as is `factors`. */
  eigenvalues: number[];
  factors: { floor: number; floorDeg: number; outOfSubspace: number; limitFloor: number }[];
  /** G_B */
  loadingMoments: number[][];
  /** The errors under the Σ_f that the path was drawn from. */
  drawn: DialError[];
  /** One for each whole degree from 0 to 90. */
  positions: { turnDeg: number; factorCovariance: number[][]; factors: DialError[] }[];
}

/** Uses the first cell. `pathNumber` and the two distinct factors of `plane` are 1-based; the caller validates them. */
export function sweepRotationAngle(
  model: SimulationSettings,
  pathNumber: number,
  plane = [model.factors - 1, model.factors],
): Dial {
  const settings = { ...model, ...NO_OPTIONAL_MEASURES, corrected: true, fittedFactors: model.factors };
  return withScratch(() => {
    const dials: Dial[] = [];
    const [pass] = planPasses(listCells(settings).slice(0, 1), settings);
    const simulatePath = createPathSimulator(createPopulation(settings), pass);
    simulatePath(pathNumber - 1, (cellFit) => dials.push(computeDial(cellFit, plane)));
    return dials[0];
  });
}

function computeDial({ path, cell, fit }: CellFit, plane: number[]): Dial {
  const { population } = path;
  const { strengths, loadingRoot, factorRoot } = population;
  const realised = computeRealisedStrengths(path, cell.dates);
  const inverseRoot = transformEigenvalues(loadingRoot, (value) => 1 / value);
  const deviations = strengths.values.map(Math.sqrt);
  const directions = range(strengths.values.length);

  const computeErrors = (root: Matrix, trueVectors: Matrix): DialError[] => {
    const { overlaps } = compareWithTruth(fit, root);
    return directions.map((j) => {
      const { total } = computeDirectionErrors(overlaps, j);
      const limitTotal = computeLimitErrors(population, realised, trueVectors, j).total;
      const [angleDeg, limitTotalDeg] = [total, limitTotal].map(convertToAngleDeg);
      return { total, angleDeg, limitTotal, limitTotalDeg };
    });
  };

  const { overlaps } = compareWithTruth(fit, factorRoot);
  return {
    ...cell,
    path: path.index + 1,
    plane,
    eigenvalues: [...fit.spectrum.eigenvalues],
    factors: computeErrorFloors(fit.spectrum, directions.length).map((floor, j) => ({
      floor,
      floorDeg: convertToAngleDeg(floor),
      outOfSubspace: computeDirectionErrors(overlaps, j).outOfSubspace,
      limitFloor: computeLimitErrors(population, realised, strengths.vectors, j).floor,
    })),
    loadingMoments: convertToRows(computeGram(loadingRoot)),
    drawn: computeErrors(factorRoot, strengths.vectors),
    positions: range(91).map((turnDeg) => {
      const trueVectors = rotateVectors(realised.vectors, plane, (turnDeg * Math.PI) / 180);
      const rootRows = multiply(scaleRows(copyMatrix(trueVectors), deviations), inverseRoot);
      const factorCovariance = convertToRows(computeGram(rootRows));
      return { turnDeg, factorCovariance, factors: computeErrors(transpose(rootRows), trueVectors) };
    }),
  };
}

function rotateVectors(vectors: Matrix, plane: number[], radians: number): Matrix {
  const result = copyMatrix(vectors);
  const [first, second] = plane.map((factor) => getRow(vectors, factor - 1));
  getRow(result, plane[0] - 1).set(first.map((x, i) => cos(radians) * x + sin(radians) * second[i]));
  getRow(result, plane[1] - 1).set(first.map((x, i) => cos(radians) * second[i] - sin(radians) * x));
  return result;
}
