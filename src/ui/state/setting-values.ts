import { range, tickStep } from 'd3-array';
import type * as z from 'zod';
import { convertErrorToFinding, type Finding } from '../../common/finding.ts';
import {
  parseSettingValue,
  resolveSettings,
  type SettingField,
  type SettingsSchema,
} from '../../settings/schema.ts';

export type SettingValues = Record<string, unknown>;

export interface SettingError extends Finding {
  /** The zod issue behind the message. */
  issue?: z.core.$ZodIssue;
}

export interface SliderRange {
  min: number;
  max: number;
  step?: number;
  log?: boolean;
  integer?: boolean;
}

const GROUPED_NUMBER = /^-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;
const DECADE_STOPS = [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9];
const MAX_INTEGER_STOP_COUNT = 1000;

/** Resolves `input` without the entries that `schema` rejects, and returns the error for each of those. */
export function parseValidSettings<Schema extends SettingsSchema>(
  schema: Schema,
  input: SettingValues,
): { settings: z.output<Schema>; errors: [key: string, Finding][] } {
  if (!findSettingError(schema, input)) return { settings: resolveSettings(schema, input), errors: [] };

  const { shape } = schema;
  const validEntries = Object.entries(input).filter(([key, value]) => shape[key].safeParse(value).success);
  let accepted = Object.fromEntries(validEntries);
  if (findSettingError(schema, accepted)) {
    // The entries conflict. One may be valid only together with a later one, hence two passes.
    accepted = {};
    for (const [key, value] of [...validEntries, ...validEntries])
      if (!findSettingError(schema, { ...accepted, [key]: value })) accepted[key] = value;
  }
  const errors = Object.keys(input)
    .filter((key) => !(key in accepted))
    .map((key) => [key, findSettingError(schema, { ...accepted, [key]: input[key] })])
    .filter((pair): pair is [string, Finding] => pair[1] !== undefined);
  return { settings: resolveSettings(schema, accepted), errors };
}

export function findSettingError(schema: SettingsSchema, input: SettingValues): SettingError | undefined {
  try {
    resolveSettings(schema, input);
  } catch (error) {
    const issue = schema.safeParse(input, { reportInput: true }).error?.issues[0];
    return { ...convertErrorToFinding(error), issue };
  }
}

/** Formats a setting for a text input. `scale` is 100 for a fraction displayed as a percentage. */
export function formatInputValue(value: unknown, scale: number): string {
  if (Array.isArray(value)) return value.map((part) => formatInputValue(part, scale)).join(', ');
  return String(typeof value === 'number' && scale !== 1 ? trimRoundingError(value * scale) : (value ?? ''));
}

/** Parses a text input's value. Empty text gives undefined, which selects the default. */
export function parseInputValue(field: SettingField, text: string, scale: number): unknown {
  const normalized = text.trim().replaceAll('−', '-');
  if (normalized === '') return undefined;
  const isGrouped = !field.list && GROUPED_NUMBER.test(normalized);
  const value = parseSettingValue(field, isGrouped ? normalized.replaceAll(',', '') : normalized);
  const unscaleValue = (part: unknown): unknown =>
    typeof part === 'number' && scale !== 1 ? trimRoundingError(part / scale) : part;
  return Array.isArray(value) ? value.map(unscaleValue) : unscaleValue(value);
}

/** Restates a range or number-type error with the control's label and unit. Other errors keep their message. */
export function formatControlError({ issue, message }: SettingError, label: string, scale: number): string {
  if (!issue) return message;
  const { input } = issue;
  const unit = 'origin' in issue && issue.origin === 'array' ? ' value(s)' : scale === 1 ? '' : '%';
  const formatBound = (bound: number | bigint): string =>
    (Number(bound) * (unit === '%' ? scale : 1)).toLocaleString('en-US', { maximumFractionDigits: 12 }) +
    unit;
  let expected: string;
  if (issue.code === 'too_small')
    expected = `${issue.inclusive ? 'at least' : 'above'} ${formatBound(issue.minimum)}`;
  else if (issue.code === 'too_big')
    expected = `${issue.inclusive ? 'at most' : 'below'} ${formatBound(issue.maximum)}`;
  else if (issue.code === 'invalid_type' && issue.expected === 'int') expected = 'a whole number';
  else if (issue.code === 'invalid_type' && issue.expected === 'number') expected = 'a number';
  else return message;
  const actual =
    typeof input === 'string' ? `"${input}"` : formatInputValue(input, scale) + (unit === '%' ? unit : '');
  return `${label} must be ${expected}${actual && `, not ${actual}`}.`;
}

/** A slider's selectable values. They are round numbers, so that links and labels stay short. */
export function computeSliderStops({ min, max, step, log, integer }: SliderRange): number[] {
  const defaultStep = tickStep(min, max, 100);
  const stepSize = step ?? (integer && max - min <= MAX_INTEGER_STOP_COUNT ? 1 : defaultStep);
  const inner =
    log && min > 0
      ? range(Math.floor(Math.log10(min)), Math.log10(max)).flatMap((power) =>
          DECADE_STOPS.map((mantissa) => mantissa * 10 ** power),
        )
      : range(Math.ceil(min / stepSize), max / stepSize).map((multiple) => multiple * stepSize);
  const rounded = inner.map((value) => (integer ? Math.round(value) : trimRoundingError(value)));
  return [...new Set([min, ...rounded.filter((value) => value > min && value < max), max])];
}

/** Rounds to 14 significant digits. */
function trimRoundingError(value: number): number {
  return Number(value.toPrecision(14));
}
