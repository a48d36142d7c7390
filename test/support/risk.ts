import { expect } from 'vitest';
import { valueBook } from '../../src/engine/portfolio/holdings.ts';
import { readHoldings } from '../../src/io/weights/read-weights.ts';

/** Reads `data` as holdings, and values them at closes of 1. */
export async function readWeights(data, settings, assets) {
  const { book, reading } = await readHoldings({ name: 'w.csv', data }, settings, assets);
  const names = book.positions.map(({ security }) => security);
  const panel = {
    kind: 'prices',
    dates: ['2024-01-02'],
    assets: names,
    values: new Float64Array(names.length).fill(1),
  };
  return { holdings: valueBook(panel, book, 1).holdings, reading };
}

export const toHoldings = (weights) =>
  Object.entries(weights).map(([security, weight]) => ({ security, weight }));

export const formatWeightsCsv = (weights) =>
  `ticker,weight\n${Object.entries(weights)
    .map((row) => `${row.join()}\n`)
    .join('')}`;

/** Compares a result with that of the NumPy reference, and returns the largest absolute difference. */
export function expectRiskReference({ assets, end, portfolio }, expected) {
  expect({ assets, end }).toEqual({ assets: expected.assets, end: expected.end });
  const { contributions, ...volatilities } = expected.portfolio;
  expect(Object.keys(portfolio.contributions).sort()).toEqual(Object.keys(contributions).sort());
  const maxDifference = Math.max(
    ...Object.entries(volatilities).map(([key, value]) => Math.abs(portfolio[key] - value)),
    ...Object.entries(contributions).map(([name, value]) => Math.abs(portfolio.contributions[name] - value)),
  );
  expect(maxDifference).toBeLessThan(1e-6);
  return maxDifference;
}

/** Entry (i, l) of loadings × factorCovariance × loadings' + diag(specificVariances). */
export function getCovarianceEntry({ loadings, factorCovariance, specificVariances }, i, l) {
  let entry = i === l ? specificVariances[i] : 0;
  factorCovariance.forEach((row, a) =>
    row.forEach((value, b) => (entry += loadings[i][a] * value * loadings[l][b])),
  );
  return entry;
}
