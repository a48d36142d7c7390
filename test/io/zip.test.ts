import { expect, test } from 'vitest';
import { readMarket } from '../../src/io/read-market.ts';
import { createWorkbook, createZip } from '../support/archives.ts';

const CLOSES = 'Date,Close\n2024-01-02,10.5\n2024-01-03,11.5\n2024-01-04,11.25\n';
const SHEETS = {
  Closes: CLOSES.trim()
    .split('\n')
    .map((line) => line.split(',')),
};
/** Field offsets in a central directory record. */
const OFFSETS = { crc: 16, uncompressedSize: 24 };

const readArchive = (data) => readMarket({ prices: [{ name: 'prices.zip', data }] });
const readAssetNames = async (data) => (await readArchive(data)).market.panel.assets;
const expectErrorCode = (data, code) =>
  expect(readArchive(data)).rejects.toMatchObject({ finding: { code } });

/** Returns a copy of `archive` with one 32-bit field of its last central directory record changed. */
function patchLastEntry(archive, field, update) {
  const bytes = Buffer.from(archive);
  const offset = bytes.lastIndexOf('PK\x01\x02') + OFFSETS[field];
  bytes.writeUInt32LE(update(bytes.readUInt32LE(offset)) >>> 0, offset);
  return bytes;
}

test.for(
  Object.entries({
    'a stored entry': createZip({ 'A.csv': CLOSES }, { level: 0 }),
    'a deflated entry': createZip({ 'A.csv': CLOSES }),
    'a prefetched entry': createZip({ 'A.csv': CLOSES, 'B.csv': CLOSES }),
    'an entry of many chunks': createZip({ 'A.csv': CLOSES + '\n'.repeat(600_000) }),
    'a worksheet': createWorkbook(SHEETS),
  }),
)('a wrong CRC-32 is rejected: %s', async ([, archive]) => {
  await readArchive(archive);
  await expectErrorCode(
    patchLastEntry(archive, 'crc', (crc) => crc ^ 1),
    'damaged-file',
  );
});

test.for([100, 1_000_000])('an entry that expands beyond its declared %i bytes is rejected', async (size) => {
  const archive = createZip({ 'A.csv': CLOSES + '\n'.repeat(5_000_000) });
  await expectErrorCode(
    patchLastEntry(archive, 'uncompressedSize', () => size),
    'damaged-file',
  );
});

test('a workbook whose declared size exceeds the limit is rejected', async () => {
  await expectErrorCode(
    patchLastEntry(createWorkbook(SHEETS), 'uncompressedSize', () => 5e8),
    'too-large',
  );
});

test('archives may be nested two levels deep, but not three', async () => {
  const nested = createZip({ 'inner.zip': createZip({ 'A.csv': CLOSES }) });
  expect(await readAssetNames(nested)).toEqual(['A']);
  await expectErrorCode(createZip({ 'middle.zip': nested }), 'unsupported-format');
});

test('a file name that is not UTF-8 is decoded as code page 437 or Latin-1', async () => {
  const archive = createZip({ 'Nestlé.csv': CLOSES });
  expect(await readAssetNames(archive)).toEqual(['Nestlé']);
  const unflagged = Buffer.from(createZip({ 'NestlX.csv': CLOSES }));
  for (const rawName of ['Nestl\x82', 'Nestl\xE9']) {
    const renamed = Buffer.from(unflagged.toString('latin1').replaceAll('NestlX', rawName), 'latin1');
    expect(await readAssetNames(renamed)).toEqual(['Nestlé']);
  }
});

test('directory entries are skipped, and paths may be absolute or start with ..', async () => {
  const archive = createZip({ 'data/': '', '/data/A.csv': CLOSES, '../B.csv': CLOSES });
  expect(await readAssetNames(archive)).toEqual(['A', 'B']);
});
