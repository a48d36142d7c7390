import { InvalidArgumentError, type Command } from 'commander';
import { backtestSettings } from '../../settings/backtest.ts';
import type { BacktestCommandOptions } from '../backtest/action.ts';
import { addForceFlag, addJobFlags, addSettingFlags } from '../job.ts';
import { addImportFlags } from '../market-files.ts';

export function registerBacktestCommand(program: Command): void {
  const command = program
    .command('backtest')
    .description('Trade minimum-variance portfolios through a panel');
  addForceFlag(addJobFlags(addImportFlags(addSettingFlags(command, backtestSettings))))
    .option(
      '--weights <file>',
      'Trade a file of dated weights beside the models, each date at the next close',
    )
    .option('--audit <date>', 'Show the rebalance of that date, or the latest before it, in full', parseDate)
    .option('--report <file>', 'Write one self-contained HTML report')
    .option(
      '--export <directory>',
      'Write equity.csv, weights.csv, trades.csv, sector-weights.csv and settings.json',
    )
    .option('--save-settings <file>', 'Write the chosen settings, the version and a hash of the data')
    .option('--settings <file>', 'Start from saved settings or a JSON result; flags override them')
    .action(async (paths: string[], options: BacktestCommandOptions) => {
      const { runBacktestCommand } = await import('../backtest/action.ts');
      await runBacktestCommand(paths, options);
    });
}

function parseDate(text: string): string {
  if (backtestSettings.shape.from.safeParse(text).success) return text;
  throw new InvalidArgumentError(`Expected a date in the format YYYY-MM-DD, got "${text}".`);
}
