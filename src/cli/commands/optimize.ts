import type { Command } from 'commander';
import { weightsSettings } from '../../settings/import.ts';
import { tradeSettings } from '../../settings/trades.ts';
import { addForceFlag, addJobFlags, addSettingFlags } from '../job.ts';
import { addImportFlags } from '../market-files.ts';
import type { OptimizeCommandOptions } from '../optimize/action.ts';

export function registerOptimizeCommand(program: Command): void {
  const command = program
    .command('optimize')
    .description('Find the minimum-variance weights after the last close, and the orders that reach them');
  addSettingFlags(command, tradeSettings)
    .optionsGroup('Holdings:')
    .option(
      '--holdings <file>',
      'The current share counts, amounts or weights, with cash (default: all cash)',
    );
  addForceFlag(addJobFlags(addImportFlags(addSettingFlags(command, weightsSettings))))
    .option('--export <directory>', 'Write trades.csv, weights.csv, holdings.csv and optimize.json')
    .action(async (paths: string[], options: OptimizeCommandOptions) => {
      const { runOptimizeCommand } = await import('../optimize/action.ts');
      await runOptimizeCommand(paths, options);
    });
}
