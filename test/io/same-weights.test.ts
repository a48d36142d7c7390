import { parquetWriteBuffer } from 'hyparquet-writer';
import { expect, test } from 'vitest';
import { generateSyntheticMarket } from '../../src/engine/synthetic/market.ts';
import { runBacktest } from '../../src/runtime/backtest/run-backtest.ts';
import { createWorkbook, createZip } from '../support/archives.ts';
import { inlineContext } from '../support/backtest.ts';
import { formatCsvText } from '../support/clean-panel.ts';
import { convertToPlainPanel, readContent } from '../support/reading.ts';

const { dates, assets, series } = convertToPlainPanel(
  generateSyntheticMarket({ assetCount: 24, years: 1 }).panel,
);
const computeReturn = (i, t) =>
  series[i][t] && series[i][t - 1] ? series[i][t] / series[i][t - 1] - 1 : null;
const buildWideRows = (getValue) => [
  ['Date', ...assets],
  ...dates.map((date, t) => [date, ...assets.map((_, i) => getValue(i, t) ?? '')]),
];
const closes = buildWideRows((i, t) => series[i][t]);
const observations = dates
  .flatMap((date, t) => assets.flatMap((ticker, i) => (series[i][t] ? [{ date, ticker, i, t }] : [])))
  .reverse();

async function computeWeights(content) {
  const loaded = await readContent(content);
  const { runs } = await runBacktest(
    loaded,
    { model: 'floor-anchored', window: 21, anchor: 63, cap: 0.2 },
    inlineContext,
  );
  return runs[0].rebalances.map(({ date, held, weights }) => [
    date,
    Object.fromEntries(Array.from(held, (asset, i) => [loaded.market.panel.assets[asset], weights[i]])),
  ]);
}

const expected = await computeWeights(formatCsvText(closes));

test.for(
  Object.entries({
    'dates across': formatCsvText(closes[0].map((_, column) => closes.map((row) => row[column]))),
    'long, newest first': formatCsvText([
      'ticker,date,close',
      ...observations.map(({ date, ticker, i, t }) => [ticker, date, series[i][t]]),
    ]),
    'a zip with one file per ticker': createZip(
      Object.fromEntries(
        assets.map((ticker, i) => [
          `${ticker}.csv`,
          formatCsvText(['Date,Close', ...dates.map((date, t) => [date, series[i][t]])]),
        ]),
      ),
    ),
    'a workbook': createWorkbook({ Closes: closes }),
    Parquet: new Uint8Array(
      parquetWriteBuffer({
        columnData: [
          { name: 'date', data: dates },
          ...assets.map((name, i) => ({ name, data: series[i], type: 'DOUBLE' })),
        ],
      }),
    ),
    'decimal returns': formatCsvText(buildWideRows(computeReturn)),
    'percent returns': formatCsvText(
      buildWideRows((i, t) => computeReturn(i, t) && 100 * computeReturn(i, t)),
    ),
    CRSP: formatCsvText([
      'PERMNO,date,TICKER,RET',
      ...observations.map(({ date, ticker, i, t }) => [
        10_001 + i,
        date.replaceAll('-', ''),
        ticker,
        computeReturn(i, t) ?? 'C',
      ]),
    ]),
  }),
)('the backtest’s weights equal those from the wide file: %s', async ([, content]) => {
  const matchWeights = (weights) =>
    Object.fromEntries(Object.entries(weights).map(([name, weight]) => [name, expect.closeTo(weight, 8)]));
  expect(expected.length).toBeGreaterThan(5);
  expect(await computeWeights(content)).toEqual(
    expected.map(([date, weights]) => [date, matchWeights(weights)]),
  );
});
