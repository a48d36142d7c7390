import { expect, test } from 'vitest';
import { readBenchmarkWeights, readHoldings } from '../../../src/io/weights/read-weights.ts';

const createSource = (data) => ({ name: 'mine.csv', data });
const summarize = ({ book: { unit, positions, cash } }) => [
  unit,
  ...positions.map(({ security, quantity }) => `${security}=${quantity}`),
  cash,
];
const STATEMENT =
  'Symbol,Description,Quantity,Price,Market Value\nNA,National,60,10,600\n000001,Ping An,-5,20,-100\n--,Cash,--,--,500\nTotal,,,,1000';

test.each([
  ['ticker,shares\nNA,60\n000001,40', {}, ['shares', 'NA=60', '000001=40', 0]],
  ['Name,Qty,Price\nNA,60,3\nNA,1,3\nCash,250.5,1', {}, ['shares', 'NA=61', 250.5]],
  ['NA,60\nCash,40', { weightsUnit: 'shares' }, ['shares', 'NA=60', 40]],
  ['NA,60\nCash,40', {}, ['weights', 'NA=0.6', 0.4]],
  ['ticker,value\nCash,1000', {}, ['amounts', 1000]],
  [STATEMENT, {}, ['amounts', 'NA=600', '000001=-100', 500]],
  [STATEMENT, { weightsUnit: 'shares' }, ['shares', 'NA=60', '000001=-5', 500]],
])('%j with %o', async (text, settings, expected) => {
  expect(summarize(await readHoldings(createSource(text), settings, ['NA', '000001']))).toEqual(expected);
});

test('prefersShares takes the share counts, unless the unit is given', async () => {
  const readUnit = async (settings) =>
    (await readHoldings(createSource(STATEMENT), settings, [], true)).book.unit;
  expect([await readUnit({}), await readUnit({ weightsUnit: 'amounts' })]).toEqual(['shares', 'amounts']);
});

test('numbers of no known unit offer share counts', async () => {
  await expect(readHoldings(createSource('A,30\nB,500'))).rejects.toMatchObject({
    finding: {
      offers: expect.arrayContaining([{ label: 'Share counts', settings: { weightsUnit: 'shares' } }]),
    },
  });
});

test.each(['Portfolio,Benchmark,Active', 'Weight,Index weight,Active weight vs index'])(
  "the benchmark's column of %s is the second",
  async (headings) => {
    const source = createSource(`Ticker,${headings}\nA,0.7,0.4,0.3\nB,0.3,0.6,-0.3`);
    expect(summarize(await readHoldings(source))).toEqual(['weights', 'A=0.7', 'B=0.3', 0]);
    expect(summarize(await readBenchmarkWeights(source))).toEqual(['weights', 'A=0.4', 'B=0.6', 0]);
  },
);
