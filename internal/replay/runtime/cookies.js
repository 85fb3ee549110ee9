// Keeps the site's cookies in local storage: file:// has none, and a static host has other paths and its own.

import { attempt, hookProperty } from './hook.js';
import { liveAddress } from './page.js';

/** @type {Record<string, string>} Storage may be turned off; the cookies then last as long as the page. */
let jar = {};

const storageKey = () => `sitekeep-cookies ${liveAddress().hostname}`;

/** @returns {Record<string, string>} */
function read() {
  jar = attempt(() => JSON.parse(window.localStorage.getItem(storageKey()) ?? '')) ?? jar;
  return jar;
}

/**
 * @param {string} line as document.cookie takes it
 * @param {boolean} [keepsOld] for a stored answer's cookie, which must not undo the reader's later choice
 */
export function setCookie(line, keepsOld) {
  const [, name = '', value = ''] = /^\s*([^=;]*?)\s*(?:=([^;]*))?(?:;|$)/.exec(line) ?? [];
  if (Object.hasOwn(read(), name) && keepsOld) return;
  const expires = Date.parse(/;\s*expires=([^;]*)/i.exec(line)?.[1] ?? '');
  if (/;\s*max-age=(0|-\d+)\s*(;|$)/i.test(line) || expires < Date.now()) delete jar[name];
  else jar[name] = value.trim();
  attempt(() => window.localStorage.setItem(storageKey(), JSON.stringify(jar)));
}

export function hookCookies() {
  hookProperty(Document.prototype, 'cookie', {
    get: () =>
      Object.keys(read())
        .map((name) => `${name}=${jar[name]}`)
        .join('; '),
    set: (_, line) => setCookie(String(line)),
  });
}
