import * as z from 'zod';
import { solverSetting } from './schema.ts';

export const pcaSettings = z.strictObject({
  factors: z.int().min(1).default(3),
  demean: z.boolean().default(false),
  solver: solverSetting,
});

export type PcaInput = z.input<typeof pcaSettings>;
