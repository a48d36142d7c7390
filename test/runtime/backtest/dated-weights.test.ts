import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatSettingsJson } from '../../../src/io/export/backtest-json.ts';
import { checkRestoredInputs, parseSavedSettings } from '../../../src/io/export/backtest-restore.ts';
import { readDatedWeights } from '../../../src/io/weights/read-dated-weights.ts';
import { renderBacktestReport } from '../../../src/presentation/backtest/report.ts';
import { auditRebalance, createExportFiles } from '../../../src/runtime/backtest/replay.ts';
import { runBacktest } from '../../../src/runtime/backtest/run-backtest.ts';
import {
  createDates,
  createLoadedMarket,
  createPanel,
  drawCloses,
  findFinding,
  inlineContext,
} from '../../support/backtest.ts';

const [ASSET_COUNT, DATE_COUNT, FIRST_INDEX] = [16, 140, 33];
const SETTINGS = { model: 'pca', window: 12, anchor: 20, factors: 2, cap: 0.25, resamples: 100 };
const dates = createDates(DATE_COUNT);
const panel = createPanel(drawCloses(ASSET_COUNT, DATE_COUNT));
const context = {
  pool: {
    ...inlineContext.pool,
    run: (name, args) =>
      name === 'data.readDatedWeights' ? readDatedWeights(...args) : inlineContext.pool.run(name, args),
  },
};

const formatLongCsv = (rows) => `date,security,weight\n${rows.map((row) => `${row.join()}\n`).join('')}`;
const runWithWeights = (text, settings, data = panel) =>
  runBacktest(createLoadedMarket(data), { ...SETTINGS, ...settings }, context, {
    weights: text && { name: 'mine.csv', data: text },
  });
const readText = (text, settings = {}, assets = ['AAA', 'BBB', 'LOW', 'OPEN']) =>
  readDatedWeights({ name: 'mine.csv', data: text }, settings, assets);
const listRows = ({ rows }) => rows.map(({ date, held, weights }) => [date, [...held], [...weights]]);
const catchFinding = (promise) => promise.then(expect.unreachable, ({ finding }) => finding);

describe('reading', () => {
  const EXPECTED_ROWS = [
    ['2024-01-31', [0, 1], [0.25, 0.75]],
    ['2024-02-29', [1], [1]],
  ];

  test.each([
    ['long', 'date,security,weight\n2024-01-31,AAA,0.25\n2024-01-31,BBB,0.75\n2024-02-29,BBB,1\n'],
    ['long, unsorted', 'ticker,date,w\nbbb,2024-02-29,1\nbbb,2024-01-31,0.75\naaa,2024-01-31,0.25\n'],
    ['long, no header', '2024-01-31,AAA,0.25\n2024-01-31,BBB,0.75\n2024-02-29,BBB,1\n'],
    [
      'long, beside a price',
      'date,ticker,price,weight\n2024-01-31,AAA,0.5,0.25\n2024-01-31,BBB,0.5,0.75\n2024-02-29,BBB,0.9,1\n',
    ],
    [
      'long, market values',
      'date,ticker,shares,market value\n2024-01-31,AAA,5,250\n2024-01-31,BBB,5,750\n2024-02-29,BBB,9,1200\n',
    ],
    ['wide', 'date,AAA,BBB\n2024-01-31,0.25,0.75\n2024-02-29,0,1\n'],
    ['wide, with empty cells and rows', ',BBB,AAA\n2024-01-31,0.75,0.25\n2024-02-15,,\n2024-02-29,1,\n'],
    ['wide, percent', 'date,AAA,BBB\n2024-01-31,25,75\n2024-02-29,0,100\n'],
    ['wide, German', 'Datum;AAA;BBB\n31.01.2024;25,0%;75,0%\n29.02.2024;0,0%;100,0%\n'],
    ['wide, months', 'month,AAA,BBB\n2024-01,0.25,0.75\n2024-02,0,1\n'],
    ['wide, an unknown name without weight', 'date,AAA,BBB,ZZZ\n2024-01-31,0.25,0.75,0\n2024-02-29,0,1,0\n'],
    ['dates in columns', 'ticker,2024-01-31,2024-02-29\nAAA,0.25,0\nBBB,0.75,1\n'],
  ])('%s', async (_, text) => {
    const weights = await readText(text);
    expect(listRows(weights)).toEqual(EXPECTED_ROWS);
    expect(weights.hash).toBe((await readText('date,AAA,BBB\n2024-01-31,.25,.75\n2024-02-29,,1\n')).hash);
  });

  test('tickers that are also field names are securities', async () => {
    const weights = await readText('date,OPEN,LOW\n2024-01-31,0.25,0.75\n');
    expect(listRows(weights)).toEqual([['2024-01-31', [2, 3], [0.75, 0.25]]]);
  });

  test('cash is the remainder, and a row of zeros sells everything', async () => {
    const weights = await readText('date,AAA,Cash\n2024-01-31,60,40\n2024-02-29,0,0\n');
    expect(listRows(weights)).toEqual([
      ['2024-01-31', [0], [0.6]],
      ['2024-02-29', [], []],
    ]);
  });

  test('a missing weight among fully invested dates is a warning', async () => {
    const weights = await readText('date,AAA,BBB\n2024-01-31,0.25,0.75\n2024-02-29,#N/A,0.75\n');
    expect(findFinding(weights, 'partial-weights').place.date).toBe('2024-02-29');
  });

  test('rounded weights that sum to just over 1 are scaled down', async () => {
    const weights = await readText('date,AAA,BBB\n2024-01-31,0.501,0.501\n');
    expect(listRows(weights)).toEqual([['2024-01-31', [0, 1], [0.5, 0.5]]]);
    expect(findFinding(weights, 'weights-file').message).toMatch(/scaled down/);
  });

  test.each([
    ['unknown-weights-names', 'date,AAA,ZZZ\n2024-01-31,0.25,0.75\n', /"ZZZ"/, [0.25]],
    ['leveraged-weights', 'date,AAA,BBB\n2024-01-31,0.5,1.5\n', /2024-01-31 sum to 2/, [0.25, 0.75]],
    ['leveraged-weights', 'date,AAA,BBB\n2024-01-31,20,30\n', /sum to 50/, [0.2, 0.3]],
    ['ambiguous-date-order', 'date,AAA,BBB\n01/02/2024,0.25,0.75\n', /01\/02\/2024/, [0.25, 0.75]],
    [
      'ambiguous-weights-column',
      'date,ticker,weight a,weight b\n2024-01-31,AAA,0.25,0.5\n2024-01-31,BBB,0.75,0.5\n',
      /"weight a"/,
      [0.25, 0.75],
    ],
  ])('%s has an offer that reads the file', async (code, text, message, expectedWeights) => {
    const finding = await catchFinding(readText(text));
    expect(finding).toMatchObject({ code, message: expect.stringMatching(message) });
    expect(listRows(await readText(text, finding.offers[0].settings))[0][2]).toEqual(expectedWeights);
  });

  test.each([
    ['short-weights', 'date,AAA,BBB\n2024-01-31,1.2,-0.2\n', /"BBB".*-0.2.*2024-01-31|−0.2/],
    ['bad-cell', 'date,AAA,BBB\n2024-01-31,0.5,0.5\n2024-02-29,0.5,0.5x\n2024-03-28,0.5,0.5\n', /row 3/],
    ['conflicting-duplicates', 'date,ticker,weight\n2024-01-31,AAA,0.2\n2024-01-31,AAA,0.8\n', /AAA/],
    ['unknown-weights-column', 'date,ticker,shares\n2024-01-31,AAA,60\n2024-01-31,BBB,40\n', /"shares"/],
    ['unreadable-weights', 'date,AAA,BBB\n2024-01-31,0,0\n', /positive weight/],
    ['no-table', 'AAA,0.25\nBBB,0.75\n', /dates/],
    ['no-table', 'date,weight\n2024-01-31,0.25\n2024-01-31,0.75\n', /names a security/],
    ['bad-cell', 'date,ticker,weight\n2024-01-31,AAA,about 0.25\n2024-01-31,BBB,0.75\n', /row 2/],
    ['bad-cell', 'date,AAA,BBB\n2024-01-31,0.25,0.75\n2024-02-29,#DIV/0!,0.75\n', /row 3, column 2/],
    ['bad-cell', 'date,AAA,BBB\n2024-01-31,inf,0.75\n2024-02-29,0.25,0.75\n', /row 2, column 2/],
    ['empty-file', '', /empty/],
  ])('%s is an error without offers', async (code, text, message) => {
    const finding = await catchFinding(readText(text));
    expect(finding).toMatchObject({ code, message: expect.stringMatching(message) });
    expect(finding.offers).toBeUndefined();
  });
});

describe('trading', () => {
  test.each([{}, { rebalance: 'daily' }, { fractional: true, costBps: 10, cashRate: 0.03 }])(
    'exported weights, dated one row earlier, give the same equity: %j',
    async (settings) => {
      const original = await runWithWeights(undefined, settings);
      const exported = (
        await Array.fromAsync(createExportFiles(panel, original, context)['weights.csv'])
      ).join('');
      const shifted = exported.replace(/^\d{4}-\d\d-\d\d/gm, (date) => dates[dates.indexOf(date) - 1]);
      const { runs, differences } = await runWithWeights(shifted, settings);
      expect(runs.map(({ label }) => label)).toEqual(['Weights (mine.csv)', 'Plain PCA']);
      for (const run of runs) {
        expect(run.equity).toEqual(original.runs[0].equity);
        expect(run.calibratedForecast).toEqual(original.runs[0].calibratedForecast);
      }
      expect(differences[0].volatility).toMatchObject({ estimate: 0, noise: true });
    },
  );

  test('a row is bought at the next close, and every run starts there', async () => {
    const free = { commission: 0, minCommission: 0, fractional: true, capital: 1 };
    const result = await runWithWeights(formatLongCsv([[dates[50], 'S3', 0.5]]), free);
    const getClose = (dateIndex) => panel.values[3 * DATE_COUNT + dateIndex];
    expect(result.runs.map(({ rebalances }) => rebalances[0].date)).toEqual([dates[51], dates[51]]);
    expect(result.runs[0].equity.at(-1)).toBeCloseTo(
      0.5 + (0.5 * getClose(DATE_COUNT - 1)) / getClose(51),
      12,
    );
  });

  test('no weight dated t or later, and no close after t, changes the equity through t', async () => {
    const rowsArbitrary = fc.array(fc.tuple(fc.nat(DATE_COUNT - 1), fc.nat(ASSET_COUNT - 1)), {
      maxLength: 20,
    });
    const formatRows = (rows) =>
      formatLongCsv(Array.from(new Map([[0, 0], [1, 1], ...rows]), ([t, i]) => [dates[t], `S${i}`, 0.9]));
    const checkCase = async (seed, t, rows, otherRows, multiplier) => {
      const closes = drawCloses(ASSET_COUNT, DATE_COUNT, seed);
      const before = await runWithWeights(formatRows(rows), {}, createPanel(closes));
      const changedRows = [...rows.filter(([s]) => s < t), [t, 5], ...otherRows.filter(([s]) => s >= t)];
      const changedCloses = closes.map((series) =>
        series.map((close, s) => (s > t ? close * multiplier : close)),
      );
      const after = await runWithWeights(formatRows(changedRows), {}, createPanel(changedCloses));
      const sliceEquity = ({ runs }) => runs.map(({ equity }) => equity.slice(0, t - FIRST_INDEX + 1));
      expect(after.dates[0]).toBe(dates[FIRST_INDEX]);
      expect(sliceEquity(after)).toEqual(sliceEquity(before));
      expect(after.runs[0].rebalances.map(({ row }) => row)).toContain(t + 1);
    };
    const dateIndex = fc.integer({ min: FIRST_INDEX, max: DATE_COUNT - 2 });
    const multiplier = fc.constantFrom(0.8, 1.2);
    await fc.assert(
      fc.asyncProperty(fc.nat(), dateIndex, rowsArbitrary, rowsArbitrary, multiplier, checkCase),
      {
        numRuns: 15,
      },
    );
  });

  test('rows before the run, on a weekend and after the last close are reported', async () => {
    const saturday = new Date(Date.parse(dates[49]) + 86_400_000).toISOString().slice(0, 10);
    const rowDates = ['2001-01-31', dates[10], dates[49], saturday, dates.at(-1), '2040-01-31'];
    const result = await runWithWeights(formatLongCsv(rowDates.map((date, i) => [date, `S${i}`, 1])));
    expect(result.runs[0].rebalances.map(({ row, held }) => [row, ...held])).toEqual([
      [FIRST_INDEX, 1],
      [50, 3],
    ]);
    expect(findFinding(result, 'early-weights').message).toContain('2001-01-31');
    expect(findFinding(result, 'superseded-weights').message).toContain(dates[49]);
    expect(findFinding(result, 'late-weights').message).toContain('2 dates');
  });

  test.each(['2001-01-31', dates.at(-1), '2040-01-31'])(
    'weights dated only %s are an error',
    async (date) => {
      const finding = await catchFinding(runWithWeights(formatLongCsv([[date, 'S1', 1]])));
      expect(finding).toMatchObject({ code: 'no-overlap', message: expect.stringContaining(date) });
    },
  );

  test('a security without a close stays in cash, with a warning and an audit', async () => {
    const closes = drawCloses(ASSET_COUNT, DATE_COUNT);
    closes[1][51] = NaN;
    const gappedPanel = createPanel(closes);
    const result = await runWithWeights(`date,S0,S1\n${dates[50]},0.5,0.5\n`, {}, gappedPanel);
    expect(findFinding(result, 'untradable-weights').message).toContain(dates[51]);
    const audit = await auditRebalance({ panel: gappedPanel }, result, result.runs[0], dates[51], context);
    expect(audit).toMatchObject({
      leftOut: [],
      orders: [{ security: 'S0' }],
      skippedOrders: [{ security: 'S1' }],
    });
  });

  test('the report and the saved settings have the name and hash of the file', async () => {
    const result = await runWithWeights(formatLongCsv([[dates[50], 'S3', 0.5]]));
    const other = await runWithWeights(formatLongCsv([[dates[50], 'S4', 0.5]]));
    expect(findFinding(result, 'much-cash')).toBeUndefined();
    expect([...renderBacktestReport(result)].join('')).toContain(`mine.csv, hash ${result.weightsFile.hash}`);
    const saved = parseSavedSettings(formatSettingsJson(result), 'settings.json');
    expect(checkRestoredInputs(saved, result.weightsFile)).toEqual([]);
    for (const weightsFile of [other.weightsFile, undefined])
      expect(checkRestoredInputs(saved, weightsFile)).toMatchObject([
        { code: 'settings-from-other-weights' },
      ]);
  });
});
