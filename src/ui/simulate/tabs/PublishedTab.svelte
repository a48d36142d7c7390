<script lang="ts">
  import { formatCountWithNoun } from '../../../common/format.ts';
  import { applyPaperModel, PUBLISHED_VALUES } from '../../../engine/simulation/published.ts';
  import { formatFloorFractionRange } from '../../../presentation/simulation/floor.ts';
  import {
    buildPublishedTable,
    describePublishedDifferences,
  } from '../../../presentation/simulation/published.ts';
  import { runPublished } from '../../../runtime/simulation/studies.ts';
  import { createStudyJob, getExperiment } from '../experiment.svelte.ts';
  import { DataTable, StudyResult } from './components.ts';

  const experiment = getExperiment();
  const [{ assets, dates }] = PUBLISHED_VALUES;
  const run = createStudyJob(
    () => applyPaperModel({ ...experiment.model, assets: [assets], dates: [dates] }),
    runPublished,
  );
</script>

<h2>Every published figure, computed again as you watch</h2>
<p class="prose">
  This table always uses the paper’s own model, with your paths, seed, loadings and solver. The paper rounds
  its figures and draws its loadings once, so differences of a few standard errors are to be expected.
</p>
<StudyResult job={run} sizeLabel={formatCountWithNoun(experiment.model.paths, 'path')} height={560}>
  {#snippet children(result)}
    <p class="prose">{describePublishedDifferences(result.figures)}</p>
    <div class="table">
      <DataTable
        {...buildPublishedTable(result)}
        pageSize={PUBLISHED_VALUES.length}
        file="eigenfloor-published.csv"
      />
    </div>
    <p class="note">
      The third angle at 500 stocks is published as “about 50°”. The floor’s share is its part of the error
      that Theorem&nbsp;1 predicts: the published shares span 80.2% to 92.7%, and ours, over every direction
      at these sizes, {formatFloorFractionRange(result.cells.flatMap(({ factors }) => factors))}.
    </p>
  {/snippet}
</StudyResult>

<style>
  .table {
    max-width: 56rem;

    :global(th:first-child) {
      min-width: 8.5rem;
    }
  }
</style>
