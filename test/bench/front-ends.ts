import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listFeatures, SIZES } from './features.ts';
import { writeMarketFile, writeOtherLayouts } from './market-files.ts';
import { openLab } from './page-driver.ts';
import { SCRATCH_DIRECTORY } from './runners.ts';

const EXPORT_DIRECTORY = join(SCRATCH_DIRECTORY, 'exports');

const serializeSettings = (settings) =>
  Object.entries(settings).map(([key, value]) => [
    key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`),
    String(value),
  ]);
const runNode = (...args) =>
  execFileSync(process.execPath, args, { encoding: 'utf8', maxBuffer: 2 ** 30, stdio: 'pipe' });

function timeLibrary({ command, call = command, settings, exports }, files) {
  return Number(runNode('test/bench/library-call.js', JSON.stringify({ call, settings, exports }), ...files));
}

function timeCommand({ command, settings, flags = [], exports }, files) {
  rmSync(EXPORT_DIRECTORY, { recursive: true, force: true });
  const settingFlags = serializeSettings(settings).flatMap(([name, value]) =>
    value === 'true' ? [`--${name}`] : [`--${name}`, value],
  );
  const exportFlags = exports
    ? ['--export', EXPORT_DIRECTORY, '--report', join(EXPORT_DIRECTORY, 'report.html')]
    : [];
  const start = performance.now();
  runNode(
    'dist/node/cli.js',
    command,
    ...(files.length > 1 ? [dirname(files[0])] : files),
    ...settingFlags,
    ...flags,
    ...exportFlags,
  );
  return (performance.now() - start) / 1000;
}

async function timePage({ command, settings, link = {}, exports }, files, lab) {
  const navigateTo = (hash) => (page) => page.evaluate((to) => (location.hash = to), hash);
  if (command === 'inspect') {
    await lab.time(navigateTo('#/data'));
    // With a panel loaded, a new file would wait for the choice to add or replace.
    await lab.time(async (page) => {
      for (const button of await page.getByRole('button', { name: 'Remove my data' }).all())
        await button.click();
    });
    return lab.time((page) => page.getByLabel('Choose files').first().setInputFiles(files));
  }
  return lab.time(async (page) => {
    await navigateTo(
      `#/${command}?${new URLSearchParams([['v', '1'], ...serializeSettings({ ...settings, ...link })])}`,
    )(page);
    if (!exports) return;
    await page.getByRole('button', { name: 'CSV files' }).waitFor();
    await page.waitForFunction(() => !document.querySelector('[data-status=running]'));
    for (const button of await page.getByRole('tabpanel').getByRole('listitem').getByRole('button').all())
      await Promise.all([page.waitForEvent('download'), button.click()]);
  });
}

/** Each feature once through the library, the command and the page, on a small and a large input, with every core. */
export async function benchmarkFrontEnds(browser) {
  const rows = new Map();
  for (const size of Object.values(SIZES)) {
    const wide = writeMarketFile(...size.market);
    const layouts = writeOtherLayouts(wide, readFileSync(wide, 'utf8'));
    const lab = await openLab(browser);
    for (const feature of listFeatures(size)) {
      const files = feature.command === 'simulate' ? [] : layouts[feature.layout ?? 'wide'];
      const times = {
        library: timeLibrary(feature, files),
        command: timeCommand(feature, files),
        ...(await timePage(feature, files, lab)),
      };
      rows.set(feature.name, [...(rows.get(feature.name) ?? []), times]);
    }
    await lab.close();
  }
  const lines = [...rows].map(([name, sizes]) => {
    const formatTimes = (frontEnd) => sizes.map((times) => times[frontEnd].toFixed(1)).join(' / ');
    const longest = Math.max(...sizes.map((times) => times.longest));
    return [
      name,
      formatTimes('library'),
      formatTimes('command'),
      formatTimes('seconds'),
      longest > 50 ? `${longest} ms` : '',
    ];
  });
  const header = ['Seconds, small / large', 'Library', 'Command', 'Page', 'Longest task'];
  return [header, header.map(() => '---'), ...lines].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
