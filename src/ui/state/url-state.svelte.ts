import { untrack } from 'svelte';
import { SvelteMap } from 'svelte/reactivity';
import type { Finding } from '../../common/finding.ts';
import {
  applyChanges,
  createMalformedLinkWarning,
  formatLink,
  parseLink,
  type Link,
  type LinkParameters,
  type ParameterChanges,
  type ViewName,
} from './link.ts';

export interface ChangeOptions {
  /** Updates the page but not the history, as during a drag. The next non-transient change adds one entry. */
  transient?: boolean;
}

/** undefined removes the parameter. */
type DisplayChanges = Partial<Record<'present' | 'controls' | 'embed' | 'theme', string>>;

const NO_PARAMETERS: LinkParameters = new Map();

/** The state in the URL fragment, and the last settings of each inactive view. */
class UrlState {
  view = $state<ViewName>('simulate');
  warnings = $state.raw<Finding[]>([]);
  #links = $state.raw<Partial<Record<ViewName, Partial<Link>>>>({});

  constructor() {
    this.#readHash();
    addEventListener('hashchange', () => this.#readHash());
  }

  get display(): LinkParameters {
    return this.#links[this.view]?.display ?? NO_PARAMETERS;
  }

  getSettings(view: ViewName): LinkParameters {
    return this.#links[view]?.settings ?? NO_PARAMETERS;
  }

  /** The fragment that opens `view` with `settings`, by default its last ones. */
  buildHref(view: ViewName, settings: ParameterChanges = this.getSettings(view)): string {
    // Controls and figures belong to one view; presenting and the theme carry over to the others.
    const controls = this.#links[view]?.display?.get('controls');
    const retainedControls = this.display.has('present') ? controls : undefined;
    const changes = view === this.view ? {} : { embed: undefined, controls: retainedControls };
    const display = applyChanges(this.display, Object.entries(changes));
    return formatLink({ view, settings: applyChanges(NO_PARAMETERS, settings), display });
  }

  /** The absolute URL of the current state, with `changes` applied to its display parameters. */
  buildUrl(changes: DisplayChanges = {}): string {
    const { view } = this;
    const display = applyChanges(this.display, Object.entries(changes));
    return location.href.split('#')[0] + formatLink({ view, settings: this.getSettings(view), display });
  }

  updateSettings(view: ViewName, changes: ParameterChanges, options: ChangeOptions = {}): void {
    this.#storeLink(view, { settings: applyChanges(this.getSettings(view), changes) });
    if (view === this.view && !options.transient) this.#writeHash();
  }

  updateDisplay(changes: DisplayChanges): void {
    this.#storeLink(this.view, { display: applyChanges(this.display, Object.entries(changes)) });
    this.#writeHash();
  }

  #readHash(): void {
    const { view, settings, display, warnings } = parseLink(location.hash);
    this.view = view;
    this.warnings = warnings;
    this.#storeLink(view, { settings, display });
  }

  #storeLink(view: ViewName, parts: Partial<Link>): void {
    this.#links = { ...this.#links, [view]: { ...this.#links[view], ...parts } };
  }

  #writeHash(): void {
    const href = this.buildHref(this.view);
    if (href === formatLink(parseLink(location.hash))) return;
    this.warnings = [];
    // An embedded figure must not add entries to the host page's history.
    history[this.display.has('embed') ? 'replaceState' : 'pushState'](null, '', href);
  }
}

export const urlState = new UrlState();

/** An invalid URL parameter and the reason. */
export type ParameterError = [name: string, cause: string];

interface ParameterReader {
  view: ViewName;
  names: string[];
  listErrors(): ParameterError[];
}

const readers = new SvelteMap<string, ParameterReader>();

/** Declares that part of a view reads these URL parameters. */
export function registerReader(reader: ParameterReader): void {
  untrack(() => readers.set(`${reader.view}?${reader.names}`, reader));
}

/** The URL's warnings. Complete only after the view has registered its readers. */
export function listLinkWarnings(): Finding[] {
  const errors = listParameterErrors(urlState.view);
  return [...urlState.warnings, ...errors.map(([, cause]) => createMalformedLinkWarning(cause))];
}

/** Also removes invalid parameters, so that a link copied afterwards is valid. */
export function updateLink(view: ViewName, changes: ParameterChanges, options: ChangeOptions = {}): void {
  const cleared = listParameterErrors(view).map(([name]) => [name, undefined] as const);
  urlState.updateSettings(view, [...cleared, ...changes], options);
}

function listParameterErrors(view: ViewName): ParameterError[] {
  const viewReaders = [...readers.values()].filter((reader) => reader.view === view);
  const known = viewReaders.flatMap(({ names }) => names);
  // A name such as "history.angle" belongs to a part of the view that may not be mounted yet,
  // and a view's tabs may mount only after its data have loaded.
  const isPending = (name: string): boolean =>
    name === 'tab' ||
    (name.includes('.') && !known.some((other) => other.startsWith(`${name.split('.')[0]}.`)));
  const names = [...urlState.getSettings(view).keys()];
  const unknown = names.filter((name) => !known.includes(name) && !isPending(name));
  return [
    ...viewReaders.flatMap((reader) => reader.listErrors()),
    ...unknown.map((name): ParameterError => [name, `There is no setting named "${name}".`]),
  ];
}

/** An enumerated URL parameter of the current view, such as the selected tab. The first choice is the default. */
export function createLinkedChoice<T extends string>(
  name: string,
  getChoices: () => readonly T[],
): { value: T } {
  const { view } = urlState;
  const getParameter = (): string | undefined => urlState.getSettings(view).get(name);
  const findChoice = (): T | undefined => getChoices().find((choice) => choice === getParameter());
  const value = $derived(findChoice() ?? getChoices()[0]);
  const listErrors = (): ParameterError[] =>
    getParameter() === undefined || findChoice()
      ? []
      : [[name, `"${name}" must be one of ${getChoices().join(', ')}, not "${getParameter()}".`]];
  $effect.pre(() => {
    registerReader({ view, names: [name], listErrors });
    return () => registerReader({ view, names: [name], listErrors: () => [] });
  });
  return {
    get value() {
      return value;
    },
    set value(choice) {
      updateLink(view, [[name, choice === getChoices()[0] ? undefined : choice]]);
    },
  };
}
