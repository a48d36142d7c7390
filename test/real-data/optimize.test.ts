import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCliJson } from '../support/cli.ts';
import { expectOptimizeReference, REFERENCE_CASES } from '../support/optimize.ts';

const cwd = join(process.env.EIGENFLOOR_DATA, 'data');

test.each(REFERENCE_CASES.filter(({ file }) => file !== 'awkward.csv'))(
  'optimize $file $flags',
  (reference) => expectOptimizeReference(join(cwd, reference.file), reference),
);

test("the day before a rebalance gives that rebalance's weights and calibrated forecast", () => {
  const flags = 'us-1500.csv.gz --universe us-universe.csv --sector-cap 0.25 --from 2023-06-01 --threads 1';
  const run = (command) => runCliJson(`${command} --model james-stein-long ${flags}`.split(' '), { cwd });
  const rebalance = run('backtest --to 2023-10-02').rebalances.at(-1);
  const plan = run('optimize --end 2023-09-29');
  expect([rebalance.date, plan.assets]).toEqual(['2023-10-02', rebalance.assets]);
  for (const name of Object.keys({ ...rebalance.weights, ...plan.weights }))
    expect(plan.weights[name] ?? 0, name).toBeCloseTo(rebalance.weights[name] ?? 0, 7);
  expect(plan.calibratedVolatility).toBeCloseTo(rebalance.calibratedVolatility, 10);
});
