import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { csvParse } from 'd3-dsv';
import { afterAll, expect, test } from 'vitest';
import reference from '../fixtures/diagnosis-reference.json';
import { getFixturePath, runCli, runCliJson } from '../support/cli.ts';
import { expectReference } from '../support/diagnosis.ts';
import { createPricesCsv } from './diagnose-panels.ts';

const directory = mkdtempSync(join(tmpdir(), 'eigenfloor-'));
afterAll(() => rmSync(directory, { recursive: true }));

const baseArgs = ['diagnose', getFixturePath('awkward.csv')];
const readCsv = (...path) => csvParse(readFileSync(join(directory, ...path), 'utf8'));

function writeInput(name, text) {
  writeFileSync(join(directory, name), text);
  return join(directory, name);
}

test.each(reference)("$command prints the reference's fields as JSON", ({ command, result: expected }) => {
  const result = runCliJson([...baseArgs, ...command.split(' ').slice(2)]);
  expectReference(result, expected);
  expect(result.factors[0]).toMatchObject({ status: expect.any(String), interval: { level: 0.9 } });
  expect(result.elapsedMs).toBeGreaterThan(0);
});

test('prints the summary, the components, the portfolio risk and the required history', () => {
  writeFileSync(join(directory, 'weights.csv'), 'ticker,weight\nBRK.B,70%\nGONE,30%\n');
  const flags = [
    '--apc',
    'weighted',
    '--weights',
    join(directory, 'weights.csv'),
    '--angle',
    '20',
    '--direction',
    '1',
  ];
  const { stdout, status } = runCli([...baseArgs, '--demean', ...flags]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/63 demeaned returns/);
  expect(stdout).toMatch(/Factor 1: we estimate \d+° .* \(90% interval: .*\); the large-p floor is \d+°/);
  expect(stdout).toContain('Rotation adds an unknown amount.');
  expect(stdout).toContain('Asymptotic principal components (weighted)');
  expect(stdout).toContain('GONE (not in the data)');
  expect(stdout).toMatch(
    /Expect a yearly volatility of [\d.]+%, the calibrated forecast.* The factor model gives [\d.]+%/,
  );
  expect(stdout).toMatch(/Factor 1 would need about \d+ dates to get under 20°/);
  expect(stdout).toContain('The answer comes from resampling your own returns');
});

test('exports mutually consistent tables', () => {
  const { factors, resampling } = runCliJson([...baseArgs, '--export', join(directory, 'one')]);
  expect(readdirSync(join(directory, 'one')).filter((name) => !name.startsWith('.'))).toHaveLength(9);
  expect(
    readCsv('one', 'floors.csv').map((row) =>
      [row.estimated_error, row.interval_high_deg, row.interval_scale].map(Number),
    ),
  ).toEqual(
    factors.map(({ estimatedError, interval }) => [estimatedError, interval.highDeg, interval.scale]),
  );
  expect(
    readCsv('one', 'resampling.csv').map((row) => [row.angle_deg, row.out_of_subspace_se].map(Number)),
  ).toEqual(resampling.factors.map(({ angleDeg, outOfSubspace }) => [angleDeg.mean, outOfSubspace.se]));
  // Published columns keep their positions.
  expect(readCsv('one', 'floors.csv').columns.indexOf('causes')).toBe(18);
  expect(readCsv('one', 'floors.csv').map((row) => [Number(row.floor), row.status])).toEqual(
    factors.map(({ floor, status }) => [floor, status]),
  );
  const [[history], [loading], [fitted]] = ['histories', 'loadings', 'fitted-returns'].map((name) =>
    readCsv('one', `${name}.csv`),
  );
  const product = [1, 2, 3].reduce((total, j) => total + history[`factor_${j}`] * loading[`loading_${j}`], 0);
  expect(Number(fitted[loading.security])).toBeCloseTo(product, 14);
});

test('--rolling with one window lists every date, and exports a row for each factor', () => {
  const { stdout } = runCli([
    ...baseArgs,
    '--rolling',
    '--window',
    '126',
    '--export',
    join(directory, 'rolling'),
    '--report',
    join(directory, 'rolling.html'),
  ]);
  const rows = readCsv('rolling', 'rolling.csv');
  expect(rows).toHaveLength(3 * stdout.match(/^\d{4}-\d\d-\d\d /gm).length);
  expect(rows.at(-1)).toMatchObject({ window: '126', end: '2022-12-30', factor: '3' });
  expect(stdout).toMatch(
    new RegExp(`^2022-12-30 .* ${Math.round(rows.at(-1).estimated_error_deg)}° /[^/]*$`, 'm'),
  );
  expect(readFileSync(join(directory, 'rolling.html'), 'utf8')).toContain('data-figure="rolling-floors"');
});

test('quotes the estimate, and the resampled angles beside the paper’s', () => {
  const { factors, resampling } = runCliJson(baseArgs);
  const { stdout } = runCli(baseArgs);
  for (const [j, { estimatedErrorDeg }] of factors.entries())
    expect(stdout).toContain(`Factor ${j + 1}: we estimate ${Math.round(estimatedErrorDeg)}°`);
  const [first, second, third] = resampling.factors.map(({ angleDeg }) => Math.round(angleDeg.mean));
  expect(stdout).toContain(`your market’s components miss by ${first}°, ${second}° and ${third}°`);
  expect(stdout).toContain('misses by 17°, 39° and 50°');
  expect(stdout).toMatch(/Resampling has (scaled|checked) the intervals/);
  expect(stdout).not.toMatch(/recommended|simulated|NaN|undefined/);
});

test.each([
  [['--paths', '0'], /Resampling is off, so the 90% intervals are not scaled/],
  [
    ['--pool-dates', '100'],
    /Resampling could not run[^]*needs 252 returns of history, and pool-dates allows 100/,
  ],
])('%j says why the intervals are not scaled', (flags, expected) => {
  const { stdout } = runCli([...baseArgs, ...flags]);
  expect(stdout).toMatch(expected);
  expect(stdout).not.toContain('your market’s');
});

test('--lengths resamples each length that the pool allows', () => {
  const args = [...baseArgs, '--lengths', '21,63,2000'];
  const { acrossLengths, resampling } = runCliJson([...args, '--export', join(directory, 'lengths')]);
  expect(acrossLengths.lengths).toEqual([expect.objectContaining({ dates: 21 }), resampling]);
  expect(
    readCsv('lengths', 'resampling.csv')
      .map((row) => row.window)
      .join(),
  ).toBe('21,21,21,63,63,63');
  expect(runCli(args).stdout).toMatch(/^ +21 .*30° \/ 56° \/ 66°[^]*allows windows of up to \d+ returns/m);
});

test('a dominant security keeps its estimate, loses its floor, and is offered --standardize', () => {
  const args = [
    'diagnose',
    writeInput('dominant.csv', createPricesCsv({ dominantName: 'WILD' })),
    '--paths',
    '0',
  ];
  const { stdout } = runCli(args);
  expect(stdout).toContain('One security, WILD, poses as factor 1');
  expect(stdout).toMatch(/Factor 1: we estimate \d+° .*; its large-p floor of [\d.]+° does not apply/);
  const standardized = runCli([...args, stdout.match(/Standardise the returns: (\S+)/)[1]]).stdout;
  expect(standardized).toContain('63 standardised, uncentred returns');
  expect(standardized).not.toContain('poses as');
});

test('serially correlated returns lead with the repaired estimate', () => {
  const args = [
    'diagnose',
    writeInput('serial.csv', createPricesCsv({ serialCorrelation: 0.7 })),
    '--paths',
    '0',
  ];
  const [{ repaired }] = runCliJson([...args, '--export', join(directory, 'serial')]).factors;
  const { stdout } = runCli(args);
  expect(stdout).toMatch(
    new RegExp(
      `Factor 1, with a serial correlation of 0\\.\\d+ filtered out: we estimate ${Math.round(repaired.estimatedErrorDeg)}°`,
    ),
  );
  expect(stdout).toMatch(/Serial correlation of the residuals +0\.\d+: FAILED +−?0\.\d+: passed/);
  expect(readCsv('serial', 'floors.csv')[0]).toMatchObject({
    estimate_applies: 'false',
    repaired_estimate_applies: 'true',
  });
});

test('--top restricts the securities to the largest of --universe', () => {
  const rows = Array.from({ length: 60 }, (_, i) => `2019-01-01,S${i},${i + 1}e9`);
  const universe = writeInput('universe.csv', ['date,ticker,market_cap', ...rows].join('\n'));
  const args = ['diagnose', writeInput('plain.csv', createPricesCsv()), '--paths', '0', '--top', '25'];
  const { stdout } = runCli([...args, '--universe', universe]);
  expect(stdout).toContain('25 securities among the universe’s 25 largest');
  expect(stdout).toContain('Left out: 35 not among the universe’s largest');
  expect(runCli(args).stderr).toContain('selects from a universe, and none is loaded');
});

test('--report writes one self-contained file, with names escaped, and never over an input', () => {
  const prices = writeInput('named.csv', createPricesCsv({ dominantName: '<img src=x>' }));
  const weights = writeInput('mine.csv', 'S1,50%\nS2,50%\n');
  const reportPath = join(directory, 'report.html');
  const { factors, data } = runCliJson(['diagnose', prices, '--weights', weights, '--report', reportPath]);
  const html = readFileSync(reportPath, 'utf8');
  expect(Array.from(html.matchAll(/data-figure="(.*?)"/g), ([, id]) => id)).toEqual(
    expect.arrayContaining([
      'verdict',
      'resampled-angles',
      'resampled-accuracy',
      'resampled-lengths',
      'dates',
      'spectrum',
      'loadings',
      'exposures',
    ]),
  );
  expect(html).toContain(`Factor 2: ${Math.round(factors[1].estimatedErrorDeg)}°`);
  expect(html).toContain(data.hash);
  expect(html).toContain('&lt;img src=x>');
  expect(html).not.toMatch(/<img|<script|<link|https?:|NaN|undefined/);

  expect(runCli(['diagnose', prices, '--paths', '0', '--weights', weights, '--report', weights]).status).toBe(
    2,
  );
  expect(readFileSync(weights, 'utf8')).toBe('S1,50%\nS2,50%\n');
});

test('rejects a short file and suggests flags that succeed', () => {
  const shortFileArgs = ['diagnose', getFixturePath('formats/clean.csv')];
  const { status, stderr } = runCli(shortFileArgs);
  expect(status).toBe(2);
  expect(runCli([...shortFileArgs, ...stderr.match(/: (--.*)/)[1].split(' ')]).status).toBe(0);
});

test.each([
  [['--factors', '0'], 'at least 1'],
  [['--window', '5', '--factors', '5'], 'at most 4 factors'],
  [['--rolling', '--end', '2022-01-03'], 'cannot be used with'],
  [['--weights', 'no-such-file.csv'], 'no such file'],
  [['--paths', '50'], 'at least 100'],
  [['--paths', '0', '--across-lengths'], 'at least 100'],
  [['--lengths', '2000'], 'needs 8,000 returns of history'],
  [['--rolling', '--pool-dates', '500'], 'cannot be used with'],
])('%j exits 2 with one message', (flags, cause) => {
  const { status, stderr, stdout } = runCli([...baseArgs, ...flags]);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toContain(cause);
});
