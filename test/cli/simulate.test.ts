import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { csvParse } from 'd3-dsv';
import { expect, onTestFinished, test } from 'vitest';
import { runCli, runCliJson } from '../support/cli.ts';
import { simulateInProcess } from '../support/simulation.ts';

const buildArguments = (flags) => ['simulate', ...flags.split(' ')];

test("--json equals the engine's result for every pair of --assets and --dates", () => {
  const { cells, elapsedMs } = runCliJson(
    buildArguments(
      '--assets 100,50 --dates 20,30 --paths 40 --seed 4 --loadings fixed --corrected --cross-validated --demean --solver jacobi --threads 3',
    ),
  );
  const expected = simulateInProcess({
    assets: [50, 100],
    dates: [20, 30],
    paths: 40,
    seed: 4,
    loadings: 'fixed',
    corrected: true,
    crossValidated: true,
    demean: true,
    solver: 'jacobi',
  });
  expect(cells).toEqual(expected.map((cell) => ({ ...cell, samples: undefined })));
  expect(elapsedMs).toBeGreaterThan(0);
});

test('the table shows the angles beside the published ones, and a piped stderr stays empty', () => {
  const { stdout, stderr } = runCli(buildArguments('--paths 50'));
  expect(stdout).toMatch(/Angle to the true direction.*±.*\n +published +17° +39° +50°/);
  expect(stderr).toBe('');
});

test('--cross-validated adds its rows to the table', () => {
  const { stdout } = runCli(buildArguments('--paths 10 --cross-validated --rescaled'));
  expect(stdout).toMatch(/Cross-validated estimate.*±.*\nFactor history out of subspace.*±/);
  expect(stdout).toMatch(/Rescaled: cross-validated estimate.*±/);
});

test('--per-path replaces a file that it did not write only with --force', () => {
  const directory = mkdtempSync(join(tmpdir(), 'eigenfloor-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const file = join(directory, 'paths.csv');
  writeFileSync(file, 'notes');
  const commandArguments = [...buildArguments('--paths 2 --per-path'), file];
  expect([runCli(commandArguments).status, readFileSync(file, 'utf8')]).toEqual([2, 'notes']);
  expect(runCli([...commandArguments, '--force']).status).toBe(0);
  expect(readFileSync(file, 'utf8')).toMatch(/^assets,dates,path,/);
});

test('--per-path writes the rows whose means are reported', () => {
  const directory = mkdtempSync(join(tmpdir(), 'eigenfloor-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const file = join(directory, 'paths.csv');
  const { cells } = runCliJson([...buildArguments('--paths 300 --cross-validated --per-path'), file]);
  const rows = csvParse(readFileSync(file, 'utf8')).filter(({ factor }) => factor === '2');
  expect(rows).toHaveLength(300);
  for (const measure of ['total', 'estimatedError', 'estimatedErrorDeg', 'factorOutOfSubspace'])
    expect(rows.reduce((sum, row) => sum + Number(row[measure]), 0) / 300).toBe(
      cells[0].factors[1][measure].mean,
    );
});

test.each([
  ['--published --paths 5', 'Floor’s share of direction 3'],
  ['--sweep dates --paths 2', 'p = 3,000, n = 250'],
  ['--angle 40 --direction 2 --paths 20', 'falls under 40° at'],
  ['--dial --plane 1,3', 'Error 3'],
  ['--spread --draws 2 --paths 5', 'Deviation'],
  ['--costs --paths 5', 'Minimum-variance volatility'],
])('%s prints its study', (flags, text) => {
  expect(runCli(buildArguments(flags)).stdout).toContain(text);
});

test.each([
  '--paths lots',
  '--assets 2',
  '--threads 0',
  '--dates 1e9',
  '--no-such-flag',
  '--dial --published',
  '--paths 2 --per-path package.json/paths.csv',
])('%s exits 2 with one message', (flags) => {
  const { status, stdout, stderr } = runCli(buildArguments(flags));
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(/^error: .+\n(\(Did you mean.*\n)?$/);
});
