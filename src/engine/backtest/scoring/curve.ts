/** Statistics of an equity curve. `initialEquity` is its level before the first date. */

export interface Drawdown {
  /** The last high before the fall, or the first date if the fall is from the initial equity. */
  peak: string;
  trough: string;
  /** The first date back at that high; null if the run ends below it. */
  recovery: string | null;
  depth: number;
}

export interface PeriodReturn {
  /** YYYY-MM or YYYY. */
  period: string;
  return: number;
}

export function computeEquityReturns(initialEquity: number, equity: number[]): number[] {
  return equity.map((level, t) => computeReturn(t === 0 ? initialEquity : equity[t - 1], level));
}

/** The distance below the highest level so far: zero or negative. */
export function computeDrawdowns(initialEquity: number, equity: number[]): number[] {
  let peak = initialEquity;
  return equity.map((level) => computeReturn((peak = Math.max(peak, level)), level));
}

export function findWorstDrawdowns(drawdown: number[], dates: string[], count: number): Drawdown[] {
  const episodes: Drawdown[] = [];
  for (let t = 0; t < drawdown.length; t++) {
    if (drawdown[t] === 0) continue;
    const peak = dates[Math.max(t - 1, 0)];
    let trough = t;
    for (; t < drawdown.length && drawdown[t] < 0; t++) if (drawdown[t] < drawdown[trough]) trough = t;
    episodes.push({ peak, trough: dates[trough], recovery: dates.at(t) ?? null, depth: drawdown[trough] });
  }
  return episodes.sort((a, b) => a.depth - b.depth).slice(0, count);
}

export function computePeriodReturns(
  initialEquity: number,
  equity: number[],
  dates: string[],
  unit: 'month' | 'year',
): PeriodReturn[] {
  const keyLength = unit === 'month' ? 7 : 4;
  const returns: PeriodReturn[] = [];
  for (let t = 0, level = initialEquity; t < dates.length; t++) {
    const period = dates[t].slice(0, keyLength);
    if (dates.at(t + 1)?.startsWith(period)) continue;
    returns.push({ period, return: computeReturn(level, equity[t]) });
    level = equity[t];
  }
  return returns;
}

/** The yearly volatility of the last `windowLength` returns; null until there are that many. */
export function computeRollingVolatility(
  returns: number[],
  windowLength: number,
  periodsPerYear: number,
): (number | null)[] {
  let sum = 0;
  let squares = 0;
  return returns.map((value, t) => {
    const leaving = t < windowLength ? 0 : returns[t - windowLength];
    sum += value - leaving;
    squares += value * value - leaving * leaving;
    if (t < windowLength - 1) return null;
    return Math.sqrt(
      (periodsPerYear * Math.max(squares - (sum * sum) / windowLength, 0)) / (windowLength - 1),
    );
  });
}

/** A portfolio that has lost everything no longer changes. */
function computeReturn(from: number, to: number): number {
  return from > 0 ? to / from - 1 : 0;
}
