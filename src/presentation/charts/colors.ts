/** The semantic colours of tokens.css. */
export const COLORS = {
  outOfSubspace: 'var(--out-of-subspace)',
  rotation: 'var(--rotation)',
  measured: 'var(--measured)',
  published: 'var(--published)',
  floor: 'var(--floor)',
  corrected: 'var(--corrected)',
  estimate: 'var(--estimate)',
  warning: 'var(--warning)',
  error: 'var(--error)',
  good: 'var(--good)',
  accent: 'var(--accent)',
  ink: 'var(--ink)',
  muted: 'var(--muted)',
};

const FACTOR_COLOR_COUNT = 10;

/** `factorIndex` is zero-based. */
export function getFactorColor(factorIndex: number): string {
  return `var(--factor-${(factorIndex % FACTOR_COLOR_COUNT) + 1})`;
}

/** `model` is a risk model's name or "benchmark". */
export function getModelColor(model: string): string {
  return `var(--model-${model})`;
}

/** Mixes `color` with the text colour, so that small text keeps enough contrast. */
export function getTextColor(color: string): string {
  return `color-mix(in srgb, ${color} 72%, var(--ink))`;
}
