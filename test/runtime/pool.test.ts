import { expose } from 'comlink';
import { afterEach, expect, test, vi } from 'vitest';
import { Pool } from '../../src/runtime/pool.ts';
import { runSimulation } from '../../src/runtime/simulation/simulate.ts';
import { spawnWorker } from '../../workers/spawn-node.ts';
import { WORKER_URL } from '../support/pool.ts';
import { resolveSimulationSettings } from '../support/simulation.ts';

let pool;
let spawned;

function startPool(size, script = WORKER_URL) {
  spawned = [];
  pool = new Pool(() => {
    const worker = { ...spawnWorker(script), dead: false };
    worker.onDeath(() => (worker.dead = true));
    spawned.push(worker);
    return worker;
  }, size);
}

afterEach(() => pool.close());

const LONG = { assets: [3000], paths: 100_000 };
const countQuickRunPaths = async () => (await runSimulation({ paths: 10 }, { pool })).cells[0].paths;

test('a hundred cancelled runs each reject, report nothing more, and leak no worker', async () => {
  startPool(2);
  const onLateProgress = vi.fn();
  for (let run = 0; run < 100; run++) {
    const controller = new AbortController();
    const onProgress = () => (controller.signal.aborted ? onLateProgress() : controller.abort());
    await expect(
      runSimulation({ paths: 400 }, { pool, signal: controller.signal, onProgress }),
    ).rejects.toHaveProperty('name', 'AbortError');
  }
  expect(await countQuickRunPaths()).toBe(10);
  expect(onLateProgress).not.toHaveBeenCalled();
  await vi.waitFor(() => expect(spawned.filter(({ dead }) => !dead).length).toBeLessThanOrEqual(2));
});

test.each([
  ['resolved', { value: 1 }],
  ['rejected', { finding: { code: 'ambiguous-date-order', message: 'Ambiguous.' } }],
  ['been cancelled', undefined],
])('a callback is ignored once its task has %s', async (_, outcome) => {
  const { port1, port2 } = new MessageChannel();
  const started = Promise.withResolvers();
  const run = async (_name, callback) => {
    await callback('early');
    started.resolve({ callback });
    return outcome ?? new Promise(() => {});
  };
  expose({ run }, port2);
  pool = new Pool(() => ({ endpoint: port1, onDeath() {}, terminate: () => port1.close() }), 1);

  const onProgress = vi.fn();
  const controller = new AbortController();
  const settled = Promise.allSettled([pool.run('data.readProxiedFiles', [onProgress], controller.signal)]);
  const { callback } = await started.promise;
  if (!outcome) controller.abort();
  await settled;
  await callback('late');
  expect(onProgress.mock.calls).toEqual([['early']]);
});

test('a worker receives every field of a panel', async () => {
  const { port1, port2 } = new MessageChannel();
  const allocatePanel = vi.fn();
  expose(
    { allocatePanel, fillPanel: (_id, _offset, { buffer }) => buffer, run: () => ({ value: 1 }) },
    port2,
  );
  pool = new Pool(() => ({ endpoint: port1, onDeath() {}, terminate: () => port1.close() }), 1);
  const metadata = { kind: 'prices', dates: ['2024-01-02'], assets: ['A'], maxMissing: 0.05 };
  await pool.run('data.buildPanelCsvBlob', [{ ...metadata, values: Float64Array.of(5) }]);
  expect(allocatePanel.mock.calls).toEqual([[0, metadata]]);
});

test('a signal that is already aborted runs nothing', async () => {
  startPool(1);
  await expect(
    pool.run('simulation.simulatePaths', [resolveSimulationSettings({}), 0, 1], AbortSignal.abort()),
  ).rejects.toHaveProperty('name', 'AbortError');
  expect(spawned).toEqual([]);
});

test('a cancelled task that exceeds the timeout has its worker terminated and replaced', async () => {
  startPool(1);
  await pool.prepare('simulation');
  const controller = new AbortController();
  const longTask = pool.run(
    'simulation.simulatePaths',
    [resolveSimulationSettings(LONG), 0, 100_000],
    controller.signal,
  );
  controller.abort();
  await expect(longTask).rejects.toHaveProperty('name', 'AbortError');
  expect(await countQuickRunPaths()).toBe(10);
  expect(spawned).toHaveLength(2);
});

test('a worker that dies rejects its task with worker-died, and is replaced', async () => {
  startPool(2);
  const run = runSimulation(LONG, { pool, onProgress: () => spawned[0].terminate() });
  await expect(run).rejects.toMatchObject({
    finding: { code: 'worker-died', remedy: expect.stringContaining('run it again') },
  });
  expect(await countQuickRunPaths()).toBe(10);
});

test('a worker that cannot start rejects its task with worker-died', async () => {
  startPool(2, new URL('no-such-worker.js', WORKER_URL));
  await expect(countQuickRunPaths()).rejects.toMatchObject({ finding: { code: 'worker-died' } });
});

test('a Refusal crosses the worker boundary with its fields', async () => {
  startPool(1);
  await expect(
    pool.run('simulation.sweepDial', [resolveSimulationSettings({ factors: 1 }), 1]),
  ).rejects.toMatchObject({
    name: 'Refusal',
    finding: { code: 'no-plane-to-turn', remedy: 'Use two or more factors.' },
  });
});

test('running out of wasm memory rejects with out-of-memory, and the worker stays usable', async () => {
  startPool(1);
  const oversizedSettings = { ...resolveSimulationSettings({}), assets: [40_000], dates: [40_000] };
  await expect(pool.run('simulation.simulatePaths', [oversizedSettings, 0, 1])).rejects.toMatchObject({
    finding: { code: 'out-of-memory' },
  });
  expect(await countQuickRunPaths()).toBe(10);
  expect(spawned).toHaveLength(1);
});

test('a closed pool starts no more workers', async () => {
  startPool(1);
  pool.close();
  await expect(countQuickRunPaths()).rejects.toThrow('closed');
  expect(spawned).toEqual([]);
});
