import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { drawUniforms } from '../../../src/linalg/random.ts';
import {
  captureFinding,
  createReturnPanel,
  diagnosePanel,
  drawModelReturns,
} from '../../support/diagnosis.ts';
import { createRandomMatrix, multiplyNaively } from '../../support/matrices.ts';

const captureRejection = (returns, input) =>
  captureFinding(() =>
    diagnosePanel(createReturnPanel(returns), { window: undefined, screens: false, ...input }),
  );
const listChanges = ({ offers }) => offers.map(({ settings }) => settings);

test('a short panel is offered the window that it has', () => {
  const finding = captureRejection(drawModelReturns(50, 30));
  expect(finding.message).toBe('The window needs 63 returns, but the data have 30 returns.');
  expect(listChanges(finding)).toEqual([{ window: 30 }]);
});

test('an early end is offered a shorter window or a later end', () => {
  expect(listChanges(captureRejection(drawModelReturns(50, 100), { end: '2020-01-20' }))).toEqual([
    { window: 20 },
    { end: '2020-03-03' },
  ]);
});

test('a panel both short and narrow is offered one change for both', () => {
  expect(listChanges(captureRejection(createRandomMatrix(3, 20)))).toEqual([{ window: 20, factors: 2 }]);
});

test('a k past the rank is offered one that leaves some noise', () => {
  const finding = captureRejection(multiplyNaively(createRandomMatrix(40, 3), createRandomMatrix(3, 70, 2)), {
    factors: 5,
  });
  expect(finding.code).toBe('rank-too-low');
  expect(listChanges(finding)).toEqual([{ factors: 2 }]);
});

test('a single asset is rejected, with no suggested fix', () => {
  const finding = captureRejection(createRandomMatrix(1, 70));
  expect(finding.code).toBe('too-few-securities');
  expect(finding.offers).toBeUndefined();
});

test('any small panel with gaps gives finite statistics, or an error whose every suggested fix runs', async () => {
  const input = fc.record({
    window: fc.option(fc.integer({ min: 3, max: 40 }), { nil: undefined }),
    end: fc.constantFrom(undefined, '2019-01-01', '2020-01-09', '2020-02-01'),
    factors: fc.integer({ min: 1, max: 6 }),
    demean: fc.boolean(),
    excess: fc.boolean(),
  });
  const expectFinite = (key, value) => {
    if (typeof value === 'number') expect(Number.isFinite(value), key).toBe(true);
    return value;
  };
  await fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 12 }),
      fc.integer({ min: 1, max: 80 }),
      fc.constantFrom(0, 0.02, 0.3),
      fc.constantFrom(NaN, 0),
      input,
      (p, n, gapFraction, replacement, settings) => {
        const chances = drawUniforms(p * n, { seed: n, stream: p });
        const returns = createRandomMatrix(p, n);
        const panel = createReturnPanel({
          ...returns,
          data: returns.data.map((value, index) =>
            chances[index] < gapFraction ? replacement : value / 100,
          ),
        });
        const runDiagnosis = (change) =>
          JSON.stringify(diagnosePanel(panel, { ...settings, ...change }), expectFinite);
        const finding = captureFinding(runDiagnosis);
        for (const offer of finding?.offers ?? []) runDiagnosis(offer.settings);
        if (finding && gapFraction === 0 && p > 1 && n > 2) expect(finding.offers.length).toBeGreaterThan(0);
      },
    ),
    { numRuns: 300 },
  );
});
