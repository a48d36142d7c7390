import * as z from 'zod';

/** The constraints besides the weight cap. The backtest's schema and the optimiser's both spread these fields. */
export const mandateFields = {
  sectorCap: z.number().gt(0).max(1).optional().meta({
    title: 'Sector cap',
    description: 'Largest total weight in one sector of the universe, as a fraction: 0.25 is 25%',
  }),
  maxTurnover: z.number().min(0).max(1).optional().meta({
    title: 'Turnover limit',
    description:
      'Most that one rebalance may buy, as a fraction of the equity; raised to what the other constraints force',
  }),
  exclude: z.array(z.string().min(1)).default([]).meta({
    title: 'Leave out',
    description: 'Securities never to buy, each as TICKER, or as TICKER@DATE from that date on',
  }),
};

export type Mandate = z.output<z.ZodObject<typeof mandateFields>>;
