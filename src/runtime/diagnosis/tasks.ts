import * as components from '../../engine/diagnosis/components.ts';
import * as window from '../../engine/diagnosis/diagnose-window.ts';
import * as resampling from '../../engine/diagnosis/panel-resampling.ts';
import * as portfolio from '../../engine/diagnosis/portfolio.ts';
import * as rolling from '../../engine/diagnosis/rolling.ts';
import * as fixes from '../../engine/diagnosis/suggest-settings.ts';
import type { Panel } from '../../engine/panel/panel.ts';
import type { PanelWithRiskFree } from '../../engine/windows/panel-window.ts';

export { readBenchmarkWeights, readHoldings } from '../../io/weights/read-weights.ts';

export const diagnoseWindow = createTask(window.diagnoseWindow);
export const { scaleIntervals } = window;
export const locatePool = createTask(resampling.locatePool);
export const resamplePanel = createTask(resampling.resamplePanel);
export const summarizeResampling = createTask(resampling.summarizeResampling);
export const fitComponents = createTask(components.fitComponents);
export const computePortfolioRisk = createTask(portfolio.computePortfolioRisk);
export const diagnoseChunk = createTask(rolling.diagnoseChunk);
export const findRollingFixes = createTask(fixes.findRollingFixes);

function createTask<Rest extends unknown[], Result>(
  compute: (market: PanelWithRiskFree, ...rest: Rest) => Result,
): (panel: Panel, auxiliaryData: Omit<PanelWithRiskFree, 'panel'>, ...rest: Rest) => Result {
  return (panel, auxiliaryData, ...rest) => compute({ panel, ...auxiliaryData }, ...rest);
}
