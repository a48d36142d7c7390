import { readFileSync } from 'node:fs';
import { getSeries } from '../../src/engine/panel/panel.ts';
import { readMarket } from '../../src/io/read-market.ts';
import { getFixturePath } from './cli.ts';

/** Reads one file's content, or an object of contents by file name. */
export function readContent(content, { universe, benchmark, riskFree, ...settings } = {}) {
  const contentByName = content.constructor === Object ? content : { 'prices.csv': content };
  const createSource = (name, data) => data && { name, data };
  const files = {
    prices: Object.entries(contentByName).map(([name, data]) => ({ name, data })),
    universe: createSource('universe.csv', universe),
    benchmark: createSource('benchmark.csv', benchmark),
    riskFree: createSource('rates.csv', riskFree),
  };
  return readMarket(files, settings);
}

export function getRejectionFinding(promise) {
  return promise.then(
    ({ market }) =>
      Promise.reject(new Error(`Expected a Refusal, but read the assets ${market.panel.assets}`)),
    (error) => error.finding ?? Promise.reject(error),
  );
}

/** The contents of files in fixtures/cases/reading, by file name. */
export function loadReadingCases(...names) {
  return Object.fromEntries(
    names.map((name) => [name, readFileSync(getFixturePath(`cases/reading/${name}`))]),
  );
}

/** The asset's simple return over the period that ends on `date`. */
export function getReturnOn(panel, asset, date) {
  const [series, t] = [getSeries(panel, panel.assets.indexOf(asset)), panel.dates.indexOf(date)];
  return panel.kind === 'prices' ? series[t] / series[t - 1] - 1 : series[t];
}

/** `count` ISO dates from `start` on, skipping the given days of the week (0 is Sunday). */
export function listTradingDates(start, count, closedWeekdays = [0, 6]) {
  const dates = [];
  for (let day = new Date(start); dates.length < count; day = new Date(day.getTime() + 86_400_000))
    if (!closedWeekdays.includes(day.getUTCDay())) dates.push(day.toISOString().slice(0, 10));
  return dates;
}

/** A panel as plain arrays, with null for missing. */
export const convertToPlainPanel = (panel) => ({
  kind: panel.kind,
  dates: panel.dates,
  assets: panel.assets,
  series: panel.assets.map((_, i) =>
    Array.from(getSeries(panel, i), (value) => (Number.isNaN(value) ? null : value)),
  ),
});
