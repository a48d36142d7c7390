import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { get } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { CLI_PATH, runCli } from '../support/cli.ts';

async function startServer(...args) {
  const server = spawn(process.execPath, [CLI_PATH, ...args]);
  onTestFinished(() => server.kill());
  const [line] = await once(server.stdout, 'data');
  return new URL(/http\S+/.exec(String(line))[0]);
}

/** `path` is sent as written; fetch would normalise it first. */
const getStatus = ({ hostname, port }, path) =>
  new Promise((resolve, reject) =>
    get({ hostname, port, path }, (response) => resolve(response.resume().statusCode)).on('error', reject),
  );

test('serve binds the loopback address and serves only the site directory', async () => {
  const url = await startServer('serve', '--port', '0');
  expect(url.hostname).toBe('127.0.0.1');
  expect(await (await fetch(url)).text()).toContain('<title>');
  for (const path of [
    '/../node/cli.js',
    '/..%2fnode/cli.js',
    '/%2e%2e/%2e%2e/package.json',
    '/..\\node\\cli.js',
    '/%00',
    '/%',
  ]) {
    expect(await getStatus(url, path), path).toBe(404);
  }
  expect(await getStatus(url, '/')).toBe(200);
});

test('a second server picks a free port, unless --port is given', async () => {
  const first = await startServer();
  expect((await startServer()).port).not.toBe(first.port);
  const { status, stderr } = runCli(['serve', '--port', first.port]);
  expect([status, stderr]).toEqual([2, expect.stringContaining(`Port ${first.port} is in use`)]);
});

test('a misspelt command exits with status 2 and starts no server', () => {
  const { status, stderr } = runCli(['simulat']);
  expect([status, stderr]).toEqual([2, expect.stringContaining("unknown command 'simulat'")]);
});
