import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const CLI_PATH = fileURLToPath(new URL('../../dist/node/cli.js', import.meta.url));

export const getFixturePath = (name) => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));

export function runCli(args, options = {}) {
  return spawnSync(process.execPath, [CLI_PATH, ...args], {
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
    ...options,
  });
}

export function runCliJson(args, options = {}) {
  const { status, stdout, stderr } = runCli([...args, '--json'], options);
  if (status !== 0) throw new Error(`eigenfloor ${args.join(' ')} exited ${status}: ${stderr}`);
  return JSON.parse(stdout);
}
