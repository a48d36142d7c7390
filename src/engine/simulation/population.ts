import { factorCholesky } from '../../linalg/cholesky.ts';
import { computeJacobiEigenpairs, type Eigenpairs } from '../../linalg/eigen.ts';
import { copyMatrix, createMatrixFromRows, scaleRows, type Matrix } from '../../linalg/matrix.ts';
import { ensureInWasmMemory } from '../../linalg/memory.ts';
import { computeGram, multiplyColumns } from '../../linalg/products.ts';
import { createStudentT, type Distribution } from '../../linalg/random.ts';
import type { SimulationSettings } from '../../settings/simulation.ts';
import { createFactorReturnCovariance } from '../../settings/simulation-design.ts';

/** The parameters that all paths of a run share. The matrices are in scratch space. */
export interface Population {
  settings: SimulationSettings;
  /** L, with LL' = Σ_f. */
  factorRoot: Matrix;
  /** A row of the loadings' means m, and a row of their deviations s. */
  loadingParameters: Matrix;
  /** G_B^½, where G_B = mm' + diag(s²) is the limit of B'B/p. */
  loadingRoot: Matrix;
  /** (μ_j, u_j), of G_B^½ Σ_f G_B^½. */
  strengths: Eigenpairs;
  normal: Distribution;
  factorDistribution: Distribution;
  specificDistribution: Distribution;
}

/** Each kind of draw has its own random stream, so that a setting changes only the draws that it governs. */
export const STREAMS = { loadings: 1, factors: 2, specific: 3, volatilities: 4, sectors: 5 };

export function createPopulation(settings: SimulationSettings): Population {
  const factorRoot = createFactorReturnCovariance(settings);
  factorCholesky(factorRoot);
  const means = settings.loadingMeans.slice(0, settings.factors);
  const deviations = settings.loadingDeviations.slice(0, settings.factors);
  const loadingMoments = means.map((mean, i) =>
    means.map((other, j) => mean * other + (i === j ? deviations[i] ** 2 : 0)),
  );
  const loadingRoot = transformEigenvalues(createMatrixFromRows(loadingMoments), Math.sqrt);
  return {
    settings,
    factorRoot: ensureInWasmMemory(factorRoot),
    loadingParameters: ensureInWasmMemory(createMatrixFromRows([means, deviations])),
    loadingRoot: ensureInWasmMemory(loadingRoot),
    strengths: computeJacobiEigenpairs(computeGram(multiplyColumns(factorRoot, loadingRoot))),
    normal: createStudentT(Infinity),
    factorDistribution: createStudentT(settings.factorTails === 't' ? settings.factorDf : Infinity),
    specificDistribution: createStudentT(settings.specificTails === 't' ? settings.specificDf : Infinity),
  };
}

/** f(A) for a symmetric A. */
export function transformEigenvalues(symmetric: Matrix, f: (value: number) => number): Matrix {
  const { values, vectors } = computeJacobiEigenpairs(symmetric);
  return multiplyColumns(vectors, scaleRows(copyMatrix(vectors), values.map(f)));
}
