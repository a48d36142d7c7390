<script lang="ts">
  import { sum } from 'd3-array';
  import { formatPercent } from '../../../common/format.ts';
  import { buildFittedReturnsChart, buildLoadingsChart } from '../../../presentation/lesson/small-panel.ts';
  import { factorRotationSettings } from '../../../settings/lesson.ts';
  import { Figure, Formula, Scene } from '../components.ts';
  import { createTaskJob, getLesson } from '../lesson.svelte.ts';

  let { panel }: { panel: number[][] } = $props();

  const settings = getLesson().bindSettings(factorRotationSettings, 'factors');
  const control = { settings, key: 'turn', max: 180, step: 5, unit: '°' } as const;
  const rotationJob = createTaskJob('lesson.rotateFactors', () => [panel, settings.value.turn]);
</script>

<Scene {control} heading="Any rotation of the factors fits alike" job={rotationJob} height={400}>
  <p>
    Keep two factors. Each stock has a <em>loading</em> on each, in <var>B</var>, and each factor has a
    history, in
    <var>F</var>. Mix the histories with any invertible matrix <var>R</var>, undo it in the loadings, and the
    fit is what it was:
  </p>
  <Formula tex={String.raw`BF = (BR^{-1})(RF)`} />
  <p>
    So the fit settles only the <em>span</em> of the factors, the plane that they share. PCA picks its axes in that
    plane by a convention: most variance first, the rest at right angles.
  </p>
  <p>
    A component is therefore not by itself a risk factor that earns a premium, or a signal to trade on. It is
    a direction in which this sample happened to vary.
  </p>

  {#snippet figure(result)}
    {const [first, second] = $derived(result.explainedFractions.map((value) => formatPercent(value)))}
    {const total = $derived(formatPercent(sum(result.explainedFractions)))}
    <Figure
      id="matrix-turn"
      title="The factors explain {first} and {second} of the squares: together, {total}"
      column="16rem"
      panels={[buildLoadingsChart(result), buildFittedReturnsChart(result)]}
    />
  {/snippet}
</Scene>
