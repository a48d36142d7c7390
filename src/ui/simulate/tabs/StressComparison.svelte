<!-- @component Every stress, one at a time, on the weakest direction. -->
<script lang="ts">
  import { formatCountWithNoun } from '../../../common/format.ts';
  import { getFocusDirection } from '../../../presentation/simulation/format.ts';
  import { buildFloorCaseChart } from '../../../presentation/simulation/stress.ts';
  import { runStressComparison } from '../../../runtime/simulation/studies.ts';
  import { disableStresses, STRESS_MEASURES, STRESSES } from '../../../settings/simulation-stresses.ts';
  import { createStudyJob, getExperiment } from '../experiment.svelte.ts';
  import { Figure, StudyResult } from './components.ts';

  const experiment = getExperiment();
  const { unit } = $derived(experiment.view.value);

  /** Enough for a standard error smaller than the width of a mark. */
  const MAX_PATH_COUNT = 200;
  const SHORT_NAMES: Record<string, string> = {
    unequal: 'Unequal noise',
    autocorrelated: 'Autocorrelation',
    garch: 'GARCH',
    'wrong-k': 'k two too high',
    sectors: 'Sectors',
    'specific-spike': 'Specific spike',
    'shared-spike': 'Shared spike',
  };
  const CASES = [
    { key: 'none', name: 'No stress' },
    ...STRESSES.map(({ key, title, isAllowed }) => ({
      key,
      name: `${SHORT_NAMES[key] ?? title} ${isAllowed ? '✓' : '✗'}`,
    })),
  ];

  const paths = $derived(Math.min(experiment.model.paths, MAX_PATH_COUNT));
  const run = createStudyJob(
    () => disableStresses({ ...experiment.model, paths, ...STRESS_MEASURES }),
    runStressComparison,
  );
</script>

<h3>Each stress by itself</h3>
<StudyResult job={run} sizeLabel="{formatCountWithNoun(paths, 'path')} for each" height={420}>
  {#snippet children({ cells }, model)}
    {const direction = $derived(getFocusDirection(model))}
    <Figure
      id="each-stress"
      title="Direction {direction + 1} under each stress"
      caption="✓ allowed by the theory; ✗ excluded. Each is as strong as its switch first sets it. A perfect reading would sit at the end of its bar; under an allowed stress, more stocks bring the floor there. Holding out a day exposes a spike, but not a sector: its stocks move together on every day, as a factor’s do."
      column="22rem"
      panels={[false, true].map((rescaled) => {
        const cases = CASES.map(({ key, name }) => ({
          name,
          factor: cells[key]?.factors[direction],
          rescaled,
        }));
        return buildFloorCaseChart(cases, unit, rescaled ? 'With the dates rescaled' : 'As drawn');
      })}
    />
  {/snippet}
</StudyResult>
