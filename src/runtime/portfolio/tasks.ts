export {
  analyzeRisk,
  listUsableSecurities,
  valueKnownHoldings,
} from '../../engine/portfolio/analyze-risk.ts';
export { forecastPeriod, scoreWalkForward } from '../../engine/portfolio/walk-forward.ts';
export { planTrades } from '../../engine/portfolio/plan-trades.ts';
