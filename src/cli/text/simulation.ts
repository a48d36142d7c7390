import type { Dial } from '../../engine/simulation/dial.ts';
import type { HistoryNeeded } from '../../engine/simulation/studies.ts';
import {
  buildCellTable,
  buildDialTable,
  buildHistoryTable,
  describeDialInvariants,
  describeHistoryNeeded,
  describePathMeasures,
  describeSampling,
} from '../../presentation/simulation/summaries.ts';
import type { Simulation } from '../../runtime/simulation/simulate.ts';
import { describeFinding, joinParagraphs, renderTable } from '../terminal.ts';

export function renderSimulation(result: Omit<Simulation, 'samples'>): string {
  const { settings, cells, findings, elapsedMs } = result;
  return joinParagraphs([
    ...findings.map(describeFinding),
    ...cells.map((cell) => `${renderTable(buildCellTable(cell, settings))}\n${describePathMeasures(cell)}`),
    describeSampling(settings, elapsedMs),
  ]);
}

export function renderHistoryNeeded(result: HistoryNeeded): string {
  const summary = describeHistoryNeeded(result, true, 'dates');
  return joinParagraphs([summary, renderTable(buildHistoryTable(result))]);
}

export function renderDial(dial: Dial): string {
  return joinParagraphs([describeDialInvariants(dial), renderTable(buildDialTable(dial))]);
}
