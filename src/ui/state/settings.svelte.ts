import type * as z from 'zod';
import {
  formatSettingName,
  listFields,
  parseSettingValue,
  resolveSettings,
  serializeSettings,
  type SettingField,
  type SettingsSchema,
} from '../../settings/schema.ts';
import { memoizeByDeepEquality } from './deep-equal.ts';
import type { ViewName } from './link.ts';
import {
  findSettingError,
  parseValidSettings,
  type SettingError,
  type SettingValues,
} from './setting-values.ts';
import { registerReader, updateLink, urlState, type ChangeOptions } from './url-state.svelte.ts';

export interface LinkedSettings<T extends SettingValues = SettingValues> {
  /** Always valid, plain, and the same object until a setting changes. */
  readonly value: T;
  readonly fields: SettingField[];
  /** The prefix of each field's name in the URL. */
  readonly prefix: string;
  /** Applies all of the changes, or none and returns the error. undefined restores a default. */
  set(changes: Partial<T> | SettingValues, options?: ChangeOptions): SettingError | undefined;
  /** Like `set`, starting from the defaults. */
  reset(changes?: Partial<T> | SettingValues): SettingError | undefined;
}

/** Settings stored in the URL, so they must hold no user data. With `prefix`, names are "prefix.name". */
export function createLinkedSettings<Schema extends SettingsSchema>(
  view: ViewName,
  schema: Schema,
  options: { prefix?: string } = {},
): LinkedSettings<z.output<Schema>> {
  const prefix = options.prefix ? `${options.prefix}.` : '';
  const fields = listFields(schema);

  function readUrlValues(): SettingValues {
    const parameters = urlState.getSettings(view);
    const entries = fields.flatMap((field) => {
      const text = parameters.get(prefix + field.name);
      return text === undefined ? [] : [[field.key, parseSettingValue(field, text)]];
    });
    return Object.fromEntries(entries);
  }
  const parseUrl = () => parseValidSettings(schema, readUrlValues());
  const value = $derived.by(memoizeByDeepEquality(() => parseUrl().settings));

  registerReader({
    view,
    names: fields.map(({ name }) => prefix + name),
    listErrors: () =>
      parseUrl().errors.map(([key, { message }]) => [prefix + formatSettingName(key), message]),
  });

  function replaceValues(next: SettingValues, changeOptions?: ChangeOptions): SettingError | undefined {
    const error = findSettingError(schema, next);
    if (error) return error;
    const parameters = Object.fromEntries(serializeSettings(schema, resolveSettings(schema, next)));
    const changes = fields.map(({ name }) => [prefix + name, parameters[name]] as const);
    updateLink(view, changes, changeOptions);
  }

  return {
    get value() {
      return value;
    },
    fields,
    prefix,
    set: (changes, changeOptions) => replaceValues({ ...value, ...changes }, changeOptions),
    reset: (changes = {}) => replaceValues(changes),
  };
}

/** The `href` that opens a view with these settings, and `extra` parameters such as { tab: 'rotation' }. */
export function buildViewHref<Schema extends SettingsSchema>(
  view: ViewName,
  schema: Schema,
  settings: Partial<z.output<Schema>>,
  extra: Record<string, string> = {},
): string {
  return urlState.buildHref(view, [...serializeSettings(schema, settings), ...Object.entries(extra)]);
}
