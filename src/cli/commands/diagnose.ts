import { Option, type Command } from 'commander';
import * as z from 'zod';
import {
  componentSettings,
  diagnosisSettings,
  resamplingSettings,
  rollingSettings,
} from '../../settings/diagnosis.ts';
import { weightsSettings } from '../../settings/import.ts';
import type { DiagnoseCommandOptions } from '../diagnose/action.ts';
import { addForceFlag, addJobFlags, addSettingFlags } from '../job.ts';
import { addImportFlags } from '../market-files.ts';

const SINGLE_WINDOW_OPTIONS = [
  'end',
  'paths',
  'poolDates',
  'seed',
  'acrossLengths',
  'lengths',
  'apc',
  'weights',
  'angle',
];

export function registerDiagnoseCommand(program: Command): void {
  const command = program
    .command('diagnose')
    .description("Say how far a panel's own principal components miss");
  addSettingFlags(command.optionsGroup('One window:'), diagnosisSettings);
  command.option('--across-lengths', "Also resample windows of a rolling study's default lengths");
  addSettingFlags(command, z.strictObject({ lengths: resamplingSettings.shape.windows }));
  addSettingFlags(command, componentSettings.pick({ apc: true }))
    .option('--angle <degrees>', 'Find the history that brings a direction under this angle', Number)
    .option('--direction <n>', 'The direction for --angle (default: the last)', Number)
    .option('--weights <file>', "A portfolio's weights: show its risk and exposures");
  addSettingFlags(command, weightsSettings);

  command
    .optionsGroup('Through time:')
    .addOption(
      new Option('--rolling', 'Diagnose a window at the end of every period').conflicts(
        SINGLE_WINDOW_OPTIONS,
      ),
    );
  const firstRollingIndex = command.options.length;
  addSettingFlags(command, rollingSettings.pick({ windows: true, step: true, from: true, to: true }));
  for (const option of command.options.slice(firstRollingIndex))
    option.implies({ rolling: true }).conflicts(SINGLE_WINDOW_OPTIONS);

  addForceFlag(addJobFlags(addImportFlags(command)))
    .option('--export <directory>', 'Write the result as JSON and its tables as CSV')
    .option('--report <file>', 'Write one self-contained HTML report')
    .action(async (paths: string[], options: DiagnoseCommandOptions) => {
      const { runDiagnoseCommand } = await import('../diagnose/action.ts');
      await runDiagnoseCommand(paths, options);
    });
}
