// Turns live addresses into those of files in the copy.

import { searchFor } from './absent.js';
import { locate } from './files.js';
import { hashOf } from './keys.js';
import { context, isThisPage, toLive, withoutHash } from './page.js';

/** @import { Match } from './archive.js' */

/** @type {(url: URL) => string} Where a reference leads that must fail without reaching the network. */
export const missing = (url) => `${context.home}missing/${hashOf(url.href)}`;

/**
 * @param {URL} url
 * @param {Match} match which has a file
 * @param {boolean} [isLink]
 * @returns {string}
 */
export function fileAddress(url, { file = '', runs }, isLink) {
  const [path, fragment] = file.split('#');
  return locate(path + (runs ? url.search : '') + (url.hash || (fragment ? `#${fragment}` : '')), isLink);
}

/**
 * A JSONP answer calls the function that was named at capture. This passes the call on.
 * @param {URL} url
 * @param {Match} match
 */
function forwardCallback(url, { callback = '', query }) {
  const [then, now] = [query, url.search].map((search) =>
    new URLSearchParams(search).get(callback.slice(1))?.split('.'),
  );
  if (!callback || !then || !now || String(then) === String(now)) return;
  /** @type {(names: string[]) => any} */
  const reach = (names) => {
    let owner = /** @type {any} */ (window);
    for (const name of names) owner = owner[name] ??= {};
    return owner;
  };
  const [owner, name] = [reach(then.slice(0, -1)), then[then.length - 1]];
  const previous = owner[name];
  owner[name] = (/** @type {any[]} */ ...args) => {
    owner[name] = previous;
    return reach(now)(...args);
  };
}

/**
 * @param {URL} url
 * @returns {string} where a link leads, as far as the loaded tables know. A link to what was not copied stays live.
 */
export function linkTarget(url) {
  if (isThisPage(url)) return withoutHash(location.href) + (url.hash || '#');
  const match = context.archive.findPage(url);
  const isExact = match?.file && match.query === url.search;
  return (!isExact && searchFor(url)) || (match?.file ? fileAddress(url, match, true) : url.href);
}

/**
 * Returns the local text for something that a page displays or runs. On a large site the answer may need a wait.
 * @param {string} reference
 * @param {string} [base]
 * @param {boolean} [isOptional] for a style's address, which the browser loads only if a rule applies. It is a miss
 *   only then.
 * @returns {string | Promise<unknown>} the text, or what to wait for before asking again
 */
export function toLocal(reference, base, isOptional) {
  const url = /^\s*(#|$)/.test(reference) ? undefined : toLive(reference, base);
  if (!url) return reference;
  if (isThisPage(url)) return url.hash;
  const waiting = context.archive.awaits({ url });
  if (waiting) return waiting;
  const match = context.archive.find({ url });
  if (!match && isOptional) return `${context.home}missing/?${encodeURIComponent(url.href)}`;
  if (!match) context.archive.miss(url, 'resource');
  if (!match?.file) return missing(url);
  forwardCallback(url, match);
  return fileAddress(url, match);
}

/**
 * Is toLocal for a frame. A page that is a file may be given any query, as slides get ?receiver in a speaker's window.
 * @param {string} reference
 * @returns {string | Promise<unknown>}
 */
export function toLocalFrame(reference) {
  const url = toLive(reference);
  const isFile = url?.search && /(\/|\.html?)$/i.test(url.pathname) && !context.archive.awaits({ url });
  const match = isFile && !context.archive.find({ url }) && context.archive.findPage(url);
  return match && match.file ? fileAddress(url, match) : toLocal(reference);
}

/**
 * Is toLocal for callers that cannot wait. What is not yet known is looked for under its own path.
 * @param {string} reference
 * @param {string} [base]
 * @param {boolean} [isOptional]
 * @returns {string}
 */
export function toLocalNow(reference, base, isOptional) {
  const local = toLocal(reference, base, isOptional);
  return typeof local === 'string' ? local : locate(toLive(reference, base)?.pathname.slice(1) ?? '');
}
