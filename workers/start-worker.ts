import path from './browser.ts?worker&url';

// A worker loaded from its own URL would take its security policy from the host's headers, and so have
// none. One that starts from a blob is bound by the page's. Firefox sends a blob's static imports past the
// service worker, which fails offline; so the import is dynamic, and early messages are buffered until it ends.
const BOOTSTRAP_SCRIPT = `
  const buffered = [];
  const bufferMessage = (event) => {
    event.stopImmediatePropagation();
    buffered.push(event.data);
  };
  addEventListener('message', bufferMessage);
  import(${JSON.stringify(new URL(path, location.href))}).then(() => {
    removeEventListener('message', bufferMessage);
    for (const data of buffered) dispatchEvent(new MessageEvent('message', { data }));
  }, reportError);
`;
const bootstrapUrl = URL.createObjectURL(new Blob([BOOTSTRAP_SCRIPT], { type: 'text/javascript' }));

export function startWorker(): Worker {
  return new Worker(bootstrapUrl, { type: 'module' });
}
