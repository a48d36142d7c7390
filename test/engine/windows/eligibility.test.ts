import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { gatherReturns, getReturn } from '../../../src/engine/panel/returns.ts';
import { findEligibleAssets, findExclusionCause } from '../../../src/engine/windows/eligibility.ts';
import { convertToRows } from '../../../src/linalg/matrix.ts';

const createPanel = (kind, ...series) => ({
  kind,
  dates: series[0].map((_, t) => `2024-01-0${t + 1}`),
  assets: series.map((_, i) => `S${i}`),
  values: Float64Array.from(series.flat()),
});

test('a return is missing if either close is, and never crosses assets', () => {
  const panel = createPanel('prices', [1, 2, NaN, 4], [8, 4, 2, 3]);
  expect(convertToRows(gatherReturns(panel, [1, 0], { from: 0, to: 4 }))).toEqual([
    [NaN, -0.5, -0.5, 0.5],
    [NaN, 1, NaN, NaN],
  ]);
});

test.each([
  [[0.1, 0.1, 0.1, 0.1], undefined],
  [[0.1, NaN, 0.1, 0.1], 'missing'],
  [[0.1, 0.1, 0.1, -0.8], 'extreme'],
  [[4, 0.1, 0.1, 0.1], 'extreme'],
  [[3.99, -0.79, 0, 0], undefined],
  [[0.1, 0, 0, 0], 'frozen'],
])('returns %j are screened as %s, whatever lies outside the window', (returns, reason) => {
  const panel = createPanel('returns', [NaN, ...returns, 9]);
  expect(findExclusionCause(panel, 0, { from: 1, to: 5 })).toBe(reason);
  expect(findExclusionCause(panel, 0, { from: 1, to: 5 }, false)).toBe(
    reason === 'missing' ? reason : undefined,
  );
});

test('any window of any series is screened as the rule says', async () => {
  const value = fc.oneof({ weight: 180, arbitrary: fc.constantFrom(0.01, 0) }, fc.constantFrom(NaN, 5));
  const series = fc.array(value, { minLength: 300, maxLength: 300 });
  await fc.assert(
    fc.property(
      fc.array(series, { minLength: 1, maxLength: 4 }),
      fc.nat(299),
      fc.nat(299),
      (all, start, end) => {
        const [panel, window] = [
          createPanel('returns', ...all),
          { from: Math.min(start, end), to: Math.max(start, end) + 1 },
        ];
        const expected = all.map((returns) => {
          const values = returns.slice(window.from, window.to);
          if (values.includes(NaN)) return 'missing';
          if (values.includes(5)) return 'extreme';
          return values.filter(Boolean).length < values.length / 2 ? 'frozen' : undefined;
        });
        expect(all.map((_, assetIndex) => findExclusionCause(panel, assetIndex, window))).toEqual(expected);
        expect([...findEligibleAssets(panel, undefined, [window])]).toEqual(
          [...all.keys()].filter((assetIndex) => !expected[assetIndex]),
        );
      },
    ),
    { numRuns: 500 },
  );
});

test.for(['prices', 'returns'])(
  'with maxMissing, %s are carried and screened as the rule says',
  async (kind) => {
    const levels = kind === 'prices' ? [10, 10, 11, 12] : [0, 0.01, -0.02];
    const value = fc.oneof(
      { weight: 100, arbitrary: fc.constantFrom(...levels) },
      { weight: 10, arbitrary: fc.constant(NaN) },
      fc.constant(70),
    );
    const series = fc
      .tuple(fc.array(value, { minLength: 100, maxLength: 100 }), fc.nat(20), fc.nat(20))
      .map(([values, head, tail]) => values.fill(NaN, 0, head).fill(NaN, 100 - tail));
    const allSeries = fc.array(series, { minLength: 1, maxLength: 3 });
    await fc.assert(
      fc.property(
        allSeries,
        fc.nat(99),
        fc.nat(99),
        fc.constantFrom(0.05, 0.2),
        (all, start, end, maxMissing) => {
          const panel = { ...createPanel(kind, ...all), maxMissing };
          const window = { from: Math.min(start, end), to: Math.max(start, end) + 1 };
          const gathered = convertToRows(gatherReturns(panel, [...all.keys()], window));
          all.forEach((values, assetIndex) => {
            const carried = values.map((_, t) => values.slice(0, t + 1).findLast(Number.isFinite) ?? NaN);
            const returns = carried
              .map((last, t) => {
                if (kind === 'prices') return last / carried[t - 1] - 1;
                return Number.isNaN(last) ? NaN : values[t] || 0;
              })
              .slice(window.from, window.to);
            expect(gathered[assetIndex]).toEqual(returns);
            expect(returns.map((_, i) => getReturn(panel, assetIndex, window.from + i))).toEqual(returns);

            const firstIndex = Math.max(window.from - (kind === 'prices' ? 1 : 0), 0);
            const gapCount = values.slice(firstIndex, window.to).filter(Number.isNaN).length;
            const causes = {
              missing: returns.includes(NaN) || gapCount > maxMissing * returns.length,
              extreme: returns.some((r) => r <= -0.8 || r >= 4),
              frozen: returns.filter(Boolean).length < returns.length / 2,
            };
            expect(findExclusionCause(panel, assetIndex, window)).toBe(
              Object.keys(causes).find((key) => causes[key]),
            );
          });
        },
      ),
      { numRuns: 300 },
    );
  },
);
