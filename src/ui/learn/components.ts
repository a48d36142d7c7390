// The components that nearly every chapter uses.

export { default as JobResult } from '../controls/JobResult.svelte';
export { default as JobStatus } from '../controls/JobStatus.svelte';
export { default as Chart } from '../figure/Chart.svelte';
export { default as Figure } from '../figure/Figure.svelte';
export { default as Chapter } from './Chapter.svelte';
export { default as Formula } from './Formula.svelte';
export { default as OursBadge } from './OursBadge.svelte';
export { default as Scene } from './Scene.svelte';
