import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getRepairKey } from '../../src/engine/panel/repairs.ts';
import { screenInPlace } from '../../src/engine/panel/screen.ts';
import { readMarketFiles } from '../support/market.ts';
import { plantSplits, screenPanel } from '../support/screen.ts';

const PLANTED_COUNT = 300;
const { panel } = (
  await readMarketFiles(join(process.env.EIGENFLOOR_DATA, 'data', 'us-1500.csv.gz'), { adjustSplits: false })
).market;
const listApplied = ({ quality }) => quality.repairs.filter(({ applied }) => applied);

test('at most 2 moves of an adjusted panel are repaired', () => {
  expect(listApplied(screenPanel(panel)).length).toBeLessThanOrEqual(2);
});

// The model's constants were chosen on seeds 1 to 3.
test.for([101, 102, 103, 104, 105])(
  'seed %i: at least 70 percent of planted splits are adjusted, and under 5 percent of the repairs are false',
  (seed) => {
    const planted = plantSplits(panel, PLANTED_COUNT, seed);
    const applied = listApplied(screenInPlace(planted.panel, {}));
    const correct = applied.filter(
      (repair) => planted.ratiosByKey.get(getRepairKey(repair)) === repair.ratio,
    );
    expect(correct.length / PLANTED_COUNT).toBeGreaterThanOrEqual(0.7);
    expect(1 - correct.length / applied.length).toBeLessThan(0.05);
  },
);
