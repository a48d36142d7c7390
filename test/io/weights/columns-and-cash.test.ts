import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readWeights } from '../../support/risk.ts';
import { getFixturePath } from '../../support/cli.ts';

const ASSETS = ['AAPL', 'CASH', 'MSFT', 'USD', 'XOM'];

const readCase = (name) => readFileSync(getFixturePath(`cases/files/${name}.csv`));

async function readPortfolio(data, settings = {}, assets = ASSETS) {
  const { holdings, reading } = await readWeights(data, settings, assets);
  const entries = holdings.map(({ security, weight }) => [security, Number(weight.toPrecision(12))]);
  return { weights: Object.fromEntries(entries), reading };
}

/** The question's code, and the weights under each of its offers. */
async function answerEachOffer(data) {
  const { code, offers } = await readPortfolio(data).then(expect.unreachable, ({ finding }) => finding);
  const answers = await Promise.all(offers.map(({ settings }) => readPortfolio(data, settings)));
  return [code, ...answers.map(({ weights }) => weights)];
}

describe('a cash row', () => {
  const STOCKS = { AAPL: 0.3, MSFT: 0.3 };

  test('is no holding, and the reading names it', async () => {
    expect(await readPortfolio(readCase('cash-row'))).toEqual({
      weights: STOCKS,
      reading: expect.stringMatching(/^2 holdings.*100\.0%.*40\.0% is cash \("Cash"\)/),
    });
  });

  test.for(['cash', '$CASH', 'CASH_USD', 'USD Cash', 'Cash (EUR)', 'Cash & Cash Equivalents', 'US Dollar'])(
    'may be named %s',
    async (name) => {
      expect((await readPortfolio(`AAPL,30\nMSFT,30\n${name},40`)).weights).toEqual(STOCKS);
    },
  );

  test.for(['', '--', 'USD', 'CASH'])(
    'with the ticker "%s" and a description counts in the total',
    async (ticker) => {
      const text = `Symbol,Class,Currency,Market Value\nAAPL,Equity,USD,3000\nMSFT,Equity,USD,3000\n${ticker},Cash,USD,4000`;
      expect((await readPortfolio(text)).weights).toEqual(STOCKS);
    },
  );

  test.for([
    ['AAPL,0.3\nMSFT,0.3\nCASH,0.4', STOCKS, { CASH: 0.4 }],
    ['AAPL,0.3\nMSFT,0.3\nUSD,0.4', STOCKS, { USD: 0.4 }],
    ['aapl,0.6\ncash,0.4', { aapl: 0.6 }, { cash: 0.4 }],
    ['AAPL,0.5\nCASH,0.1\nCash,0.4', { AAPL: 0.5 }, { CASH: 0.1 }],
  ])('that could be a ticker is a question: %j', async ([text, others, security]) => {
    expect(await answerEachOffer(text)).toEqual(['ambiguous-cash', others, { ...others, ...security }]);
  });

  test('spelled CASH is cash if the panel has no such asset', async () => {
    expect((await readPortfolio('AAPL,0.3\nMSFT,0.3\nCASH,0.4', {}, ['AAPL', 'MSFT'])).weights).toEqual(
      STOCKS,
    );
  });

  test('is not a company whose name contains the word', async () => {
    const weights = { FirstCash: 0.5, 'Cash America': 0.5 };
    expect((await readPortfolio('FirstCash,0.5\nCash America,0.5')).weights).toEqual(weights);
  });

  test('alone leaves no holdings', async () => {
    expect((await readPortfolio('ticker,weight\nCash and equivalents,1')).weights).toEqual({});
  });
});

describe('of several columns', () => {
  const [FIRST, SECOND] = [
    { AAPL: 0.9, XOM: 0.1 },
    { AAPL: 0.1, XOM: 0.9 },
  ];
  const createTable = (headings) => `Ticker,${headings}\nAAPL,0.9,0.1\nXOM,0.1,0.9`;

  test("the portfolio's is used, and the reading names it", async () => {
    expect(await readPortfolio(readCase('two-weight-columns'))).toEqual({
      weights: SECOND,
      reading: expect.stringContaining('from "Portfolio weight"'),
    });
  });

  test.for([
    'Index weight,Weight',
    'bmk_wgt,port_wgt',
    'ActiveWeight,Weight (%)',
    'Benchmark,Portfolio',
    'Benchmark weight,Market value',
    'Model weight,Fund weight',
    'Weighted avg cost,Allocation',
    'Book value,Market value',
  ])('the second of %s is used', async (headings) => {
    expect((await readPortfolio(createTable(headings))).weights).toEqual(SECOND);
  });

  test("the portfolio's row is used if the assets run across", async () => {
    const text = ',AAPL,XOM\nBenchmark weight,0.9,0.1\nPortfolio weight,0.1,0.9';
    expect((await readPortfolio(text)).weights).toEqual(SECOND);
  });

  test.for([
    'Current weight,Target weight',
    'Weight,Weight',
    'Benchmark weight,Alice',
    'Alice,Bob',
    'Y2023,Y2024',
  ])('%s is a question, and each offer reads its column', async (headings) => {
    expect(await answerEachOffer(createTable(headings))).toEqual(['ambiguous-weights-column', FIRST, SECOND]);
  });

  test('weightsColumn overrides the choice, and an unknown name is rejected', async () => {
    const data = readCase('two-weight-columns');
    expect((await readPortfolio(data, { weightsColumn: 'benchmark weight' })).weights).toEqual(FIRST);
    await expect(readPortfolio(data, { weightsColumn: 'mine' })).rejects.toMatchObject({
      finding: { code: 'unknown-weights-column' },
    });
  });
});
