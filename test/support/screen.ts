import { getSeries } from '../../src/engine/panel/panel.ts';
import { screenWithFindings } from '../../src/io/screen-panel.ts';
import { drawUniforms } from '../../src/linalg/random.ts';

export const screenPanel = (panel, screens = {}) =>
  screenWithFindings({ ...panel, values: panel.values.slice() }, screens);

const PLANTED_RATIOS = [2, 3, 4, 1.5, 1 / 5, 1 / 10];

/** A copy of a panel of closes with `count` unadjusted splits on random returns, and their ratios by TICKER@DATE. */
export function plantSplits(panel, count, seed) {
  const copy = { ...panel, values: panel.values.slice() };
  const ratiosByKey = new Map();
  for (let path = 0; ratiosByKey.size < count; path++) {
    const [assetDraw, dateDraw] = drawUniforms(2, { seed, stream: 1, path });
    const assetIndex = Math.floor(assetDraw * panel.assets.length);
    const dateIndex = Math.floor(dateDraw * panel.dates.length);
    const series = getSeries(copy, assetIndex);
    const key = `${panel.assets[assetIndex]}@${panel.dates[dateIndex]}`;
    if (!(series[dateIndex] / series[dateIndex - 1] > 0) || ratiosByKey.has(key)) continue;
    const ratio = PLANTED_RATIOS[ratiosByKey.size % PLANTED_RATIOS.length];
    for (let t = 0; t < dateIndex; t++) series[t] *= ratio;
    ratiosByKey.set(key, ratio);
  }
  return { panel: copy, ratiosByKey };
}
