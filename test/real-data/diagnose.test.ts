import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCliJson } from '../support/cli.ts';
import { expectReference, listFlagCodes } from '../support/diagnosis.ts';

const dataDirectory = process.env.EIGENFLOOR_DATA;
const expected = JSON.parse(readFileSync(join(dataDirectory, 'reference/expected.json'), 'utf8'));
const runCommand = (command) => runCliJson(command.split(' '), { cwd: join(dataDirectory, 'data') });
const findFlag = ({ factors }, j, code) => factors[j].flags.find((flag) => flag.code === code);

test.each(expected.filter(({ command }) => command.startsWith('diagnose')))(
  '$command',
  ({ command, result }) => {
    expectReference(runCommand(`${command} --paths 0`), result);
  },
);

test.each([
  ['sp500.csv.gz --end 2015-08-31', 'NI', 2, 0.8],
  ['us-1500.csv.gz --end 2023-12-29', 'CCCC', 1, 0.52],
])('in %s, %s is a component', (window, assetName, j, fraction) => {
  const diagnosis = runCommand(`diagnose ${window}`);
  expect(findFlag(diagnosis, j, 'one-security').securities).toEqual([assetName]);
  expect(diagnosis.checks.securities.largest[j].share).toBeCloseTo(fraction, 2);
  expect(diagnosis.repair.without).toEqual([assetName]);
  expect(diagnosis.factors[j]).toMatchObject({
    status: 'unreliable',
    repaired: { interval: { level: 0.9 } },
  });
});

test('the quarter to 2020-03-31 is flagged for its dates in March, and for no asset', () => {
  const diagnosis = runCommand('diagnose us-1500.csv.gz --end 2020-03-31');
  expect(listFlagCodes(diagnosis).map(([first]) => first)).toEqual([
    'date-spike',
    'date-spike',
    'date-spike',
  ]);
  expect(findFlag(diagnosis, 0, 'date-spike').dates.every((date) => date.startsWith('2020-03'))).toBe(true);
  expect(diagnosis.checks.dates.ratio).toBeCloseTo(5.8, 1);
  expect(diagnosis.checks.securities.passed).toBe(true);
  expect(diagnosis.repair).toMatchObject({ without: [], datesRescaled: true });
  for (const { floor, repaired } of diagnosis.factors) expect(repaired.floor).toBeGreaterThan(floor);
});

test('the quarter to 2022-06-30 passes the asset and date checks', () => {
  const diagnosis = runCommand('diagnose us-1500.csv.gz --end 2022-06-30');
  expect(diagnosis).toMatchObject({
    repair: null,
    checks: { securities: { passed: true }, dates: { passed: true } },
  });
  expect(listFlagCodes(diagnosis)).toEqual([[], [], ['possibly-noise']]);
});

test('the dates spike at 5 of the 112 month-ends of us-1500', () => {
  const [all] = runCommand('diagnose us-1500.csv.gz --rolling --window 63 --to 2026-07-31').series[0]
    .summaries;
  expect(all).toMatchObject({ windows: 112, dateSpike: 5 });
});

const computeRisk = (window, weights) =>
  runCommand(`diagnose ${window} --paths 0 --weights ../cases/weights/${weights}.csv`).portfolio;

test('the calibrated forecast for 22 utilities is near what they ran at, where the model reads a third too low', () => {
  const risk = computeRisk('us-1500.csv.gz --end 2023-12-29', 'utilities');
  expect(risk.calibratedVolatility).toBeCloseTo(0.184, 3);
  expect(risk.volatility).toBeCloseTo(0.131, 3);
  expect(risk.windowVolatility).toBeCloseTo(0.201, 3);
});

test.each(['gap-in-window', 'split-in-window'])("%s changes a portfolio's risk by under 5%", (name) => {
  const expectedRisk = computeRisk('../cases/backtest/base.csv', 'w3');
  const risk = computeRisk(`../cases/weights/${name}.csv`, 'w3');
  for (const key of ['calibratedVolatility', 'volatility'])
    expect(Math.abs(risk[key] / expectedRisk[key] - 1), key).toBeLessThan(0.05);
});
