import type { Finding } from '../common/finding.ts';
import type { Panel } from '../engine/panel/panel.ts';

/**
 * Everything a worker can run: each export of a task module, named "module.function".
 * Modules load on first use, which keeps the file readers out of the first screen.
 */
export const TASK_MODULES = {
  simulation: () => import('./simulation/tasks.ts'),
  data: () => import('./data/tasks.ts'),
  diagnosis: () => import('./diagnosis/tasks.ts'),
  backtest: () => import('./backtest/tasks.ts'),
  portfolio: () => import('./portfolio/tasks.ts'),
  lesson: () => import('./lesson/tasks.ts'),
};

export type TaskModuleName = keyof typeof TASK_MODULES;

type TasksIn<A extends TaskModuleName> = Awaited<ReturnType<(typeof TASK_MODULES)[A]>>;

export type TaskName = { [A in TaskModuleName]: `${A}.${keyof TasksIn<A> & string}` }[TaskModuleName];

type Task<Name> = Name extends `${infer A extends TaskModuleName}.${infer F}`
  ? TasksIn<A>[F & keyof TasksIn<A>]
  : never;

export type TaskArguments<Name> =
  Task<Name> extends (...args: infer Arguments) => unknown ? Arguments : never;

export type TaskResult<Name> = Task<Name> extends (...args: never) => infer Result ? Awaited<Result> : never;

/** Comlink drops an error's fields, so failures are returned as data. */
export type TaskOutcome = { value: unknown } | { finding: Finding };

/** Replaces a panel in a task's arguments once the worker has a copy. */
export interface PanelReference {
  cachedPanelId: number;
}

/** What a worker exposes through Comlink. */
export interface WorkerApi {
  prepare(moduleName: TaskModuleName): Promise<void>;
  run(name: string, ...args: unknown[]): Promise<TaskOutcome>;
  allocatePanel(id: number, metadata: Omit<Panel, 'values'>): void;
  /** Transfers the buffer back. */
  fillPanel(id: number, offset: number, values: Float64Array<ArrayBuffer>): ArrayBuffer;
  releasePanel(id: number): void;
}
