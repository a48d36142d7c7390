import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const css = readFileSync('src/presentation/charts/tokens.css', 'utf8');
const tokens = [...css.matchAll(/--([\w-]+): light-dark\((#\w{6}), (#\w{6})\)/g)];
const SURFACES = ['paper', 'surface', 'raised'];
const TEXT = ['ink', 'muted', 'accent', 'good', 'warning', 'error'];
const DECORATION = ['rule', 'grid'];

/** Machado, Oliveira and Fernandes's matrices for full dichromacy, on linear RGB. */
const VISION_MATRICES = {
  normal: [1, 0, 0, 0, 1, 0, 0, 0, 1],
  protanopia: [0.152, 1.053, -0.205, 0.115, 0.786, 0.099, -0.004, -0.048, 1.052],
  deuteranopia: [0.367, 0.861, -0.228, 0.28, 0.673, 0.047, -0.012, 0.043, 0.969],
  tritanopia: [1.256, -0.077, -0.179, -0.078, 0.931, 0.148, 0.005, 0.691, 0.304],
};
const TO_CONES = [0.4122, 0.5363, 0.0514, 0.2119, 0.6807, 0.1074, 0.0883, 0.2817, 0.63];
const TO_OKLAB = [0.2105, 0.7936, -0.0041, 1.978, -2.4286, 0.4506, 0.0259, 0.7828, -0.8087];
/** In OKLab, where 0.02 is a just-noticeable difference. */
const MIN_DISTANCE = 0.07;
const PALETTES = [
  ['ink', 'out-of-subspace', 'rotation', 'published', 'floor', 'corrected', 'estimate'],
  ['factor-1', 'factor-2', 'factor-3'],
  ['ink', 'floor', ...tokens.map((token) => token[1]).filter((name) => name.startsWith('model-'))],
];
const THEMES = [
  ['light', 2],
  ['dark', 3],
];

function parseLinearRgb(hex) {
  return [1, 3, 5]
    .map((offset) => parseInt(hex.slice(offset, offset + 2), 16) / 255)
    .map((channel) => (channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4));
}

function computeLuminance(hex) {
  const [r, g, b] = parseLinearRgb(hex);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

function simulateVision(hex, vision) {
  const multiplyMatrixVector = (m, v) =>
    [0, 3, 6].map((i) => m[i] * v[0] + m[i + 1] * v[1] + m[i + 2] * v[2]);
  const rgb = multiplyMatrixVector(vision, parseLinearRgb(hex)).map((channel) =>
    Math.min(1, Math.max(0, channel)),
  );
  return multiplyMatrixVector(TO_OKLAB, multiplyMatrixVector(TO_CONES, rgb).map(Math.cbrt));
}

test.each(THEMES)('in the %s theme, text meets 4.5:1 and marks 3:1 on every surface', (_, groupIndex) => {
  const colors = Object.fromEntries(
    tokens.map((token) => [token[1], computeLuminance(token[groupIndex]) + 0.05]),
  );
  const names = Object.keys(colors).filter((name) => ![...SURFACES, ...DECORATION].includes(name));
  expect(names.length).toBeGreaterThan(25);
  const lowContrastNames = names.filter((name) =>
    SURFACES.some(
      (surface) =>
        Math.max(colors[name] / colors[surface], colors[surface] / colors[name]) <
        (TEXT.includes(name) ? 4.5 : 3),
    ),
  );
  expect(lowContrastNames).toEqual([]);
});

test.each(THEMES)(
  'in the %s theme, colours shown together are distinguishable with each dichromacy',
  (_, groupIndex) => {
    const colors = Object.fromEntries(tokens.map((token) => [token[1], token[groupIndex]]));
    const pairs = PALETTES.flatMap((names) => names.flatMap((a, i) => names.slice(0, i).map((b) => [a, b])));
    const indistinctPairs = Object.entries(VISION_MATRICES).flatMap(([name, vision]) =>
      pairs
        .filter((pair) => {
          const [a, b] = pair.map((color) => simulateVision(colors[color], vision));
          return Math.hypot(...a.map((part, i) => part - b[i])) < MIN_DISTANCE;
        })
        .map((pair) => `${pair.join(' and ')} in ${name}`),
    );
    expect(indistinctPairs).toEqual([]);
  },
);
