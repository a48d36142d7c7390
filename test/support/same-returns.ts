import { expect } from 'vitest';
import { getSeries } from '../../src/engine/panel/panel.ts';

/** Each asset's returns, by date. */
function computeReturnsByDate(panel) {
  return panel.assets.map((_, assetIndex) => {
    const series = getSeries(panel, assetIndex);
    const returns = panel.dates.map((date, t) => [
      date,
      panel.kind === 'prices' ? series[t] / series[t - 1] - 1 : series[t],
    ]);
    return new Map(returns.filter(([, value]) => !Number.isNaN(value)));
  });
}

export function expectSameReturns(panel, reference) {
  const [actual, expected] = [panel, reference].map(computeReturnsByDate);
  expect(actual.map((series) => [...series.keys()])).toEqual(expected.map((series) => [...series.keys()]));
  const errors = actual.flatMap((series, i) =>
    [...series].map(([date, value]) => Math.abs(value - expected[i].get(date))),
  );
  expect(Math.max(...errors)).toBeLessThan(1e-6);
}
