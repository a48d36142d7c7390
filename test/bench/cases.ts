import { formatSettingName } from '../../src/settings/schema.ts';
import { PAPER_SWEEPS } from '../../src/settings/simulation-design.ts';

// A case has a subject with its settings, and a peer: another subject, or Python scripts whose times are summed.
// `target`, if set, is the minimum ratio of the peer's time to the subject's.

const createNumpyCommand = (assets, dates, paths, ...flags) => [
  'simulate.py',
  '--assets',
  assets,
  '--dates',
  dates,
  '--paths',
  paths,
  ...flags,
];
const formatCount = (value) => value.toLocaleString('en-US');

const createMonteCarloCase =
  (corrected) =>
  ([assets, dates, paths]) => ({
    name: `Monte Carlo ${formatCount(assets)} × ${formatCount(dates)}, ${formatCount(paths)} paths${corrected ? ', corrected' : ''}`,
    ours: ['simulate', { assets: [assets], dates: [dates], paths, corrected }],
    python: [createNumpyCommand(assets, dates, paths, ...(corrected ? ['--corrected'] : []))],
    target: corrected ? 2 : 4,
  });

const SIZES = [
  [500, 63, 1000],
  [3000, 20, 1000],
  [3000, 250, 200],
  [50_000, 63, 50],
];

const createSweepCase = (dimension, paths) => ({
  name: `Sweep over ${dimension}, ${paths} paths`,
  ours: ['simulate', { ...PAPER_SWEEPS[dimension], paths }],
  python: PAPER_SWEEPS[dimension].assets.flatMap((p) =>
    PAPER_SWEEPS[dimension].dates.map((n) => createNumpyCommand(p, n, paths)),
  ),
  target: 5,
});

const createBacktestCase = (prices, name, overrides, subject = 'backtest') => {
  const settings = { from: '2020-01-01', to: '2024-07-01', ...overrides };
  const flags = Object.entries(settings).flatMap(([key, value]) => [`--${key}`, value]);
  return {
    name: `Backtest, ${name}`,
    ours: [subject, { ...settings, minAssets: 500 }],
    python: [['backtest.py', prices, '--min-assets', 500, ...flags]],
    target: 4,
  };
};

const createMandateCase = (prices, universe) => {
  const settings = {
    from: '2020-01-01',
    to: '2024-07-01',
    minAssets: 500,
    top: 10_000,
    sectorCap: 0.12,
    maxTurnover: 0.1,
  };
  const flags = Object.entries(settings).flatMap(([key, value]) => [`--${formatSettingName(key)}`, value]);
  return {
    name: 'Backtest, sector caps and a turnover limit',
    ours: ['backtestWithUniverse', settings, [prices, universe]],
    python: [['backtest.py', prices, '--universe', universe, ...flags]],
    target: 4,
  };
};

const createReadCase = (name, layout, layouts) => ({
  name: `Reading ${name}`,
  ours: ['read', {}, layouts[layout]],
  python: [['read.py', layout, ...layouts[layout]]],
  target: 0.5,
});

const createScalingCase = (name, subject) => ({
  name: `Two workers against one, ${name}`,
  ours: [subject, { paths: 10_000, threads: 2 }],
  peer: [subject, { paths: 10_000 }],
  target: 1.8,
});

const createGramCase = (shape) => ({
  name: `Gram matrix ${shape.dates} × ${formatCount(shape.assets)}`,
  ours: ['gram', shape],
  peer: ['peerGram', shape],
  target: 15,
  flops: shape.assets * shape.dates * (shape.dates + 1),
});

const createJacobiCase = (shape) => ({
  name: `Jacobi with vectors, n = ${shape.dates}`,
  ours: ['jacobi', shape],
  peer: ['peerJacobi', shape],
  target: 1,
});

const SHAPES = [
  { assets: 500, dates: 63 },
  { assets: 3000, dates: 252 },
];

const listCasesWithTarget = (prices, layouts, universe) => [
  ...SIZES.map(createMonteCarloCase(false)),
  ...SIZES.map(createMonteCarloCase(true)),
  createSweepCase('assets', 40),
  createSweepCase('dates', 80),
  createBacktestCase(prices, 'monthly', {}),
  createBacktestCase(prices, 'monthly, second run', {}, 'backtestAgain'),
  createBacktestCase(prices, 'daily', { rebalance: 'daily' }),
  createMandateCase(prices, universe),
  { name: 'Rolling diagnosis', ours: ['rolling', {}], python: [['rolling.py', prices]], target: 2 },
  { name: 'Resampling, 200 paths', ours: ['resample', {}], python: [['resample.py', prices]], target: 3 },
  createReadCase('plain CSV', 'wide', layouts),
  ...SHAPES.map(createGramCase),
  ...SHAPES.map(createJacobiCase),
  createScalingCase('10,000 paths', 'simulate'),
  createScalingCase('second run', 'simulateAgain'),
];

const listCasesWithoutTarget = (prices, layouts) => [
  ...[
    [37, 11, 5000],
    [100, 63, 2000],
    [211, 401, 200],
    [20_001, 31, 100],
  ].map(createMonteCarloCase(false)),
  createMonteCarloCase(true)([1000, 1000, 10]),
  ...['pca', 'pca-long', 'james-stein', 'james-stein-long'].map((model) =>
    createBacktestCase(prices, model, { model }),
  ),
  // Clarabel takes two seconds a rebalance here.
  createBacktestCase(prices, 'ledoit-wolf, from 2024-04', { model: 'ledoit-wolf', from: '2024-04-01' }),
  createBacktestCase(prices, 'k = 10', { factors: 10 }),
  createReadCase('a long file', 'long', layouts),
  createReadCase('a file a security', 'each', layouts),
];

export const listCases = (prices, layouts, universe) => [
  ...listCasesWithTarget(prices, layouts, universe),
  ...listCasesWithoutTarget(prices, layouts).map((entry) => ({ ...entry, target: undefined })),
];
