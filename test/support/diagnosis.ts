import { range } from 'd3-array';
import { expect } from 'vitest';
import { diagnoseWindow } from '../../src/engine/diagnosis/diagnose-window.ts';
import { EngineError } from '../../src/engine/errors.ts';
import { formatDayNumber } from '../../src/engine/panel/calendar.ts';
import { drawAssets, startPath } from '../../src/engine/simulation/draws.ts';
import { createPopulation } from '../../src/engine/simulation/population.ts';
import { createMatrix } from '../../src/linalg/matrix.ts';
import { withScratch } from '../../src/linalg/memory.ts';
import { describeDiagnosis } from '../../src/presentation/diagnosis/findings.ts';
import { convertEngineError, describeError } from '../../src/presentation/errors.ts';
import * as tasks from '../../src/runtime/diagnosis/tasks.ts';
import { windowSettings } from '../../src/settings/diagnosis.ts';
import { simulationSettings } from '../../src/settings/simulation.ts';

/** A panel of returns from assets × dates, named S0, S1, … */
export function createReturnPanel({ rows, columns, data }, daysApart = 1) {
  return {
    kind: 'returns',
    assets: range(rows).map((i) => `S${i}`),
    dates: range(columns).map((t) => formatDayNumber(18_262 + daysApart * t)),
    values: data,
  };
}

/** One path of the Monte Carlo, as daily returns of seven-day weeks. */
export function drawModelReturns(assets, dates, { path = 0, ...input } = {}) {
  const settings = simulationSettings.parse({ ...input, assets: [assets], dates: [dates] });
  const returns = createMatrix(assets, dates);
  withScratch(() =>
    drawAssets(
      startPath(createPopulation(settings), path, dates),
      0,
      createMatrix(assets, settings.factors),
      returns,
    ),
  );
  return { ...returns, data: returns.data.map((value) => value / Math.sqrt(365)) };
}

/** Three factors that stand well clear of the noise and of each other. */
export const STRONG_FACTORS = { factorVolatilities: [0.4, 0.25, 0.15], factorTails: 'normal' };

export const diagnosePanel = (panel, input = {}, riskFree = undefined) =>
  describeDiagnosis(
    diagnoseWindow({ panel, riskFree }, windowSettings.parse({ window: panel.dates.length, ...input })),
    panel.assets,
  );

export const listFlagCodes = ({ factors }) => factors.map(({ flags }) => flags.map(({ code }) => code));

export function captureFinding(compute) {
  try {
    compute();
  } catch (error) {
    if (error instanceof EngineError) return describeError(error);
    throw error;
  }
}

/** Every field that the reference prints: the eigenvalues and floors to a relative 1e-8, the estimates to 1e-6. */
export function expectReference(diagnosis, { factors, ...counts }) {
  expect(diagnosis).toMatchObject(counts);
  expect(diagnosis.factors).toHaveLength(factors.length);
  factors.forEach(({ estimatedError, interval, ...floors }, j) => {
    const actual = diagnosis.factors[j];
    for (const [name, value] of Object.entries(floors))
      expect(Math.abs(actual[name] / value - 1), `${name} ${j + 1}`).toBeLessThan(1e-8);
    expect(Math.abs(actual.estimatedError - estimatedError)).toBeLessThan(1e-6);
    // The reference does not widen the interval of a direction past Onatski's count.
    const highDeg = j >= diagnosis.factorCounts.onatski ? 90 : interval.highDeg;
    expect(Math.abs(actual.interval.lowDeg - interval.lowDeg)).toBeLessThan(1e-6);
    expect(Math.abs(actual.interval.highDeg - highDeg)).toBeLessThan(1e-6);
  });
}

async function runTask(name, args) {
  try {
    return tasks[name.split('.')[1]](...args);
  } catch (error) {
    throw convertEngineError(error);
  }
}

/** Stands in for the workers, and runs each diagnosis task on this thread. */
export const inlineContext = {
  pool: {
    size: 1,
    prepare: async () => {},
    run: runTask,
    map: (name, argumentLists) => Promise.all(argumentLists.map((args) => runTask(name, args))),
  },
};
