<script lang="ts">
  import { formatCount, formatDegrees } from '../../../common/format.ts';
  import type { CellSummary } from '../../../engine/simulation/summary.ts';
  import { buildAngleSweepChart } from '../../../presentation/lesson/sweeps.ts';
  import { buildSweepChart } from '../../../presentation/simulation/sweeps.ts';
  import { assetSweepSettings, REFERENCE_SIZE } from '../../../settings/lesson.ts';
  import { Chapter, Figure, Formula, JobResult, JobStatus, Scene } from '../components.ts';
  import { createSimulationJob, getLesson } from '../lesson.svelte.ts';

  const ASSET_COUNTS = [50, 100, 200, 500, 1000, 2000, 5000];
  const DATE_COUNTS = [21, 42, 63, 126, 252];
  const { assetCount, dateCount } = REFERENCE_SIZE;
  const REFERENCE_INDEX = ASSET_COUNTS.indexOf(assetCount);
  const lesson = getLesson();
  const settings = lesson.bindSettings(assetSweepSettings);
  const control = { settings, key: 'days', stops: DATE_COUNTS } as const;
  const sampling = $derived({ paths: 200, seed: lesson.seed });
  const experiment = $derived({ ...sampling, dates: [settings.value.days] });
  const assetSweepJob = createSimulationJob(() => ({ ...experiment, assets: ASSET_COUNTS }));
  const dateSweepJob = createSimulationJob(() =>
    lesson.revealed ? { ...sampling, assets: [assetCount], dates: DATE_COUNTS } : undefined,
  );
  const formatThirdAngle = (cell: CellSummary): string => formatDegrees(cell.factors[2].angleDeg.mean, 0);
  const question = {
    prompt: `With ${dateCount} days and ${assetCount} stocks, the third direction is about 50° off. Where is it with ten times the stocks?`,
    options: ['Near 15°', 'Near 30°', 'Still above 40°'],
    correct: 'c',
    rationale: 'The curve flattens onto a limit, and no number of stocks takes it lower.',
  } as const;
</script>

<Chapter
  claim="Past a point, more stocks do not help; more days do"
  {experiment}
  linkParameters={{ tab: 'sweeps' }}
  credits={{
    paper:
      'Theorem 1, the limit of the error as stocks are added, and Corollary 3, that rotation fades with more days.',
  }}
>
  <Scene {control} {question}>
    <p>
      Days are scarce: wait a few years for more, and the market that you are measuring has changed. Stocks
      are plentiful, and each one is another witness to the same three factors.
    </p>
    <p>At first that pays. As stocks are added, the two weaker directions close in on the truth.</p>

    {#snippet customFigures()}
      <JobResult job={assetSweepJob} height={380}>
        {#snippet children({ cells })}
          <Figure
            id="more-stocks"
            title="Adding stocks, with {cells[0].dates} days"
            caption="Means over {formatCount(cells[0].paths)} samples.{lesson.revealed
              ? ' Dashed: the limits, from the paper’s Theorem 1.'
              : ''}"
            panels={[buildAngleSweepChart(cells, lesson.revealed ? undefined : assetCount)]}
          />
        {/snippet}
      </JobResult>
      <JobStatus job={assetSweepJob} />
      {#if lesson.revealed}
        <JobResult job={dateSweepJob} height={380}>
          {#snippet children(sweep)}
            <Figure
              id="more-days"
              title="Adding days, with {formatCount(sweep.cells[0].assets)} stocks: the limit itself falls"
              panels={[buildSweepChart(sweep, { over: 'dates', direction: 2, unit: 'degrees' })]}
            />
          {/snippet}
        </JobResult>
        <JobStatus job={dateSweepJob} />
      {/if}
    {/snippet}

    {#snippet explanation()}
      <JobResult job={assetSweepJob} height={110}>
        {#snippet children({ cells })}
          {const [base, largest] = $derived([cells[REFERENCE_INDEX], cells[cells.length - 1]])}
          <p>
            At {base.dates} days, going from {base.assets} stocks to {formatCount(largest.assets)} takes the third
            miss from {formatThirdAngle(base)} to <strong>{formatThirdAngle(largest)}</strong>, against a
            limit of {formatDegrees(largest.factors[2].limitTotalDeg.mean, 0)}.
          </p>
        {/snippet}
      </JobResult>
      <p>
        Every new stock is a witness, but also one more loading to estimate from the same few days. With
        endless stocks, the out-of-subspace error settles on a <em>floor</em>:
      </p>
      <Formula tex={String.raw`\idea{floor}{\text{floor}} = \frac{\delta^2}{n\lambda + \delta^2}`} />
      <p>
        Here <var>δ</var>² is the variance of the noise and <var>λ</var> is the factor’s variance per stock in
        the sample. The number of stocks appears nowhere. More days, <var>n</var>, lower the floor, and they
        shrink the rotation that sits on top of it.
      </p>
      <JobResult job={dateSweepJob} height={60}>
        {#snippet children({ cells })}
          {const year = $derived(cells[cells.length - 1])}
          <p>
            With only {year.assets} stocks, a year of {year.dates} days brings the third miss to
            <strong>{formatThirdAngle(year)}</strong>.
          </p>
        {/snippet}
      </JobResult>
    {/snippet}
  </Scene>
</Chapter>
