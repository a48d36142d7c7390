import { afterEach, describe, expect, test, vi } from 'vitest';
import { formatDegrees, formatPercent } from '../../src/common/format.ts';
import { getPublishedAngles } from '../../src/engine/simulation/published.ts';
import { formatPortfolioHeading } from '../../src/presentation/simulation/costs.ts';
import { formatMeanWithError } from '../../src/presentation/simulation/format.ts';
import { describeMeanAngles, formatHeadline } from '../../src/presentation/simulation/headline.ts';
import { describeHistoryNeeded } from '../../src/presentation/simulation/summaries.ts';
import { throttlePartialResults } from '../../src/runtime/scheduler.ts';
import { findConflict } from '../../src/settings/simulation.ts';
import { PAPER_SWEEPS } from '../../src/settings/simulation-design.ts';
import { createSweepSettings } from '../../src/settings/simulation-studies.ts';
import { resolveSimulationSettings, simulateInProcess } from '../support/simulation.ts';

describe('sentences', () => {
  test.each([
    [{}, [17, 39, 50]],
    [{ loadings: 'fixed', seed: 9, solver: 'jacobi' }, [17, 39, 50]],
    [{ assets: [3000], dates: [250] }, [8.5, 19, 24]],
    [{ dates: [64] }, []],
    [{ demean: true }, []],
    [{ spike: 'shared' }, []],
  ])('include published angles only for the published model and size: %j', (input, angles) => {
    expect(getPublishedAngles(resolveSimulationSettings(input))).toEqual(angles);
  });

  test('report no angle for a direction beyond the true k', () => {
    const input = { fittedFactors: 5, paths: 3 };
    const [cell] = simulateInProcess(input);
    const third = formatDegrees(cell.factors[2].angleDeg.mean, 0);
    expect(formatHeadline(resolveSimulationSettings(input), cell)).toContain(
      `third principal component misses by ${third}`,
    );
    expect(describeMeanAngles(resolveSimulationSettings(input), cell)).toContain(
      `${third}; 2 more directions have nothing to find`,
    );
  });

  test.each([
    [2, '2.0 times as volatile'],
    [1.01, 'about as risky'],
    [0.7, 'less volatile'],
  ])('describe a true volatility of %f times the forecast', (ratio, expected) => {
    expect(
      formatPortfolioHeading({ forecastVolatility: { mean: 1 }, trueVolatility: { mean: ratio } }),
    ).toContain(expected);
  });

  test('report an unreachable target only after the search has ended', () => {
    const points = [{ dates: 2520, angleDeg: { mean: 8.04, se: 0.1 } }];
    const search = { direction: 3, angle: 5, assets: 500, dates: null, se: null, points };
    expect(describeHistoryNeeded(search, true)).toContain('after 2,520 days it still misses by 8.0°');
    expect(describeHistoryNeeded(search, false)).toContain('so far');
  });

  test.each([
    [{ mean: 16.734, se: 0.08 }, formatDegrees, '16.7° ± 0.1°'],
    [{ mean: 8.412, se: 0.02 }, formatDegrees, '8.41° ± 0.02°'],
    [{ mean: 49.2, se: 3.4 }, formatDegrees, '49° ± 3°'],
    [{ mean: 90, se: 0 }, formatDegrees, '90.0°'],
    [{ mean: 19.12, se: null }, formatDegrees, '19.1°'],
    [{ mean: 0.88912, se: 0.004 }, formatPercent, '88.9% ± 0.4%'],
  ])('give %j the digits that its error supports', (estimate, format, text) => {
    expect(formatMeanWithError(estimate, format).replaceAll('\u00A0', ' ')).toBe(text);
  });
});

test('createSweepSettings drops invalid sizes and caps the path count', () => {
  const sweep = createSweepSettings(
    resolveSimulationSettings({ fittedFactors: 20, paths: 30_000, demean: true }),
    PAPER_SWEEPS.dates,
  );
  expect(findConflict(sweep)).toBeUndefined();
  expect([sweep.dates[0], sweep.paths]).toEqual([30, 3750]);
});

describe('throttlePartialResults', () => {
  afterEach(() => vi.useRealTimers());

  test('emits the first partial result immediately, the latest after the interval, and none after the end', async () => {
    vi.useFakeTimers();
    const emitted = [];
    const run = throttlePartialResults(async (_, { onPartial }) => {
      [1, 2, 3].forEach((partial) => onPartial(partial));
      await new Promise((resolve) => setTimeout(resolve, 60));
      onPartial(4);
      return 5;
    })(undefined, { onPartial: (partial) => emitted.push(partial) });
    expect(emitted).toEqual([1]);
    await vi.runAllTimersAsync();
    expect([emitted, await run]).toEqual([[1, 3], 5]);
  });
});
