import { iterateCooperatively } from '../../runtime/scheduler.ts';

const MIME_TYPES: Record<string, string> = {
  csv: 'text/csv',
  html: 'text/html',
  json: 'application/json',
  svg: 'image/svg+xml',
};
const BYTE_ORDER_MARK = '\uFEFF';
/** Long enough for any browser to have started the download. */
const REVOKE_DELAY_MS = 60_000;

/** Saves `content` through an object URL, with no network request. */
export function downloadFile(fileName: string, content: BlobPart): void {
  const extension = fileName.split('.').at(-1) ?? '';
  // Excel reads a CSV as UTF-8 only after this mark.
  const needsBom = extension === 'csv' && typeof content === 'string' && /\P{ASCII}/u.test(content);
  const href = URL.createObjectURL(
    new Blob(needsBom ? [BYTE_ORDER_MARK, content] : [content], { type: MIME_TYPES[extension] }),
  );
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), REVOKE_DELAY_MS);
}

/** Concatenates a long text without blocking the main thread. */
export async function collectBlob(chunks: Iterable<string>, signal?: AbortSignal): Promise<Blob> {
  const parts: Blob[] = [];
  for await (const chunk of iterateCooperatively(chunks, signal)) parts.push(new Blob([chunk]));
  return new Blob(parts);
}
