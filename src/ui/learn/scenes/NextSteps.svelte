<script lang="ts">
  import { urlState } from '../../state/url-state.svelte.ts';

  const STEPS = [
    {
      view: 'data',
      title: 'Load your prices',
      text: 'Drop a file, and see how it was read. It never leaves this browser.',
    },
    {
      view: 'diagnose',
      title: 'Measure their error',
      text: 'See each direction’s cross-validated estimate and large-p floor, with the checks behind them.',
    },
    {
      view: 'backtest',
      title: 'Count the cost',
      text: 'Trade a minimum-variance portfolio on them, and set its forecast against what happened.',
    },
  ] as const;
</script>

<section data-scene>
  <h2>Now try it on your own data</h2>
  <p class="prose">
    A real market will not show you its true directions. It will show you its eigenvalues, and you know what
    those can tell you, and what they cannot. With no file at hand, each view opens on a synthetic market.
  </p>
  <div class="columns" style:--column="15rem">
    {#each STEPS as { view, title, text } (view)}
      <div class="card">
        <a href={urlState.buildHref(view)}>{title}</a>
        <p class="note">{text}</p>
      </div>
    {/each}
  </div>
</section>

<style>
  .columns {
    align-items: stretch;
    column-gap: var(--space-4);
  }

  a {
    font-weight: 600;
  }

  .note {
    margin: var(--space-1) 0 0;
  }
</style>
