import type { SuggestedFix } from '../common/finding.ts';
import { formatSettingName } from '../settings/schema.ts';

/** The command-line flags that apply a suggested fix, quoted for a POSIX shell. */
export function formatFlags({ settings }: SuggestedFix): string {
  return Object.entries(settings)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => {
      if (typeof value === 'boolean') return `--${value ? '' : 'no-'}${formatSettingName(key)}`;
      const text = String(value);
      return `--${formatSettingName(key)} ${/^[\w.,:/-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`}`;
    })
    .join(' ');
}
