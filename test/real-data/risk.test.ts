import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { NUMPY_SNIPPET } from '../../src/presentation/portfolio/risk-text.ts';
import { RISK_MODEL_NAMES } from '../../src/settings/portfolio.ts';
import { CLI_PATH, runCliJson } from '../support/cli.ts';
import { expectRiskReference, formatWeightsCsv, toHoldings } from '../support/risk.ts';

const { readPanel, risk } = await import(CLI_PATH.replace('cli.js', 'index.js'));

const dataDirectory = process.env.EIGENFLOOR_DATA;
const directory = mkdtempSync(join(tmpdir(), 'eigenfloor-risk-'));
const weightsPath = join(directory, 'weights.csv');
const OPTIONS = { threads: 1 };

const runPython = (args, cwd) =>
  JSON.parse(execFileSync(process.env.PYTHON ?? 'python3', ['-B', ...args], { cwd, encoding: 'utf8' }));

afterAll(() => rmSync(directory, { recursive: true }));

test.each([
  ['us-1500.csv.gz', undefined, RISK_MODEL_NAMES],
  ['us-1500.csv.gz', '2020-03-31', ['james-stein-long']],
  ['sp500.csv.gz', undefined, RISK_MODEL_NAMES],
  ['awkward.csv', '2022-09-30', ['floor-anchored', 'james-stein-long']],
])(
  'risks and contributions on %s through %s equal the reference',
  async (name, end, models) => {
    const path = join(dataDirectory, 'data', name);
    // The reference adjusts no splits.
    const data = await readPanel({ name, data: readFileSync(path) }, { adjustSplits: false }, OPTIONS);
    const { securities } = (await risk(data, { model: 'pca', end }, OPTIONS)).model;
    const held = securities.filter((_, i) => i % Math.ceil(securities.length / 40) === 0);
    const weights = Object.fromEntries(
      held.map((security, i) => [security, ((i % 5) - 0.5) / (1.5 * held.length)]),
    );
    writeFileSync(weightsPath, formatWeightsCsv(weights));
    for (const model of models) {
      const args = [
        'risk.py',
        path,
        '--model',
        model,
        '--weights',
        weightsPath,
        ...(end ? ['--end', end] : []),
      ];
      const actual = await risk(data, { model, end, holdings: toHoldings(weights) }, OPTIONS);
      console.log(
        name,
        model,
        expectRiskReference(actual, runPython(args, join(dataDirectory, 'reference'))),
      );
    }
  },
  600_000,
);

test.each(['james-stein-long', 'ledoit-wolf'])(
  "the documented NumPy lines rebuild %s's covariance",
  (model) => {
    const weights = { NA: 0.5, TRUE: 0.3, '000001': 0.2 };
    writeFileSync(weightsPath, formatWeightsCsv(weights));
    const path = join(dataDirectory, 'data/awkward.csv');
    const { portfolio } = runCliJson([
      'risk',
      path,
      '--model',
      model,
      '--weights',
      weightsPath,
      '--export',
      directory,
    ]);
    const script = `${NUMPY_SNIPPET}w = np.array([${JSON.stringify(weights)}.get(name, 0) for name in names])\nprint(np.sqrt(w @ covariance @ w))`;
    expect(runPython(['-c', script], directory)).toBeCloseTo(portfolio.forecastVolatility, 12);
  },
);
