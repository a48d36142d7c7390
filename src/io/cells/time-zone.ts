import { Refusal } from '../../common/finding.ts';

const formatByZone = new Map<string, Intl.DateTimeFormat>();

/** The YYYY-MM-DD date in `zone` (a name, or an offset such as +09:00) at an instant in milliseconds. */
export function formatDateInZone(instant: number, zone: string): string {
  const offset = /^[+-]\d/.test(zone) ? parseOffsetMinutes(zone) : undefined;
  if (offset !== undefined) return new Date(instant + offset * 60_000).toISOString().slice(0, 10);
  const parts = getDateFormat(zone).formatToParts(instant);
  const { year, month, day } = Object.fromEntries(parts.map(({ type, value }) => [type, value]));
  return `${year}-${month}-${day}`;
}

/** Parses a UTC offset such as +9, +0900 or -05:30. */
export function parseOffsetMinutes(text: string): number | undefined {
  const match = /([+-])(\d{1,2}):?(\d{2})?\b/.exec(text);
  return match ? (match[1] === '-' ? -1 : 1) * (60 * Number(match[2]) + Number(match[3] ?? 0)) : undefined;
}

function getDateFormat(timeZone: string): Intl.DateTimeFormat {
  let format = formatByZone.get(timeZone);
  try {
    format ??= new Intl.DateTimeFormat('en-US', {
      timeZone,
      year: 'numeric',
      month: '2-digit',
      day: '2-digit',
    });
  } catch {
    throw new Refusal({
      code: 'bad-setting',
      message: `Unknown time zone "${timeZone}".`,
      remedy: 'Use an IANA name such as Asia/Tokyo, or an offset such as +09:00.',
    });
  }
  formatByZone.set(timeZone, format);
  return format;
}
