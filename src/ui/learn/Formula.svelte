<!-- @component A display formula. KaTeX is loaded when the first one is shown. -->
<script lang="ts">
  import { COLORS, getTextColor } from '../../presentation/charts/colors.ts';
  import Lazy from '../controls/Lazy.svelte';

  let { tex }: { tex: string } = $props();
</script>

<div
  class="formula"
  style:--out-of-subspace-text={getTextColor(COLORS.outOfSubspace)}
  style:--rotation-text={getTextColor(COLORS.rotation)}
>
  <Lazy load={() => import('./typeset.ts')}>
    {#snippet children({ typesetFormula })}
      <div {@attach (element) => typesetFormula(tex, element)}></div>
    {/snippet}
  </Lazy>
</div>

<style>
  .formula {
    display: grid;
    position: relative;
    place-items: center;
    min-height: 2.5em;
    margin-bottom: var(--space-4);
    text-align: center;

    :global(.katex) {
      font-size: 1.05em;
    }

    :global(.idea-out-of-subspace) {
      color: var(--out-of-subspace-text);
    }

    :global(.idea-rotation) {
      color: var(--rotation-text);
    }

    :global(.idea-floor) {
      color: var(--floor);
    }
  }
</style>
