import { globSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { unzipSync } from 'fflate';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { loadMarket } from '../../../src/cli/market-files.ts';
import { readAllBytes } from '../../../src/io/tables/bytes.ts';
import { decompressGzip } from '../../../src/io/tables/gzip.ts';
import { createPeriodDecoder } from '../../../src/io/tables/pandas-period.ts';
import { createZip } from '../../support/archives.ts';
import { getFixturePath } from '../../support/cli.ts';
import { convertToPlainPanel, getRejectionFinding, readContent } from '../../support/reading.ts';

const getCasePath = (name) => getFixturePath(`cases/files/${name}`);
const loadPanel = async (...paths) => convertToPlainPanel((await loadMarket(paths, {}, {})).market.panel);
const readPanel = async (files) => convertToPlainPanel((await readContent(files)).market.panel);
const truth = await loadPanel(getCasePath('truth.csv'));

afterEach(() => vi.unstubAllEnvs());

test.for([
  'pq-polars-london.parquet',
  'pq-period-day.parquet',
  'xl-1904-true.xlsx',
  'two-members.csv.gz',
  'z-backslash.zip',
  'hive-spark',
])('%s has the panel of truth.csv', async (name) => {
  expect(await loadPanel(getCasePath(name))).toEqual(truth);
});

test.for([
  ['Europe/London', -60],
  ['Asia/Tokyo', -540],
  ['America/Los_Angeles', 420],
])("a workbook's ISO dates are the same under TZ=%s", async ([zone, summerOffset]) => {
  vi.stubEnv('TZ', zone);
  expect(new Date(2024, 6, 1).getTimezoneOffset()).toBe(summerOffset);
  expect(await loadPanel(getCasePath('xl-iso-dates.xlsx'))).toEqual(truth);
});

test('a workbook whose zip has backslashes in its paths is read', async () => {
  const parts = Object.entries(unzipSync(readFileSync(getCasePath('xl-1904-true.xlsx'))));
  const workbook = createZip(
    Object.fromEntries(parts.map(([name, data]) => [name.replaceAll('/', '\\'), data])),
  );
  expect(await readPanel(workbook)).toEqual(truth);
});

test("Info-ZIP's unflagged UTF-8 names become the assets' names", async () => {
  const { assets } = await loadPanel(getCasePath('z-infozip-names.zip'));
  expect(assets).toEqual(['DDD', 'Nestlé', 'Société', 'トヨタ']);
});

// The ordinals and end dates are pandas' own.
test.for([
  ['D', -1520, '1965-11-03'],
  ['B', 14119, '2024-02-14'],
  ['B', -1086, '1965-11-03'],
  ['W-SUN', 2825, '2024-02-18'],
  ['W-FRI', -217, '1965-11-05'],
  ['2W-WED', 2824, '2024-02-21'],
  ['M', 649, '2024-02-29'],
  ['3M', -50, '1966-01-31'],
  ['Q-DEC', 216, '2024-03-31'],
  ['Q-NOV', -17, '1965-11-30'],
  ['Y-JUN', 54, '2024-06-30'],
  ['h', 474418, '2024-02-14'],
])('period[%s] %i ends on %s', ([frequency, ordinal, expected]) => {
  expect(createPeriodDecoder(`period[${frequency}]`)(ordinal).toISOString().slice(0, 10)).toBe(expected);
});

describe('a gzip file of several members', () => {
  const texts = [30_000, 0, 1, 60_000].map((count) =>
    Array.from({ length: count }, (_, i) => `${Math.sin(i + count)}\n`).join(''),
  );
  const members = texts.map((text) => gzipSync(text));
  const decompress = async (data) =>
    new TextDecoder().decode(await readAllBytes(await decompressGzip(new Blob([data]), 'a.gz')));
  const expectDamaged = (data) =>
    expect(decompress(data)).rejects.toMatchObject({ finding: { code: 'damaged-file' } });

  test('is the concatenation of their contents', async () => {
    expect(await decompress(Buffer.concat(members))).toBe(texts.join(''));
  });

  test.for([0, 1, 2, 3])('is rejected if the CRC-32 or the size of member %i is wrong', async (index) => {
    for (const offsetFromEnd of [8, 4]) {
      const damaged = Buffer.from(members[index]);
      damaged[damaged.length - offsetFromEnd] ^= 1;
      await expectDamaged(Buffer.concat(members.with(index, damaged)));
    }
  });

  test.for([1, 8, 1000, members[3].length - 3])('is rejected if its last %i bytes are missing', (count) =>
    expectDamaged(Buffer.concat(members).subarray(0, -count)),
  );
});

describe('Hive partitions', () => {
  const root = getCasePath('hive-spark');
  const names = globSync('**/*', { cwd: root })
    .sort()
    .filter((name) => statSync(join(root, name)).isFile());
  const dates = ['2023-12-28', '2023-12-29', '2024-01-02', '2024-01-03'];
  const closes = { 'BRK/B': [10, 10.1, 10.2, 10.3], '005930': [20, 20.1, 20.2, 20.3] };
  const createParquet = (columns) =>
    new Uint8Array(
      parquetWriteBuffer({
        columnData: Object.entries(columns).map(([name, data]) => ({
          name,
          data,
          type: typeof data[0] === 'number' ? 'DOUBLE' : 'STRING',
        })),
      }),
    );
  const expectCloses = async (entries) => {
    const panel = await readPanel(Object.fromEntries(entries));
    expect(panel.dates).toEqual(dates);
    expect(Object.fromEntries(panel.assets.map((asset, i) => [asset, panel.series[i]]))).toEqual(closes);
  };

  test('are read from a zip', async () => {
    const files = Object.fromEntries(names.map((name) => [`data/${name}`, readFileSync(join(root, name))]));
    expect(await readPanel(createZip(files))).toEqual(truth);
  });

  test("are read from a shell's list of the files, even of one", async () => {
    const paths = names.filter((name) => name.endsWith('.parquet')).map((name) => join(root, name));
    expect(await loadPanel(...paths)).toEqual(truth);
    expect((await loadPanel(paths[1])).assets).toEqual(['BBB']);
  });

  test('give the asset from nested, escaped keys', () =>
    expectCloses(
      Object.entries(closes).flatMap(([asset, values], i) =>
        [0, 2].map((start) => [
          `t/ticker=${encodeURIComponent(asset)}/year=${dates[start].slice(0, 4)}/part-0000${i}-${start}.snappy.parquet`,
          createParquet({ date: dates.slice(start, start + 2), adj_close: values.slice(start, start + 2) }),
        ]),
      ),
    ));

  test.for([
    ['a date key', (date) => `trade_dt=${date}`],
    ['year, month and day keys', (date) => date.replace(/(.*)-(.*)-(.*)/, 'year=$1/month=$2/day=$3')],
  ])('give the date from %s', ([, formatDirectory]) =>
    expectCloses(
      dates.map((date, t) => [
        `t/${formatDirectory(date)}/part-0.parquet`,
        createParquet({
          ticker: Object.keys(closes),
          adj_close: Object.values(closes).map((values) => values[t]),
        }),
      ]),
    ),
  );

  test('do not turn a year or a batch number into an asset of a wide table', () =>
    expectCloses(
      [0, 2].map((start) => [
        `t/year=${dates[start].slice(0, 4)}/batch=${start + 1}/part-0.csv`,
        `date,BRK/B,005930\n${[start, start + 1].map((t) => `${dates[t]},${closes['BRK/B'][t]},${closes['005930'][t]}\n`).join('')}`,
      ]),
    ));

  test('leave files that are named after their assets as they are', async () => {
    const text = 'date,adj_close\n2024-01-02,10.5\n2024-01-03,10.6\n';
    const { assets } = await readPanel({ 'exchange=NYSE/A.csv': text, 'exchange=NYSE/B.csv': text });
    expect(assets).toEqual(['A', 'B']);
  });

  test('report a bad cell at its row and column in the file', async () => {
    const text = 'date,adj_close\n2024-01-02,10.5\n2024-01-03,ten\n2024-01-04,10.6\n2024-01-05,10.7\n';
    const { place } = await getRejectionFinding(readContent({ 'ticker=A/part-0.csv': text }));
    expect(place).toMatchObject({ row: 3, column: 2 });
  });
});
