import { join } from 'node:path';
import { mean } from 'd3-array';
import { expect, test } from 'vitest';
import {
  locatePool,
  resamplePanel,
  summarizeResampling,
} from '../../src/engine/diagnosis/panel-resampling.ts';
import { diagnosisSettings } from '../../src/settings/diagnosis.ts';
import { readMarketFiles } from '../support/market.ts';

const WINDOW_LENGTH = 63;
const FRESH_PATH_COUNT = 1000;

test.for(['us-1500', 'sp500', 'us-all', 'china-800'])(
  'on %s the estimate is nearly unbiased, and the scaled interval covers draws that did not set its scale',
  async (name) => {
    const { market } = await readMarketFiles(join(process.env.EIGENFLOOR_DATA, 'data', `${name}.csv.gz`));
    const settings = diagnosisSettings.parse({});
    const { dateCount } = locatePool(market, settings);
    const drawPaths = (first, count) =>
      resamplePanel(market, settings, dateCount, WINDOW_LENGTH, first, count);
    const paths = drawPaths(0, settings.paths);
    const { factors } = summarizeResampling(market, settings, dateCount, WINDOW_LENGTH, paths);
    const freshPaths = drawPaths(settings.paths, FRESH_PATH_COUNT);
    factors.forEach(({ intervalScale }, j) => {
      const bias = mean(freshPaths, (path) => path[j].estimatedError - path[j].outOfSubspace);
      const coverage = mean(freshPaths, (path) => Number(path[j].coveringScale <= intervalScale));
      expect(Math.abs(bias), `bias of factor ${j + 1}`).toBeLessThan(0.12);
      expect(coverage, `coverage of factor ${j + 1}`).toBeGreaterThanOrEqual(0.85);
    });
  },
);
