import { openAsBlob } from 'node:fs';
import { expect, test } from 'vitest';
import { CLI_PATH, getFixturePath, runCliJson } from './support/cli.ts';
import { readMarketFiles } from './support/market.ts';

const library = await import(CLI_PATH.replace('cli.js', 'index.js'));
const {
  backtest,
  backtestAudit,
  backtestFiles,
  diagnoseFiles,
  diagnose,
  dualPca,
  readPanel,
  Refusal,
  simulate,
  syntheticPanel,
  weightsByName,
} = library;

const readAwkwardPanel = async () =>
  readPanel({ name: 'awkward.csv', data: await openAsBlob(getFixturePath('awkward.csv')) });

test('the library exports exactly the documented names', () => {
  expect(Object.keys(library).sort()).toEqual([
    'Refusal',
    'backtest',
    'backtestAudit',
    'backtestFiles',
    'diagnose',
    'diagnoseComponents',
    'diagnoseFiles',
    'diagnosePortfolio',
    'diagnoseResampling',
    'diagnoseRolling',
    'dualPca',
    'optimize',
    'optimizeFiles',
    'readHoldings',
    'readPanel',
    'risk',
    'riskFiles',
    'riskWalkForward',
    'samplesOf',
    'simulate',
    'simulateDial',
    'simulateHistory',
    'simulatePublished',
    'simulateSpread',
    'syntheticPanel',
    'weightsByName',
  ]);
});

test("each job gives the command line's numbers", async () => {
  const data = await readAwkwardPanel();
  expect((await simulate({ paths: 30 })).cells).toEqual(runCliJson(['simulate', '--paths', '30']).cells);
  expect((await diagnose(data)).factors).toEqual(
    runCliJson(['diagnose', getFixturePath('awkward.csv')]).factors,
  );
  const result = await backtest(data);
  const printed = runCliJson(['backtest', getFixturePath('awkward.csv')]);
  expect(result.runs[0].metrics).toEqual(printed.metrics);
  expect(weightsByName(result, result.runs[0].rebalances[0])).toEqual(printed.rebalances[0].weights);
});

test.each([
  ['simulatePublished', { paths: 3 }, '--published --paths 3', 'figures'],
  [
    'simulateHistory',
    { paths: 20, direction: 1, angle: 15 },
    '--paths 20 --direction 1 --angle 15',
    'points',
  ],
  ['simulateDial', { path: 2, plane: [1, 3] }, '--path 2 --plane 1,3', 'positions'],
  ['simulateSpread', { paths: 5, draws: 2 }, '--paths 5 --draws 2', 'angles'],
])("%s gives the command line's study", async (name, settings, flags, field) => {
  expect((await library[name](settings))[field]).toEqual(
    runCliJson(['simulate', ...flags.split(' ')])[field],
  );
});

test('plain arrays, newest first and with nulls, give the backtest of the same file', async () => {
  const { dates, assets, values } = (
    await readMarketFiles(getFixturePath('awkward.csv'), { tradingDays: false, badTicks: false })
  ).market.panel;
  const rows = dates.map((_, t) => assets.map((_, i) => values[i * dates.length + t] || null));
  const fromArrays = await backtest({ dates: dates.toReversed(), assets, rows: rows.toReversed() });
  expect(fromArrays.runs[0].equity).toEqual((await backtest(await readAwkwardPanel())).runs[0].equity);
});

test('an audit and the exports need the data that the backtest ran on', async () => {
  const data = await readAwkwardPanel();
  const result = await backtest(data);
  expect((await backtestAudit(data, result, '2022-07-04')).date).toBe('2022-07-01');
  const files = await backtestFiles(data, result);
  expect(Object.keys(files).sort()).toEqual([
    'equity.csv',
    'report.html',
    'sector-weights.csv',
    'settings.json',
    'trades.csv',
    'weights.csv',
  ]);
  expect(files['report.html']).toContain('<svg');
  await expect(backtestFiles(await syntheticPanel(), result)).rejects.toMatchObject({
    finding: { code: 'other-data' },
  });
});

test('a call reports progress, and aborting it leaves another call running', async () => {
  const controller = new AbortController();
  const reason = new Error('enough');
  const aborted = simulate(
    { paths: 100_000 },
    { signal: controller.signal, onProgress: () => controller.abort(reason) },
  );
  const other = simulate({ paths: 500 });
  await expect(aborted).rejects.toBe(reason);
  expect((await other).cells[0].paths).toBe(500);
});

test('bad settings and options reject with a Refusal', async () => {
  await expect(simulate({ paths: 0 })).rejects.toBeInstanceOf(Refusal);
  await expect(simulate({}, { threads: 0 })).rejects.toBeInstanceOf(Refusal);
  await expect(diagnose({ dates: ['2024-01-02'], assets: ['A', 'B'], rows: [[1]] })).rejects.toThrow(
    'has 1 entries',
  );
});

test('dualPca takes a row for each date, and throws on a missing value rather than reading it as zero', () => {
  const { eigenvalues, directions, dateVectors } = dualPca(
    [-1, 0, 1].map((f) => [1, 2, 3, 4].map((beta) => beta * f)),
    { factors: 1 },
  );
  expect(eigenvalues).toEqual([5, 0, 0].map((value) => expect.closeTo(value, 12)));
  expect(directions[0]).toEqual([1, 2, 3, 4].map((beta) => expect.closeTo(beta / Math.sqrt(30), 12)));
  expect(dateVectors[0]).toEqual([-1, 0, 1].map((f) => expect.closeTo(f / Math.SQRT2, 12)));
  expect(() =>
    dualPca(
      [
        [1, 2],
        [null, 3],
      ],
      { factors: 1 },
    ),
  ).toThrow('returns[1][0] is null');
});

test('readPanel neither detaches nor modifies the input buffer', async () => {
  const data = Buffer.from('date,A,B\n2024-01-02,10,20\n2024-01-03,11,21\n');
  const before = data.toString();
  expect([...(await readPanel({ name: 'two.csv', data })).market.panel.values]).toEqual([10, 11, 20, 21]);
  expect(data.toString()).toBe(before);
});

test('a Blob over the size limit is rejected before any of it is read', async () => {
  const data = { size: 5e9, slice: () => expect.unreachable() };
  await expect(readPanel({ name: 'huge.csv', data })).rejects.toMatchObject({
    finding: { code: 'too-large' },
  });
});

test('data of an unsupported type are rejected with the file name', async () => {
  for (const data of [new ArrayBuffer(8), undefined])
    await expect(readPanel({ name: 'odd.csv', data })).rejects.toThrow(
      'odd.csv must be a string, a Uint8Array or a Blob',
    );
});

test("a diagnosis's files include its resampling and its report", async () => {
  const files = await diagnoseFiles(await syntheticPanel(), { window: 30, poolDates: 130, paths: 100 });
  expect(Object.keys(files)).toEqual(
    expect.arrayContaining(['floors.csv', 'resampling.csv', 'loadings.csv', 'report.html']),
  );
  expect(files['floors.csv']).toContain('estimated_error_deg');
  expect(files['report.html']).toContain('<svg');
});
