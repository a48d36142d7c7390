import type { SimulationSettings } from './simulation.ts';
import { getFittedCount } from './simulation-design.ts';

type Overrides = Partial<SimulationSettings>;

/** A departure from the paper's design. */
export interface Stress {
  key: string;
  title: string;
  /** Whether the theorems still hold with it. */
  isAllowed: boolean;
  isEnabled(settings: SimulationSettings): boolean;
  /** Overrides that enable the stress at its default strength. */
  getEnabledSettings(settings: SimulationSettings): Overrides;
  disabledSettings: Overrides;
}

/** The optional measures that the stress studies compare. */
export const STRESS_MEASURES = { corrected: true, crossValidated: true, rescaled: true };

export const STRESSES: Stress[] = [
  createStress('unequal', 'Unequal specific volatilities', true, { specificSpread: 0.4 }),
  createStress('autocorrelated', 'Autocorrelated factor returns', true, { autocorrelation: 0.6 }),
  createStress('garch', 'GARCH factor returns', true, { garchAlpha: 0.12, garchBeta: 0.85 }),
  {
    key: 'wrong-k',
    title: 'A wrong k',
    isAllowed: false,
    isEnabled: (settings) => getFittedCount(settings) !== settings.factors,
    getEnabledSettings: ({ factors }) => ({ fittedFactors: factors + 2 }),
    disabledSettings: { fittedFactors: undefined },
  },
  createStress('sectors', 'Sector-correlated residuals', false, { sectorCorrelation: 0.2 }),
  createSpikeStress('specific', 'A spike in specific volatility'),
  createSpikeStress('shared', 'A spike shared with the factors'),
];

/** Titles of the enabled stresses that the theorems exclude. Theorem 1 applies only if there are none. */
export function listViolatedAssumptions(settings: SimulationSettings): string[] {
  return STRESSES.filter((stress) => !stress.isAllowed && stress.isEnabled(settings)).map(
    ({ title }) => title,
  );
}

export function disableStresses(settings: SimulationSettings): SimulationSettings {
  return Object.assign({ ...settings }, ...STRESSES.map(({ disabledSettings }) => disabledSettings));
}

/** A stress whose strength is the first setting of `enabled`, and which is disabled at 0. */
function createStress(key: string, title: string, isAllowed: boolean, enabled: Overrides): Stress {
  const [strengthKey] = Object.keys(enabled) as (keyof Overrides)[];
  const isEnabled = (settings: SimulationSettings): boolean => settings[strengthKey] !== 0;
  const disabledSettings = { [strengthKey]: 0 };
  return { key, title, isAllowed, isEnabled, getEnabledSettings: () => enabled, disabledSettings };
}

function createSpikeStress(spike: 'specific' | 'shared', title: string): Stress {
  const stress = createStress(`${spike}-spike`, title, false, { spike });
  return {
    ...stress,
    isEnabled: (settings) => settings.spike === spike,
    disabledSettings: { spike: 'none' },
  };
}
