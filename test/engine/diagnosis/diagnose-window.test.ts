import { range, sum } from 'd3-array';
import * as fc from 'fast-check';
import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { expect, test } from 'vitest';
import { fitComponents } from '../../../src/engine/diagnosis/components.ts';
import { convertToRows, copyMatrix, scaleRows } from '../../../src/linalg/matrix.ts';
import { componentSettings } from '../../../src/settings/diagnosis.ts';
import reference from '../../fixtures/diagnosis-reference.json';
import { getFixturePath } from '../../support/cli.ts';
import {
  captureFinding,
  createReturnPanel,
  diagnosePanel,
  drawModelReturns,
  expectReference,
} from '../../support/diagnosis.ts';
import { readMarketFiles } from '../../support/market.ts';
import { computeMaxDifference } from '../../support/matrices.ts';

/** PCA of the p × p matrix, by another library. */
function computeDirectPca(y, k, demean) {
  const centred = demean ? y.clone().center('row') : y;
  const second = centred.mmul(centred.transpose()).div(y.rows * y.columns);
  const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(second, {
    assumeSymmetric: true,
  });
  const directions = eigenvectorMatrix.subMatrixColumn(range(k).map((j) => y.rows - 1 - j));
  return { centred, eigenvalues: realEigenvalues.toReversed(), directions };
}

const computeDeterminant = (a) =>
  Math.sqrt(
    new EigenvalueDecomposition(a.mmul(a.transpose()), { assumeSymmetric: true }).realEigenvalues.reduce(
      (x, y) => x * y,
    ),
  );

test.each(['auto', 'jacobi'])('matches the reference on the awkward panel, by solver %s', async (solver) => {
  const { market } = await readMarketFiles(getFixturePath('awkward.csv'));
  const settings = { window: 126, factors: 2, solver };
  expectReference(diagnosePanel(market.panel, settings), reference[0].result);
  expectReference(
    diagnosePanel(market.panel, { ...settings, demean: true, standardize: true }),
    reference[1].result,
  );
});

test('the spectrum and every check agree with direct PCA, for p above and below n', async () => {
  const size = fc.integer({ min: 10, max: 40 });
  await fc.assert(
    fc.property(
      size,
      size,
      fc.integer({ min: 1, max: 3 }),
      fc.boolean(),
      fc.nat(999),
      (p, n, k, demean, path) => {
        const returns = drawModelReturns(p, n, { path });
        const y = new Matrix(convertToRows(returns));
        const { centred, eigenvalues, directions } = computeDirectPca(y, k, demean);
        const { spectrum, checks, factors } = diagnosePanel(createReturnPanel(returns), {
          factors: k,
          demean,
        });

        const m = n - Number(demean);
        expect(computeMaxDifference(spectrum.eigenvalues, eigenvalues.slice(0, Math.min(m, p)))).toBeLessThan(
          1e-12 * eigenvalues[0],
        );
        factors.forEach(({ floor }, j) => {
          expect(floor).toBeCloseTo(sum(eigenvalues.slice(k)) / (m - k) / eigenvalues[j], 10);
          expect(checks.securities.largest[j].share).toBeCloseTo(
            Math.max(...directions.getColumn(j).map((h) => h * h)),
            8,
          );
        });
        const residuals = centred.clone().sub(directions.mmul(directions.transpose().mmul(centred)));
        expect(
          computeMaxDifference(checks.dates.residualVariances, residuals.pow(2).mean('column')),
        ).toBeLessThan(1e-12);
        const [a, b] = [0, 1].map(
          (parity) => computeDirectPca(y.subMatrixColumn(range(parity, n, 2)), k, demean).directions,
        );
        expect(checks.splitHalf.overlap).toBeCloseTo(computeDeterminant(a.transpose().mmul(b)), 6);
      },
    ),
    { numRuns: 60 },
  );
});

test('the floors for each k are those of a diagnosis with that k', () => {
  const panel = createReturnPanel(drawModelReturns(200, 40));
  for (const { k, floorDeg, correctedFloorDeg } of diagnosePanel(panel).floorsByK) {
    const { factors, subspaceDistance } = diagnosePanel(panel, { factors: k });
    expect(factors.map((factor) => [factor.floorDeg, factor.correctedFloorDeg])).toEqual(
      floorDeg.map((floor, j) => [floor, correctedFloorDeg[j]]),
    );
    expect(subspaceDistance.floor).toBe(sum(factors, ({ floor }) => floor));
  }
});

test('the bulk has the edges of pure noise, for p above and below n', () => {
  for (const [p, n] of [
    [1000, 100],
    [100, 400],
  ]) {
    const noise = drawModelReturns(p, n, { factors: 0, specificTails: 'normal' });
    const { eigenvalues, bulk } = diagnosePanel(createReturnPanel(noise), { factors: 1 }).spectrum;
    expect(eigenvalues[0] / bulk.high).toBeCloseTo(1, 1);
    expect(Math.abs(eigenvalues.at(-1) / bulk.low - 1)).toBeLessThan(0.15);
  }
});

test('excess returns are the returns less the risk-free series, which must cover the window', () => {
  const panel = createReturnPanel(drawModelReturns(50, 40));
  const rates = Float64Array.from(panel.dates, (_, t) => 0.001 * (t % 7));
  const riskFree = { name: 'bills', dates: panel.dates.slice(5), returns: rates.slice(5) };
  const lowered = { ...panel, values: panel.values.map((value, index) => value - rates[index % 40]) };
  const excess = diagnosePanel(panel, { window: 30, excess: true }, riskFree);
  expect(excess.centring).toBe('excess');
  expect(excess.factors).toEqual(diagnosePanel(lowered, { window: 30 }).factors);
  expect(captureFinding(() => diagnosePanel(panel, { window: 36, excess: true }, riskFree)).code).toBe(
    'no-risk-free',
  );
  expect(captureFinding(() => diagnosePanel(panel, { excess: true })).offers[0].settings).toEqual({
    excess: false,
  });
});

test('lists the excluded assets, by cause', () => {
  const panel = createReturnPanel(drawModelReturns(30, 20));
  panel.values.fill(NaN, 0, 20).fill(NaN, 25, 26).fill(4, 45, 46).fill(0, 60, 71);
  expect(diagnosePanel(panel)).toMatchObject({
    assets: 26,
    leftOut: { absent: 1, missing: ['S1'], extreme: ['S2'], frozen: ['S3'] },
  });
  expect(diagnosePanel(panel, { screens: false }).assets).toBe(28);
});

test.each([
  [1, 63],
  [7, 52],
  [30, 36],
])('dates %i days apart get a window of %i', (daysApart, dates) => {
  expect(
    diagnosePanel(createReturnPanel(drawModelReturns(30, 70), daysApart), { window: undefined }).dates,
  ).toBe(dates);
});

test("standardising makes the diagnosis independent of each asset's scale, and keeps the loadings in units of return", () => {
  const returns = drawModelReturns(80, 40);
  const scaled = scaleRows(
    copyMatrix(returns),
    range(80).map((i) => (i === 0 ? 30 : 1 + i / 40)),
  );
  const settings = { standardize: true, demean: true, screens: false };
  const [expected, actual] = [returns, scaled].map((each) =>
    diagnosePanel(createReturnPanel(each), settings),
  );
  actual.factors.forEach(({ estimatedError }, j) =>
    expect(estimatedError).toBeCloseTo(expected.factors[j].estimatedError, 10),
  );
  for (const apc of ['plain', 'weighted', 'unbalanced']) {
    const [before, after] = [returns, scaled].map(
      (each) =>
        fitComponents(
          { panel: createReturnPanel(each) },
          componentSettings.parse({ ...settings, window: 40, apc }),
        ).securities[0],
    );
    expect(after.specificVariance / before.specificVariance).toBeCloseTo(900, 6);
  }
});
