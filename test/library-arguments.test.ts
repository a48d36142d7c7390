import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { CLI_PATH, getFixturePath } from './support/cli.ts';

const { Refusal, ...library } = await import(CLI_PATH.replace('cli.js', 'index.js'));

const OPTIONS = { threads: 1 };
const WINDOW = { window: 21, factors: 1, paths: 0 };
const BACKTEST = { window: [21], anchor: 42, factors: 1, cap: 0.5 };
const file = { name: 'prices.csv', data: readFileSync(getFixturePath('cases/files/export-1.0/prices.csv')) };
const readData = () => library.readPanel(file, {}, OPTIONS);

const data = await readData();
const result = await library.backtest(data, BACKTEST, OPTIONS);
const { samples } = await library.simulate({ paths: 2, assets: [20] }, OPTIONS);

const job = { settings: {}, options: {} };
/** Valid arguments of each function, by parameter name. */
const VALID_ARGUMENTS = {
  simulate: job,
  simulatePublished: job,
  simulateHistory: job,
  simulateDial: job,
  simulateSpread: job,
  samplesOf: { samples: samples[0], measure: 'floor', direction: 0 },
  readPanel: { input: file, ...job },
  syntheticPanel: { seed: 1, options: {} },
  diagnose: { data, ...job },
  diagnoseRolling: { data, ...job },
  diagnoseFiles: { data, ...job },
  diagnoseResampling: { data, ...job },
  diagnoseComponents: { data, ...job },
  diagnosePortfolio: { data, settings: { holdings: [] }, options: {} },
  readHoldings: { data, file, ...job },
  risk: { data, ...job },
  riskFiles: { data, ...job },
  riskWalkForward: { data, settings: { holdings: [] }, options: {} },
  optimize: { data, ...job },
  optimizeFiles: { data, ...job },
  dualPca: { returns: [[1]], settings: {} },
  backtest: { data, ...job },
  backtestAudit: { data, result, date: '2021-05-03', options: {} },
  backtestFiles: { data, result, options: {} },
  weightsByName: { result, rebalance: result.runs[0].rebalances[0] },
};
const SYNCHRONOUS_NAMES = ['samplesOf', 'dualPca', 'weightsByName'];
const INVALID_VALUES = [
  'prices.csv',
  null,
  Promise.resolve(data),
  0.5,
  true,
  () => {},
  new Map(),
  [null],
  Symbol(),
];

/** Calls the function with some arguments replaced. Fails if an asynchronous function throws instead of rejecting. */
async function getCallError(name, replacements) {
  const call = () => library[name](...Object.values({ ...VALID_ARGUMENTS[name], ...replacements }));
  const promise = SYNCHRONOUS_NAMES.includes(name) ? Promise.try(call) : call();
  return promise.then(expect.unreachable, (error) => error);
}

describe('an argument of the wrong type', () => {
  test.for(Object.keys(library))('to %s gives a Refusal that names the parameter', async (name) => {
    for (const parameter of Object.keys(VALID_ARGUMENTS[name])) {
      for (const value of INVALID_VALUES) {
        const error = await getCallError(name, { [parameter]: value });
        expect(error).toBeInstanceOf(Refusal);
        expect(error.message).toMatch(new RegExp(`^${parameter}(\\[0\\])? must be`));
      }
    }
  });

  const arrays = { dates: ['2024-01-02'], assets: ['A'], rows: [[1]] };
  test.for([
    ['diagnose', { data: undefined }, 'data must be the result of readPanel()'],
    ['diagnose', { data: file }, 'To read a file, call readPanel'],
    ['diagnose', { data: Promise.resolve(data) }, 'not a Promise. Await it first.'],
    [
      'diagnose',
      { data: JSON.parse(JSON.stringify(data)) },
      'data.market.panel.values must be a Float64Array',
    ],
    ['diagnose', { data: { ...arrays, dates: [new Date()] } }, 'data.dates[0] must be a string, not a Date'],
    ['diagnose', { data: { ...arrays, rows: [null] } }, 'data.rows[0] must be'],
    ['diagnose', { data: { ...arrays, rows: [[() => 1]] } }, 'data.rows[0][0] must be'],
    ['diagnose', { data: { ...arrays, universe: 'universe.csv' } }, 'data.universe must be'],
    ['readPanel', { input: { prices: file } }, 'input.prices must be an array'],
    ['readPanel', { input: { prices: [file], benchmark: 'SPY.csv' } }, 'input.benchmark must be'],
    ['readPanel', { input: { data: 'text' } }, 'input.name must be a string'],
    ['readPanel', { input: { name: 'a.csv', data: Promise.resolve('') } }, 'input.data of a.csv must be'],
    ['diagnosePortfolio', { settings: { holdings: { A: 1 } } }, 'settings.holdings must be an array'],
    ['diagnosePortfolio', { settings: { holdings: [{ ticker: 'A' }] } }, 'settings.holdings[0].security'],
    ['simulate', { options: { signal: new AbortController() } }, 'options.signal must be an AbortSignal'],
    ['simulate', { options: { onProgress: true } }, 'options.onProgress must be a function'],
    ['backtestAudit', { date: new Date() }, 'date must be a string in the format YYYY-MM-DD'],
    ['samplesOf', { direction: 3 }, 'direction must be an integer from 0 to 2, not 3'],
  ])('is located and explained: %s, case %#', async ([name, replacements, expected]) => {
    const error = await getCallError(name, replacements);
    expect(error).toBeInstanceOf(Refusal);
    expect(error.message).toContain(expected);
  });
});

describe('editing a panel between calls', () => {
  const computeFloor = async (loaded) => (await library.diagnose(loaded, WINDOW, OPTIONS)).factors[0].floor;
  const editLastClose = ({ market: { panel } }) => void (panel.values[panel.values.length - 1] *= 1.1);

  test('gives the answer of a fresh panel with that edit, without changing a call in progress', async () => {
    const [edited, fresh] = await Promise.all([readData(), readData()]);
    const original = await computeFloor(edited);
    const inProgress = computeFloor(edited);
    editLastClose(edited);
    editLastClose(fresh);
    const afterEdit = await computeFloor(edited);
    expect(afterEdit).not.toBe(original);
    expect([await inProgress, afterEdit]).toEqual([original, await computeFloor(fresh)]);
  });

  test('also applies to its labels', async () => {
    const loaded = await readData();
    await computeFloor(loaded);
    loaded.market.panel.assets[0] = 'Renamed';
    const { securities } = await library.diagnoseComponents(loaded, { window: 21, factors: 1 }, OPTIONS);
    expect(securities[0].security).toBe('Renamed');
  });

  test("changes a backtest's data hash, so that an earlier result is not replayed on the new values", async () => {
    const loaded = await readData();
    const before = await library.backtest(loaded, BACKTEST, OPTIONS);
    expect(before.data.hash).toBe(loaded.hash);
    editLastClose(loaded);
    expect((await library.backtest(loaded, BACKTEST, OPTIONS)).data.hash).not.toBe(before.data.hash);
    await expect(library.backtestFiles(loaded, before, OPTIONS)).rejects.toMatchObject({
      finding: { code: 'other-data' },
    });
  });
});
