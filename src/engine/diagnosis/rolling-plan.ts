import { bisectLeft, range } from 'd3-array';
import { DEFAULT_WINDOWS } from '../../settings/default-windows.ts';
import type { RollingSettings } from '../../settings/diagnosis.ts';
import type { EngineFailure } from '../errors.ts';
import { detectFrequency, PERIOD_KEY_FUNCTIONS } from '../panel/calendar.ts';
import type { Panel } from '../panel/panel.ts';
import { countDatesThrough, getFirstReturnIndex } from '../windows/panel-window.ts';

/** Windows that are diagnosed together. Chunks depend on the settings alone, and so do their results. */
export interface RollingChunk {
  /** One past the last date index of each window. */
  ends: number[];
  /** The end before the first, whose directions the first window's are compared with. */
  previous?: number;
}

export interface RollingPlan {
  /** Ascending. */
  windows: number[];
  chunks: RollingChunk[];
}

const MAX_WINDOWS_PER_CHUNK = 20;
/** Long windows cost more, and a chunk should take about a fifth of a second. */
const MAX_DATES_PER_CHUNK = 5000;

export function planRolling(panel: Panel, settings: RollingSettings): RollingPlan {
  const { dates } = panel;
  const first = getFirstReturnIndex(panel);
  const last = countDatesThrough(panel, settings.to);
  const defaults = DEFAULT_WINDOWS[detectFrequency(dates)].rolling;
  const fitting = defaults.filter((window, i) => i === 0 || first + window <= last);
  const windows = [...new Set(settings.windows ?? fitting)].sort((a, b) => a - b);
  const getPeriodKey = PERIOD_KEY_FUNCTIONS[settings.step];
  const ends = range(
    Math.max(first + windows[0], bisectLeft(dates, settings.from ?? '') + 1),
    last + 1,
  ).filter((to) => to === last || getPeriodKey(dates[to - 1]) !== getPeriodKey(dates[to]));

  const maxLength = windows[windows.length - 1];
  const maxEndCount = Math.min(MAX_WINDOWS_PER_CHUNK, MAX_DATES_PER_CHUNK / maxLength);
  const chunks: RollingChunk[] = [];
  ends.forEach((to, i) => {
    const current = chunks.at(-1);
    // Over a longer span, the shared Gram matrix costs more than it saves.
    if (current && current.ends.length < maxEndCount && to - current.ends[0] <= 2 * maxLength)
      current.ends.push(to);
    else chunks.push({ ends: [to], previous: ends[i - 1] });
  });
  return { windows, chunks };
}

/** Why a plan whose shortest window has `windowLength` returns is empty. */
export function checkRollingRange(
  { dates, kind }: Panel,
  { from, to }: RollingSettings,
  windowLength: number,
): EngineFailure {
  const returnCount = Math.max(countDatesThrough({ dates }, to) - getFirstReturnIndex({ kind }), 0);
  return returnCount < windowLength
    ? { code: 'too-few-dates', windowLength, returnCount, end: to, firstDate: dates[0] }
    : { code: 'no-dates', from, to, firstDate: dates[0], lastDate: dates[dates.length - 1] };
}
