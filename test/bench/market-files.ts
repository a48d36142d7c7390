import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { generateSyntheticMarket } from '../../src/engine/synthetic/market.ts';
import { generatePanelCsv } from '../../src/io/panel-csv.ts';
import { SCRATCH_DIRECTORY } from './runners.ts';

export function writeMarketFile(assetCount, years) {
  const path = join(SCRATCH_DIRECTORY, `market-${assetCount}-${years}.csv`);
  writeFileSync(path, [...generatePanelCsv(generateSyntheticMarket({ assetCount, years }).panel)].join(''));
  return path;
}

/** The closes of a clean wide file's text, as one long file and as a file for each security. Each is a list of paths. */
export function writeOtherLayouts(path, text) {
  const [[, ...names], ...rows] = text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => line.split(','));
  const long = path.replace('.csv', '-long.csv');
  const lines = rows.map(([date, ...closes]) =>
    names.map((name, i) => (closes[i] ? `${date},${name},${closes[i]}\n` : '')).join(''),
  );
  writeFileSync(long, `date,ticker,close\n${lines.join('')}`);

  const directory = path.replace('.csv', '');
  mkdirSync(directory, { recursive: true });
  const each = names.map((name, i) => {
    const file = join(directory, `${name}.csv`);
    writeFileSync(
      file,
      `date,close\n${rows.map((row) => (row[i + 1] ? `${row[0]},${row[i + 1]}\n` : '')).join('')}`,
    );
    return file;
  });
  return { wide: [path], long: [long], each };
}

/** One snapshot of a wide file's securities, assigned to eleven sectors in rotation, the first column largest. */
export function writeUniverseFile(path, text) {
  const [header, firstRow] = text.split(/\r?\n/, 2);
  const names = header.split(',').slice(1);
  const [date] = firstRow.split(',');
  const lines = names.map((name, i) => `${date},${name},${names.length - i},stock,Sector ${i % 11}\n`);
  const universe = path.replace('.csv', '-universe.csv');
  writeFileSync(universe, `date,ticker,market_cap,type,sector\n${lines.join('')}`);
  return universe;
}
