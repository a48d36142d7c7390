// The user's holdings, shared by Portfolio and Diagnose. They are never written to the URL or to storage.

import { debounce, omitBy, pickBy } from 'es-toolkit';
import type { Finding } from '../../common/finding.ts';
import type { Source } from '../../io/loaded-market.ts';
import { weightsSettings, type WeightsInput } from '../../settings/import.ts';
import { marketStore } from '../data/market-store.svelte.ts';

/** A table of holdings, and the answers to the reader's questions about it. */
export interface HoldingsRequest {
  source: Source;
  answers: WeightsInput;
}

/** Typed text is submitted after this pause, so that a half-typed row starts no job and shows no error. */
const DEBOUNCE_MS = 350;

/** One table of holdings, from a file or from text. */
export class HoldingsInput {
  text = $state('');
  file = $state.raw<Source>();
  answers = $state.raw<WeightsInput>({});
  /** Undefined if the user has given no table. */
  request = $state.raw<HoldingsRequest>();
  /** True while `request` lags behind `text`. */
  isPending = $state(false);
  readonly #textName: string;
  readonly #scheduleSubmit = debounce(() => this.#submitRequest(), DEBOUNCE_MS);

  /** `textName` names typed text in the reader's messages. */
  constructor(textName: string) {
    this.#textName = textName;
  }

  get isEmpty(): boolean {
    return !this.file && this.text === '';
  }

  /** The answers survive an edit, but not a replacement of the table. */
  setText(text: string): void {
    if (!isEdit(this.text, text)) this.answers = {};
    [this.text, this.file, this.isPending] = [text, undefined, true];
    this.#scheduleSubmit();
  }

  setFile(file: Source | undefined): void {
    [this.text, this.file, this.answers] = ['', file, {}];
    this.#submitRequest();
  }

  addAnswers(answers: WeightsInput): void {
    this.answers = { ...this.answers, ...answers };
    this.#submitRequest();
  }

  clear(): void {
    this.setFile(undefined);
  }

  #submitRequest(): void {
    this.#scheduleSubmit.cancel();
    const source = this.file ?? (this.text.trim() ? { name: this.#textName, data: this.text } : undefined);
    this.request = source && { source, answers: this.answers };
    this.isPending = false;
  }
}

export const holdingsInput = new HoldingsInput('The holdings');
export const benchmarkInput = new HoldingsInput('The benchmark');

marketStore.registerUserInputs(holdingsInput, benchmarkInput);

/** True if the table is valid, but can be read in more than one way. */
export function isReaderQuestion({ code }: Finding): boolean {
  return code.startsWith('ambiguous-');
}

/** Applies a suggested fix: the reader's settings to the holdings, and any others through `setSettings`. */
export function applyFix(
  fix: Record<string, unknown>,
  setSettings: (settings: Record<string, unknown>) => unknown,
): void {
  const isAnswer = (_: unknown, key: string): boolean => key in weightsSettings.shape;
  holdingsInput.addAnswers(pickBy(fix, isAnswer));
  setSettings(omitBy(fix, isAnswer));
}

/** True if the common prefix and suffix of the two texts cover more than half of `previous`. */
function isEdit(previous: string, next: string): boolean {
  const maxLength = Math.min(previous.length, next.length);
  let [prefixLength, suffixLength] = [0, 0];
  while (prefixLength < maxLength && previous[prefixLength] === next[prefixLength]) prefixLength++;
  while (
    prefixLength + suffixLength < maxLength &&
    previous.at(-1 - suffixLength) === next.at(-1 - suffixLength)
  )
    suffixLength++;
  return 2 * (prefixLength + suffixLength) > previous.length;
}
