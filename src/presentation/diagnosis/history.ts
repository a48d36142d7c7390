// How much history a panel would need to bring one factor's whole error under an angle.

import { formatCount, formatDegrees, formatPercent } from '../../common/format.ts';
import { MIN_POOL_RATIO } from '../../engine/diagnosis/resampling.ts';
import type { Calibration, WindowDiagnosis, PanelHistory } from '../../engine/diagnosis/result.ts';
import type { FigureSpec } from '../charts/frame/spec.ts';
import { buildHistoryChart } from '../simulation/history.ts';
import { describeRepair } from './summary-text.ts';

export function formatHistoryHeadline({ direction, angle, dates, points }: PanelHistory): string {
  if (dates !== null)
    return `Factor ${direction} would need about ${formatCount(dates)} dates to get under ${angle}°`;
  const longest = points[points.length - 1];
  return `Even with ${formatCount(longest.dates)} dates, factor ${direction} misses by ${formatDegrees(longest.angleDeg.mean, 0)}, above the target of ${angle}°`;
}

export function describeHistorySource({ source }: PanelHistory, diagnosis: WindowDiagnosis): string {
  const { calibration, repair, standardized } = diagnosis;
  const qualifier = standardized ? 'standardised ' : '';
  if (source === 'resampling' || !calibration)
    return `The answer comes from resampling your own ${qualifier}returns, so the whole miss shows, rotation included. It takes the pool’s directions as true and unchanging, and tries no window longer than 1/${MIN_POOL_RATIO} of the pool.`;
  return (
    `Resampling is off or the history is too short for it to answer, so this comes from a simulation, in which the whole miss shows, rotation included. It mimics your ${qualifier}window${repair ? ` ${describeRepair(repair)}` : ''}: ${describeCalibration(calibration)}. ` +
    'It takes the fitted factors as real, uncorrelated and unchanging, so real returns are likely to need more.'
  );
}

export function buildHistoryFigure(history: PanelHistory): FigureSpec {
  const { direction, paths, se, source } = history;
  const error = se ? `; the answer’s standard error is ${Math.ceil(se)} dates` : '';
  return {
    id: 'history',
    title: `Factor ${direction}’s mean miss, by the length of the history`,
    caption: `${formatCount(paths)} ${source === 'resampling' ? 'resampled windows' : 'simulated panels'} at each length${error}.`,
    panels: [buildHistoryChart(history, 'Dates')],
  };
}

function describeCalibration({
  assets,
  factorVolatilities,
  specificVolatility,
  sectors,
}: Calibration): string {
  const volatilities = factorVolatilities.map((volatility) => formatPercent(volatility)).join(', ');
  const blocks = sectors ? ', correlated in blocks so that the noise is as wide as yours' : '';
  return `${formatCount(assets[0])} securities, factor volatilities of ${volatilities}, and specific volatilities around ${formatPercent(specificVolatility, 0)}${blocks}`;
}
