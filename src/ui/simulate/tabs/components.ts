// The components that several tabs use.

export { default as Control } from '../../controls/Control.svelte';
export { default as DataTable } from '../../controls/DataTable.svelte';
export { default as JobResult } from '../../controls/JobResult.svelte';
export { default as Chart } from '../../figure/Chart.svelte';
export { default as Figure } from '../../figure/Figure.svelte';
export { default as DirectionFigure } from '../DirectionFigure.svelte';
export { default as StudyResult } from '../StudyResult.svelte';
export { default as TextWithFigure } from '../TextWithFigure.svelte';
export { default as TooFewFactors } from '../TooFewFactors.svelte';
export { default as UnitControl } from '../UnitControl.svelte';
