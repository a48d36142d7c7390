import { mean, range } from 'd3-array';
import { expect, test } from 'vitest';
import { computeSpectrum } from '../../../src/engine/pca/dual-pca.ts';
import { estimateFactorCounts } from '../../../src/engine/pca/factor-count.ts';
import { drawModelReturns, STRONG_FACTORS } from '../../support/diagnosis.ts';

const countFactors = (eigenvalues, assets = 100) =>
  estimateFactorCounts({
    eigenvalues: Float64Array.from(eigenvalues),
    assetCount: assets,
    dimensionCount: eigenvalues.length,
    trace: NaN,
  });

/** An edge whose slope against i^⅔ is exactly −0.05 from the (k + 1)th value on. */
const appendEdge = (leading) => [
  ...leading,
  ...range(leading.length, 40).map((i) => 1 - 0.05 * i ** (2 / 3)),
];

test("Onatski's rule takes the last gap of twice the edge's slope", () => {
  const [, , next] = appendEdge([0, 0]);
  expect(countFactors(appendEdge([9, next + 0.101])).onatski).toBe(2);
  expect(countFactors(appendEdge([9, 1 - 0.05])).onatski).toBe(1);
  expect(countFactors(appendEdge([9, next + 0.099])).onatski).toBe(1);
  expect(countFactors(appendEdge([])).onatski).toBe(0);
});

test('Ahn and Horenstein take the largest ratio, not the largest gap', () => {
  expect(countFactors(appendEdge([30, 12, 4])).ahnHorenstein).toBe(3);
  expect(countFactors(appendEdge([70, 12, 4])).ahnHorenstein).toBe(1);
});

test('Ahn and Horenstein find no factor in pure noise', () => {
  expect(countFactors(appendEdge([])).ahnHorenstein).toBe(0);
});

test('Bai and Ng take a factor only if it lowers the log of the variance left by more than the penalty', () => {
  const noise = new Array(38).fill(1);
  const breakEven = 38 * Math.expm1(((100 + 40) / (100 * 40)) * Math.log(40));
  expect(countFactors([50, 1.01 * breakEven, ...noise]).baiNg).toBe(2);
  expect(countFactors([50, 0.99 * breakEven, ...noise]).baiNg).toBe(1);
  expect(countFactors([1, 1, ...noise]).baiNg).toBe(0);
});

test('all three find an exact rank, and strong factors', () => {
  const createCounts = (k) => ({ onatski: k, ahnHorenstein: k, baiNg: k, most: 8 });
  expect(countFactors([5, 3, ...range(20).map((i) => (20 - i) * 1e-18)])).toEqual(createCounts(2));
  expect(
    estimateFactorCounts(
      computeSpectrum({ returns: drawModelReturns(400, 200, STRONG_FACTORS), demeaned: false }),
    ),
  ).toEqual(createCounts(3));
});

test('a spectrum too short for the rules gives no count', () => {
  expect(countFactors([5, 4, 3, 2, 1])).toBeNull();
  expect(countFactors([9, 5, 4, 3, 2, 1]).most).toBe(1);
});

test("on the paper's model only Onatski's rule usually finds all three factors", () => {
  const counts = range(300).map((path) =>
    estimateFactorCounts(computeSpectrum({ returns: drawModelReturns(500, 63, { path }), demeaned: false })),
  );
  const getHitRate = (rule) => mean(counts, (count) => Number(count[rule] === 3));
  expect(getHitRate('onatski')).toBeGreaterThan(0.75);
  expect(getHitRate('ahnHorenstein')).toBeLessThan(0.05);
  expect(getHitRate('baiNg')).toBeLessThan(0.05);
});
