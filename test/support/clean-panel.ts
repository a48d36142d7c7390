import { readFileSync } from 'node:fs';
import { getFixturePath } from './cli.ts';

const [header, ...lines] = readFileSync(getFixturePath('formats/clean.csv'), 'utf8').trim().split('\n');

/** Five assets over 40 dates; the last lists late. Each close is a string, empty if missing. */
export const CLEAN = {
  assets: header.split(',').slice(1),
  rows: lines.map((line) => ({ date: line.split(',')[0], closes: line.split(',').slice(1) })),
};

/** One entry per close, sorted by asset. */
export const CLOSES = CLEAN.assets.flatMap((ticker, asset) =>
  CLEAN.rows.flatMap(({ date, closes }, t) => {
    const [close, previousClose] = [closes[asset], CLEAN.rows[t - 1]?.closes[asset]];
    return close
      ? [{ ticker, asset, date, close, change: previousClose ? close / previousClose - 1 : '' }]
      : [];
  }),
);

export const formatCsvText = (rows, delimiter = ',') =>
  rows.map((row) => `${[row].flat().join(delimiter)}\n`).join('');

/** The clean panel's rows, with dates formatted by `date` and closes by `number`. */
export const createWideRows = ({ date = (text) => text, number = (text) => text } = {}) => [
  ['Date', ...CLEAN.assets],
  ...CLEAN.rows.map((row) => [date(row.date), ...row.closes.map((close) => close && number(close))]),
];

export const CLEAN_PANEL = {
  kind: 'prices',
  dates: CLEAN.rows.map(({ date }) => date),
  assets: CLEAN.assets,
  series: CLEAN.assets.map((_, i) => CLEAN.rows.map(({ closes }) => (closes[i] ? Number(closes[i]) : null))),
};
