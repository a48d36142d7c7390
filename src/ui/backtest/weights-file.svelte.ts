import type { Source } from '../../io/loaded-market.ts';
import { marketStore } from '../data/market-store.svelte.ts';

class WeightsFileStore {
  /** Kept in memory only: never in a link, and never stored. */
  source = $state.raw<Source>();

  get isEmpty(): boolean {
    return !this.source;
  }

  clear(): void {
    this.source = undefined;
  }
}

export const weightsFileStore = new WeightsFileStore();

marketStore.registerUserInputs(weightsFileStore);
