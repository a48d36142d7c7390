import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MODEL_NAMES } from '../../src/settings/backtest.ts';
import { runCliJson } from '../support/cli.ts';

test.each(['us-1500', 'sp500', 'ftse'])(
  'the calibrated bias statistic of every model on %s is between 0.85 and 1.2',
  (name) => {
    const path = join(process.env.EIGENFLOOR_DATA, 'data', `${name}.csv.gz`);
    const { runs } = runCliJson(['backtest', path, '--model', MODEL_NAMES.join(), '--threads', '1']);
    console.log(
      runs
        .map(({ model, metrics }) =>
          [
            name,
            model,
            ...['volatility', 'forecastVolatility', 'calibratedVolatility'].map((key) =>
              metrics[key]?.toFixed(3),
            ),
            ...['biasStatistic', 'calibratedBiasStatistic'].map((key) => metrics[key]?.toFixed(2)),
          ].join('\t'),
        )
        .join('\n'),
    );
    expect(runs.map(({ model }) => model)).toEqual(MODEL_NAMES);
    for (const { model, metrics } of runs) {
      expect(metrics.calibratedBiasStatistic, model).toBeGreaterThan(0.85);
      expect(metrics.calibratedBiasStatistic, model).toBeLessThan(1.2);
    }
  },
  600_000,
);
