import * as z from 'zod';
import { Refusal } from '../common/finding.ts';

// zod would otherwise compile its parsers with eval, which the content security policy forbids.
z.config({ jitless: true });

/**
 * A job's settings: one flat object of numbers, booleans, strings, enums and lists of them. Each field has
 * a default or is optional, and has `.meta({ title, description })`. Flags, links and controls derive from it.
 */
export type SettingsSchema = z.ZodObject;

/** The metadata of one setting, for its flag, link key and control. */
export interface SettingField {
  key: string;
  /** The key in kebab-case. */
  name: string;
  title: string;
  description: string;
  /** The type of the value, or of each value in a list. */
  type: 'integer' | 'number' | 'boolean' | 'string' | 'date';
  list: boolean;
  choices?: string[];
  min?: number;
  max?: number;
  default: unknown;
}

type JsonSchema = z.core.JSONSchema.JSONSchema;

const TYPE_DESCRIPTIONS: Record<string, string> = {
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  string: 'text',
};

const fieldCache = new WeakMap<SettingsSchema, SettingField[]>();

/** Fills in the defaults, or throws a `Refusal` for the first invalid setting. */
export function resolveSettings<Schema extends SettingsSchema>(
  schema: Schema,
  input: unknown = {},
): z.output<Schema> {
  const parsed = schema.safeParse(input, { error: describeIssue, reportInput: true });
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const key = issue.path[0];
  if (key === undefined || issue.code === 'custom')
    throw new Refusal({ code: 'bad-setting', message: issue.message });
  const actual = typeof issue.input === 'string' ? `"${issue.input}"` : String(issue.input);
  throw new Refusal({
    code: 'bad-setting',
    message: `The setting "${formatSettingName(String(key))}" ${issue.message}, not ${actual}.`,
  });
}

/** A setting as flags and links spell it: minAssets is min-assets. */
export function formatSettingName(key: string): string {
  return key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}

export function listFields(schema: SettingsSchema): SettingField[] {
  let fields = fieldCache.get(schema);
  if (!fields) {
    const { properties = {} } = z.toJSONSchema(schema, { io: 'input' });
    fields = Object.entries(properties).map(([key, property]) => createField(key, property as JsonSchema));
    fieldCache.set(schema, fields);
  }
  return fields;
}

/** A flag's or a link's text as a value. Unparsable text is returned unchanged, for the schema to reject. */
export function parseSettingValue(field: SettingField, text: string): unknown {
  const parseScalar = (part: string): unknown => {
    if (field.type === 'boolean') return part === 'true' ? true : part === 'false' ? false : part;
    const numeric = field.type === 'integer' || field.type === 'number';
    return numeric && part.trim() !== '' && Number.isFinite(Number(part)) ? Number(part) : part;
  };
  if (!field.list) return parseScalar(text);
  return text === '' ? [] : text.split(',').map((part) => parseScalar(part.trim()));
}

/** The settings that differ from their defaults, as [name, text] pairs. */
export function serializeSettings(
  schema: SettingsSchema,
  settings: Record<string, unknown>,
): [string, string][] {
  return listFields(schema)
    .filter(({ key }) => settings[key] !== undefined)
    .filter((field) => String(settings[field.key]) !== String(field.default))
    .map(({ key, name }) => [name, String(settings[key])]);
}

export const solverSetting = z.enum(['auto', 'jacobi']).default('auto').meta({
  title: 'Solver',
  description:
    'auto takes the fastest route to the eigenpairs; jacobi uses the Gram and Jacobi kernels alone',
});

export type Solver = z.output<typeof solverSetting>;

function describeIssue(issue: z.core.$ZodRawIssue): string | undefined {
  const formatLimit = (limit: number | bigint): string =>
    `${limit.toLocaleString('en-US', { maximumFractionDigits: 12 })}${issue.origin === 'array' ? ' value(s)' : ''}`;
  switch (issue.code) {
    case 'too_small':
      return `must be ${issue.inclusive ? 'at least' : 'above'} ${formatLimit(issue.minimum)}`;
    case 'too_big':
      return `must be ${issue.inclusive ? 'at most' : 'below'} ${formatLimit(issue.maximum)}`;
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}`;
    case 'invalid_format':
      return issue.format === 'date' ? 'must be a date written YYYY-MM-DD' : undefined;
    case 'invalid_type':
      return `must be ${TYPE_DESCRIPTIONS[issue.expected] ?? `of type ${issue.expected}`}`;
    case 'unrecognized_keys':
      return `There is no setting named "${issue.keys[0]}".`;
    default:
      return undefined;
  }
}

function createField(key: string, property: JsonSchema): SettingField {
  const list = property.type === 'array';
  const value = list ? (property.items as JsonSchema) : property;
  return {
    key,
    name: formatSettingName(key),
    title: property.title ?? key,
    description: property.description ?? '',
    type: value.format === 'date' ? 'date' : (value.type as SettingField['type']),
    list,
    choices: value.enum as string[] | undefined,
    min: value.minimum ?? (value.exclusiveMinimum as number | undefined),
    max: value.maximum ?? (value.exclusiveMaximum as number | undefined),
    default: property.default,
  };
}
