import { Refusal, type Finding } from '../common/finding.ts';
import type { Panel } from '../engine/panel/panel.ts';
import type { Quality } from '../engine/panel/quality.ts';
import { screenInPlace, type ScreenOptions } from '../engine/panel/screen.ts';
import { buildQualityFindings, buildSpacingFindings } from './quality-findings.ts';

/** For a benchmark or a rate, which may rightly stand still or accrue, and has no splits. */
export const AUXILIARY_SCREENS: ScreenOptions = { adjustSplits: false, trimPadding: false, maxMissing: 0 };

/** Applies the import screens and describes their outcome. Overwrites `raw.values`. */
export function screenWithFindings(
  raw: Panel,
  screens: ScreenOptions,
): { panel: Panel; quality: Quality; findings: Finding[] } {
  const { panel, quality } = screenInPlace(raw, screens);
  if (panel.assets.length === 0) {
    throw new Refusal({
      code: 'no-values',
      message: `No security has a usable ${raw.kind === 'prices' ? 'close: each is missing, zero or negative' : 'return'}.`,
      remedy: 'Check the value column, and whether it holds closes or returns.',
    });
  }
  return {
    panel,
    quality,
    findings: [...buildSpacingFindings(panel.dates), ...buildQualityFindings(quality, panel, screens)],
  };
}
