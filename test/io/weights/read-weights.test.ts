import { gzipSync, strToU8 } from 'fflate';
import { expect, test } from 'vitest';
import { readWeights } from '../../support/risk.ts';

async function readHoldings(data, settings) {
  const { holdings } = await readWeights(data, settings);
  return holdings.map(({ security, weight }) => [security, Number(weight.toPrecision(12))]);
}
const getErrorFinding = (data) =>
  readHoldings(data).then(
    () => undefined,
    ({ finding }) => finding,
  );

const FORMATS = {
  bare: 'NA,0.6\n000001,0.4',
  'with a header': 'Ticker,Weight\r\nNA,0.6\r\n000001,0.4\r\n',
  'typed with spaces': 'NA 60%\n000001 40%',
  'typed with colons': 'NA: 0.6\n000001: 0.4',
  'pasted cells': 'NA\t60.00%\n000001\t40.00%\n',
  percent: 'NA,60\n000001,40',
  'decimal commas': '\ufeffWertpapier;Gewicht\nNA;0,6\n000001;0,4',
  'weights first': 'weight,symbol\n0.6,NA\n0.4,000001',
  "pandas' series": ',0\nNA,0.6\n000001,0.4',
  across: 'NA,000001\n0.6,0.4',
  'across, with a date': 'date,NA,000001\n2024-01-02,0.6,0.4',
  'in lots': 'NA,0.5\n000001,0.4\nNA,0.1',
  'market values':
    'Symbol,Quantity,Market Value\nNA,3,"$6,000.00"\n000001,7,"$4,000.00"\nTotal,,"$10,000.00"',
  "a fund's holdings file":
    'Fund holdings as of,"Jan 02, 2024"\nShares outstanding,"1,000"\n\nTicker,Name,Market Value,Weight (%),Price\n' +
    'NA,National Bank,"6,000.00",60.00,12\n000001,Ping An,"4,000.00",40.00,9\n\nHoldings are subject to change.',
  'in a Markdown code fence': '```csv\nTicker,Weight\nNA,0.6\n000001,0.4\n```\n',
  'under a row of group names':
    'Details,,Values\nTicker,Name,Weight\nNA,National Bank,0.6\n000001,Ping An,0.4',
  'under export details': 'Report,Portfolio\nPositions,2\n\nTicker,Weight\nNA,0.6\n000001,0.4',
  'with headings repeated in two groups':
    ',Benchmark,,Portfolio,\nTicker,Value,Weight,Value,Weight\nNA,1,0.1,6,0.6\n000001,9,0.9,4,0.4',
  gzipped: gzipSync(strToU8('NA,0.6\n000001,0.4')),
};

test.each(Object.entries(FORMATS))('reads weights saved as: %s', async (_, data) => {
  expect(await readHoldings(data)).toEqual([
    ['NA', 0.6],
    ['000001', 0.4],
  ]);
});

test('keeps shorts, cash and a single holding as they are', async () => {
  expect(await readHoldings('A,0.5\nB,(0.5)')).toEqual([
    ['A', 0.5],
    ['B', -0.5],
  ]);
  expect(await readHoldings('A,0.5\n__proto__,0.3')).toEqual([
    ['A', 0.5],
    ['__proto__', 0.3],
  ]);
  expect(await readHoldings('ticker,weight\nA,1')).toEqual([['A', 1]]);
});

test('rejects numbers that could be percent or amounts, and each suggested fix reads them', async () => {
  const { code, offers } = await getErrorFinding('A,30\nB,10');
  expect(code).toBe('ambiguous-weights');
  const readings = await Promise.all(offers.map(({ settings }) => readHoldings('A,30\nB,10', settings)));
  expect(readings.map(([[, weight]]) => weight)).toEqual([0.75, 0.3, 30, 0.75]);
});

test('suggests weightsDecimal for an ambiguous decimal mark', async () => {
  const text = 'ticker\tvalue\nA\t1,500\nB\t3,500';
  const { offers } = await getErrorFinding(text);
  expect(offers.map(({ settings }) => Object.keys(settings))).toEqual([
    ['weightsDecimal'],
    ['weightsDecimal'],
  ]);
  expect(await readHoldings(text, offers[0].settings)).toEqual([
    ['A', 0.3],
    ['B', 0.7],
  ]);
});

test.each([
  ['A,0.5\nB,half', 'row 2, column 2: "half" is not a number'],
  ['A,half\nB,0.5', 'row 1, column 2: "half" is not a number'],
  ['ticker,weight\nA,\nB,0.5', 'row 2, column 2: "A" has no weight'],
  ['A,50%\nB,0.5', 'percent sign'],
  ['ticker,price\nA,60\nB,40', 'not a weight, an amount of money or a share count'],
  ['A,1,2\nB,3,4\nC,5,6', 'which column'],
  ['date,ticker,weight\n2024-01-02,A,1\n2024-02-01,A,1', 'several dates'],
  ['A\nB', 'no row has both'],
  ['\n', 'no weights'],
])('rejects %j with its cause', async (text, cause) => {
  expect((await getErrorFinding(text))?.message).toContain(cause);
});
