// pandas stores a Period as an ordinal: the number of periods since the one that contains 1970-01-01.

const DAY_MS = 86_400_000;
const WEEKDAYS = ['SUN', 'MON', 'TUE', 'WED', 'THU', 'FRI', 'SAT'];
const MONTHS = ['JAN', 'FEB', 'MAR', 'APR', 'MAY', 'JUN', 'JUL', 'AUG', 'SEP', 'OCT', 'NOV', 'DEC'];
/** Older versions of pandas spell years A, hours H, minutes T and seconds S. */
const MONTHS_BY_UNIT: Partial<Record<string, number>> = { M: 1, Q: 3, Y: 12, A: 12 };
const MS_BY_UNIT: Partial<Record<string, number>> = { h: 3.6e6, H: 3.6e6, min: 6e4, T: 6e4, s: 1e3, S: 1e3 };

/**
 * For a dtype such as `period[W-FRI]`, a function from an ordinal to the period's last day, or to its start if it is
 * shorter than a day. Undefined for any other dtype.
 */
export function createPeriodDecoder(dtype: string): ((ordinal: number) => Date) | undefined {
  const match = /^period\[(\d*)([A-Za-z]+)(?:-([A-Z]{3}))?\]$/.exec(dtype);
  if (!match) return undefined;
  const [, multiple, unit, anchor] = match;
  const unitMs = MS_BY_UNIT[unit];
  if (unitMs) return (ordinal) => new Date(ordinal * unitMs);
  const getLastDay = createDayNumberFunction(unit, anchor);
  return getLastDay && ((ordinal) => new Date(DAY_MS * getLastDay(ordinal + Number(multiple || 1) - 1)));
}

function createDayNumberFunction(unit: string, anchor?: string): ((ordinal: number) => number) | undefined {
  if (unit === 'D') return (ordinal) => ordinal;
  // Day 0 is a Thursday, three business days after a Monday.
  if (unit === 'B') return (ordinal) => ordinal + 2 * Math.floor((ordinal + 3) / 5);
  if (unit === 'W') return (ordinal) => 7 * ordinal + WEEKDAYS.indexOf(anchor ?? 'SUN') - 4;
  const monthCount = MONTHS_BY_UNIT[unit];
  if (!monthCount) return undefined;
  const fiscalOffset = MONTHS.indexOf(anchor ?? 'DEC') - 11;
  return (ordinal) => Date.UTC(1970, monthCount * (ordinal + 1) + fiscalOffset, 0) / DAY_MS;
}
