import { mean, range } from 'd3-array';
import { expect, test } from 'vitest';
import { compareHalves } from '../../../src/engine/diagnosis/split-half.ts';
import { createReturnWindow } from '../../../src/engine/windows/return-window.ts';
import { withScratch } from '../../../src/linalg/memory.ts';
import { createReturnPanel, diagnosePanel, drawModelReturns } from '../../support/diagnosis.ts';

test("on the paper's model the overlap averages 0.31, as the corrected floor predicts and q does not", () => {
  const halves = range(600).map((path) =>
    withScratch(() =>
      compareHalves(createReturnWindow(drawModelReturns(500, 126, { path }), false), 3, 'auto').at(-1),
    ),
  );
  // The standard error of each mean is about 0.003.
  const published = { overlap: 0.31, predictedByCorrectedFloor: 0.31, predictedByFloor: 0.4 };
  for (const [name, value] of Object.entries(published))
    expect(Math.abs(mean(halves, (half) => half[name]) - value), name).toBeLessThan(0.015);
});

test('the split-half check is null when a half has too few dates for k factors', () => {
  expect(diagnosePanel(createReturnPanel(drawModelReturns(50, 7))).checks.splitHalf).toBeNull();
  expect(diagnosePanel(createReturnPanel(drawModelReturns(50, 8))).checks.splitHalf).not.toBeNull();
});
