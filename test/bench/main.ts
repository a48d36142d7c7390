import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { chromium } from '@playwright/test';
import { median } from 'd3-array';
import { findChromium } from '../support/chromium.ts';
import { listCases } from './cases.ts';
import { measureFirstScreen } from './first-screen.ts';
import { benchmarkFrontEnds } from './front-ends.ts';
import { measureGrowth } from './growth.ts';
import { writeOtherLayouts, writeUniverseFile } from './market-files.ts';
import { createChromiumRunner, createNodeRunner, createPythonRunner, SCRATCH_DIRECTORY } from './runners.ts';

const { values: flags } = parseArgs({
  options: {
    python: { type: 'string', default: 'python3' },
    prices: { type: 'string' },
    only: { type: 'string', default: '' },
    rounds: { type: 'string', default: '5' },
  },
});
const rounds = Number(flags.rounds);
const isSelected = (name) => new RegExp(flags.only, 'i').test(name);

function readPrices() {
  if (!flags.prices)
    return execFileSync(process.execPath, ['dist/node/cli.js', 'inspect', '--synthetic', '--csv'], {
      maxBuffer: 2 ** 30,
    });
  return flags.prices.endsWith('.gz') ? gunzipSync(readFileSync(flags.prices)) : readFileSync(flags.prices);
}

/** Peer and subject alternate, so that drift in the machine's speed affects both. */
async function compareWithPeer({ ours, peer, python }, platforms, runPython) {
  const times = platforms.map(() => ({ ours: [], peer: [] }));
  for (let round = 0; round < rounds; round++) {
    const native = python && runPython(python);
    for (const [i, run] of platforms.entries()) {
      times[i].peer.push(native ?? (await run(peer)));
      times[i].ours.push(await run(ours));
    }
  }
  return times.map((samples) => ({ ours: median(samples.ours), peer: median(samples.peer) }));
}

function formatResult({ ours, peer }, { target, flops }) {
  const formatMs = (value) => value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
  const ratio = peer / ours;
  const rate = flops ? `, ${(flops / ours / 1e6).toFixed(0)} GFLOP/s` : '';
  return `**${ratio.toFixed(ratio < 2 ? 2 : 1)}×**${ratio < target ? ' missed' : ''} (${formatMs(ours)} against ${formatMs(peer)} ms${rate})`;
}

mkdirSync(SCRATCH_DIRECTORY, { recursive: true });
const prices = join(SCRATCH_DIRECTORY, 'prices.csv');
const text = readPrices().toString();
writeFileSync(prices, text);
const layouts = writeOtherLayouts(prices, text);
const universe = writeUniverseFile(prices, text);
const browser = await chromium.launch({ executablePath: findChromium() });
try {
  const platforms = [await createNodeRunner(prices), await createChromiumRunner(prices, browser)];
  console.log(
    `${cpus().length} × ${cpus()[0].model}; Node ${process.versions.node}; Chromium ${browser.version()}`,
  );
  console.log(`Medians of ${rounds} rounds; prices: ${basename(flags.prices ?? 'the synthetic market')}\n`);
  console.log('| Work | Target | Node | Chromium |\n| --- | --- | --- | --- |');
  for (const entry of listCases(prices, layouts, universe).filter(({ name }) => isSelected(name))) {
    const results = await compareWithPeer(entry, platforms, createPythonRunner(flags.python));
    console.log(
      `| ${entry.name} | ${entry.target ? `${entry.target}×` : ''} | ${results.map((result) => formatResult(result, entry)).join(' | ')} |`,
    );
  }
  if (isSelected('First screen')) {
    const { kilobytes, ms } = await measureFirstScreen(browser, rounds);
    console.log(
      `\nFirst screen: ${kilobytes.toFixed(0)} kB of gzipped script and wasm; the finished headline ${ms.toFixed(0)} ms after navigation.`,
    );
  }
  if (isSelected('Every feature')) console.log(`\n${await benchmarkFrontEnds(browser)}`);
  if (isSelected('Growth')) console.log(`\n${measureGrowth()}`);
} finally {
  await browser.close();
}
