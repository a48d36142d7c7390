<!-- @component Theorem 1 at one rotation angle, and its inputs that the data do not determine. -->
<script lang="ts">
  import type { Dial } from '../../../engine/simulation/dial.ts';
  import { buildDialErrorTable, buildMatrixTable } from '../../../presentation/simulation/dial.ts';
  import type { Table } from '../../../presentation/table.ts';
  import { DataTable, TextWithFigure } from './components.ts';

  let { dial, turn, theoremsApply }: { dial: Dial; turn: number; theoremsApply: boolean } = $props();

  const { factorCovariance } = $derived(dial.positions[turn]);
</script>

<TextWithFigure>
  {#snippet text()}
    <h3>The whole error takes knowledge from outside</h3>
    <p>
      Supply the loadings’ moments G<sub>B</sub>, the factor covariance Σ<sub>f</sub> and the path’s factor
      returns F, and Theorem 1 gives the complete error in the limit of many stocks{theoremsApply
        ? ''
        : ', though not for a model that breaks its assumptions as this one does'}. The dial changes only Σ<sub>
        f
      </sub>.
    </p>
  {/snippet}
  <DataTable {...buildDialErrorTable(dial, turn, theoremsApply)} />
  <div class="columns" style:--column={dial.factors.length > 3 ? '100%' : '16rem'}>
    {@render matrix('G', 'B', buildMatrixTable('the loadings’ moments', dial.loadingMoments, 2))}
    {@render matrix('Σ', 'f', buildMatrixTable('the factor covariance at this turn', factorCovariance, 4))}
  </div>
</TextWithFigure>

{#snippet matrix(symbol: string, subscript: string, table: Table<number[]>)}
  <div>
    <p class="note" style:margin="var(--space-5) 0 0">{symbol}<sub>{subscript}</sub>, {table.label}</p>
    <DataTable {...table} />
  </div>
{/snippet}
