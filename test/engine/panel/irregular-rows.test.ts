import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { findIrregularRowIndexes } from '../../../src/engine/panel/irregular-rows.ts';
import { findValueRange } from '../../../src/engine/panel/panel.ts';

const KINDS = {
  prices: {
    values: [NaN, 0, -3, Infinity, 10, 10, 11, 12, 17, 25, 100],
    isRegular: (value, previous) => previous > 0 && value / previous > 1 / 1.8 && value / previous < 1.8,
  },
  returns: {
    values: [NaN, 0, -1.5, Infinity, 0.01, 0.01, -0.02, 0.3, -0.5, 0.9],
    isRegular: (value, previous) => Number.isFinite(previous) && value > 1 / 1.8 - 1 && value < 0.8,
  },
};

test.for(Object.keys(KINDS))('in %s, exactly the rows without a regular move are found', async (kind) => {
  const { values, isRegular } = KINDS[kind];
  await fc.assert(
    fc.property(fc.array(fc.constantFrom(...values), { maxLength: 15, size: 'max' }), (list) => {
      const series = Float64Array.from(list);
      const { from, to } = findValueRange(series);
      const expected = [...list.keys()]
        .slice(from, to)
        .filter(
          (row) => !isRegular(list[row], list[row - 1]) || list[row] === 0 || list[row] === list[row - 1],
        );
      expect([...findIrregularRowIndexes(series, kind)]).toEqual(expected);
    }),
    { numRuns: 1000 },
  );
});
