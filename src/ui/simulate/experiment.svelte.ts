import { createContext, untrack } from 'svelte';
import type * as z from 'zod';
import type { CellSummary } from '../../engine/simulation/summary.ts';
import type { JobContext } from '../../runtime/pool.ts';
import { throttlePartialResults } from '../../runtime/scheduler.ts';
import { runSimulation } from '../../runtime/simulation/simulate.ts';
import { listFields, type SettingsSchema } from '../../settings/schema.ts';
import { simulationSettings, unitSettings, type SimulationSettings } from '../../settings/simulation.ts';
import { NO_OPTIONAL_MEASURES } from '../../settings/simulation-design.ts';
import { createJob, type Job } from '../state/job.svelte.ts';
import { createLinkedSettings, type LinkedSettings } from '../state/settings.svelte.ts';

/** The state that every part of the view shares. Construct it during component initialisation. */
export class ExperimentState {
  readonly settings = createLinkedSettings('simulate', simulationSettings);
  readonly view = createLinkedSettings('simulate', unitSettings);
  readonly #firstCellSettings = $derived.by(() => {
    const { assets, dates } = this.settings.value;
    return { ...this.settings.value, assets: [assets[0]], dates: [dates[0]] };
  });
  /** The first cell's settings without the optional measures: the base of every study. */
  readonly model: SimulationSettings = $derived({ ...this.#firstCellSettings, ...NO_OPTIONAL_MEASURES });
  readonly headline = createJob(() => this.#firstCellSettings, throttlePartialResults(runSimulation));

  /** Binds a tab's own settings to the URL, as "prefix.name". */
  bindSettings<S extends SettingsSchema>(schema: S, prefix: string): LinkedSettings<z.output<S>> {
    return createLinkedSettings('simulate', schema, { prefix });
  }
}

export const [getExperiment, setExperiment] = createContext<ExperimentState>();

/** A tab's job. It starts when the headline job finishes, and is cancelled if that job fails or is cancelled. */
export function createStudyJob<Inputs, Result>(
  inputs: () => Inputs | undefined,
  runStudy: (inputs: Inputs, context: JobContext<Result>) => Promise<Result>,
): Job<Inputs, Result> {
  const { headline } = getExperiment();
  let resume: (() => void) | undefined;
  const studyJob = createJob<Inputs, Result>(inputs, async (currentInputs, context) => {
    if (headline.status === 'running') await new Promise<void>((resolve) => (resume = resolve));
    context.signal?.throwIfAborted();
    return throttlePartialResults(runStudy)(currentInputs, context);
  });

  $effect(() => {
    const { status } = headline;
    untrack(() => {
      if (status === 'running') {
        if (!resume && studyJob.status !== 'done') studyJob.restart();
        return;
      }
      if (resume && status !== 'done') studyJob.cancel();
      resume?.();
      resume = undefined;
    });
  });
  return studyJob;
}

/** A finished run, kept for comparison with later runs until the page is reloaded. */
class PinnedRun {
  run = $state.raw<{ settings: SimulationSettings; cell: CellSummary }>();

  /** The pinned run's settings that differ from `settings`, such as "Days 63". */
  listDifferences(settings: SimulationSettings): string[] {
    const pinnedValues: Record<string, unknown> = this.run?.settings ?? settings;
    return listFields(simulationSettings)
      .filter(({ key }) => String(pinnedValues[key]) !== String(settings[key as keyof SimulationSettings]))
      .map(({ key, title }) => `${title} ${pinnedValues[key] ?? 'automatic'}`);
  }
}

export const pinned = new PinnedRun();
