import type { Panel } from '../panel/panel.ts';
import type { Repair } from '../panel/repairs.ts';
import type { HoldingIncident } from './execution/mark-to-market.ts';
import type { HoldingEvent } from './result.ts';

/** The incidents worth listing: settlements, suspected splits and moves by `listedFactor` or more. */
export function listHoldingEvents(
  incidents: HoldingIncident[],
  getEquity: (dateIndex: number) => number,
  { assets, dates }: Panel,
  repairs: Repair[],
  listedFactor: number,
): HoldingEvent[] {
  const suspected = new Set(
    repairs
      .filter(({ kind, applied }) => kind === 'split' && !applied)
      .map(({ date, security }) => date + security),
  );
  return incidents.flatMap((incident) => {
    const { row, asset, shares, before, after } = incident;
    const [date, security] = [dates[row], assets[asset]];
    const kind = classifyIncident(incident, suspected.has(date + security), listedFactor);
    const effect = (shares * (after - before)) / (getEquity(row) || shares * before);
    return kind ? [{ ...incident, kind, date, security, effect }] : [];
  });
}

function classifyIncident(
  { kind, before, after }: HoldingIncident,
  suspected: boolean,
  listedFactor: number,
): HoldingEvent['kind'] | undefined {
  if (kind !== 'move') return kind;
  if (suspected) return 'suspected-split';
  return listedFactor * after <= before ? 'fall' : after >= listedFactor * before ? 'rise' : undefined;
}
