import type { Panel } from '../../engine/panel/panel.ts';
import type { LoadedMarket } from '../../io/loaded-market.ts';
import { generatePanelCsv } from '../../io/panel-csv.ts';
import { readMarket } from '../../io/read-market.ts';
import type { ProgressCallback } from '../../io/tables/table.ts';
import type { ImportInput } from '../../settings/import.ts';
import { openFileProxies, type FileHandles, type ReadSlice } from './file-proxy.ts';

export { findSingleSeries } from '../../io/auxiliary/return-series.ts';
export { readExcerpt } from '../../io/excerpt.ts';
export { loadArrays, loadSynthetic } from '../../io/in-memory-market.ts';
export { readDatedWeights } from '../../io/weights/read-dated-weights.ts';
export { copyBlobs } from './copy-blobs.ts';
export { deleteMarket, restoreMarket, saveMarket } from './storage.ts';

export function readProxiedFiles(
  handles: FileHandles,
  readSlice: ReadSlice,
  settings: ImportInput,
  onProgress: ProgressCallback,
): Promise<LoadedMarket> {
  return readMarket(openFileProxies(handles, readSlice), settings, onProgress);
}

export function buildPanelCsvBlob(panel: Panel): Blob {
  // Excel decodes a CSV as UTF-8 only if it starts with a byte order mark.
  const byteOrderMark = panel.assets.some((name) => /\P{ASCII}/u.test(name)) ? '\uFEFF' : '';
  return new Blob([byteOrderMark, ...Array.from(generatePanelCsv(panel), (chunk) => new Blob([chunk]))]);
}
