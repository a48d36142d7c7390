<script lang="ts">
  import { formatCount, formatDegrees, formatNumber } from '../../../common/format.ts';
  import type { CellSummary } from '../../../engine/simulation/summary.ts';
  import { buildDateVarianceChart } from '../../../presentation/lesson/one-quarter.ts';
  import { buildFloorCaseChart, type FloorCase } from '../../../presentation/simulation/stress.ts';
  import { runSimulation } from '../../../runtime/simulation/simulate.ts';
  import { crashSettings } from '../../../settings/lesson.ts';
  import type { SimulationInput } from '../../../settings/simulation.ts';
  import { createJob } from '../../state/job.svelte.ts';
  import { Chapter, Chart, Figure, JobResult, JobStatus, OursBadge, Scene } from '../components.ts';
  import { createSimulationJob, createTaskJob, getLesson } from '../lesson.svelte.ts';
  import FactorCount from '../scenes/FactorCount.svelte';
  import Outlier from '../scenes/Outlier.svelte';

  const lesson = getLesson();
  const settings = lesson.bindSettings(crashSettings);
  const control = { settings, key: 'crash', max: 5, step: 0.25, unit: '×' } as const;
  const calmExperiment = $derived({ corrected: true, crossValidated: true, paths: 200, seed: lesson.seed });
  const experiment: SimulationInput = $derived({
    ...calmExperiment,
    spike: 'shared',
    spikeSize: settings.value.crash,
    rescaled: true,
  });
  const quarterJob = createTaskJob('lesson.analyzeQuarter', () => [experiment]);
  const calmJob = createJob(() => calmExperiment, runSimulation);
  const crashJob = createSimulationJob(() => experiment);

  function listFloorCases({ factors: [, , factor] }: CellSummary): FloorCase[] {
    const calmCase = { name: 'Calm', factor: calmJob.latest?.cells[0].factors[2] };
    const hidden = { mean: NaN, se: null };
    const readings = { floorDeg: hidden, correctedFloorDeg: hidden, estimatedErrorDeg: hidden };
    return lesson.revealed
      ? [calmCase, { name: 'Crash', factor }, { name: 'Crash, rescaled', factor, rescaled: true }]
      : [calmCase, { name: 'Crash', factor: { ...factor, ...readings } }];
  }

  const question = {
    prompt:
      'Five days at three times the volatility throw the third direction much further out of the true span. What does its floor do?',
    options: ['It rises with the error', 'It hardly moves', 'It falls'],
    correct: 'c',
    rationale:
      'Each wild day can make a tall eigenvalue of its own, and a tall eigenvalue looks like a well-measured factor.',
  } as const;
</script>

<Chapter
  claim="A crash, a wrong k or one wild stock makes the floor mislead"
  {experiment}
  linkParameters={{ tab: 'stress' }}
  credits={{
    paper: 'the assumptions under which the floor holds.',
    jones: 'rescaling the days.',
    onatski: 'the rule that counts the factors.',
    ours: 'these three experiments, the cross-validated estimate, and the checks on days and on stocks.',
  }}
>
  <Scene {control} {question}>
    <p>
      The floor rests on a theorem, and a theorem has conditions. Heavy tails are allowed, and so are stocks
      that differ in their noise. But each stock’s noise must be its own, and its variance, averaged over the
      stocks, must be the same every day.
    </p>
    <p>
      A crash breaks the last of these. In this experiment <OursBadge /> the first five days of the quarter are
      more volatile than the rest, in the factors and the noise alike.
    </p>

    {#snippet customFigures()}
      <JobResult job={crashJob} height={280}>
        {#snippet children({ cells: [cell] })}
          <Figure
            id="misleads-crash"
            title="The third direction, on average over {formatCount(cell.paths)} quarters"
          >
            <Chart {...buildFloorCaseChart(listFloorCases(cell), 'degrees')} height={230} />
          </Figure>
        {/snippet}
      </JobResult>
      <JobStatus job={calmJob.status === 'done' ? crashJob : calmJob} />
      <JobResult job={quarterJob} height={260}>
        {#snippet children(quarter)}
          <Figure id="misleads-days" title="What you could check: the variance that the fit leaves, by day">
            <Chart {...buildDateVarianceChart(quarter)} />
            {#snippet caption()}
              The {quarter.spike.topDateCount} noisiest days average {formatNumber(quarter.spike.ratio, 1)}×
              the median day. Diagnose warns above {quarter.spike.limit}×.
            {/snippet}
          </Figure>
        {/snippet}
      </JobResult>
      {#if quarterJob.error}<JobStatus job={quarterJob} />{/if}
    {/snippet}

    {#snippet explanation()}
      <JobResult job={crashJob} height={220}>
        {#snippet children({ cells: [{ factors }], settings: { spikeSize } })}
          {const third = $derived(factors[2])}
          <p>
            At {spikeSize}× the third floor reads
            <strong>{formatDegrees(third.floorDeg.mean, 0)}</strong>, with the direction
            <strong>{formatDegrees(third.outOfSubspaceDeg.mean, 0)}</strong> out of the subspace. A floor far under
            the error is not false, but it reads as good news just when the news is worst.
          </p>
          <p>
            The cross-validated estimate holds each day out of the fit before it measures that day’s noise, so
            a wild day cannot hide in a component of its own. It reads <strong>
              {formatDegrees(third.estimatedErrorDeg?.mean, 0)}
            </strong>, and it is the number that Diagnose reports.
          </p>
          <p>
            To lower the error itself, divide each day by its own estimated noise before the fit. The
            direction is then
            {formatDegrees(third.rescaledOutOfSubspaceDeg?.mean, 0)} out, and the floor reads
            {formatDegrees(third.rescaledFloorDeg?.mean, 0)}, much as in a calm quarter.
          </p>
        {/snippet}
      </JobResult>
    {/snippet}
  </Scene>

  {#if lesson.revealed}
    <FactorCount />
    <Outlier />
  {/if}
</Chapter>
