// What is timed on our side. This file is bundled twice, for Node and for a page, and each call gets a fresh
// process or page, so that every figure includes the JIT's warm-up, as a user's first run does.

import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import { backtest, diagnoseResampling, diagnoseRolling, readPanel, simulate } from '../../src/index.ts';
import { computeJacobiEigenpairs } from '../../src/linalg/eigen.ts';
import { convertToRows } from '../../src/linalg/matrix.ts';
import { computeGram } from '../../src/linalg/products.ts';
import { drawMatrix } from '../../src/linalg/random.ts';

const MIN_DURATION_MS = 500;

/** Kernels are too fast to time once, so this takes the median over at least MIN_DURATION_MS. */
function measureMedianMs(call) {
  const times = [];
  for (const start = performance.now(); performance.now() - start < MIN_DURATION_MS || times.length < 3;) {
    const before = performance.now();
    let calls = 0;
    // A page's clock is coarse.
    for (; performance.now() - before < 5; calls++) call();
    times.push((performance.now() - before) / calls);
  }
  return times.sort((a, b) => a - b)[times.length >> 1];
}

const drawReturns = (assets, dates) => drawMatrix(assets, dates, { seed: 1, stream: 0, df: 5 });
const SINGLE_THREAD = { threads: 1 };

/** Each returns milliseconds. */
export const subjects = {
  simulate: async ({ threads = 1, ...settings }) => (await simulate(settings, { threads })).elapsedMs,
  /** As when a setting is changed on the page: each worker's code is compiled. */
  async simulateAgain({ threads = 1, ...settings }) {
    await simulate({ ...settings, seed: 2 }, { threads });
    return (await simulate(settings, { threads })).elapsedMs;
  },
  backtest: async (settings, openPriceFiles) =>
    (await backtest(await readPanel(await openPriceFiles(), {}, SINGLE_THREAD), settings, SINGLE_THREAD))
      .elapsedMs,
  /** As when a setting is changed on the page: the worker has the panel, and its code is compiled. */
  async backtestAgain(settings, openPriceFiles) {
    const data = await readPanel(await openPriceFiles(), {}, SINGLE_THREAD);
    await backtest(data, { ...settings, cap: 0.05 }, SINGLE_THREAD);
    return (await backtest(data, settings, SINGLE_THREAD)).elapsedMs;
  },
  async backtestWithUniverse(settings, openFiles) {
    const [prices, universe] = await openFiles();
    const data = await readPanel({ prices: [prices], universe }, {}, SINGLE_THREAD);
    return (await backtest(data, settings, SINGLE_THREAD)).elapsedMs;
  },
  rolling: async (settings, openPriceFiles) =>
    (
      await diagnoseRolling(
        await readPanel(await openPriceFiles(), {}, SINGLE_THREAD),
        settings,
        SINGLE_THREAD,
      )
    ).elapsedMs,
  async resample(settings, openPriceFiles) {
    const data = await readPanel(await openPriceFiles(), {}, SINGLE_THREAD);
    return (await diagnoseResampling(data, { ...settings, windows: [63] }, SINGLE_THREAD)).elapsedMs;
  },

  async read(_, openPriceFiles) {
    const source = await openPriceFiles();
    // Starts the worker and loads the reader, as importing pandas is left out on the other side.
    await readPanel(
      { name: 'start.csv', data: 'date,A,B\n2024-01-02,10,20\n2024-01-03,11,21\n' },
      {},
      SINGLE_THREAD,
    );
    const start = performance.now();
    await readPanel(source, {}, SINGLE_THREAD);
    return performance.now() - start;
  },

  gram({ assets, dates }) {
    const y = drawReturns(assets, dates);
    return measureMedianMs(() => computeGram(y));
  },
  peerGram({ assets, dates }) {
    const y = new Matrix(convertToRows(drawReturns(assets, dates)));
    const transposed = y.transpose();
    const variants = [() => transposed.mmul(y), () => y.gram(), () => transposed.mmulByTranspose()];
    return Math.min(...variants.map(measureMedianMs));
  },
  jacobi({ assets, dates }) {
    const symmetric = computeGram(drawReturns(assets, dates));
    return measureMedianMs(() => computeJacobiEigenpairs(symmetric));
  },
  peerJacobi({ assets, dates }) {
    const symmetric = new Matrix(convertToRows(computeGram(drawReturns(assets, dates))));
    return measureMedianMs(() => new EigenvalueDecomposition(symmetric, { assumeSymmetric: true }));
  },
};
