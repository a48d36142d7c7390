import { mkdtempDisposableSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { getFixturePath, runCliJson } from './cli.ts';

/** From an independent implementation in NumPy and Clarabel, which adjusts no splits. */
export const REFERENCE_CASES = JSON.parse(readFileSync(getFixturePath('optimize-reference.json'), 'utf8'));

export function expectOptimizeReference(pricePath, { flags, holdings, result: expected }) {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'eigenfloor-optimize-'));
  const args = ['optimize', pricePath, ...flags.split(' '), '--no-adjust-splits', '--no-calibrate'];
  if (holdings) {
    const path = join(directory.path, 'holdings.csv');
    writeFileSync(path, ['ticker,weight', ...Object.entries(holdings)].join('\n'));
    args.push('--holdings', path);
  }
  const actual = runCliJson([...args, '--threads', '1']);
  expect([actual.assets, actual.end]).toEqual([expected.assets, expected.end]);
  expect(Math.abs(actual.forecastVolatility - expected.forecastVolatility)).toBeLessThan(1e-6);
  const tolerance = flags.includes('--max-turnover') ? 1e-4 : 1e-5;
  for (const name of Object.keys({ ...expected.weights, ...actual.weights }))
    expect(Math.abs((actual.weights[name] ?? 0) - (expected.weights[name] ?? 0)), name).toBeLessThan(
      tolerance,
    );
  for (const [key, value] of Object.entries(expected.portfolio ?? {}))
    expect(Math.abs(actual.before[key] - value), key).toBeLessThan(1e-6);
}
