export { COLORS, getFactorColor, getModelColor, getTextColor } from './colors.ts';
export { DASHES } from './frame/paths.ts';
export { drawing, type Axis, type Mark, type PlotSpec, type Scales, type Shape } from './frame/spec.ts';
export { bars, boxes, errorBars, histogram } from './marks/bars.ts';
export { cells } from './marks/cells.ts';
export { area, band, line, points } from './marks/series.ts';
export { annotation, ruleX, ruleY, shade, text } from './marks/annotations.ts';
