import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { readMarket } from '../../src/io/read-market.ts';

const readSource = (path) => path && { name: basename(path), data: readFileSync(path) };

/** Reads files from disk on this thread. Auxiliary files are paths; the other options are import settings. */
export function readMarketFiles(path, { universe, benchmark, riskFree, ...settings } = {}) {
  const auxiliaryFiles = {
    universe: readSource(universe),
    benchmark: readSource(benchmark),
    riskFree: readSource(riskFree),
  };
  return readMarket({ prices: [path].flat().map(readSource), ...auxiliaryFiles }, settings);
}
