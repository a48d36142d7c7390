import { Refusal } from '../../common/finding.ts';
import { sweepRotationAngle, type Dial } from '../../engine/simulation/dial.ts';
import type { SimulationSettings } from '../../settings/simulation.ts';

export { simulatePaths } from '../../engine/simulation/paths.ts';

/** Validates `plane`, two 1-based factor numbers, and runs the sweep of Theorem 3. */
export function sweepDial(settings: SimulationSettings, pathNumber: number, plane?: number[]): Dial {
  const k = settings.factors;
  const code = 'no-plane-to-turn';
  if (k < 2) {
    const message = `With k = ${k} there is no plane to rotate in.`;
    throw new Refusal({ code, message, remedy: 'Use two or more factors.' });
  }
  if (plane && (plane[0] === plane[1] || plane.some((factor) => factor < 1 || factor > k))) {
    const message = `"plane" must be two different factors from 1 to ${k}, not ${plane}.`;
    throw new Refusal({ code, message });
  }
  return sweepRotationAngle(settings, pathNumber, plane);
}
