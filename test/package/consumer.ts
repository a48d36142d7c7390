import { backtest, diagnose, dualPca, readPanel, Refusal, simulate, type Estimate } from 'eigenfloor';

/** What a user's program might do. It is type-checked and run against the installed package, not this checkout. */
export async function useLibrary(csv: string) {
  const angle: Estimate = (await simulate({ paths: 20 }, { threads: 2 })).cells[0].factors[0].angleDeg;
  const panel = await readPanel({ name: 'awkward.csv', data: csv }, { adjustSplits: false });
  const floor: number = (await diagnose(panel, { window: 126, factors: 2 })).factors[0].floor;
  const { totalReturn } = (await backtest(panel, { minAssets: 40 })).runs[0].metrics;
  const [eigenvalue] = dualPca(
    [
      [3, 0],
      [0, 1],
    ],
    { factors: 1 },
  ).eigenvalues;
  // @ts-expect-error The settings are typed, so this is caught before it runs too.
  const refusal = await simulate({ solver: 'qr' }).catch(
    (error) => error instanceof Refusal && error.finding.code,
  );
  return { angle: angle.mean, floor, totalReturn, eigenvalue, refusal };
}
