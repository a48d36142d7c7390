import * as fc from 'fast-check';
import { Matrix, SingularValueDecomposition } from 'ml-matrix';
import { expect, test } from 'vitest';
import { createErrorEstimator } from '../../../src/engine/pca/cross-validation.ts';
import { decomposeFully } from '../../../src/engine/pca/dual-pca.ts';
import { drawAssets, drawRelativeVolatilities, startPath } from '../../../src/engine/simulation/draws.ts';
import { simulatePaths } from '../../../src/engine/simulation/paths.ts';
import { createPopulation } from '../../../src/engine/simulation/population.ts';
import {
  listDirectionMeasures,
  listPathMeasures,
  samplesOf,
} from '../../../src/engine/simulation/samples.ts';
import {
  convertToRows,
  copyMatrix,
  createMatrix,
  createMatrixFromRows,
  viewColumns,
} from '../../../src/linalg/matrix.ts';
import { withScratch } from '../../../src/linalg/memory.ts';
import { createFactorReturnCovariance } from '../../../src/settings/simulation-design.ts';
import { computeMaxDifference } from '../../support/matrices.ts';
import { resolveSimulationSettings, simulateInProcess } from '../../support/simulation.ts';

const anyModel = fc.record({
  seed: fc.nat(),
  factors: fc.integer({ min: 0, max: 5 }),
  demean: fc.boolean(),
  corrected: fc.boolean(),
  crossValidated: fc.boolean(),
  rescaled: fc.boolean(),
  costs: fc.boolean(),
  loadings: fc.constantFrom('per-path', 'fixed'),
  factorCorrelations: fc.constantFrom([0], [0.3]),
  specificSpread: fc.constantFrom(0, 0.4),
  autocorrelation: fc.constantFrom(0, 0.5),
  garchAlpha: fc.constantFrom(0, 0.1),
  sectorCorrelation: fc.constantFrom(0, 0.2),
  spike: fc.constantFrom('none', 'specific', 'shared'),
  fittedFactors: fc.constantFrom(undefined, 2, 6),
});

/** Path 0 in full, as plain matrices. */
function drawFirstPath(settings) {
  const [[p], [n]] = [settings.assets, settings.dates];
  const [loadings, returns] = [createMatrix(p, settings.factors), createMatrix(p, n)];
  return withScratch(() => {
    const path = startPath(createPopulation(settings), 0, n);
    drawAssets(path, 0, loadings, returns);
    return {
      B: new Matrix(convertToRows(loadings)),
      Y: new Matrix(convertToRows(returns)),
      F: new Matrix(convertToRows(path.factorReturns)),
      volatilities: drawRelativeVolatilities(path, 0, p),
    };
  });
}

const computeLeadingVectors = (a, k) =>
  new SingularValueDecomposition(a, { autoTranspose: true }).leftSingularVectors.subMatrix(
    0,
    a.rows - 1,
    0,
    k - 1,
  );

test.each([
  { assets: [60], dates: [21] },
  { assets: [20], dates: [45], demean: true },
  { assets: [150], dates: [121], factorCorrelations: [0.4, -0.2, 0.1], loadingMeans: [1, 0.5, 0] },
  { assets: [61], dates: [20], demean: true, specificSpread: 0.3 },
])('the errors equal a direct p-dimensional calculation, and decompose exactly: %j', (input) => {
  const settings = resolveSimulationSettings(input);
  const { B, Y } = drawFirstPath(settings);
  const H = computeLeadingVectors(settings.demean ? Y.subColumnVector(Y.mean('row')) : Y, 3);
  const trueVectors = computeLeadingVectors(
    B.mmul(new Matrix(convertToRows(createFactorReturnCovariance(settings)))).mmul(B.transpose()),
    3,
  );
  const [{ samples }] = simulateInProcess({ ...input, paths: 1 });
  const getValue = (measure, j) => samplesOf(samples, measure, j)[0];

  const projection = trueVectors.mmul(trueVectors.transpose());
  for (const j of [0, 1, 2]) {
    const h = H.getColumnVector(j);
    expect(getValue('total', j)).toBeCloseTo(1 - h.dot(trueVectors.getColumnVector(j)) ** 2, 10);
    expect(getValue('outOfSubspace', j)).toBeCloseTo(1 - projection.mmul(h).norm() ** 2, 10);
    expect(getValue('total', j)).toBeCloseTo(getValue('outOfSubspace', j) + getValue('inSubspace', j), 10);
    expect(getValue('total', j)).toBeCloseTo(
      getValue('outOfSubspace', j) + (1 - getValue('outOfSubspace', j)) * getValue('rotation', j),
      10,
    );
    expect(Math.sin((getValue('angleDeg', j) * Math.PI) / 180) ** 2).toBeCloseTo(getValue('total', j), 12);
  }
  expect(getValue('subspaceDistance')).toBeCloseTo(
    Matrix.sub(H.mmul(H.transpose()), projection).norm() ** 2 / 2,
    10,
  );
});

test.each([
  { assets: [60], dates: [21] },
  { assets: [61], dates: [20], demean: true, fittedFactors: 5 },
  { assets: [20], dates: [45] },
  { assets: [20], dates: [45], demean: true, solver: 'jacobi' },
  { assets: [150], dates: [121], factorCorrelations: [0.4] },
  { assets: [60], dates: [21], costs: true, spike: 'shared' },
])('the cross-validated measures are those of the path’s own returns: %j', (input) => {
  const { F, Y } = drawFirstPath(resolveSimulationSettings(input));
  const { demean = false, fittedFactors = 3 } = input;
  if (demean) for (const matrix of [F, Y]) matrix.subColumnVector(matrix.mean('row'));
  const window = { returns: createMatrixFromRows(Y.to2DArray()), demeaned: demean };
  const estimates = createErrorEstimator(decomposeFully(window))(fittedFactors);
  const histories = computeLeadingVectors(Y.transpose(), fittedFactors);
  const overlaps = computeLeadingVectors(F.transpose(), 3).transpose().mmul(histories);

  const [{ factors }] = simulateInProcess({ ...input, crossValidated: true, paths: 1 });
  factors.forEach(({ estimatedError, factorOutOfSubspace }, j) => {
    expect(estimatedError.mean).toBeCloseTo(estimates[j].estimatedError, 9);
    expect(factorOutOfSubspace.mean).toBeCloseTo(1 - overlaps.getColumnVector(j).norm() ** 2, 9);
  });
});

test('crossValidated leaves every other measure bitwise identical', async () => {
  await fc.assert(
    fc.property(anyModel, fc.constantFrom(25, 300), fc.constantFrom(20, 130), (model, p, n) => {
      const input = { ...model, assets: [p], dates: [n], paths: 2 };
      const [[plain], [extended]] = [false, true].map((crossValidated) =>
        simulateInProcess({ ...input, crossValidated }),
      );
      const settings = resolveSimulationSettings({ ...input, crossValidated: false });
      for (const measure of [...listDirectionMeasures(settings), ...listPathMeasures(settings)])
        expect(samplesOf(extended.samples, measure)).toEqual(samplesOf(plain.samples, measure));
      expect(extended.factors).toMatchObject(plain.factors);
    }),
    { numRuns: 15 },
  );
});

test('portfolio costs are those of the full covariance matrices', () => {
  const input = { assets: [40], dates: [30], costs: true, specificSpread: 0.3, paths: 1 };
  const settings = resolveSimulationSettings(input);
  const { B, Y, volatilities } = drawFirstPath(settings);
  const systematic = B.mmul(new Matrix(convertToRows(createFactorReturnCovariance(settings)))).mmul(
    B.transpose(),
  );
  const truth = Matrix.add(systematic, Matrix.diag([...volatilities].map((v) => (0.4 * v) ** 2)));
  const H = computeLeadingVectors(Y, 3);
  const common = H.mmul(H.transpose()).mmul(Y);
  const estimate = common
    .mmul(common.transpose())
    .div(30)
    .add(Matrix.diag(Matrix.sub(Y, common).pow(2).mean('row')));
  const computeRisk = (w, covariance) => Math.sqrt(w.dot(covariance.mmul(w)));
  const solveWeights = (covariance) => {
    const w = new SingularValueDecomposition(covariance).solve(Matrix.ones(40, 1));
    return w.div(w.sum());
  };
  const [cell] = simulateInProcess(input);
  expect(cell.forecastVolatility.mean).toBeCloseTo(computeRisk(solveWeights(estimate), estimate), 10);
  expect(cell.trueVolatility.mean).toBeCloseTo(computeRisk(solveWeights(estimate), truth), 10);
  expect(cell.bestVolatility.mean).toBeCloseTo(computeRisk(solveWeights(truth), truth), 10);

  const b = computeLeadingVectors(systematic, 3).getColumnVector(1);
  const computeResidual = (hedges) =>
    computeRisk(Matrix.sub(b, hedges.mmul(hedges.transpose().mmul(b))), systematic) /
    computeRisk(b, systematic);
  expect(cell.factors[1].hedgeOne.mean).toBeCloseTo(computeResidual(H.getColumnVector(1)), 10);
  expect(cell.factors[1].hedgeAll.mean).toBeCloseTo(computeResidual(H), 10);
});

test('a cell of a sweep is bitwise identical to that cell alone, and has no NaN', async () => {
  await fc.assert(
    fc.property(anyModel, (model) => {
      const sweep = simulateInProcess({ ...model, assets: [30, 701], dates: [21, 64, 151], paths: 2 });
      for (const { assets, dates, samples } of sweep) {
        const [alone] = simulateInProcess({ ...model, assets: [assets], dates: [dates], paths: 2 });
        expect(computeMaxDifference(samples.table.data, alone.samples.table.data)).toBe(0);
      }
    }),
    { numRuns: 25 },
  );
});

test('a sweep that is split into several passes equals its cells alone', () => {
  const sweep = simulateInProcess({ assets: [40, 40_000], dates: [120, 210], paths: 1 });
  for (const { assets, dates, samples } of sweep) {
    expect(simulateInProcess({ assets: [assets], dates: [dates], paths: 1 })[0].samples).toEqual(samples);
  }
});

test('Gram and Jacobi alone agree with auto', async () => {
  await fc.assert(
    fc.property(anyModel, fc.constantFrom(25, 300), fc.constantFrom(20, 63, 130), (model, p, n) => {
      const [auto, jacobi] = ['auto', 'jacobi'].map(
        (solver) => simulateInProcess({ ...model, assets: [p], dates: [n], paths: 2, solver })[0],
      );
      expect(computeMaxDifference(auto.samples.table.data, jacobi.samples.table.data)).toBeLessThan(1e-6);
    }),
    { numRuns: 25 },
  );
});

test('a path does not depend on its batch', () => {
  const settings = resolveSimulationSettings({});
  expect(simulatePaths(settings, 5, 2).tables[0]).toEqual(
    copyMatrix(viewColumns(simulatePaths(settings, 0, 9).tables[0], 5, 7)),
  );
});

test('fixed loadings are one draw for every path, and differ between draws', () => {
  const drawLoadings = (input, index) => {
    const loadings = createMatrix(10, 3);
    withScratch(() =>
      drawAssets(
        startPath(createPopulation(resolveSimulationSettings(input)), index, 5),
        0,
        loadings,
        createMatrix(10, 5),
      ),
    );
    return loadings;
  };
  expect(drawLoadings({ loadings: 'fixed' }, 7)).toEqual(drawLoadings({ loadings: 'fixed' }, 0));
  expect(drawLoadings({ loadings: 'fixed', loadingsDraw: 1 }, 0)).not.toEqual(
    drawLoadings({ loadings: 'fixed' }, 0),
  );
  expect(drawLoadings({}, 7)).not.toEqual(drawLoadings({}, 0));
});
