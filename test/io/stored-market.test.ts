import { expect, test } from 'vitest';
import { computeMarketHash } from '../../src/engine/panel/market.ts';
import { readMarket } from '../../src/io/read-market.ts';
import { deserializeMarket, serializeMarket } from '../../src/io/stored-market.ts';
import { loadStoredRecord } from '../support/stored-market.ts';

const createRecord = (version) => {
  const record = loadStoredRecord(version);
  return { ...record, values: new Blob([record.values]) };
};
const recordV1 = createRecord(1);

test.each([1, 2])(
  'a panel stored in format %i is restored, and its files and settings reproduce it',
  async (version) => {
    const { loaded, files, settings, isOutdated } = await deserializeMarket(createRecord(version));
    const reread = await readMarket(files, settings);
    expect(isOutdated).toBe(version === 1);
    expect(loaded.market).toEqual(reread.market);
    expect(Object.keys(loaded.quality)).toEqual(expect.arrayContaining(Object.keys(reread.quality)));
  },
);

test('a format 1 panel keeps its values and lists its split, which reading its files again adjusts', async () => {
  const { loaded, files, settings } = await deserializeMarket(createRecord('1-split'));
  const split = { kind: 'split', security: 'S00', date: '2022-09-26' };
  expect(computeMarketHash(loaded.market)).toBe(loaded.hash);
  expect(loaded.quality.repairs).toMatchObject([{ ...split, applied: false }]);
  expect((await readMarket(files, settings)).quality.repairs).toMatchObject([{ ...split, applied: true }]);
});

test('format 1’s split choices become choices for those splits only', async () => {
  const record = createRecord('1-split');
  const { quality } = record.loaded;
  const { files, settings } = await deserializeMarket({
    ...record,
    settings: { adjustSplits: true, notSplits: ['S01@2022-01-03'] },
    loaded: {
      ...record.loaded,
      quality: { ...quality, adjustedSplits: quality.suspectedSplits, suspectedSplits: [] },
    },
  });
  expect(settings).toEqual({ notSplits: ['S01@2022-01-03'], repairMoves: ['S00@2022-09-26'] });
  expect((await readMarket(files, settings)).quality.repairs).toMatchObject([
    { applied: true, status: 'settled' },
  ]);

  const declined = await deserializeMarket({ ...record, settings: { adjustSplits: false } });
  expect((await readMarket(files, declined.settings)).hash).toBe(record.loaded.hash);
});

test('a record in the current format round-trips, with every field of its panel', async () => {
  const { files } = recordV1;
  const settings = { dateOrder: 'day-first', maxMissing: 0.1 };
  const loaded = await readMarket(files, settings);
  const { panel, ...market } = loaded.market;
  const restored = await deserializeMarket(
    serializeMarket(panel, { files, settings, loaded: { ...loaded, market } }),
  );
  expect(restored).toEqual({ loaded, files, settings, isOutdated: false });
  expect(restored.loaded.market.panel.maxMissing).toBe(0.1);
});

test('a record from a later version, or a damaged one, is rejected with its cause', async () => {
  await expect(deserializeMarket({ ...recordV1, version: 99 })).rejects.toThrow(/newer version/);
  for (const record of [{ ...recordV1, values: new Blob(['short']) }, { ...recordV1, loaded: {} }, 'text'])
    await expect(deserializeMarket(record)).rejects.toThrow(/damaged/);
});
