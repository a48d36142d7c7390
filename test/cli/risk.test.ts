import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { csvParseRows } from 'd3-dsv';
import { afterAll, expect, test } from 'vitest';
import { NUMPY_SNIPPET } from '../../src/presentation/portfolio/risk-text.ts';
import { cases, weights } from '../fixtures/risk-reference.json';
import { CLI_PATH, getFixturePath, runCli, runCliJson } from '../support/cli.ts';
import { expectRiskReference, formatWeightsCsv, toHoldings } from '../support/risk.ts';

const library = await import(CLI_PATH.replace('cli.js', 'index.js'));

const OPTIONS = { threads: 1 };
const PRICES = getFixturePath('awkward.csv');
// The reference adjusts no splits.
const COMMAND = ['risk', PRICES, '--no-adjust-splits', '--threads', '1'];
const cwd = mkdtempSync(join(tmpdir(), 'eigenfloor-risk-'));
const writeInput = (name, text) => (writeFileSync(join(cwd, name), text), name);
const readOutput = (name) => readFileSync(join(cwd, name), 'utf8');
const WEIGHTS_FLAG = ['--weights', writeInput('mine.csv', formatWeightsCsv(weights))];
const holdings = toHoldings(weights);
const data = await library.readPanel(
  { name: 'awkward.csv', data: readFileSync(PRICES) },
  { adjustSplits: false },
  OPTIONS,
);

afterAll(() => rmSync(cwd, { recursive: true }));

test.each(cases)('$settings equals the NumPy reference', async ({ settings, result }) => {
  expectRiskReference(await library.risk(data, { ...settings, holdings }, OPTIONS), result);
});

test("the command's default equals the reference, and its files hold the library's arrays", async () => {
  const json = runCliJson([...COMMAND, ...WEIGHTS_FLAG, '--export', 'out', '--report', 'out/report.html'], {
    cwd,
  });
  expectRiskReference(json, cases.find(({ settings }) => settings.model === 'james-stein-long').result);
  const { model } = await library.risk(data, {}, OPTIONS);
  const readRows = (name) => csvParseRows(readOutput(`out/${name}.csv`)).slice(1);
  const readMatrix = (name) => readRows(name).map((row) => row.slice(1).map(Number));
  expect({
    securities: readRows('loadings').map(([name]) => name),
    loadings: readMatrix('loadings'),
    factorCovariance: readMatrix('factor-covariance'),
    specificVariances: readMatrix('specific-variances').flat(),
  }).toEqual(model);
  expect(JSON.parse(readOutput('out/model.json')).settings).toMatchObject({
    end: json.end,
    window: 63,
    periodsPerYear: 252,
  });
  expect(json.walkForward).toEqual(await library.riskWalkForward(data, { holdings }, { threads: 2 }));
  expect(json.walkForward.scores).toHaveLength(8);
  const { 'report.html': report, ...files } = await library.riskFiles(data, { holdings }, OPTIONS);
  for (const [name, text] of Object.entries(files)) expect(readOutput(`out/${name}`), name).toBe(text);
  for (const html of [report, readOutput('out/report.html')]) {
    expect(html).toContain('QLIKE');
    expect(html).not.toMatch(/<script|NaN|undefined|(src|href)=/);
  }
});

test("each factor's error is Diagnose's", async () => {
  const { factors } = await library.risk(data, { model: 'pca' }, OPTIONS);
  const diagnosis = await library.diagnose(data, { paths: 0 }, OPTIONS);
  expect(factors.map(({ error }) => error.estimatedErrorDeg)).toEqual(
    diagnosis.factors.map((factor) => factor.estimatedErrorDeg),
  );
});

test('share counts give the risk of their values, here and in diagnose', async () => {
  const { assets, dates, values } = data.market.panel;
  const getValue = (name, count) => count * values[(assets.indexOf(name) + 1) * dates.length - 1];
  const text = 'Symbol,Shares\nNA,100\nTRUE,50\nCash,1000';
  const files = [
    writeInput('shares.csv', text),
    writeInput(
      'amounts.csv',
      `Symbol,Value\nNA,${getValue('NA', 100)}\nTRUE,${getValue('TRUE', 50)}\nCash,1000`,
    ),
  ];
  const { book } = await library.readHoldings(
    data,
    { name: 'shares.csv', data: new Blob([text]) },
    {},
    OPTIONS,
  );
  const { calibratedVolatility } = (await library.risk(data, { holdings: book }, OPTIONS)).portfolio;
  for (const args of [
    [...COMMAND, '--weights', files[1]],
    ['diagnose', PRICES, '--paths', '0', '--weights', files[0]],
  ])
    expect(runCliJson(args, { cwd }).portfolio.calibratedVolatility).toBeCloseTo(calibratedVolatility, 12);
});

test("holdings' names stay text in every export", async () => {
  const names = ['=1+1', '<img src=x>', '__proto__', '@SUM(A1)'];
  const { assets } = data.market.panel;
  const panel = { ...data.market.panel, assets: assets.map((name) => (name === 'NA' ? names[0] : name)) };
  const renamed = { ...data, market: { panel } };
  const settings = {
    holdings: names.map((security) => ({ security, weight: 0.25 })),
    benchmark: toHoldings({ S40: 1 }),
  };
  const { 'report.html': report, ...files } = await library.riskFiles(renamed, settings, OPTIONS);
  expect(report).toContain('&lt;img src=x>');
  expect(report).not.toContain('<img');
  const cells = Object.entries(files).flatMap(([name, text]) =>
    name.endsWith('.csv') ? csvParseRows(text).flat() : [],
  );
  expect(cells).toEqual(expect.arrayContaining(["'=1+1", "'@SUM(A1)", '000001']));
  expect(cells.filter((cell) => /^[=@]/.test(cell))).toEqual([]);
  const { contributions } = (await library.risk(renamed, settings, OPTIONS)).portfolio;
  expect(Object.keys(contributions).sort()).toEqual(names.toSorted());
});

test('a report on too short a history says why it has no walk-forward test', () => {
  const { status, stdout, stderr } = runCli(
    [...COMMAND, ...WEIGHTS_FLAG, '--end', data.market.panel.dates[315], '--report', 'short.html'],
    { cwd },
  );
  expect(status, stderr).toBe(0);
  expect(stdout).toContain('Contributions by holding');
  for (const text of [stderr, readOutput('short.html')])
    expect(text).toContain('The walk-forward test needs');
});

test.each([
  [['--model', 'equal-weight'], 'must be one of'],
  [['--end', '2021-06-30'], '--window 63 --anchor'],
  [['--refit', 'weekly'], '--weights FILE'],
  [[...WEIGHTS_FLAG, '--from', '2030-01-01'], 'from 2030-01-01'],
  [
    [...WEIGHTS_FLAG, '--benchmark-weights', writeInput('index.csv', 'S40,30\nS50,500')],
    '--benchmark-weights-unit amounts',
  ],
  [[...WEIGHTS_FLAG, '--report', 'mine.csv'], 'own input'],
])('%j exits with code 2', (args, message) => {
  const { status, stdout, stderr } = runCli([...COMMAND, ...args], { cwd });
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toContain(message);
});

test('the docs show the NumPy lines of the page', () => {
  expect(readFileSync(new URL('../../docs/portfolio.md', import.meta.url), 'utf8')).toContain(NUMPY_SNIPPET);
});
