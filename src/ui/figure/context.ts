import { getContext, setContext } from 'svelte';
import type { PlotSpec } from '../../presentation/charts/frame/spec.ts';

interface FigureContext {
  getTitle(): string;
  /** Adds a plot's data to the figure's table. Returns a function that removes it. */
  registerPlot(getSpec: () => PlotSpec): () => void;
}

const CONTEXT_KEY = Symbol('figure');

export const getFigureContext = (): FigureContext | undefined => getContext(CONTEXT_KEY);
export const setFigureContext = (context: FigureContext): FigureContext => setContext(CONTEXT_KEY, context);
