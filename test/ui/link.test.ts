import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { formatLink, parseLink, VIEW_NAMES } from '../../src/ui/state/link.ts';
import { parseValidSettings } from '../../src/ui/state/setting-values.ts';

test('a link round-trips through formatting and parsing', async () => {
  const settings = fc.dictionary(fc.stringMatching(/^x[a-z.-]*$/), fc.string({ unit: 'grapheme' }));
  await fc.assert(
    fc.property(fc.constantFrom(...VIEW_NAMES), settings, (view, parameters) => {
      const link = {
        view,
        settings: new Map(Object.entries(parameters)),
        display: new Map([['present', 'true']]),
      };
      expect(parseLink(new URL(formatLink(link), 'https://host.test/').hash)).toEqual({
        ...link,
        warnings: [],
      });
    }),
  );
});

test('any fragment parses to a valid view', async () => {
  await fc.assert(fc.property(fc.string(), (text) => VIEW_NAMES.includes(parseLink(`#/${text}`).view)));
  expect(parseLink('')).toMatchObject({ view: 'simulate', warnings: [] });
});

test('an unknown view, a malformed version and a newer version each give a warning', () => {
  expect(parseLink('#/simulat?v=1').warnings[0].message).toContain('no view named "simulat"');
  expect(parseLink('#/learn?v=').warnings[0].message).toContain('format version');
  const newer = parseLink('#/backtest?v=2&cap=0.2');
  expect(newer.warnings.map(({ code }) => code)).toEqual(['newer-link']);
  expect(newer.settings.get('cap')).toBe('0.2');
});

const schema = z
  .strictObject({ low: z.number().default(0), high: z.number().default(1), seed: z.int().default(1) })
  .refine(({ low, high }) => low < high, 'low must be below high.');

test('an invalid setting is dropped, and interdependent settings are kept', () => {
  const { settings, errors } = parseValidSettings(schema, { low: 5, high: 9, seed: 'abc' });
  expect(settings).toEqual({ low: 5, high: 9, seed: 1 });
  expect(errors.map(([, { message }]) => message)).toEqual([expect.stringContaining('"seed"')]);
});

test('of settings that conflict, as many as possible are kept', () => {
  const { settings, errors } = parseValidSettings(schema, { low: 5, high: 3, seed: 7 });
  expect(settings).toEqual({ low: 0, high: 3, seed: 7 });
  expect(errors.map(([, { message }]) => message)).toEqual(['low must be below high.']);
});
