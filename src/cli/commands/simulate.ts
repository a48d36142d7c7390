import { Option, type Command } from 'commander';
import { generatePathsCsv } from '../../io/export/simulation-paths.ts';
import { buildPublishedTable } from '../../presentation/simulation/published.ts';
import { buildSpreadTable } from '../../presentation/simulation/summaries.ts';
import type { JobContext } from '../../runtime/pool.ts';
import { runSimulation } from '../../runtime/simulation/simulate.ts';
import {
  runDial,
  runHistoryNeeded,
  runLoadingSpread,
  runPublished,
} from '../../runtime/simulation/studies.ts';
import { simulationSettings, type SimulationInput } from '../../settings/simulation.ts';
import { PAPER_SWEEPS } from '../../settings/simulation-design.ts';
import { dialSettings, historySettings, spreadSettings } from '../../settings/simulation-studies.ts';
import {
  addForceFlag,
  addJobFlags,
  addSettingFlags,
  pickGivenSettings,
  runJob,
  type JobOptions,
} from '../job.ts';
import { writeOutputs } from '../output-file.ts';
import { renderTable } from '../terminal.ts';
import { renderDial, renderHistoryNeeded, renderSimulation } from '../text/simulation.ts';

interface SimulateOptions extends JobOptions {
  sweep?: keyof typeof PAPER_SWEEPS;
  perPath?: string;
}

/** Each study's flag, with the flags of its own settings. */
const STUDIES = {
  published: { help: 'Compare every published figure with ours', schema: undefined },
  history: { help: 'Find the dates that bring --direction under --angle', schema: historySettings },
  dial: { help: 'Turn the truth while the data stay put (Theorem 3)', schema: dialSettings },
  spread: { help: 'Spread of the angles over --draws of fixed loadings', schema: spreadSettings },
};

export function addSimulateCommand(program: Command): void {
  const command = program
    .command('simulate')
    .description('Run the Monte Carlo: how far sample directions miss');
  addSettingFlags(command, simulationSettings);
  addForceFlag(addJobFlags(command))
    .addOption(new Option('--sweep <over>', "One of the paper's sweeps").choices(Object.keys(PAPER_SWEEPS)))
    .addOption(
      new Option('--per-path <file>', 'Write the per-path table as CSV').conflicts(Object.keys(STUDIES)),
    );
  for (const [name, { help, schema }] of Object.entries(STUDIES)) {
    command.addOption(
      new Option(`--${name}`, help).conflicts(Object.keys(STUDIES).filter((other) => other !== name)),
    );
    const optionCount = command.options.length;
    if (schema) addSettingFlags(command, schema);
    for (const option of command.options.slice(optionCount)) option.implies({ [name]: true });
  }
  command.action(async (options: SimulateOptions) =>
    console.log(await runJob(options, (context) => runCommand(options, context))),
  );
}

async function runCommand(options: SimulateOptions, context: Omit<JobContext, 'onPartial'>): Promise<string> {
  const input: SimulationInput = {
    ...(options.sweep && PAPER_SWEEPS[options.sweep]),
    ...pickGivenSettings(simulationSettings, options),
  };
  const render = <Result>(result: Result, renderText: (result: Result) => string): string =>
    options.json ? JSON.stringify(result) : renderText(result);

  if (options.published)
    return render(await runPublished(input, context), (result) => renderTable(buildPublishedTable(result)));
  if (options.history) {
    const result = await runHistoryNeeded(input, pickGivenSettings(historySettings, options), context);
    return render(result, renderHistoryNeeded);
  }
  if (options.dial)
    return render(await runDial(input, pickGivenSettings(dialSettings, options), context), renderDial);
  if (options.spread) {
    const result = await runLoadingSpread(input, pickGivenSettings(spreadSettings, options), context);
    return render(result, () => renderTable(buildSpreadTable(result)));
  }

  const { samples, ...result } = await runSimulation(input, context);
  if (options.perPath)
    await writeOutputs([[options.perPath, () => generatePathsCsv({ ...result, samples })]], [], options);
  return render(result, renderSimulation);
}
