const SLICE_BYTES = 8 * 2 ** 20;

/** Runs in a worker. The result is undefined for a Blob that is unreadable, or that the browser cannot allocate. */
export function copyBlobs(blobs: Blob[]): Promise<(Blob | undefined)[]> {
  return Promise.all(blobs.map((blob) => copyBlob(blob).catch(() => undefined)));
}

async function copyBlob(blob: Blob): Promise<Blob> {
  const parts: Blob[] = [];
  for (let start = 0; start < blob.size; start += SLICE_BYTES)
    parts.push(new Blob([await blob.slice(start, start + SLICE_BYTES).arrayBuffer()]));
  const copy = parts.length === 1 ? parts[0] : new Blob(parts);
  // A Blob is allocated asynchronously, and only a read reports that the allocation failed.
  await copy.slice(-1).arrayBuffer();
  return copy;
}
