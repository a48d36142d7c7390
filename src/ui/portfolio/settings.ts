import type * as z from 'zod';
import { walkForwardSettings, type ModelSettings } from '../../settings/portfolio.ts';
import type { LinkedSettings } from '../state/settings.svelte.ts';

/** What the walk-forward test takes beyond the model's settings. */
export const testTabSettings = walkForwardSettings.pick({ models: true, refit: true, from: true });

export type PortfolioPageSettings = LinkedSettings<ModelSettings>;
export type TestTabSettings = LinkedSettings<z.output<typeof testTabSettings>>;
