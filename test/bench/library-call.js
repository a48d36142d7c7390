// Prints the seconds that one call of the built library takes in a fresh process, its workers' start included.

import { openAsBlob } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import * as library from '../../dist/node/index.js';

const WORKER_SHUTDOWN_MS = 200;

const [request, ...paths] = process.argv.slice(2);
const { call, settings, exports } = JSON.parse(request);
const sources = await Promise.all(
  paths.map(async (path) => ({ name: basename(path), data: await openAsBlob(path) })),
);
const data = paths.length === 0 ? [] : call === 'readPanel' ? [sources] : [await library.readPanel(sources)];
await setTimeout(WORKER_SHUTDOWN_MS);

const start = performance.now();
const result = await library[call](...data, settings);
if (exports) await library.backtestFiles(...data, result);
console.log((performance.now() - start) / 1000);
