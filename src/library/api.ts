// The exported functions, each with the checks of its parameters.

import * as samples from '../engine/simulation/samples.ts';
import * as backtestJson from '../io/export/backtest-json.ts';
import {
  addAsyncChecks,
  addChecks,
  checkBacktestResult as result,
  checkBacktestSettings,
  checkData as data,
  checkDate,
  checkDirection,
  checkMatrix,
  checkMeasure,
  checkOptions as options,
  checkPanelInput,
  checkPortfolioSettings,
  checkRebalance,
  checkRiskSettings,
  checkSamples,
  checkSeed,
  checkSettings as settings,
  checkSource,
} from './arguments.ts';
import * as backtests from './backtest.ts';
import * as diagnoses from './diagnose.ts';
import * as optimizers from './optimize.ts';
import * as pca from './pca.ts';
import * as panels from './read-panel.ts';
import * as risks from './risk.ts';
import * as simulations from './simulate.ts';

export const simulate = addAsyncChecks(simulations.simulate, { settings, options });
export const simulatePublished = addAsyncChecks(simulations.simulatePublished, { settings, options });
export const simulateHistory = addAsyncChecks(simulations.simulateHistory, { settings, options });
export const simulateDial = addAsyncChecks(simulations.simulateDial, { settings, options });
export const simulateSpread = addAsyncChecks(simulations.simulateSpread, { settings, options });
export const samplesOf = addChecks(samples.samplesOf, {
  samples: checkSamples,
  measure: checkMeasure,
  direction: checkDirection,
});

export const readPanel = addAsyncChecks(panels.readPanel, { input: checkPanelInput, settings, options });
export const syntheticPanel = addAsyncChecks(panels.syntheticPanel, { seed: checkSeed, options });

export const diagnose = addAsyncChecks(diagnoses.diagnose, { data, settings, options });
export const diagnoseFiles = addAsyncChecks(diagnoses.diagnoseFiles, { data, settings, options });
export const diagnoseRolling = addAsyncChecks(diagnoses.diagnoseRolling, { data, settings, options });
export const diagnoseResampling = addAsyncChecks(diagnoses.diagnoseResampling, { data, settings, options });
export const diagnoseComponents = addAsyncChecks(diagnoses.diagnoseComponents, { data, settings, options });
export const diagnosePortfolio = addAsyncChecks(diagnoses.diagnosePortfolio, {
  data,
  settings: checkPortfolioSettings,
  options,
});
export const dualPca = addChecks(pca.dualPca, { returns: checkMatrix, settings });

export const readHoldings = addAsyncChecks(risks.readHoldings, {
  data,
  file: checkSource,
  settings,
  options,
});
export const risk = addAsyncChecks(risks.risk, { data, settings: checkRiskSettings, options });
export const riskFiles = addAsyncChecks(risks.riskFiles, { data, settings: checkRiskSettings, options });
export const riskWalkForward = addAsyncChecks(risks.riskWalkForward, {
  data,
  settings: checkPortfolioSettings,
  options,
});

export const backtest = addAsyncChecks(backtests.backtest, {
  data,
  settings: checkBacktestSettings,
  options,
});
export const backtestAudit = addAsyncChecks(backtests.backtestAudit, {
  data,
  result,
  date: checkDate,
  options,
});
export const backtestFiles = addAsyncChecks(backtests.backtestFiles, { data, result, options });
export const weightsByName = addChecks(backtestJson.weightsByName, { result, rebalance: checkRebalance });

export const optimize = addAsyncChecks(optimizers.optimize, { data, settings: checkRiskSettings, options });
export const optimizeFiles = addAsyncChecks(optimizers.optimizeFiles, {
  data,
  settings: checkRiskSettings,
  options,
});
