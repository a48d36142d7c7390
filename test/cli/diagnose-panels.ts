import { range } from 'd3-array';

const MODULUS = 2 ** 31 - 1;
const ASSET_COUNT = 60;
const DATE_COUNT = 300;
const FACTOR_VOLATILITIES = [0.012, 0.008, 0.006];

/**
 * Closes of S0 to S59 on weekdays, from three factors. `dominantName` adds a security with 20 times the specific
 * volatility. `serialCorrelation` is the AR(1) coefficient of the specific returns.
 */
export function createPricesCsv({ dominantName = '', serialCorrelation = 0 } = {}) {
  // Playwright cannot import the WebAssembly generator, so this is Park and Miller's. Shocks have unit variance.
  let state = 1;
  const drawShocks = (count) =>
    range(count).map(() => Math.sqrt(12) * ((state = (48271 * state) % MODULUS) / MODULUS - 0.5));
  const names = [...range(ASSET_COUNT).map((i) => `S${i}`), ...(dominantName ? [dominantName] : [])];
  const factorReturns = FACTOR_VOLATILITIES.map(() => drawShocks(DATE_COUNT));
  const closes = names.map((name) => {
    const loadings = drawShocks(FACTOR_VOLATILITIES.length);
    let [close, noise] = [100, 0];
    return drawShocks(DATE_COUNT).map((shock, t) => {
      noise = serialCorrelation * noise + (name === dominantName ? 0.2 : 0.01) * shock;
      const common = loadings.reduce(
        (total, loading, j) => total + loading * FACTOR_VOLATILITIES[j] * factorReturns[j][t],
        0,
      );
      return (close *= Math.exp(common + noise));
    });
  });
  const rows = range(DATE_COUNT).map((t) => {
    const date = new Date(Date.UTC(2020, 0, 6 + 7 * Math.floor(t / 5) + (t % 5)));
    return [date.toISOString().slice(0, 10), ...closes.map((series) => series[t])];
  });
  return [['date', ...names], ...rows].join('\n');
}
