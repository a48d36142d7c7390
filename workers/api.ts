import { releaseProxy, transfer, type Remote } from 'comlink';
import { isPanel, type Panel } from '../src/engine/panel/panel.ts';
import {
  TASK_MODULES,
  type PanelReference,
  type TaskModuleName,
  type WorkerApi,
} from '../src/runtime/tasks.ts';

type TaskModule = Record<string, (...args: unknown[]) => unknown>;

const panels = new Map<number, Panel>();

export const api: WorkerApi = {
  async prepare(moduleName) {
    const [{ warmUp }] = await Promise.all([import('../src/linalg/warm-up.ts'), TASK_MODULES[moduleName]()]);
    warmUp();
  },

  async run(name, ...args) {
    try {
      const [moduleName, task] = name.split('.');
      const tasks = (await TASK_MODULES[moduleName as TaskModuleName]()) as TaskModule;
      const value = await tasks[task](...args.map(resolveArgument));
      return transfer({ value }, [...new Set(listNewPanelBuffers(value))]);
    } catch (error) {
      const { describeError } = await import('../src/presentation/errors.ts');
      return { finding: describeError(error) };
    } finally {
      for (const arg of args) if (typeof arg === 'function') (arg as Remote<() => void>)[releaseProxy]();
    }
  },

  allocatePanel(id, metadata) {
    const values = new Float64Array(metadata.assets.length * metadata.dates.length);
    panels.set(id, { ...metadata, values });
  },

  fillPanel(id, offset, values) {
    panels.get(id)?.values.set(values, offset);
    return transfer(values.buffer, [values.buffer]);
  },

  releasePanel(id) {
    panels.delete(id);
  },
};

function resolveArgument(arg: unknown): unknown {
  return typeof arg === 'object' && arg && 'cachedPanelId' in arg
    ? panels.get((arg as PanelReference).cachedPanelId)
    : arg;
}

/** Panels that a task created are transferred to the caller rather than copied. */
function listNewPanelBuffers(value: unknown, depth = 2): ArrayBuffer[] {
  if (isPanel(value)) {
    const isCached = [...panels.values()].some(({ values }) => values.buffer === value.values.buffer);
    return isCached ? [] : [value.values.buffer as ArrayBuffer];
  }
  if (depth === 0 || value?.constructor !== Object) return [];
  return Object.values(value).flatMap((part) => listNewPanelBuffers(part, depth - 1));
}
