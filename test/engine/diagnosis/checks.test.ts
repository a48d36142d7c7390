import { mean, range, sum } from 'd3-array';
import { expect, test } from 'vitest';
import { getSplitHalfStatus } from '../../../src/engine/diagnosis/checks.ts';
import { copyMatrix, scaleRow, viewRows } from '../../../src/linalg/matrix.ts';
import {
  describeOtherFigures,
  describeFactor,
  listFlagGroups,
} from '../../../src/presentation/diagnosis/summary-text.ts';
import {
  createReturnPanel,
  diagnosePanel,
  drawModelReturns,
  listFlagCodes,
  STRONG_FACTORS,
} from '../../support/diagnosis.ts';
import { createRandomMatrix, multiplyNaively, tabulateMatrix } from '../../support/matrices.ts';

const drawStrongReturns = (more = {}) => drawModelReturns(500, 63, { ...STRONG_FACTORS, ...more });
const NO_SCREENS = { screens: false };

test('panels that obey the model are never flagged unreliable, and seldom doubtful', () => {
  const statuses = range(40).flatMap((path) =>
    diagnosePanel(createReturnPanel(drawStrongReturns({ path }))).factors.map(({ status }) => status),
  );
  expect(statuses).not.toContain('unreliable');
  expect(mean(statuses, (status) => Number(status === 'passed'))).toBeGreaterThan(0.9);
});

test('an asset that is a component is reported, and the repair is the panel without it', () => {
  const returns = drawStrongReturns();
  scaleRow(returns, 0, 25);
  const diagnosis = diagnosePanel(createReturnPanel(returns), NO_SCREENS);
  const dominatedIndex = diagnosis.factors.findIndex(({ status }) => status === 'unreliable');
  expect(diagnosis.factors[dominatedIndex].flags[0]).toMatchObject({
    code: 'one-security',
    securities: ['S0'],
  });
  expect(diagnosis.repair).toMatchObject({ without: ['S0'], datesRescaled: false, assets: 499 });
  const without = diagnosePanel(createReturnPanel(viewRows(returns, 1, 500)), NO_SCREENS);
  for (const j of range(dominatedIndex, 3))
    expect(diagnosis.factors[j].repaired.correctedFloor).toBeCloseTo(without.factors[j].correctedFloor, 10);
  expect(diagnosis.calibration).toEqual(without.calibration);
  expect(diagnosis.repair.checks.splitHalf.predictedByCorrectedFloor).toBeCloseTo(
    without.checks.splitHalf.predictedByCorrectedFloor,
    10,
  );
  expect(describeFactor(diagnosis, dominatedIndex)).toMatch(/we estimate .* floor of \d+° does not apply\./);
  expect(describeOtherFigures(diagnosis)).toContain('without S0');
});

test('the repair iterates when one extreme asset masks others, and later factors are marked as displaced', () => {
  const noise = createRandomMatrix(500, 63);
  const diagnoseWithOutliers = (sizes) => {
    const returns = drawStrongReturns();
    sizes.forEach((size, i) =>
      range(63 * i, 63 * i + 63).forEach((index) => (returns.data[index] = size * noise.data[index])),
    );
    return diagnosePanel(createReturnPanel(returns), NO_SCREENS);
  };
  expect(diagnoseWithOutliers([32, 16, 8, 4, 2]).repair.without).toEqual(['S0', 'S1', 'S2', 'S3', 'S4']);
  expect(listFlagCodes(diagnoseWithOutliers([5])).map(([first]) => first)).toEqual([
    'one-security',
    'displaced',
    'displaced',
  ]);
});

test('a spike in specific variance is dated, and rescaling brings the estimate back to the truth', () => {
  const diagnoses = range(20).map((path) =>
    diagnosePanel(createReturnPanel(drawModelReturns(1000, 63, { path, spike: 'specific', spikeSize: 3 }))),
  );
  const spiked = diagnoses.filter(({ checks }) => !checks.dates.passed);
  expect(spiked.length).toBeGreaterThanOrEqual(18);
  for (const { factors, repair, windowDates } of spiked) {
    expect(factors.map(({ status }) => status)).toEqual(['unreliable', 'unreliable', 'unreliable']);
    expect(factors[0].flags[0].dates.filter((date) => date <= windowDates[4]).length).toBeGreaterThanOrEqual(
      3,
    );
    expect(repair).toMatchObject({ datesRescaled: true, checks: { dates: { passed: true } } });
  }
  // The true out-of-subspace error of factor 2 after rescaling is 0.31 (docs/method.md).
  expect(Math.abs(mean(spiked, ({ factors }) => factors[1].repaired.correctedFloor) - 0.31)).toBeLessThan(
    0.05,
  );
  expect(listFlagGroups(spiked[0])[0]).toMatchObject({ code: 'date-spike', subject: 'Factors 1, 2 and 3' });
});

test('a spike among too few assets is not rescaled, since that would give a floor near zero', () => {
  const diagnoseSpike = (assetCount) =>
    diagnosePanel(
      createReturnPanel(
        drawModelReturns(assetCount, 63, { ...STRONG_FACTORS, spike: 'specific', spikeSize: 5 }),
      ),
    );
  const few = diagnoseSpike(10);
  expect(few.findings.map(({ code }) => code)).toContain('cannot-rescale');
  expect(few.factors.map((factor) => (factor.repaired ?? factor).status)).toEqual([
    'unreliable',
    'unreliable',
    'unreliable',
  ]);
  expect(diagnoseSpike(40).repair.datesRescaled).toBe(true);
});

test('a single extreme date, which leaves no residual, is reported', () => {
  const diagnosis = diagnosePanel(
    createReturnPanel(drawModelReturns(1000, 63, { spike: 'specific', spikeDates: 1, spikeSize: 3 })),
  );
  expect(diagnosis.checks.dates.passed).toBe(true);
  expect(diagnosis.factors.flatMap(({ flags }) => flags)).toContainEqual(
    expect.objectContaining({ code: 'one-date', dates: [diagnosis.start] }),
  );
});

test("factors past Onatski's count are possibly noise, and too low a k is flagged where it matters", () => {
  expect(
    listFlagCodes(diagnosePanel(createReturnPanel(drawStrongReturns()), { factors: 4 })).map((codes) =>
      codes.includes('possibly-noise'),
    ),
  ).toEqual([false, false, false, true]);
  expect(listFlagCodes(diagnosePanel(createReturnPanel(drawStrongReturns()), { factors: 2 }))[1]).toContain(
    'too-few-factors',
  );
});

test('both of two nearly tied factors are flagged', () => {
  const noise = createRandomMatrix(200, 64);
  const computeCosine = (cycles, index, length) => Math.cos((2 * Math.PI * cycles * index) / length);
  const returns = tabulateMatrix(
    200,
    64,
    (i, t) =>
      0.001 * noise.data[i * 64 + t] +
      sum(
        [0.04, 0.0201, 0.02],
        (size, j) => size * computeCosine(j + 1, i, 200) * computeCosine(j + 1, t, 64),
      ),
  );
  expect(
    listFlagCodes(diagnosePanel(createReturnPanel(returns))).map((codes) => codes.includes('near-tie')),
  ).toEqual([false, true, true]);
});

test('an exactly repeated eigenvalue keeps both of its directions', () => {
  const block = drawModelReturns(100, 32, STRONG_FACTORS);
  const twice = tabulateMatrix(200, 64, (i, t) =>
    i < 100 === t < 32 ? block.data[(i % 100) * 32 + (t % 32)] : 0,
  );
  const [auto, jacobi] = ['auto', 'jacobi'].map((solver) =>
    diagnosePanel(createReturnPanel(twice), { factors: 2, solver, ...NO_SCREENS }),
  );
  expect(auto.checks.dates.median / jacobi.checks.dates.median).toBeCloseTo(1, 8);
  expect(auto.checks.splitHalf.overlap).toBeCloseTo(jacobi.checks.splitHalf.overlap, 8);
  for (const codes of listFlagCodes(auto)) expect(codes).toContain('near-tie');
});

test('the split-half check flags only the factor on which the halves disagree', () => {
  const [loadings, noise, moves] = [
    createRandomMatrix(2000, 3, 1),
    createRandomMatrix(2000, 60, 2),
    createRandomMatrix(2, 60, 3),
  ];
  const returns = tabulateMatrix(
    2000,
    60,
    (i, t) =>
      0.001 *
      (noise.data[i * 60 + t] +
        9 * loadings.data[3 * i] * moves.data[t] +
        (2 + (t % 2)) * loadings.data[3 * i + 1 + (t % 2)] * moves.data[60 + t]),
  );
  const diagnosis = diagnosePanel(createReturnPanel(returns), { factors: 2 });
  expect(diagnosis.checks.splitHalf.passed).toBe(false);
  expect(listFlagCodes(diagnosis).map((codes) => codes.includes('split-half'))).toEqual([false, true]);
});

test('an exact fit has no floor, and no NaN', () => {
  const diagnosis = diagnosePanel(
    createReturnPanel(multiplyNaively(createRandomMatrix(80, 2), createRandomMatrix(2, 30, 2))),
    {
      factors: 2,
      ...NO_SCREENS,
    },
  );
  expect(listFlagCodes(diagnosis).map(([first]) => first)).toEqual(['exact-fit', 'exact-fit']);
  expect(diagnosis.checks.dates.ratio).toBe(1);
  expect(diagnosis.calibration).toBeNull();
});

test('a dominant asset comes with an offer to standardise, after which it is no component', () => {
  const returns = drawStrongReturns();
  scaleRow(returns, 0, 25);
  const panel = createReturnPanel(returns);
  const { offers } = diagnosePanel(panel, NO_SCREENS).findings.find(
    ({ code }) => code === 'dominant-security',
  );
  expect(diagnosePanel(panel, { ...NO_SCREENS, ...offers[0].settings }).checks.securities.passed).toBe(true);
});

test.each([0.8, 0.4, -0.5])(
  'noise with an autocorrelation of %d fails the serial check, and the repair restores the estimate',
  (rho) => {
    const returns = drawStrongReturns();
    const expected = diagnosePanel(createReturnPanel(returns), NO_SCREENS);
    const filtered = copyMatrix(returns);
    for (const i of range(500))
      for (const t of range(1, 63)) filtered.data[63 * i + t] += rho * filtered.data[63 * i + t - 1];
    const diagnosis = diagnosePanel(createReturnPanel(filtered), NO_SCREENS);
    expect(expected.checks.serialCorrelation.passed).toBe(true);
    expect(listFlagCodes(diagnosis).map(([first]) => first)).toEqual(new Array(3).fill('serial-correlation'));
    expect(diagnosis.repair.checks.serialCorrelation.passed).toBe(true);
    expect(diagnosis.repair.checks.dates.residualVariances).toHaveLength(62);
    expect(Math.abs(diagnosis.repair.serialCorrelationRemoved - rho)).toBeLessThan(0.1);
    diagnosis.factors.forEach(({ repaired }, j) =>
      expect(Math.abs(repaired.estimatedErrorDeg - expected.factors[j].estimatedErrorDeg)).toBeLessThan(1.5),
    );
  },
);

test('independent noise seldom fails the serial check, even in a very small window', () => {
  for (const [p, n, demean] of [
    [5, 8, true],
    [8, 12, false],
    [30, 21, true],
  ]) {
    const failures = range(100).filter(
      (path) =>
        !diagnosePanel(createReturnPanel(drawModelReturns(p, n, { path })), { demean }).checks
          .serialCorrelation.passed,
    );
    expect(failures.length, `${p} × ${n}`).toBeLessThanOrEqual(2);
  }
});

test.each([
  [0.6, 'passed'],
  [0.2, 'inconclusive'],
  [0.01, 'failed'],
])('a split-half overlap of %d times its prediction is %s', (ratio, status) => {
  expect(
    getSplitHalfStatus({
      overlap: ratio * 0.3,
      predictedByCorrectedFloor: 0.3,
      predictedByEstimatedError: 0.3,
    }),
  ).toBe(status);
});
