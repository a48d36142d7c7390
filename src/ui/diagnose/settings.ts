import type { Diagnosis } from '../../engine/diagnosis/result.ts';
import type { DiagnosisSettings, FitSettings, WindowSettings } from '../../settings/diagnosis.ts';
import type { LinkedSettings } from '../state/settings.svelte.ts';

export type DiagnosePageSettings = LinkedSettings<DiagnosisSettings>;

/** Omits the resampling settings, so that changing them does not rerun a dependent job. */
export function pickWindowSettings({ settings }: Diagnosis): WindowSettings {
  return { window: settings.window, end: settings.end, ...pickFitSettings(settings) };
}

export function pickFitSettings(settings: FitSettings): FitSettings {
  const { factors, demean, standardize, excess, screens, top, commonOnly, solver } = settings;
  return { factors, demean, standardize, excess, screens, top, commonOnly, solver };
}
