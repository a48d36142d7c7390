import { computeErrorFloors } from '../pca/floor.ts';
import { getReturns } from '../windows/return-window.ts';
import { createCovarianceFromDirections } from './factor-covariance.ts';
import { getComponents, type ModelWindows, type RiskModelFit, type RiskModelOptions } from './risk-model.ts';

export function fitPca(windows: ModelWindows, options: RiskModelOptions): RiskModelFit {
  const components = getComponents(windows, 'short', options);
  const { directions } = components;
  return {
    ...createCovarianceFromDirections(getReturns(windows.short), directions, options.varianceFloor),
    floors: computeErrorFloors(components, directions.rows),
  };
}

export function fitLongPca(windows: ModelWindows, options: RiskModelOptions): RiskModelFit {
  const { directions } = getComponents(windows, 'long', options);
  return createCovarianceFromDirections(getReturns(windows.long), directions, options.varianceFloor);
}
