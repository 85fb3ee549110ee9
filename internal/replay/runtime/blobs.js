// Remembers what blob: addresses stand for, since their content needs the runtime as much as a file's does.

import { hookMethod } from './hook.js';

export const { createObjectURL } = URL;
const nativeFetch = fetch;

/** @type {Map<string, Blob>} */
const blobs = new Map();

export function hookBlobs() {
  hookMethod(URL, 'createObjectURL', (create, _, [blob]) => {
    const address = create(blob);
    if (blob instanceof Blob) blobs.set(address, blob);
    return address;
  });
  hookMethod(URL, 'revokeObjectURL', (revoke, _, [address]) => {
    blobs.delete(String(address));
    revoke(address);
  });
}

/**
 * @param {string} address which may be revoked as soon as this returns
 * @returns {Promise<string> | undefined} the text at a blob: or data: address
 */
export function textAt(address) {
  return address.startsWith('data:')
    ? nativeFetch(address).then((response) => response.text())
    : blobs.get(address.split('#')[0])?.text();
}

/** @type {(address: string) => boolean} whether it is a blob: or data: address of a page */
export const markupAt = (address) =>
  /^data:text\/html/i.test(address) || /^text\/html/.test(blobs.get(address.split('#')[0])?.type ?? '');

/** @type {(text: string, type?: string) => string} */
export const blobAddress = (text, type = 'text/javascript') => createObjectURL(new Blob([text], { type }));
