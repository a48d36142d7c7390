import * as ambiguousEvents from '../../engine/backtest/ambiguous-events.ts';
import * as audit from '../../engine/backtest/audit.ts';
import * as execution from '../../engine/backtest/execution/execute.ts';
import * as leftOut from '../../engine/backtest/left-out.ts';
import { fitTargets } from '../../engine/backtest/optimize.ts';
import { withOverrides, type OverrideOptions } from '../../engine/backtest/overrides.ts';
import * as pinned from '../../engine/backtest/pinned.ts';
import * as suggestions from '../../engine/backtest/suggest-settings.ts';
import * as turnover from '../../engine/backtest/turnover.ts';
import type { Panel } from '../../engine/panel/panel.ts';
import * as csv from '../../io/export/backtest-csv.ts';

export { scoreRuns } from '../../engine/backtest/scoring/score.ts';
export { formatWeightLines } from '../../io/export/backtest-csv.ts';

const TASK_MS = 300;

export const auditChunk = applyOverrides(audit.auditChunk);
export const executeChunk = applyOverrides(execution.executeChunk);
export const findFeasibleSettings = applyOverrides(suggestions.findFeasibleSettings);
export const findOftenLeftOut = applyOverrides(leftOut.findOftenLeftOut);
export const findPinnedHoldings = applyOverrides(pinned.findPinnedHoldings);
export const formatTradeLines = applyOverrides(csv.formatTradeLines);
export const predictLargeHoldings = applyOverrides(ambiguousEvents.predictLargeHoldings);
export const fitTargetsUntilDeadline = applyOverrides(applyDeadline(fitTargets));
export const collectEstimatesUntilDeadline = applyOverrides(applyDeadline(turnover.collectEstimates));
export const optimizeInSequenceUntilDeadline = applyOverrides(applyDeadline(turnover.optimizeInSequence));

/** Makes `task` handle as many of its first rebalances as TASK_MS allows: one takes from microseconds to seconds. */
function applyDeadline<Options, Work, Result>(
  task: (panel: Panel, options: Options, work: Work, shouldStop: () => boolean) => Result,
): (panel: Panel, options: Options, work: Work) => Result {
  return (panel, options, work) => {
    // The clock starts after the first rebalance, which also pays for the buffers that the rest share.
    let deadline: number | undefined;
    return task(panel, options, work, () => performance.now() > (deadline ??= performance.now() + TASK_MS));
  };
}

/** Makes `task` see the panel as `options.overrides` reads it. */
function applyOverrides<Options, Rest extends unknown[], Result>(
  task: (panel: Panel, options: Options, ...rest: Rest) => Result,
): (panel: Panel, options: Options & OverrideOptions, ...rest: Rest) => Result {
  return (panel, options, ...rest) =>
    withOverrides(panel, options.overrides, (view) => task(view, options, ...rest));
}
