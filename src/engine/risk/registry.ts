import type { ModelName } from '../../settings/backtest.ts';
import { fitAnchored, fitFloorAnchored } from './anchored.ts';
import { fitJamesStein, fitLongJamesStein } from './james-stein.ts';
import { fitLedoitWolf } from './ledoit-wolf.ts';
import { fitLongPca, fitPca } from './pca.ts';
import type { ModelWindows, RiskModel } from './risk-model.ts';

interface RiskModelEntry {
  fit: RiskModel;
  /** The windows that it decomposes unweighted, whose Gram matrices are therefore worth reusing. */
  pcaSpans: (keyof ModelWindows)[];
}

/** Equal weight is the one portfolio that needs no risk model. */
export const RISK_MODELS: Record<Exclude<ModelName, 'equal-weight'>, RiskModelEntry> = {
  'floor-anchored': { fit: fitFloorAnchored, pcaSpans: ['short', 'anchor'] },
  pca: { fit: fitPca, pcaSpans: ['short'] },
  anchored: { fit: fitAnchored, pcaSpans: ['short', 'anchor'] },
  'pca-long': { fit: fitLongPca, pcaSpans: ['long'] },
  'ledoit-wolf': { fit: fitLedoitWolf, pcaSpans: [] },
  'james-stein': { fit: fitJamesStein, pcaSpans: [] },
  'james-stein-long': { fit: fitLongJamesStein, pcaSpans: [] },
};
