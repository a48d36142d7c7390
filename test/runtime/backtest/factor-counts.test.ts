import { expect, test } from 'vitest';
import { formatSettingsJson, streamBacktestJson } from '../../../src/io/export/backtest-json.ts';
import { parseSavedSettings } from '../../../src/io/export/backtest-restore.ts';
import { backtestSettings } from '../../../src/settings/backtest.ts';
import {
  listFields,
  parseSettingValue,
  resolveSettings,
  serializeSettings,
} from '../../../src/settings/schema.ts';
import { createPanel, drawCloses, runInlineBacktest } from '../../support/backtest.ts';

const panel = createPanel(drawCloses(16, 120));
const SETTINGS = { model: ['pca', 'equal-weight'], window: 12, anchor: 20, cap: 0.25, resamples: 100 };
const runWith = (settings) => runInlineBacktest(panel, { ...SETTINGS, ...settings });
const listLabels = ({ runs }) => runs.map(({ label }) => label);

test('each factor count gives the run that it gives alone, and a model without k runs once', async () => {
  const result = await runWith({ factors: [3, 1] });
  expect(listLabels(result)).toEqual(['Plain PCA (k = 3)', 'Equal weight', 'Plain PCA (k = 1)']);
  for (const run of [result.runs[0], result.runs[2]])
    expect(run.equity).toEqual((await runWith({ factors: run.factors })).runs[0].equity);
  expect(result.differences).toHaveLength(2);
  expect(parseSavedSettings(formatSettingsJson(result), 'settings.json').settings.factors).toEqual([3, 1]);
});

test('labels name both the window and the factor count', async () => {
  expect(listLabels(await runWith({ model: 'pca', window: [12, 20], factors: [1, 2] }))).toEqual([
    'Plain PCA (12, k = 1)',
    'Plain PCA (12, k = 2)',
    'Plain PCA (20, k = 1)',
    'Plain PCA (20, k = 2)',
  ]);
});

test("Onatski's rule runs once, whatever the list", async () => {
  expect(listLabels(await runWith({ factors: [1, 2], factorRule: 'onatski' }))).toEqual([
    'Plain PCA',
    'Equal weight',
  ]);
});

test('a count that the data cannot support is left out with a warning', async () => {
  const result = await runWith({ model: 'pca', factors: [2, 30] });
  expect(listLabels(result)).toEqual(['Plain PCA (k = 2)']);
  expect(result.findings.find(({ code }) => code === 'run-left-out').message).toContain('k = 30');
});

test.each([[2], [[2]], [[2, 2]]])('the single count %j stays a number in the JSON', async (factors) => {
  const json = JSON.parse([...streamBacktestJson(await runWith({ factors }))].join(''));
  expect([json.settings.factors, json.chosenSettings.factors, json.label]).toEqual([2, 2, 'Plain PCA']);
  expect(json.runs[0]).not.toHaveProperty('factors');
});

test.each([
  ['3', []],
  ['5', [['factors', '5']]],
  ['3,5,10', [['factors', '3,5,10']]],
])('the flag or link value %s survives a round trip', (text, expected) => {
  const field = listFields(backtestSettings).find(({ key }) => key === 'factors');
  const settings = resolveSettings(backtestSettings, { factors: parseSettingValue(field, text) });
  expect(serializeSettings(backtestSettings, settings)).toEqual(expected);
});
