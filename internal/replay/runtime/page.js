// What the runtime knows of its site and its page, and where the page believes that it is.

/** @import { Archive, Table } from './archive.js' */

/**
 * @typedef {object} Site
 * @property {string} table the entries that every page has, as JSON
 * @property {number} shards the number of files that a large site's whole table is split into, or 0
 * @property {number} day of the capture, counted from 1970 in UTC
 * @property {boolean} [talks] whether its frames or popups use each other's variables
 * @property {string[]} [reads] "image" and "media", if its scripts read those back
 * @property {Record<string, string[]>} [searches] the fields that hold a query, by where a search box was sent
 * @property {Record<string, string>} [origins] the origin under which the site was copied, by each host that it is
 *   known as
 * @property {Record<string, string[]>} [cookies] that the start page set, by origin
 * @property {Record<string, Record<string, Record<string, string>>>} [storage] what a recorded session kept, by origin
 *   and area
 *
 * @typedef {object} PageData
 * @property {string} url
 * @property {string} [base]
 * @property {Record<string, string>} [was] what each rewritten url() said on the live site
 * @property {Table} [table] what this page asked for, beyond the common table
 * @property {string[]} [importMaps]
 * @property {string[]} [forWorkers] the answers that its workers may need
 * @property {string[]} [cookies]
 * @property {Record<string, string>} [storage] what answering the site's consent banner left in localStorage
 * @property {string} [language] of the browser at capture
 * @property {number} [seeds] how many sequences of random numbers it was captured with, if they chose what it loaded
 * @property {boolean} [live] whether it embeds something that the user chose to leave on the network
 *
 * @typedef {object} Context
 * @property {Site} site
 * @property {PageData} page
 * @property {Archive} archive
 * @property {string} home the folder of the runtime's own files
 * @property {string} root the top of the copy
 * @property {import('./files.js').Pack} [pack] if the copy is one file
 * @property {string} source the runtime's own text
 * @property {string} [address] for a document that was written and so has no real one, where it believes that it is
 * @property {boolean} [isFilled] whether it is a page of the copy that was written into its window; see frames.js
 */

export const context = /** @type {Context} */ ({});

/** Holds the path of a route that history.pushState went to, since a file's own path cannot change. */
export const ROUTE = '?sitekeep-route=';

/** @type {(address: string | URL) => string} */
export const withoutHash = (address) => String(address).split('#')[0];

/**
 * @param {{search: string, hash: string}} real an address of this page's file
 * @returns {URL} the one that it stands for on the live site
 */
export function liveAddress({ search: query, hash } = location) {
  const search = context.pack?.ownQuery(query) ?? query;
  const url = new URL(context.address ?? context.page.url);
  if (context.address || !search) return Object.assign(url, { hash });
  if (!search.startsWith(ROUTE)) return Object.assign(url, { search, hash });
  return Object.assign(new URL(`${url.origin}/${decodeURIComponent(search.slice(ROUTE.length)).slice(1)}`), { hash });
}

/**
 * @param {URL} url
 * @returns {URL} the same address under the name by which the site was copied, such as without "www."
 */
export function ownName(url) {
  const origin = url.protocol.startsWith('http') && context.site.origins?.[url.host];
  return typeof origin === 'string' ? new URL(origin + url.pathname + url.search + url.hash) : url;
}

export const liveBase = () => context.page.base ?? withoutHash(liveAddress());

/**
 * @param {unknown} reference
 * @param {string} [base]
 * @returns {URL | undefined} the live address that a script means, unless it means a file of the copy or no web address
 */
export function toLive(reference, base = liveBase()) {
  const url = URL.parse(String(reference), base);
  if (!url || !/^(https?|ftp):$/.test(url.protocol)) return undefined;
  // A copy may be put on the host that it came from.
  const isOurs = url.href.startsWith(url.origin === new URL(context.page.url).origin ? context.home : context.root);
  return isOurs || (context.pack && url.href.startsWith(context.pack.shell)) ? undefined : url;
}

/** @type {(url: URL) => boolean} whether it differs from the page's address only in its fragment */
export const isThisPage = (url) => url.href.includes('#') && withoutHash(url) === withoutHash(liveAddress());
