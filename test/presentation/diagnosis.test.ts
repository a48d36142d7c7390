import { expect, test } from 'vitest';
import { listCheckSections } from '../../src/presentation/diagnosis/check-sections.ts';
import { findComparableAngles } from '../../src/presentation/diagnosis/resampling-summary.ts';
import { describeIntervalScaling, listFlagGroups } from '../../src/presentation/diagnosis/summary-text.ts';
import { buildChecksTable } from '../../src/presentation/diagnosis/tables.ts';
import { loadSynthetic } from '../../src/io/in-memory-market.ts';
import { formatCells } from '../../src/presentation/table.ts';
import { runDiagnosis } from '../../src/runtime/diagnosis/diagnose.ts';
import { inlineContext } from '../support/diagnosis.ts';

const diagnosis = await runDiagnosis((await loadSynthetic()).market, { paths: 0 }, inlineContext);

test('an inconclusive split-half check reads as such in the verdict, the checks and their table', () => {
  const splitHalf = {
    ...diagnosis.checks.splitHalf,
    passed: false,
    status: 'inconclusive',
    overlap: 0.04,
    predictedByEstimatedError: 0.2,
  };
  const inconclusive = { ...diagnosis, repair: null, checks: { ...diagnosis.checks, splitHalf } };
  expect(listFlagGroups(inconclusive)).toContainEqual(
    expect.objectContaining({ code: 'split-half', outcome: 'inconclusive' }),
  );
  expect(listCheckSections(inconclusive).find(({ figure }) => figure?.id === 'split-half').outcome).toBe(
    'inconclusive',
  );
  expect(formatCells(buildChecksTable(inconclusive)).cells.flat()).toContain('0.040 / 0.20: inconclusive');
});

test('the note on the intervals names the factors that resampling widened', () => {
  const describeScales = (scales) =>
    describeIntervalScaling({
      ...diagnosis,
      resampling: { paths: 200, factors: scales.map((intervalScale) => ({ intervalScale })) },
    });
  expect(describeScales([1.28, 1, 1.001])).toContain('has scaled the intervals (factor 1’s by 1.28×) to');
  expect(describeScales([1, 1, 1.001])).toContain('none needed scaling');
  expect(describeIntervalScaling({ ...diagnosis, settings: { paths: 200 } })).toContain('has not finished');
});

test.each([
  [21, [30, 56, 66]],
  [63, [17, 39, 50]],
  [126, []],
  [252, [8.5, 19, 24]],
])('a window of %i returns is compared with the published angles %j', (windowLength, expected) => {
  expect(findComparableAngles(windowLength)).toEqual(expected);
});
