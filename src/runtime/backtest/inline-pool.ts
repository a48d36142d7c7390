import { convertEngineError } from '../../presentation/errors.ts';
import { Pool } from '../pool.ts';
import type { TaskArguments, TaskName, TaskResult } from '../tasks.ts';

/** Runs a backtest's tasks on the calling thread, since no worker can receive a custom model's function. */
export class InlinePool extends Pool {
  readonly #workers: Pool;

  /** `workers` runs the tasks of other modules. */
  constructor(workers: Pool) {
    super(() => {
      throw new Error('An InlinePool starts no workers.');
    }, 1);
    this.#workers = workers;
  }

  override async prepare(): Promise<void> {
    await import('./tasks.ts');
  }

  override async run<Name extends TaskName>(
    name: Name,
    args: TaskArguments<Name>,
    signal?: AbortSignal,
  ): Promise<TaskResult<Name>> {
    const [moduleName, functionName] = name.split('.');
    if (moduleName !== 'backtest') return this.#workers.run(name, args, signal);
    const tasks: Record<string, unknown> = await import('./tasks.ts');
    // Lets timers and input run between tasks, so that `signal` can abort.
    await new Promise((resolve) => setTimeout(resolve));
    signal?.throwIfAborted();
    try {
      return (tasks[functionName] as (...values: unknown[]) => TaskResult<Name>)(...args);
    } catch (error) {
      throw convertEngineError(error);
    }
  }
}
