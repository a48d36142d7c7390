import { openAsBlob } from 'node:fs';
import { basename } from 'node:path';
import { subjects } from './subjects.ts';

const [name, settings, ...paths] = process.argv.slice(2);
const openPriceFiles = () =>
  Promise.all(paths.map(async (path) => ({ name: basename(path), data: await openAsBlob(path) })));
console.log(await subjects[name](JSON.parse(settings), openPriceFiles));
