import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import { Refusal } from '../../common/finding.ts';

const LOOPBACK = '127.0.0.1';
/** Uncommon, because the lab's service worker would intercept any other site later served on this port. */
const DEFAULT_PORT = 17_395;
const SITE_DIRECTORY = join(import.meta.dirname, '../site');

export function registerServeCommand(program: Command): void {
  program
    .command('serve', { isDefault: true })
    .description('Serve the lab on the loopback address')
    .option('--port <n>', `Port (default: ${DEFAULT_PORT}, or any free one if that is in use)`, parsePort)
    .allowExcessArguments()
    .action(async ({ port }: { port?: number }, command: Command) => {
      // As the default command, this one also receives misspelt command names.
      if (command.args.length > 0)
        program.error(`error: unknown command '${command.args[0]}'. See eigenfloor --help.`);
      console.log(`eigenfloor is at http://${LOOPBACK}:${await startServer(port)}/ (Ctrl+C stops it)`);
    });
}

async function startServer(port: number | undefined): Promise<number> {
  // Loaded here because importing node:http would slow the start of every command.
  const [{ createServer }, { default: sirv }] = await Promise.all([import('node:http'), import('sirv')]);
  const server = createServer(sirv(SITE_DIRECTORY, { etag: true }));
  const listenOn = (portNumber: number) => once(server.listen(portNumber, LOOPBACK), 'listening');
  try {
    await listenOn(port ?? DEFAULT_PORT);
  } catch (error) {
    if (port !== undefined) {
      const cause = (error as NodeJS.ErrnoException).code === 'EADDRINUSE' ? 'is in use' : 'cannot be opened';
      throw new Refusal({
        code: 'port-unavailable',
        message: `Port ${port} ${cause}.`,
        remedy: 'Pass another --port, or omit it.',
      });
    }
    await listenOn(0);
  }
  return (server.address() as AddressInfo).port;
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('Expected an integer from 0 to 65535.');
}
