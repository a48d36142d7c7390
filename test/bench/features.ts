import { MODELS } from '../../src/presentation/backtest/model-labels.ts';

// A feature is a command with settings. Its view has the command's name and so, unless `call` says otherwise,
// has the library's function. `flags` go to the command alone, and `link` to the page alone.

/** Sizes that nothing was tuned on. `market` is the asset count and the years. */
export const SIZES = {
  small: { assets: 41, dates: 17, paths: 300, market: [53, 3] },
  large: { assets: 2003, dates: 101, paths: 1000, market: [2347, 7] },
};

export function listFeatures({ assets, dates, paths }) {
  const defineSimulation = (name, settings, overrides) => ({
    name: `Simulate${name && `: ${name}`}`,
    command: 'simulate',
    settings: { assets: [assets], dates: [dates], paths, ...settings },
    ...overrides,
  });
  const defineRead = (name, layout) => ({
    name: `Read ${name}`,
    command: 'inspect',
    call: 'readPanel',
    layout,
    settings: {},
  });
  const defineDiagnosis = (name, settings, overrides) => ({
    name: `Diagnose: ${name}`,
    command: 'diagnose',
    settings,
    ...overrides,
  });
  const defineBacktest = (name, settings, overrides) => ({
    name: `Backtest: ${name}`,
    command: 'backtest',
    settings: { model: ['floor-anchored'], ...settings },
    ...overrides,
  });
  return [
    defineSimulation('', {}),
    defineSimulation('p below n', { assets: [dates], dates: [2 * dates + 1] }),
    defineSimulation('k = 10', { factors: 10 }),
    defineSimulation('t(2.5) and t(30)', { specificDf: 2.5, factorDf: 30 }),
    defineSimulation('uneven volatilities', { specificSpread: 0.5 }),
    defineSimulation('AR and GARCH', { autocorrelation: 0.5, garchAlpha: 0.1 }),
    defineSimulation('the wrong k', { fittedFactors: 6 }),
    defineSimulation('sectors', { sectorCorrelation: 0.2 }),
    defineSimulation('a spike', { spike: 'specific' }),
    defineSimulation('dates rescaled', { rescaled: true }),
    defineSimulation('costs', { costs: true }),
    defineSimulation('Jacobi', { solver: 'jacobi' }),
    defineSimulation('the dial', {}, { call: 'simulateDial', flags: ['--dial'], link: { tab: 'dial' } }),
    defineSimulation(
      'a sweep',
      { assets: [assets, 2 * assets], dates: [dates, 2 * dates], paths: paths / 4 },
      { link: { tab: 'sweeps' } },
    ),
    defineSimulation(
      'history needed',
      { paths: paths / 4 },
      { call: 'simulateHistory', flags: ['--history'], link: { tab: 'history' } },
    ),
    defineSimulation(
      '20 draws of loadings',
      { paths: paths / 10 },
      { call: 'simulateSpread', flags: ['--spread'], link: { tab: 'loadings' } },
    ),
    defineSimulation('ten times the paths', { paths: 10 * paths }),
    defineRead('a long file', 'long'),
    defineRead('a file a security', 'each'),
    defineRead('a wide file', 'wide'),
    defineDiagnosis('one window', {}),
    defineDiagnosis('252 dates, k = 10', { window: 252, factors: 10 }),
    defineDiagnosis('Jacobi', { solver: 'jacobi' }),
    defineDiagnosis(
      'components',
      {},
      { call: 'diagnoseComponents', flags: ['--apc', 'weighted'], link: { tab: 'components' } },
    ),
    defineDiagnosis(
      'through time',
      {},
      { call: 'diagnoseRolling', flags: ['--rolling'], link: { tab: 'time' } },
    ),
    ...Object.entries(MODELS).map(([model, { label }]) => defineBacktest(label, { model: [model] })),
    defineBacktest('k = 10', { factors: 10 }),
    defineBacktest('Jacobi', { solver: 'jacobi' }),
    defineBacktest('daily', { rebalance: 'daily' }),
    defineBacktest(
      '10,000 resamples',
      { model: ['pca', 'equal-weight'], resamples: 10_000 },
      { link: { tab: 'compare' } },
    ),
    defineBacktest(
      'weekly, with every export',
      { rebalance: 'weekly' },
      { exports: true, link: { tab: 'export' } },
    ),
  ];
}
