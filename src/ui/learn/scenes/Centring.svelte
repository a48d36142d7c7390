<script lang="ts">
  import { formatNumber } from '../../../common/format.ts';
  import { buildFactorReturnsChart } from '../../../presentation/lesson/small-panel.ts';
  import { centringSettings } from '../../../settings/lesson.ts';
  import { Chart, Figure, Scene } from '../components.ts';
  import { createTaskJob, getLesson } from '../lesson.svelte.ts';

  let { panel }: { panel: number[][] } = $props();

  const settings = getLesson().bindSettings(centringSettings, 'centring');
  const control = { settings, key: 'drift', max: 3, step: 0.1, unit: '%' } as const;
  const centringJob = createTaskJob('lesson.compareCentring', () => [
    panel.map((returns) => returns.map((value) => value + settings.value.drift)),
  ]);
  const [p, n] = $derived([panel.length, panel[0].length]);
  const divisors = $derived([
    { name: 'Sum of squares, d²', levels: 1, demeaned: 1 },
    { name: 'In G, d²/p', levels: p, demeaned: p },
    { name: 'In the covariance, d²/(n − 1)', levels: NaN, demeaned: n - 1 },
  ]);
</script>

<Scene
  {control}
  heading="An eigenvalue depends on its scale, and a factor on its centring"
  job={centringJob}
  height={420}
>
  <p>
    Three programs can print three first eigenvalues for one table, and all be right. They divide the same sum
    of squares, <var>d</var>², by one, by the stocks or by the days. No direction changes, nor any ratio of
    two eigenvalues.
  </p>
  <p>
    Centring does change the answer. A covariance first subtracts each stock’s mean, which uses up one day and
    forces every factor to average zero. APC keeps the returns as <em>levels</em>, in excess of a risk-free
    rate, so a factor keeps its mean: the premium that asset pricing wants to measure. Add a drift, and only
    the levels notice.
  </p>
  <p>This lab leaves returns uncentred unless you ask, and always says which.</p>

  {#snippet figure({ levels, demeaned })}
    <Figure id="matrix-centring" title="The first factor’s history, scaled to a mean square of one">
      <div class="columns" style:--column="9rem" style:column-gap="var(--space-3)">
        <Chart {...buildFactorReturnsChart(levels, 'Levels')} />
        <Chart {...buildFactorReturnsChart(demeaned, 'Demeaned')} />
      </div>
    </Figure>
    <table>
      <thead>
        <tr>
          <th scope="col">The first eigenvalue</th>
          <th scope="col" class="number">Levels</th>
          <th scope="col" class="number">Demeaned</th>
        </tr>
      </thead>
      <tbody>
        {#each divisors as divisor (divisor.name)}
          <tr>
            <th scope="row">{divisor.name}</th>
            <td class="number">{formatNumber(levels.squaredSingularValue / divisor.levels)}</td>
            <td class="number">{formatNumber(demeaned.squaredSingularValue / divisor.demeaned)}</td>
          </tr>
        {/each}
      </tbody>
    </table>
  {/snippet}
</Scene>
