import type { Command } from 'commander';
import { benchmarkWeightsSettings, weightsSettings } from '../../settings/import.ts';
import { modelSettings, walkForwardSettings } from '../../settings/portfolio.ts';
import { addForceFlag, addJobFlags, addSettingFlags } from '../job.ts';
import { addImportFlags } from '../market-files.ts';
import type { RiskCommandOptions } from '../risk/action.ts';

export function registerRiskCommand(program: Command): void {
  const command = program
    .command('risk')
    .description('Fit a risk model, export it, and measure your holdings under it');
  addSettingFlags(command.optionsGroup('The model:'), modelSettings);

  command
    .optionsGroup('Your holdings:')
    .option('--weights <file>', 'Weights, amounts or share counts, with any cash');
  addSettingFlags(command, weightsSettings).option(
    '--benchmark-weights <file>',
    "A benchmark's weights: show the tracking error",
  );
  addSettingFlags(command, benchmarkWeightsSettings);

  command
    .optionsGroup('Through time:')
    .option('--walk-forward', "Test each model's past forecasts of these holdings; a report includes this");
  const firstTestIndex = command.options.length;
  addSettingFlags(command, walkForwardSettings.pick({ models: true, refit: true, from: true }));
  for (const option of command.options.slice(firstTestIndex)) option.implies({ walkForward: true });

  addForceFlag(addJobFlags(addImportFlags(command)))
    .option('--export <directory>', 'Write the model, the contributions and any test as CSV')
    .option('--report <file>', 'Write one self-contained HTML report')
    .action(async (paths: string[], options: RiskCommandOptions) => {
      const { runRiskCommand } = await import('../risk/action.ts');
      await runRiskCommand(paths, options);
    });
}
