import type { Finding } from '../../common/finding.ts';

export const VIEW_NAMES = ['learn', 'simulate', 'data', 'diagnose', 'backtest', 'portfolio'] as const;
export type ViewName = (typeof VIEW_NAMES)[number];

/** Query parameters by name. */
export type LinkParameters = ReadonlyMap<string, string>;

/** Parameters to set or, with undefined, to remove. */
export type ParameterChanges = Iterable<readonly [string, string | undefined]>;

/** A parsed URL fragment, such as #/simulate?v=1&assets=3000&present=true. */
export interface Link {
  view: ViewName;
  settings: LinkParameters;
  /** Display mode and theme. */
  display: LinkParameters;
}

const LINK_FORMAT = 1;
const DEFAULT_VIEW = 'simulate';
const DISPLAY_PARAMETERS = ['present', 'controls', 'embed', 'theme'];

export function formatLink({ view, settings, display }: Link): string {
  const query = new URLSearchParams([['v', String(LINK_FORMAT)], ...settings, ...display]);
  return `#/${view}?${query.toString().replaceAll('%2C', ',')}`;
}

/** Never throws: malformed parts are skipped and reported as warnings. */
export function parseLink(hash: string): Link & { warnings: Finding[] } {
  const [, path, query = ''] = /^#?\/?([^?]*?)\/?(?:\?(.*))?$/s.exec(hash) ?? ['', ''];
  const matchedView = VIEW_NAMES.find((name) => name === (path.toLowerCase() || DEFAULT_VIEW));
  const { v: format = String(LINK_FORMAT) } = Object.fromEntries(new URLSearchParams(query));
  const pairs = [...new URLSearchParams(query)].filter(([name]) => name !== 'v');

  const warnings: Finding[] = [];
  if (!matchedView) {
    const cause = `There is no view named "${path}".`;
    warnings.push(createMalformedLinkWarning(cause, 'Simulate is shown instead.'));
  }
  if (/^\d+$/.test(format) && Number(format) > LINK_FORMAT) {
    warnings.push({
      code: 'newer-link',
      severity: 'warning',
      message: `This link was made by a newer eigenfloor (link format ${format}; this one reads ${LINK_FORMAT}), so its numbers may differ here.`,
      remedy: 'Open it in an up-to-date copy of the lab.',
    });
  } else if (format !== String(LINK_FORMAT)) {
    const cause = `Its format version is "${format}"; expected ${LINK_FORMAT}.`;
    warnings.push(createMalformedLinkWarning(cause, 'The rest of it is used.'));
  }
  return {
    view: matchedView ?? DEFAULT_VIEW,
    settings: new Map(matchedView ? pairs.filter(([name]) => !DISPLAY_PARAMETERS.includes(name)) : []),
    display: new Map(pairs.filter(([name]) => DISPLAY_PARAMETERS.includes(name))),
    warnings,
  };
}

export function createMalformedLinkWarning(
  cause: string,
  remedy = 'That part is ignored; the rest of the link is used.',
): Finding {
  return { code: 'damaged-link', severity: 'warning', message: `This link is malformed. ${cause}`, remedy };
}

export function applyChanges(parameters: LinkParameters, changes: ParameterChanges): LinkParameters {
  const entries = [...new Map([...parameters, ...changes])];
  return new Map(entries.filter((entry): entry is [string, string] => entry[1] !== undefined));
}
