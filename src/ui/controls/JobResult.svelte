<!-- @component Renders a job's latest value. Until a new run has one, the previous value is greyed out and inert. -->
<script lang="ts" generics="Inputs, Result, Partial">
  import { untrack, type Snippet } from 'svelte';
  import type { Job } from '../state/job.svelte.ts';

  interface Props {
    job: Job<Inputs, Result, Partial>;
    /** The placeholder's height in pixels. */
    height?: number;
    /** Renders in a later task, so that two views of one job do not form one long task. */
    deferred?: boolean;
    /** Receives a value and the inputs that produced it. */
    children: Snippet<[Result | Partial, Inputs]>;
  }

  let { job, height = 320, deferred = false, children }: Props = $props();

  const newest = $derived(
    job.latest === undefined ? job.previous : { value: job.latest, inputs: job.inputs as Inputs },
  );
  let deferredValue = $state.raw(untrack(() => newest));
  $effect(() => {
    if (!deferred) return;
    const next = newest;
    const timer = setTimeout(() => (deferredValue = next));
    return () => clearTimeout(timer);
  });

  const displayed = $derived(deferred ? newest && deferredValue : newest);
  const stale = $derived(job.previous !== undefined || displayed?.inputs !== newest?.inputs);
  const busy = $derived(job.status === 'running' || displayed !== newest);
  const value = $derived(displayed?.value as Result | Partial);
  const inputs = $derived(displayed?.inputs as Inputs);
</script>

{#if displayed}
  <div class={['result', { stale }]} inert={stale} aria-busy={busy}>
    {@render children(value, inputs)}
  </div>
{:else if busy}
  <div class="placeholder note" style:height="{height}px" aria-busy="true">Computing…</div>
{:else if job.status === 'cancelled'}
  <div class="placeholder note" style:height="{height}px">Stopped before there was a result.</div>
{/if}

<style>
  .result {
    min-width: 0;
  }

  :global(.job) + .result > :global(figure:first-child) {
    margin-top: var(--space-3);
  }

  :global(.result) + .result > :global(figure:first-child) {
    margin-top: var(--space-5);
  }

  :global(.placeholder) + .placeholder {
    display: none;
  }

  .stale {
    opacity: 0.35;
    filter: grayscale(1);
    transition: 0.08s 0.06s;
  }

  .placeholder {
    display: grid;
    place-items: center;
    border-radius: var(--radius);
    background: var(--surface);
  }
</style>
