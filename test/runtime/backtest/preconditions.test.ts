import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Refusal } from '../../../src/common/finding.ts';
import { MODEL_NAMES } from '../../../src/settings/backtest.ts';
import { runInlineBacktest, createPanel, drawCloses } from '../../support/backtest.ts';

const createRandomPanel = (assets, rows) => createPanel(drawCloses(assets, rows));
const captureFinding = (running) =>
  running.then(
    () => undefined,
    (error) => (error instanceof Refusal ? error.finding : Promise.reject(error)),
  );

const closesWithGaps = drawCloses(20, 400).map((series) =>
  series.map((close, t) => (t % 100 === 0 ? NaN : close)),
);
const stale = drawCloses(20, 400).map((series) => series.map((_, t) => series[t - (t % 5)]));

test.each([
  ['too little history', createRandomPanel(20, 100), {}, 'too-little-history', /need 317 dates.*have 100/],
  [
    'an end before the history',
    createRandomPanel(20, 400),
    { to: '2020-01-10' },
    'too-little-history',
    /have 5 up to 2020-01-10/,
  ],
  [
    'a cap that cannot sum to one',
    createRandomPanel(6, 400),
    {},
    'cap-too-low',
    /10% need 10 securities.*have 6/,
  ],
  [
    'dates outside the data',
    createRandomPanel(20, 400),
    { from: '2030-01-01' },
    'no-dates-in-range',
    /no date from 2030-01-01/,
  ],
  [
    'dates in the wrong order',
    createRandomPanel(20, 400),
    { from: '2021-06-01', to: '2021-05-01' },
    'dates-reversed',
    /after it ends/,
  ],
  [
    'too few securities',
    createRandomPanel(20, 400),
    { preset: 'review' },
    'all-skipped',
    /20 usable, but min-assets asks for 500/,
  ],
  ['gaps in every window', createPanel(closesWithGaps), {}, 'all-skipped', /0 usable/],
  ['stale prices', createPanel(stale), {}, 'all-skipped', /0 usable/],
  [
    'more factors than dates',
    createRandomPanel(40, 400),
    { window: 5, factors: 8 },
    'all-skipped',
    /factors/,
  ],
  ['too little capital', createRandomPanel(20, 400), { capital: 10 }, 'no-trade', /\$10 buys no whole share/],
])(
  '%s is rejected with the cause, a remedy and settings that run',
  async (_, panel, settings, code, cause) => {
    const finding = await captureFinding(runInlineBacktest(panel, settings));
    expect(finding).toMatchObject({
      code,
      message: expect.stringMatching(cause),
      remedy: expect.any(String),
    });
    const { runs } = await runInlineBacktest(panel, { ...settings, ...finding.offers[0].settings });
    expect(runs[0].metrics.volatility).toBeGreaterThan(0);
  },
);

test.each([
  ['one asset', createRandomPanel(1, 400), undefined, /at least two securities/],
  ['three dates', createRandomPanel(20, 3), undefined, /have 3/],
  [
    'a universe that starts too late',
    createRandomPanel(20, 400),
    { date: '2030-01-01', members: [] },
    /no snapshot/,
  ],
  [
    'a universe of other tickers',
    createRandomPanel(20, 400),
    { date: '2000-01-01', members: [{ ticker: 'X', marketCap: 1, commonStock: true }] },
    /No member of the universe/,
  ],
])('%s is rejected with no false offer', async (_, panel, snapshot, cause) => {
  const finding = await captureFinding(
    runInlineBacktest(panel, {}, snapshot && { universe: { snapshots: [snapshot] } }),
  );
  expect(finding.message).toMatch(cause);
  expect(finding.offers).toBeUndefined();
});

test('any panel of two assets and twelve dates runs, at once or after one offer', async () => {
  const shapes = fc.record({
    assets: fc.integer({ min: 2, max: 14 }),
    rows: fc.oneof(fc.integer({ min: 12, max: 60 }), fc.integer({ min: 60, max: 330 })),
    frequency: fc.constantFrom('daily', 'weekly', 'monthly'),
    first: fc.constantFrom(...MODEL_NAMES),
    seed: fc.nat(),
  });
  const checkShape = async ({ assets, rows, frequency, first, seed }) => {
    const panel = createPanel(drawCloses(assets, rows, seed), { frequency });
    const model = [first, 'pca', 'equal-weight'];
    const finding = await captureFinding(runInlineBacktest(panel, { model }));
    const result = await runInlineBacktest(panel, { model, ...(finding && finding.offers[0].settings) });
    expect(result.runs).toHaveLength(new Set(model).size);
    JSON.stringify(result, (key, value) => (Number.isNaN(value) ? expect.fail(`${key} is NaN`) : value));
  };
  await fc.assert(fc.property(shapes, checkShape), { numRuns: 60 });
});
