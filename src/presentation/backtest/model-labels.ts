import { mapValues } from 'es-toolkit';
import type { ModelName } from '../../settings/backtest.ts';

export const MODELS: Record<ModelName, { label: string; description: string }> = {
  'floor-anchored': {
    label: 'Floor-anchored',
    description: "Each short-window direction is pulled toward the anchor's by its floor: the review's rule.",
  },
  pca: { label: 'Plain PCA', description: "The short window's directions, as they are." },
  anchored: { label: 'Fully anchored', description: "Each direction is projected onto the anchor's." },
  'pca-long': {
    label: 'Long PCA',
    description: 'Plain PCA on both windows joined: is anchoring more than extra data?',
  },
  'ledoit-wolf': {
    label: 'Ledoit–Wolf',
    description: 'The sample covariance of both windows, shrunk toward a scaled identity.',
  },
  'james-stein': {
    label: 'James–Stein',
    description: 'Weighted components of the short window, with exposures shrunk toward a constant.',
  },
  'james-stein-long': {
    label: 'Long James–Stein',
    description: 'James–Stein on both windows, with more factors and recent dates weighted up (ours).',
  },
  'equal-weight': { label: 'Equal weight', description: 'The same weight in every security; no forecast.' },
};

export const MODEL_LABELS = mapValues(MODELS, ({ label }) => label);
