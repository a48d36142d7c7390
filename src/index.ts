export { Refusal, type Finding } from './common/finding.ts';
export * from './library/api.ts';

export type { BacktestRequest } from './library/backtest.ts';
export type { CustomRiskFit, CustomRiskModel, CustomRiskWindow } from './library/custom-model.ts';
export type { DualPca } from './library/pca.ts';
export type { Data, MarketArrays } from './library/read-panel.ts';
export type { RunOptions } from './library/run.ts';
export type { Backtest } from './engine/backtest/result.ts';
export type { BacktestInput } from './settings/backtest.ts';
export type { Diagnosis } from './engine/diagnosis/result.ts';
export type { RollingDiagnosis } from './engine/diagnosis/rolling-result.ts';
export type { DiagnosisInput, RollingInput } from './settings/diagnosis.ts';
export type { ImportInput } from './settings/import.ts';
export type { Estimate } from './engine/simulation/summary.ts';
export type { SimulationInput } from './settings/simulation.ts';
export type { LoadedMarket, MarketFiles, Source } from './io/loaded-market.ts';
export type { Progress } from './runtime/pool.ts';
export type { Simulation } from './runtime/simulation/simulate.ts';
