import { sum } from 'd3-array';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { tryCompute } from '../../../src/engine/errors.ts';
import { compareCentring, rotateFactors, traceJacobi } from '../../../src/engine/lesson/small-panel.ts';
import { convertToRows } from '../../../src/linalg/matrix.ts';
import { drawMatrix } from '../../../src/linalg/random.ts';

const returnValues = fc.integer({ min: -500, max: 500 }).map((tenths) => tenths / 10);
const editorPanels = fc.array(fc.array(returnValues, { minLength: 3, maxLength: 3 }), {
  minLength: 6,
  maxLength: 6,
});
const fullRankPanels = fc.nat().map((seed) => convertToRows(drawMatrix(6, 3, { seed, stream: 0 })));
const getDiagonal = ({ matrix }) => matrix.map((values, i) => values[i]);
const expectClose = (actual, expected, digits = 9) =>
  actual.forEach((value, i) => expect(value).toBeCloseTo(expected[i], digits));

describe('traceJacobi', () => {
  it("starts from G = Y'Y/p", () => {
    const { steps } = traceJacobi([
      [1, 2, 0],
      [3, -1, 2],
    ]);
    expect(steps[0].matrix).toEqual([
      [5, -0.5, 3],
      [-0.5, 2.5, -1],
      [3, -1, 2],
    ]);
  });

  it('applies exactly the plane rotation in `next` at each step', async () => {
    await fc.assert(
      fc.property(editorPanels, (panel) => {
        const { steps } = traceJacobi(panel);
        steps.slice(0, -1).forEach(({ matrix, next: { row, column, angleDeg }, offDiagonalNorm }, i) => {
          const after = steps[i + 1];
          const other = 3 - row - column;
          expect(after.matrix[row][column]).toBe(0);
          expect(after.matrix[other][other]).toBe(matrix[other][other]);
          expect(after.offDiagonalNorm ** 2).toBeCloseTo(
            offDiagonalNorm ** 2 - 2 * matrix[row][column] ** 2,
            5,
          );
          const shift = Math.tan((angleDeg * Math.PI) / 180) * matrix[row][column];
          expect(Math.abs(after.matrix[row][row] - matrix[row][row])).toBeCloseTo(Math.abs(shift), 8);
        });
      }),
    );
  });

  it('converges to the non-zero eigenvalues of the assets × assets matrix', async () => {
    await fc.assert(
      fc.property(editorPanels, (panel) => {
        const { steps, assetEigenvalues } = traceJacobi(panel);
        const finalDiagonal = getDiagonal(steps.at(-1)).sort((a, b) => b - a);
        expectClose(assetEigenvalues, [...finalDiagonal, 0, 0, 0], 4);
      }),
    );
  });

  it('returns zeros for a panel of zeros', () => {
    const { steps, assetEigenvalues } = traceJacobi(Array(6).fill([0, 0, 0]));
    expect(steps.map(({ offDiagonalNorm }) => offDiagonalNorm)).toEqual(Array(10).fill(0));
    expect(assetEigenvalues).toEqual(Array(6).fill(0));
  });

  it('throws unless the panel has three dates', () => {
    expect(() => traceJacobi([[1, 2, 3, 4]])).toThrow('Expected 3 dates, got 4');
  });
});

describe('compareCentring', () => {
  it('recovers one exact factor, with its mean in levels and without it demeaned', () => {
    const [loadings, factorReturns] = [
      [2, 1, 1, 3],
      [3, 0, 3],
    ];
    const { levels, demeaned } = compareCentring(loadings.map((b) => factorReturns.map((f) => b * f)));
    expectClose([levels.squaredSingularValue, demeaned.squaredSingularValue], [15 * 18, 15 * 6]);
    expectClose(levels.factorReturns, [Math.sqrt(1.5), 0, Math.sqrt(1.5)]);
    expectClose(demeaned.factorReturns, [Math.SQRT1_2, -Math.SQRT2, Math.SQRT1_2]);
    expectClose([levels.meanReturn, demeaned.meanReturn], [Math.sqrt(2 / 3), 0]);
  });

  it('changes only the levels factor when a constant drift is added', () => {
    const panel = convertToRows(drawMatrix(6, 3, { seed: 1, stream: 0 }));
    const [before, after] = [0, 3].map((drift) =>
      compareCentring(panel.map((row) => row.map((y) => y + drift))),
    );
    expectClose(after.demeaned.factorReturns, before.demeaned.factorReturns);
    expect(after.levels.meanReturn).toBeGreaterThan(0.9);
  });
});

describe('rotateFactors', () => {
  it('preserves the fitted returns and the total explained fraction at any angle', async () => {
    await fc.assert(
      fc.property(fullRankPanels, fc.integer({ min: 0, max: 180 }), (panel, angleDeg) => {
        const [original, rotated] = [rotateFactors(panel, 0), rotateFactors(panel, angleDeg)];
        const [first, second, third] = traceJacobi(panel).assetEigenvalues;
        expectClose(rotated.fittedReturns.flat(), original.fittedReturns.flat());
        expect(sum(rotated.explainedFractions)).toBeCloseTo((first + second) / (first + second + third), 9);
      }),
    );
  });

  it('swaps the two factors at 90°', () => {
    const panel = convertToRows(drawMatrix(6, 3, { seed: 2, stream: 0 }));
    expectClose(
      rotateFactors(panel, 90).explainedFractions,
      rotateFactors(panel, 0).explainedFractions.toReversed(),
    );
  });

  it('throws if the panel has rank 1', () => {
    const { failure } = tryCompute(() => rotateFactors(Array(6).fill([1, 2, 3]), 0));
    expect(failure).toMatchObject({ code: 'rank-too-low', rank: 1 });
  });
});
