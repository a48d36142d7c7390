import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { getFixturePath, runCli, runCliJson } from '../support/cli.ts';
import { expectOptimizeReference, REFERENCE_CASES } from '../support/optimize.ts';

const pricePath = getFixturePath('awkward.csv');
const cwd = mkdtempSync(join(tmpdir(), 'eigenfloor-optimize-'));
const command = ['optimize', pricePath, '--threads', '1'];

afterAll(() => rmSync(cwd, { recursive: true }));

test.each(REFERENCE_CASES.filter(({ file }) => file === 'awkward.csv'))(
  'matches the reference with $flags',
  (reference) => expectOptimizeReference(pricePath, reference),
);

test('exports holdings that the next run reads, and does not overwrite them', () => {
  const plan = runCliJson([...command, '--export', 'out'], { cwd });
  expect(plan.calibratedVolatility).toBeGreaterThan(0);
  const lines = readFileSync(join(cwd, 'out/trades.csv'), 'utf8').trimEnd().split('\n');
  expect(lines).toHaveLength(plan.trades.length + 1);
  expect(JSON.parse(readFileSync(join(cwd, 'out/optimize.json'), 'utf8'))).toEqual(plan);

  const next = [...command, '--holdings', 'out/holdings.csv', '--no-calibrate'];
  expect(runCliJson(next, { cwd }).before.equity).toBeCloseTo(plan.after.equity, 6);
  const { status, stderr } = runCli([...next, '--export', 'out'], { cwd });
  expect([status, stderr]).toEqual([2, expect.stringContaining('own input files')]);
});

test("takes a statement's share counts and cash, and warns that capital is not used", () => {
  const [security] = Object.keys(REFERENCE_CASES.at(-1).holdings);
  writeFileSync(join(cwd, 'statement.csv'), `Symbol,Quantity,Market Value\n${security},100,1\nCash,,50000\n`);
  const args = [...command, '--holdings', 'statement.csv', '--capital', '5', '--no-calibrate'];
  const { positions, before, findings } = runCliJson(args, { cwd });
  expect(positions.find((position) => position.security === security).sharesBefore).toBe(100);
  expect(before.cash).toBeCloseTo(50_000, 6);
  expect(findings.map(({ code }) => code)).toContain('capital-unused');
});

test('an infeasible cap exits with 2 and offers a cap that runs', () => {
  const { status, stderr } = runCli([...command, '--cap', '0.001']);
  expect(status).toBe(2);
  const [flags] = stderr.match(/--cap \S+/);
  expect(runCli([...command, ...flags.split(' '), '--no-calibrate']).stdout).toMatch(
    /\d+ purchases after the close/,
  );
});
