import { expect } from './lab.ts';

export const createFile = (name, text) => ({ name, mimeType: 'text/csv', buffer: Buffer.from(text) });
export const chooseFiles = (page, files) => page.getByLabel('Choose files').setInputFiles(files);
export const clickButton = (page, name) => page.getByRole('button', { name }).click();
export const expectLoaded = (page, name) => expect(page.getByTestId('market-name')).toHaveText(name);
export const expectSaved = (page) => expect(page.locator('[data-storage=saved]')).toBeVisible();
export const getHash = (page) => page.getByText(/^Hash /).locator('code');
export const getMarketBar = (page) => page.getByRole('region', { name: 'Loaded data' });

export function dropFile(page, name, bytes) {
  return page.evaluate(
    ([name, base64]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.fromBase64(base64)], name));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
    },
    [name, Buffer.from(bytes).toString('base64')],
  );
}

export function pasteText(page, text) {
  return page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    document.body.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  }, text);
}

/** Stores `record`, if given, and returns the format version of the stored record: undefined if there is none. */
export function storeAndGetVersion(page, record) {
  return page.evaluate(async (record) => {
    const waitForRequest = (request) =>
      new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const transaction = (await waitForRequest(indexedDB.open('eigenfloor'))).transaction('data', 'readwrite');
    const store = transaction.objectStore('data');
    if (record) store.put({ ...record, values: new Blob([record.values]) }, 'market');
    const version = waitForRequest(store.get('market')).then((stored) => stored?.version);
    return new Promise((resolve) => (transaction.oncomplete = () => resolve(version)));
  }, record);
}
