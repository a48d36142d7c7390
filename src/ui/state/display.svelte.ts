import { untrack } from 'svelte';
import { MediaQuery } from 'svelte/reactivity';
import { urlState } from './url-state.svelte.ts';

interface ControlRegistration {
  name: string;
  /** The setting's own title, and this control's label: one setting may have several controls. */
  title: string;
  label: string;
  collapsed: boolean;
}

/** The context key that tells a Control that it is inside MoreSettings. */
export const COLLAPSED_CONTEXT = Symbol('collapsed');

/** The display mode: normal, presenter, or one embedded figure. */
class DisplayState {
  readonly presenting = $derived(urlState.display.get('present') === 'true');
  /** The id of the figure that is embedded. */
  readonly embedded = $derived(urlState.display.get('embed'));
  /** The names of the selected controls. If undefined, presenter mode shows those that are not collapsed. */
  readonly selectedControls = $derived(urlState.display.get('controls')?.split(',').filter(Boolean));
  /** The controls of the current view. */
  controls = $state.raw<ControlRegistration[]>([]);

  isControlVisible({ name, collapsed }: ControlRegistration): boolean {
    return !this.presenting || (this.selectedControls?.includes(name) ?? !collapsed);
  }

  setPresenting(enabled: boolean): void {
    urlState.updateDisplay({ present: enabled ? 'true' : undefined, controls: undefined });
  }

  selectControls(names: string[]): void {
    urlState.updateDisplay({ controls: names.join(',') });
  }

  /** Returns a function that unregisters the control. */
  registerControl(control: ControlRegistration): () => void {
    untrack(() => (this.controls = [...this.controls, control]));
    return () => queueMicrotask(() => (this.controls = this.controls.filter((other) => other !== control)));
  }
}

export const display = new DisplayState();

const THEME_STORAGE_KEY = 'eigenfloor.theme';

const systemIsDark = new MediaQuery('prefers-color-scheme: dark');
let storedTheme = $state(accessStorage((storage) => storage.getItem(THEME_STORAGE_KEY)));

/** Precedence: the URL, the stored preference, the system setting. */
export function getTheme(): 'light' | 'dark' {
  const theme = [urlState.display.get('theme'), storedTheme].find(
    (name) => name === 'light' || name === 'dark',
  );
  return theme ?? (systemIsDark.current ? 'dark' : 'light');
}

export function toggleTheme(): void {
  const dark = getTheme() === 'light';
  // Selecting the system's theme clears the preference.
  const next = dark === systemIsDark.current ? '' : dark ? 'dark' : 'light';
  storedTheme = next;
  urlState.updateDisplay({ theme: undefined });
  accessStorage((storage) => storage.setItem(THEME_STORAGE_KEY, next));
}

/** localStorage throws in some frames and private windows; the preference then lasts until reload. */
function accessStorage<T>(callback: (storage: Storage) => T): T | undefined {
  try {
    return callback(localStorage);
  } catch {
    return undefined;
  }
}
