// The state and the jobs that chapters are written with.

import { createContext } from 'svelte';
import type * as z from 'zod';
import { throttlePartialResults } from '../../runtime/scheduler.ts';
import { runSimulation, type Simulation } from '../../runtime/simulation/simulate.ts';
import type { TaskArguments, TaskName, TaskResult } from '../../runtime/tasks.ts';
import type { SettingsSchema } from '../../settings/schema.ts';
import type { SimulationInput } from '../../settings/simulation.ts';
import { display } from '../state/display.svelte.ts';
import { createJob, type Job } from '../state/job.svelte.ts';
import { createLinkedSettings, type LinkedSettings } from '../state/settings.svelte.ts';
import { createLinkedChoice } from '../state/url-state.svelte.ts';

export const OPTION_LETTERS = ['a', 'b', 'c'] as const;
/** "shown" is the answer revealed without a guess. */
const ANSWERS = ['none', ...OPTION_LETTERS, 'shown'] as const;

export interface QuestionSpec {
  prompt: string;
  options: readonly [string, string, string];
  correct: (typeof OPTION_LETTERS)[number];
  /** One sentence, shown after the reveal. */
  rationale: string;
}

/** The context of the open chapter and its scenes. Construct it during component initialisation. */
export class Lesson {
  readonly seed: number;
  readonly answer: { value: (typeof ANSWERS)[number] };
  readonly revealed: boolean;
  readonly #chapterId: string;

  constructor(chapterId: string, getSeed: () => number) {
    this.#chapterId = chapterId;
    this.seed = $derived(getSeed());
    this.answer = createLinkedChoice(`${chapterId}.answer`, () => ANSWERS);
    // An embedded figure is shown without its question.
    this.revealed = $derived(this.answer.value !== 'none' || !!display.embedded);
  }

  /** Binds settings to the URL. A scene that mounts after its chapter needs its own `prefix`. */
  bindSettings<S extends SettingsSchema>(schema: S, prefix = this.#chapterId): LinkedSettings<z.output<S>> {
    return createLinkedSettings('learn', schema, { prefix });
  }
}

export const [getLesson, setLesson] = createContext<Lesson>();

/** Creates a job that runs one worker task, again whenever its arguments change. */
export function createTaskJob<Name extends TaskName>(
  name: Name,
  getArguments: () => [...TaskArguments<Name>],
): Job<TaskArguments<Name>, TaskResult<Name>> {
  return createJob(getArguments as () => TaskArguments<Name>, (args, { pool, signal }) =>
    pool.run(name, args, signal),
  );
}

/** Creates a Monte Carlo job with throttled partial results. It is idle while `getInput` returns undefined. */
export function createSimulationJob(
  getInput: () => SimulationInput | undefined,
): Job<SimulationInput, Simulation> {
  return createJob(getInput, throttlePartialResults(runSimulation));
}
