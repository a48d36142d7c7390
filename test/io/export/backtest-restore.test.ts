import { readFileSync } from 'node:fs';
import { pick } from 'es-toolkit';
import { describe, expect, test } from 'vitest';
import { resolveBacktestSettings } from '../../../src/engine/backtest/resolve-settings.ts';
import { formatSettingsJson, streamBacktestJson } from '../../../src/io/export/backtest-json.ts';
import {
  checkRestoredRun,
  parseSavedSettings,
  restoreData,
  restoreSettings,
} from '../../../src/io/export/backtest-restore.ts';
import { runBacktest } from '../../../src/runtime/backtest/run-backtest.ts';
import format1Result from '../../fixtures/backtest-result-v1.json';
import format1Runs from '../../fixtures/backtest-runs-v1.json';
import {
  createDates,
  createLoadedMarket,
  createPanel,
  drawCloses,
  inlineContext,
} from '../../support/backtest.ts';
import { getFixturePath } from '../../support/cli.ts';
import { readMarketFiles } from '../../support/market.ts';

const DERIVED_KEYS = ['window', 'anchor', 'halfLife', 'block', 'periodsPerYear', 'costBps', 'haircut'];
const monthlyMarket = createLoadedMarket(createPanel(drawCloses(12, 130), { frequency: 'monthly' }));
const parseObject = (saved) => parseSavedSettings(JSON.stringify(saved), 'saved.json');

async function repeatRun(saved, file) {
  const readData = (settings) => readMarketFiles(getFixturePath(file), settings);
  const loaded = await restoreData(saved, await readData(saved.importSettings), readData);
  const result = await runBacktest(loaded, restoreSettings(saved, loaded), inlineContext);
  return { result, warning: checkRestoredRun(saved, loaded, result.chosenSettings) };
}

describe('format 2', () => {
  const fixtureText = readFileSync(getFixturePath('backtest-settings-v2.json'), 'utf8');

  test('the fixture repeats its run, and is saved again with the same settings', async () => {
    const { result, warning } = await repeatRun(parseSavedSettings(fixtureText, 'v2.json'), 'awkward.csv');
    expect(warning).toBeUndefined();
    const { settings, importSettings } = JSON.parse(fixtureText);
    expect(JSON.parse(formatSettingsJson(result))).toMatchObject({ settings, importSettings });
  });

  test('neither the settings nor the result of a daily run change a monthly run', async () => {
    const daily = createLoadedMarket(createPanel(drawCloses(12, 360)));
    const [result, expected] = await Promise.all(
      [daily, monthlyMarket].map((loaded) => runBacktest(loaded, { cap: 0.2 }, inlineContext)),
    );
    expect(pick(JSON.parse(formatSettingsJson(result)).settings, DERIVED_KEYS)).toEqual({});
    const resultText = [...streamBacktestJson(result)].join('');
    expect(JSON.parse(resultText).settings).toMatchObject({ window: [63], periodsPerYear: 252 });
    for (const text of [formatSettingsJson(result), resultText]) {
      const settings = restoreSettings(parseSavedSettings(text, 'saved.json'), monthlyMarket);
      const { runs } = await runBacktest(monthlyMarket, settings, inlineContext);
      expect(runs[0].metrics).toEqual(expected.runs[0].metrics);
    }
  });

  test('a choice that equals the default of its own data applies to other data, with a warning', async () => {
    const daily = { ...createLoadedMarket(createPanel(drawCloses(12, 360))), hash: 'daily' };
    const result = await runBacktest(daily, { window: 63 }, inlineContext);
    const saved = parseSavedSettings(formatSettingsJson(result), 'saved.json');
    const settings = restoreSettings(saved, monthlyMarket);
    expect(pick(settings, DERIVED_KEYS)).toEqual({ window: [63] });
    expect(checkRestoredRun(saved, monthlyMarket, settings).message).toMatch(
      /frequency of the data: window: 63/,
    );
  });
});

describe('format 1', () => {
  const resultCase = {
    file: 'split2.csv.gz',
    flags: '--json',
    saved: format1Result,
    metrics: format1Result.metrics,
  };
  const CHANGED_DEFAULTS = {
    'rev5.csv.gz': 'adjust-splits: false',
    'split2.csv.gz --json': 'adjust-splits: false',
    'seven-day-year.csv.gz': 'periods-per-year: 252',
    'padded-dead.csv.gz': 'trim-padding: false',
    'two-calendars.csv.gz': 'max-missing: 0',
  };

  test.each([...format1Runs, resultCase])(
    '$file $flags repeats its run, and names any default that has changed',
    async ({ file, flags, saved, metrics }) => {
      const { result, warning } = await repeatRun(parseObject(saved), `cases/backtest/${file}`);
      for (const [name, value] of Object.entries(metrics))
        expect(result.runs[0].metrics[name], name).toBeCloseTo(value, 8);
      const changedDefault = CHANGED_DEFAULTS[`${file} ${flags}`.trim()];
      expect(warning).toEqual(
        changedDefault &&
          expect.objectContaining({
            code: 'settings-keep-old-defaults',
            message: expect.stringContaining(changedDefault),
          }),
      );
    },
  );

  test('a run repeated on its own data is saved without the derived values', async () => {
    const { result } = await repeatRun(parseObject(format1Runs[0].saved), 'cases/backtest/base.csv.gz');
    expect(pick(result.chosenSettings, DERIVED_KEYS)).toEqual({});
  });

  test('other data get the current import defaults', async () => {
    const { result, warning } = await repeatRun(
      parseObject(format1Runs[0].saved),
      'cases/backtest/rev5.csv.gz',
    );
    expect(result.importSettings).toEqual({});
    expect(result.runs[0].metrics.totalReturn).toBeCloseTo(-0.0876, 2);
    expect(warning.code).toBe('settings-from-other-data');
  });

  test.each([
    ['daily', 'prices', {}],
    ['daily', 'prices', { window: [36], anchor: 60 }],
    ['daily', 'prices', { periodsPerYear: 260, costBps: 1, haircut: 0.3 }],
    ['daily', 'returns', {}],
    ['weekly', 'returns', { costBps: 5 }],
    ['weekly', 'prices', { fractional: true, commission: 0, minCommission: 0, costBps: 0 }],
    ['monthly', 'prices', { window: [63], halfLife: 63 }],
  ])('settings of %s %s keep only the choices %j on other data', (frequency, kind, choices) => {
    const settings = resolveBacktestSettings({ dates: createDates(30, frequency), kind }, choices);
    const restored = restoreSettings(parseObject({ ...format1Runs[0].saved, settings }), monthlyMarket);
    expect(pick(restored, [...DERIVED_KEYS, 'fractional', 'commission', 'minCommission'])).toEqual({
      fractional: false,
      commission: 0.004,
      minCommission: 1,
      ...choices,
    });
  });
});
