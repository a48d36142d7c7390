import {
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { csvParse } from 'd3-dsv';
import { afterAll, describe, expect, test } from 'vitest';
import reference from '../fixtures/backtest-reference.json';
import { expectReference } from '../support/backtest.ts';
import { getFixturePath, runCli, runCliJson } from '../support/cli.ts';
import { readMarketFiles } from '../support/market.ts';

const PRICES_PATH = getFixturePath('awkward.csv');
const directory = mkdtempSync(join(tmpdir(), 'eigenfloor-'));
const readOutput = (name) => readFileSync(join(directory, name), 'utf8');
const runBacktest = (...args) => runCli(['backtest', '--threads', '1', ...args], { cwd: directory });
const runBacktestJson = (...args) => runCliJson(['backtest', '--threads', '1', ...args], { cwd: directory });
afterAll(() => rmSync(directory, { recursive: true }));

test.each([reference[0], ...reference.slice(7)])('$command', ({ command, result }) => {
  const actual = runBacktestJson(PRICES_PATH, '--no-adjust-splits', ...command.split(' ').slice(2));
  expectReference(actual, result);
  expect(actual.rebalances.map(({ calibratedVolatility }) => calibratedVolatility)).toEqual(
    result.rebalances.map(
      ({ calibratedVolatility }) => calibratedVolatility && expect.closeTo(calibratedVolatility, 4),
    ),
  );
});

test('prints warnings before the result, and one rebalance with --audit', () => {
  const { stdout } = runBacktest(PRICES_PATH, '--model', 'floor-anchored,equal-weight', '--no-adjust-splits');
  expect(stdout).toMatch(
    /^warning: [^]*forecast 5\.8% volatility and delivered 7\.1%; the calibrated forecast was \d[^]*S14[^]*Equal weight against/,
  );
  expect(runBacktest(PRICES_PATH, '--audit', '2022-07-15').stdout).toMatch(
    /on 2022-07-01[^]*Orders[^]*Left out[^]*A missing return/,
  );
});

test('scores the calibrated forecast of every run, in and out of sample', () => {
  const { runs } = runBacktestJson(PRICES_PATH, '--model', 'pca,equal-weight', '--split', '2022-08-31');
  for (const { metrics, inSample, outOfSample, biasIntervals } of runs) {
    for (const period of [metrics, inSample, outOfSample]) {
      expect(period.calibratedBiasStatistic).toBeGreaterThan(0.7);
      expect(period.calibratedBiasStatistic).toBeLessThan(1.4);
    }
    expect(inSample.calibratedVolatility).not.toBe(outOfSample.calibratedVolatility);
    expect(biasIntervals.calibrated.verdict).toBe('consistent');
  }
  expect(runs[1].biasIntervals.model).toBeNull();
});

test('shows both readings of an ambiguous event, and the printed flag gives the other', () => {
  const path = getFixturePath('cases/backtest/real-crash-rebound.csv.gz');
  const { stdout } = runBacktest(path, '--report', 'readings.html');
  expect(stdout).toMatch(/As reported +\S+% +15\.3% +\S+ +\S+%\nRead the other way +\S+% +19\.8% +\S+ +\S+%/);
  const [, flag] = stdout.match(/Real move: (.*)/);
  expect(readOutput('readings.html')).toMatch(/Both readings[^]*15\.3%[^]*19\.8%[^]*Real move: --real-moves/);
  const settled = runBacktest(path, ...flag.replaceAll("'", '').split(' ')).stdout;
  expect(settled).toContain('delivered 19.8%');
  expect(settled).not.toContain('Read the other way');
});

test("the review's checklist gives the flag that turns the screens off", () => {
  expect(runBacktest(PRICES_PATH, '--preset', 'review', '--min-assets', '40').stdout).toMatch(
    /% with them and \S+% without\. Run without the screens: --no-screens/,
  );
});

test('replaces a file that eigenfloor did not write only with --force', () => {
  writeFileSync(join(directory, 'other.csv'), 'date,A\n');
  expect(runBacktest(PRICES_PATH, '--report', 'other.csv').status).toBe(2);
  expect(readOutput('other.csv')).toBe('date,A\n');
  expect(runBacktest(PRICES_PATH, '--report', 'other.csv', '--force').status).toBe(0);
  expect(readOutput('other.csv')).toMatch(/^<!doctype html>/);
});

describe('exports', () => {
  const names = ['__proto__', '=cmd()', '<script>alert(1)</script>'];
  const text = readFileSync(PRICES_PATH, 'utf8');
  writeFileSync(
    join(directory, 'named.csv'),
    text.replace('S00', names[0]).replace('S04', names[1]).replace('S14', names[2]),
  );
  const result = runBacktestJson(
    'named.csv',
    '--cost-bps',
    '5',
    '--model',
    'floor-anchored,pca',
    '--export',
    'out',
    '--report',
    'report.html',
  );

  test('replaying the trades gives the equity to the cent', async () => {
    const { panel } = (await readMarketFiles(join(directory, 'named.csv'))).market;
    const trades = csvParse(readOutput('out/trades.csv'));
    const shares = panel.assets.map(() => 0);
    let cash = JSON.parse(readOutput('out/settings.json')).settings.capital;
    const rows = csvParse(readOutput('out/equity.csv'));
    expect(rows).toHaveLength(result.dates.length);
    for (const { date, equity } of rows) {
      for (const trade of trades.filter((trade) => trade.date === date)) {
        shares[panel.assets.indexOf(trade.security.replace(/^'/, ''))] += +trade.shares;
        cash -= trade.shares * trade.price + +trade.commission;
      }
      const getPricesThroughDate = (assetIndex) =>
        panel.values.subarray(assetIndex * panel.dates.length).subarray(0, panel.dates.indexOf(date) + 1);
      const value = shares.reduce(
        (sum, count, assetIndex) =>
          sum + (count && count * getPricesThroughDate(assetIndex).findLast((x) => x > 0)),
        cash,
      );
      expect(value).toBeCloseTo(+equity, 2);
    }
  });

  test('the calibrated forecast is the last column of equity.csv', () => {
    const rows = csvParse(readOutput('out/equity.csv'));
    expect(rows.columns.join()).toBe(
      'date,equity,cash,drawdown,forecast_volatility,Plain PCA,calibrated_volatility',
    );
    expect(rows.map((row) => +row.calibrated_volatility || null)).toEqual(result.calibratedForecast);
  });

  test('asset names are escaped in the JSON, the CSV and the report', () => {
    expect(Object.keys(result.rebalances[0].weights)).toEqual(expect.arrayContaining(names));
    expect(readOutput('out/weights.csv')).toContain(",'=cmd(),");
    expect(readOutput('report.html')).toContain('&lt;script>alert(1)');
    expect(readOutput('report.html')).not.toContain('<script');
  });

  test('the report is self-contained, with its charts, settings, version and hash', () => {
    const report = readOutput('report.html');
    for (const id of ['equity', 'forecast', 'differences', 'monthly-returns', 'floors'])
      expect(report).toContain(`data-figure="${id}"`);
    for (const part of ['<svg', result.data.hash, result.version, '"costBps": 5'])
      expect(report).toContain(part);
    expect(report).not.toMatch(/NaN|undefined|src=|href=/);
  });

  test('saved settings repeat the run, and warn if the data hash differs', () => {
    const repeated = runBacktestJson('named.csv', '--settings', 'out/settings.json');
    expect({ ...repeated, elapsedMs: 0 }).toEqual({ ...result, elapsedMs: 0 });
    expect(runBacktestJson(PRICES_PATH, '--settings', 'out/settings.json').findings[0].code).toBe(
      'settings-from-other-data',
    );
  });
});

test.each([
  ['backtest', 'inputs/equity.csv', '--report', './inputs/../inputs/equity.csv'],
  ['backtest', 'inputs/equity.csv', '--export', 'inputs'],
  ['diagnose', 'inputs', '--rolling', '--window', '21', '--export', 'inputs'],
])('%s %s %s does not overwrite its input', (...args) => {
  mkdirSync(join(directory, 'inputs'), { recursive: true });
  const names = ['equity.csv', 'rolling.csv'];
  for (const name of names) copyFileSync(PRICES_PATH, join(directory, 'inputs', name));
  const { status, stderr } = runCli([...args, '--threads', '1'], { cwd: directory });
  expect([status, stderr]).toEqual([2, expect.stringContaining('own input files')]);
  expect(readdirSync(join(directory, 'inputs'))).toEqual(names);
  for (const name of names) expect(readOutput(`inputs/${name}`)).toBe(readFileSync(PRICES_PATH, 'utf8'));
});

test('settings saved in format 1 still load, and flags override them', () => {
  const saved = JSON.parse(readFileSync(getFixturePath('backtest-settings-v1.json'), 'utf8'));
  const { settings, importSettings, data } = runBacktestJson(
    PRICES_PATH,
    '--settings',
    getFixturePath('backtest-settings-v1.json'),
    '--cap',
    '0.3',
  );
  expect(settings).toMatchObject({ ...saved.settings, cap: 0.3 });
  expect(importSettings).toEqual({
    ...saved.importSettings,
    adjustSplits: false,
    maxMissing: 0,
    trimPadding: false,
  });
  expect(data.hash).toBe(saved.data.hash);
});

test('saved settings restore the import settings, unless a flag overrides them', () => {
  const first = runBacktestJson(
    PRICES_PATH,
    '--adjust-splits',
    '--no-bad-ticks',
    '--save-settings',
    'adjusted.json',
  );
  expect(first.importSettings).toEqual({ adjustSplits: true, badTicks: false });
  const repeated = runBacktestJson(PRICES_PATH, '--settings', 'adjusted.json');
  expect({ ...repeated, elapsedMs: 0 }).toEqual({ ...first, elapsedMs: 0 });
  const other = runBacktestJson(PRICES_PATH, '--settings', 'adjusted.json', '--bad-ticks');
  expect(other.importSettings).toEqual({ adjustSplits: true });
  expect(other.findings[0].code).toBe('settings-from-other-data');
});

test.each([
  [['--cap', '0.01'], /need 100 securities[^]*Use a cap of 3%: --cap 0\.03/],
  [['--model', 'magic'], /"model" must be one of/],
  [['--settings', PRICES_PATH], /holds no backtest settings/],
  [['--settings', 'newer.json'], /saved by eigenfloor 9\.0\.0, in a newer format/],
  [['--audit', '2001-01-01'], /no rebalance on or before 2001-01-01/],
])('%j exits 2 with one message', (args, message) => {
  const newer = { format: 'eigenfloor-backtest', formatVersion: 3, version: '9.0.0', settings: {} };
  writeFileSync(join(directory, 'newer.json'), JSON.stringify(newer));
  const { status, stdout, stderr } = runBacktest(PRICES_PATH, ...args);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n\s+at /);
});

test('--weights trades exported weights to the same equity, and saved settings record the file', () => {
  const original = runBacktestJson(PRICES_PATH, '--export', 'round-trip');
  const dates = runCli(['inspect', PRICES_PATH, '--csv']).stdout.match(/^\d{4}-\d\d-\d\d/gm);
  writeFileSync(
    join(directory, 'shifted.csv'),
    readOutput('round-trip/weights.csv').replace(
      /^\d{4}-\d\d-\d\d/gm,
      (date) => dates[dates.indexOf(date) - 1],
    ),
  );
  const flags = ['--weights', 'shifted.csv', '--factors', '3,5', '--save-settings', 'shifted.json'];
  const { runs, weightsFile } = runBacktestJson(PRICES_PATH, ...flags);
  expect(runs.map(({ label }) => label)).toEqual([
    'Weights (shifted.csv)',
    'Floor-anchored (k = 3)',
    'Floor-anchored (k = 5)',
  ]);
  expect(runs[0].equity).toEqual(original.equity);
  expect(JSON.parse(readOutput('shifted.json'))).toMatchObject({
    weightsFile,
    settings: { factors: [3, 5] },
  });
  expect(runBacktestJson(PRICES_PATH, '--settings', 'shifted.json').findings[0].code).toBe(
    'settings-from-other-weights',
  );
});
