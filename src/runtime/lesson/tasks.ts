export { analyzeOutlier, analyzeQuarter, simulateTwoAssets } from '../../engine/lesson/paths.ts';
export { compareCentring, rotateFactors, traceJacobi } from '../../engine/lesson/small-panel.ts';
