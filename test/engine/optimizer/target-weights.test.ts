import { range, sum } from 'd3-array';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checkConstrainedOptimality } from '../../../src/engine/optimizer/constrained-variance.ts';
import { solveMinimumVariance } from '../../../src/engine/optimizer/minimum-variance.ts';
import { assignSectors } from '../../../src/engine/optimizer/sectors.ts';
import {
  createIdentityCovariance,
  solveTargetWeights,
} from '../../../src/engine/optimizer/target-weights.ts';
import { convertToRows, createMatrixFromRows } from '../../../src/linalg/matrix.ts';
import { drawMatrix, drawUniforms } from '../../../src/linalg/random.ts';
import { captureFinding } from '../../support/diagnosis.ts';

function drawCovariance(assetCount, factorCount, seed, { orders = 2, unit = 1 } = {}) {
  const rows = convertToRows(drawMatrix(assetCount, factorCount, { seed, stream: 0 })).map((row) =>
    row.map((x, j) => unit * (j === 0 ? 1 + x / 2 : x / Math.sqrt(factorCount))),
  );
  const uniforms = drawUniforms(assetCount, { seed, stream: 1 });
  return {
    loadings: createMatrixFromRows(rows),
    specificVariances: uniforms.map((u) => unit * unit * 10 ** (-orders * u)),
  };
}

/** About `heldFraction` of the assets, with weights that sum to `total`. */
function drawHoldings(assetCount, seed, heldFraction, total) {
  const sizes = drawUniforms(assetCount, { seed, stream: 2 }).map((u, i) =>
    i === 0 ? 0.1 : Math.max(u - 1 + heldFraction, 0) / heldFraction,
  );
  return sizes.map((size) => (total * size) / sum(sizes));
}

const createSectors = (assetCount, sectorCount) => Int32Array.from(range(assetCount), (i) => i % sectorCount);
const sumSector = (weights, sectorIndexes, sector) =>
  sum(weights, (w, i) => (sectorIndexes[i] === sector ? w : 0));
const sumPurchases = (weights, current) => sum(weights, (w, i) => Math.max(w - (current?.[i] ?? 0), 0));

/** The least of costs·w + penalty × purchases within the caps. They form a polymatroid, so greedy is exact. */
function minimizeLinearCost(costs, penalty, { cap, sectorCap = 1, sectorIndexes, currentWeights }) {
  const segments = costs.flatMap((cost, i) => {
    const kept = Math.min(currentWeights?.[i] ?? 0, cap);
    const sector = sectorIndexes?.[i] ?? -1;
    return [
      { cost, size: kept, sector },
      { cost: cost + penalty, size: cap - kept, sector },
    ];
  });
  const sectorWeights = new Map();
  let [total, remaining] = [0, 1];
  for (const { cost, size, sector } of segments.sort((a, b) => a.cost - b.cost)) {
    const used = sectorWeights.get(sector) ?? 0;
    const weight = Math.min(size, remaining, sector < 0 ? 1 : sectorCap - used);
    sectorWeights.set(sector, used + weight);
    remaining -= weight;
    total += cost * weight;
  }
  return total;
}

/** Solves, then checks without the solver's multipliers: against a lower bound of the linearised problem. */
function expectOptimal(covariance, constraints) {
  const { cap, sectorCap, sectorIndexes, maxTurnover = 1, currentWeights } = constraints;
  const solution = solveTargetWeights(covariance, constraints);
  const { weights, variance } = solution;
  const L = convertToRows(covariance.loadings);
  const forced = minimizeLinearCost(
    L.map(() => 0),
    1,
    constraints,
  );
  const limit = Math.max(maxTurnover, forced);
  if (constraints.maxTurnover !== undefined) expect(solution.forcedTurnover).toBeCloseTo(forced, 11);
  expect(Math.abs(sum(weights) - 1)).toBeLessThan(1e-9);
  expect(weights.every((w) => w >= 0 && w <= cap)).toBe(true);
  expect(sumPurchases(weights, currentWeights)).toBeLessThan(limit + 1e-9);
  for (const sector of new Set(sectorCap ? sectorIndexes : []))
    if (sector >= 0) expect(sumSector(weights, sectorIndexes, sector)).toBeLessThan(sectorCap + 1e-9);

  const x = L[0].map((_, j) => sum(L, (row, i) => row[j] * weights[i]));
  const marginal = L.map(
    (row, i) => sum(row, (l, j) => l * x[j]) + covariance.specificVariances[i] * weights[i],
  );
  expect(sum(marginal, (m, i) => m * weights[i]) / variance).toBeCloseTo(1, 7);
  const computeBound = (penalty) => minimizeLinearCost(marginal, penalty, constraints) - penalty * limit;
  let [low, high] = [0, 2 * (Math.max(...marginal) - Math.min(...marginal))];
  for (let i = 0; i < 45; i++) {
    const [left, right] = [0.51 * low + 0.49 * high, 0.49 * low + 0.51 * high];
    if (computeBound(left) < computeBound(right)) low = left;
    else high = right;
  }
  expect((variance - computeBound(low)) / variance).toBeLessThan(1e-6);
  return solution;
}

const assertForSeeds = (checkCase, numRuns = 20) => fc.assert(fc.property(fc.nat(), checkCase), { numRuns });

describe('solveTargetWeights meets the optimality conditions', () => {
  test('on random mandates of any shape and scale', async () => {
    const problems = fc.record({
      seed: fc.nat(),
      sectorCount: fc.integer({ min: 1, max: 12 }),
      sectorSize: fc.integer({ min: 2, max: 10 }),
      unclassifiedCount: fc.constantFrom(0, 0, 3),
      factorCount: fc.integer({ min: 1, max: 20 }),
      capSlack: fc.constantFrom(1, 1.01, 1.5, 3, 1000),
      sectorSlack: fc.constantFrom(1, 1.01, 1.5, 3, 1000),
      maxTurnover: fc.constantFrom(undefined, 0, 1e-6, 0.02, 0.3, 0.9),
      heldFraction: fc.constantFrom(0.1, 0.5, 1),
      invested: fc.constantFrom(1, 0.999, 0.7, 1.2),
      orders: fc.integer({ min: 0, max: 6 }),
      unit: fc.constantFrom(1e-6, 1, 1e4),
    });
    const checkCase = ({ seed, sectorCount, sectorSize, unclassifiedCount, maxTurnover, ...problem }) => {
      const classifiedCount = sectorCount * sectorSize;
      const assetCount = classifiedCount + unclassifiedCount;
      expectOptimal(drawCovariance(assetCount, problem.factorCount, seed, problem), {
        cap: Math.min(problem.capSlack / assetCount, 1),
        sectorCap: Math.min(problem.sectorSlack / sectorCount, 1),
        sectorIndexes: createSectors(assetCount, sectorCount).fill(-1, classifiedCount),
        maxTurnover,
        currentWeights: drawHoldings(assetCount, seed, problem.heldFraction, problem.invested),
      });
    };
    await fc.assert(fc.property(problems, checkCase), { numRuns: 300 });
  });

  test.each([undefined, 0.1])('when every sector cap binds, with maxTurnover %s', (maxTurnover) =>
    assertForSeeds((seed) => {
      const sectorIndexes = createSectors(200, 10);
      const currentWeights = drawHoldings(200, seed, 0.3, 1);
      const constraints = { cap: 0.1, sectorCap: 0.1, sectorIndexes, maxTurnover, currentWeights };
      const { weights } = expectOptimal(drawCovariance(200, 3, seed), constraints);
      for (const sector of range(10)) expect(sumSector(weights, sectorIndexes, sector)).toBeCloseTo(0.1, 9);
    }),
  );

  test('with a turnover limit of 0, which keeps a compliant portfolio', () =>
    assertForSeeds((seed) => {
      const currentWeights = drawHoldings(100, seed, 0.8, 1);
      const constraints = { cap: 0.1, maxTurnover: 0, currentWeights };
      const { weights } = expectOptimal(drawCovariance(100, 3, seed), constraints);
      weights.forEach((w, i) => expect(w).toBeCloseTo(currentWeights[i], 10));
    }));

  test('with forced sales above the limit, which are the only sales', () =>
    assertForSeeds((seed) => {
      const sectorIndexes = createSectors(60, 6);
      // Sector 0 holds 0.6, which is 0.35 over its cap, and asset 1 is 0.3 over the weight cap.
      const currentWeights = Float64Array.from(sectorIndexes, (sector, i) =>
        i === 1 ? 0.4 : sector ? 0 : 0.06,
      );
      const constraints = { cap: 0.1, sectorCap: 0.25, sectorIndexes, maxTurnover: 0.05, currentWeights };
      const { weights, forcedTurnover } = expectOptimal(drawCovariance(60, 3, seed), constraints);
      expect(forcedTurnover).toBeCloseTo(0.65, 12);
      expect(weights[1]).toBeCloseTo(0.1, 9);
      expect(sumSector(weights, sectorIndexes, 0)).toBeCloseTo(0.25, 9);
    }));

  test('with holdings outside the universe, whose proceeds are reinvested', () =>
    assertForSeeds((seed) => {
      const currentWeights = drawHoldings(80, seed, 0.8, 0.7);
      const constraints = { cap: 0.1, maxTurnover: 0.1, currentWeights };
      const { weights } = expectOptimal(drawCovariance(80, 3, seed), constraints);
      expect(sumPurchases(weights, currentWeights)).toBeCloseTo(0.3, 9);
    }));

  test.each([80, 700])('with k = 315 and %i assets', (assetCount) =>
    assertForSeeds((seed) => {
      expectOptimal(drawCovariance(assetCount, 315, seed, { orders: 0, unit: 0.2 }), {
        cap: 0.1,
        sectorCap: 0.1,
        sectorIndexes: createSectors(assetCount, 11),
        maxTurnover: 0.2,
        currentWeights: drawHoldings(assetCount, seed, 0.5, 1),
      });
    }, 2),
  );

  test('with 100 sectors', () =>
    assertForSeeds((seed) => {
      const constraints = { cap: 0.1, sectorCap: 0.011, sectorIndexes: createSectors(500, 100) };
      expectOptimal(drawCovariance(500, 5, seed), constraints);
    }, 2));
});

test('constraints that cannot bind give the bits of the unconstrained solver', () => {
  const covariance = drawCovariance(50, 3, 1);
  const { weights } = solveMinimumVariance(covariance, 0.1);
  for (const constraints of [{}, { sectorCap: 1 }, { maxTurnover: 0.05 }])
    expect(solveTargetWeights(covariance, { cap: 0.1, ...constraints }).weights).toEqual(weights);
});

test('the identity covariance spreads the excess of a sector equally', () => {
  const constraints = { cap: 1, sectorCap: 0.3, sectorIndexes: Int32Array.of(0, 0, 0, -1, -1) };
  const { weights } = expectOptimal(createIdentityCovariance(5), constraints);
  [0.1, 0.1, 0.1, 0.35, 0.35].forEach((w, i) => expect(weights[i]).toBeCloseTo(w, 10));
});

test.each([
  ['a broken sector cap', [0.5, 0.5], [0.5, 0, 0], { sectorCap: 0.3, sectorIndexes: Int32Array.of(0, -1) }],
  [
    'a broken turnover limit',
    [0.5, 0.5],
    [0.5, 0],
    { maxTurnover: 0.1, currentWeights: Float64Array.of(1, 0) },
  ],
  [
    'a slack sector with a multiplier',
    [0.2, 0.8],
    [0.8, 0, 0.6],
    { sectorCap: 0.3, sectorIndexes: Int32Array.of(0, -1) },
  ],
])('the gap exposes %s', (_, weights, multipliers, constraints) => {
  const { gap } = checkConstrainedOptimality(
    createIdentityCovariance(2),
    Float64Array.from(weights),
    { cap: 1, ...constraints },
    Float64Array.from(multipliers),
  );
  expect(gap).toBeGreaterThan(0.1);
});

describe('an infeasible mandate', () => {
  const sectorIndexes = Int32Array.of(0, 0, 0, 0, 0, 0, 1, 2);
  const solveProblem = (constraints) =>
    solveTargetWeights(createIdentityCovariance(8), { sectorIndexes, ...constraints });

  test.each([
    [
      { cap: 0.2, sectorCap: 0.4 },
      /sector cap of 40% on 3 sectors and a weight cap of 20%.*only 80%/,
      [{ sectorCap: 0.6 }, { cap: 0.3 }],
    ],
    [{ cap: 1, sectorCap: 0.3 }, /sector cap of 30%.*only 90%/, [{ sectorCap: 0.3334 }]],
    [{ cap: 0.1, sectorCap: 0.9 }, /^A weight cap of 10% on 8 usable securities.*only 80%/, [{ cap: 0.125 }]],
    [{ cap: 0.1, sectorCap: 0.3 }, /sector cap of 30%.*weight cap of 10%/, [{ cap: 0.125, sectorCap: 0.75 }]],
  ])('%o names the conflict, and offers values that solve', (constraints, message, fixes) => {
    const finding = captureFinding(() => solveProblem(constraints));
    expect(finding).toMatchObject({ code: 'infeasible-mandate', message: expect.stringMatching(message) });
    expect(finding.offers.map(({ settings }) => settings)).toEqual(fixes);
    for (const fix of fixes) expect(sum(solveProblem({ ...constraints, ...fix }).weights)).toBeCloseTo(1, 9);
  });

  test.each([undefined, new Int32Array(8).fill(-1)])(
    'a sector cap without sectors is an error',
    (indexes) => {
      const finding = captureFinding(() => solveProblem({ cap: 1, sectorCap: 0.5, sectorIndexes: indexes }));
      expect(finding.code).toBe('no-sectors');
    },
  );
});

test('assignSectors gives no sector to a blank or absent member', () => {
  const members = [
    { ticker: 'A', sector: 'Utilities' },
    { ticker: 'B', sector: '' },
    { ticker: 'C', sector: 'Energy' },
  ];
  expect(assignSectors(members, ['A', 'B', 'C', 'D'])).toEqual({
    names: ['Energy', 'Utilities'],
    indexes: Int32Array.of(1, -1, 0, -1),
  });
});
