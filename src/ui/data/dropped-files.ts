import type { Source } from '../../io/loaded-market.ts';

export function convertFilesToSources(files: Iterable<File>): Source[] {
  return sortByName(Array.from(files, (data) => ({ name: data.webkitRelativePath || data.name, data })));
}

/** The dropped files, with directories expanded. Must be called synchronously in the drop handler. */
export async function readDroppedSources({ items, files }: DataTransfer): Promise<Source[]> {
  const entries = Array.from(items, (item) => item.webkitGetAsEntry()).filter((entry) => entry !== null);
  if (!entries.some((entry) => entry.isDirectory)) return convertFilesToSources(files);
  return sortByName((await Promise.all(entries.map(listSources))).flat());
}

async function listSources(entry: FileSystemEntry): Promise<Source[]> {
  if (entry.isFile) {
    const data = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ name: entry.fullPath.slice(1), data }];
  }
  // readEntries returns batches of up to 100 entries, then an empty batch.
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const sources: Source[] = [];
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (entries.length === 0) return sources;
    sources.push(...(await Promise.all(entries.map(listSources))).flat());
  }
}

/** Matches the command line's directory order, so that both produce the same asset order. */
function sortByName(sources: Source[]): Source[] {
  return sources.toSorted((a, b) => (a.name < b.name ? -1 : 1));
}
