import { spawnSync } from 'node:child_process';
import { writeMarketFile } from './market-files.ts';

const EXIT_HOOK =
  'data:text/javascript,process.on("exit", () => console.error(process.uptime(), process.resourceUsage().maxRSS))';
/** A child's peak memory starts from its parent's, so it is launched from a small intermediate process. */
const LAUNCHER =
  'child_process.execFileSync(process.execPath, process.argv.slice(1), { stdio: ["ignore", "ignore", "inherit"] })';

/** The whole command, start-up and reading included, on one thread. */
function measureCommand(args) {
  const command = ['--import', EXIT_HOOK, 'dist/node/cli.js', ...args, '--threads', '1'];
  const { status, stderr } = spawnSync(process.execPath, ['--eval', LAUNCHER, '--', ...command], {
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(stderr);
  const [seconds, kilobytes] = stderr.trim().split('\n').at(-1).split(' ').map(Number);
  return `${seconds.toFixed(2)} s, ${(kilobytes / 1024).toFixed(0)} MB`;
}

/** Time and peak memory at ten times the securities, the dates and the paths. */
export function measureGrowth() {
  const files = [writeMarketFile(1000, 6), writeMarketFile(10_000, 6), writeMarketFile(1000, 60)];
  const simulations = [[], ['--assets', '5000'], ['--dates', '630'], ['--paths', '10000']];
  const rows = [
    ['Command', 'Base', '10 × securities', '10 × dates', '10 × paths'],
    Array(5).fill('---'),
    ['`simulate`', ...simulations.map((flags) => measureCommand(['simulate', ...flags]))],
    ...['inspect', 'diagnose', 'diagnose --rolling', 'backtest'].map((command) => [
      `\`${command}\``,
      ...files.map((file) => measureCommand([...command.split(' '), file])),
      '',
    ]),
  ];
  return rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
