#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { description, version } from '../../package.json';
import { convertErrorToFinding } from '../common/finding.ts';
import { registerBacktestCommand } from './commands/backtest.ts';
import { registerDiagnoseCommand } from './commands/diagnose.ts';
import { registerInspectCommand } from './commands/inspect.ts';
import { registerOptimizeCommand } from './commands/optimize.ts';
import { registerRiskCommand } from './commands/risk.ts';
import { registerServeCommand } from './commands/serve.ts';
import { addSimulateCommand } from './commands/simulate.ts';
import { reportStandardOutputErrors } from './standard-output.ts';
import { describeFinding } from './terminal.ts';

const program = new Command('eigenfloor')
  .description(description)
  .version(version)
  .configureHelp({ minWidthToWrap: 24 })
  .exitOverride();

for (const register of [
  registerServeCommand,
  addSimulateCommand,
  registerInspectCommand,
  registerDiagnoseCommand,
  registerBacktestCommand,
  registerRiskCommand,
  registerOptimizeCommand,
])
  register(program);

reportStandardOutputErrors();

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    const finding = convertErrorToFinding(error);
    console.error(describeFinding(finding));
    process.exitCode = ['internal-error', 'worker-died'].includes(finding.code) ? 1 : 2;
  }
}
