import * as z from 'zod';
import { importSettings } from './import.ts';

const { dateOrder, decimal, encoding } = importSettings.shape;

/** How a backtest reads its file of dated weights. All are optional, so a run without one records none. */
export const datedWeightsSettings = z.strictObject({
  weightsUnit: z.enum(['fractions', 'percent', 'amounts']).optional().meta({
    title: 'Weights are',
    description:
      'In the weights file: fractions (0.05), percent (5), or amounts, which are divided by each date’s sum',
  }),
  weightsUnknown: z.enum(['error', 'cash']).optional().meta({
    title: 'Unknown names',
    description:
      'Stop at a name in the weights file that is not in the data (the default), or hold its weight in cash',
  }),
  weightsCash: z.enum(['cash', 'security']).optional().meta({
    title: 'A name such as CASH is',
    description: 'Whether CASH or USD in the weights file is cash, or the security with that ticker',
  }),
  weightsColumn: z.string().min(1).optional().meta({
    title: 'Column of weights',
    description: 'The heading of the column that holds the weights, in a long weights file',
  }),
  weightsSheet: z.string().min(1).optional().meta({
    title: 'Sheet of weights',
    description: 'The sheet to read, if the weights file is a workbook',
  }),
  weightsDateOrder: dateOrder.unwrap().exclude(['auto']).optional().meta({
    title: 'Date order of weights',
    description: 'How to read a date such as 03/04/2021 in the weights file',
  }),
  weightsDecimal: decimal.unwrap().exclude(['auto']).optional().meta({
    title: 'Decimal mark of weights',
    description: 'The decimal mark of the weights file',
  }),
  weightsEncoding: encoding.unwrap().optional().meta({
    title: 'Text encoding of weights',
    description: 'How the weights file was saved (utf-8)',
  }),
});

export type DatedWeightsSettings = z.output<typeof datedWeightsSettings>;
