// Leads a reader on where only the site's server could: to the copy's own search, or to a page that says so.

import { create } from './dom.js';
import { locateOwn } from './files.js';
import { listen } from './hook.js';
import { context, ownName } from './page.js';

/** How long a notice stays, in milliseconds. */
const NOTICE_TIME = 10_000;

/** @type {(url: URL) => boolean} */
export const isOwnSite = (url) => ownName(url).host === ownName(new URL(context.page.url)).host;

/**
 * @param {URL} url
 * @param {{get(name: string): unknown}} [sent] a form's fields. Even an empty box then leads to the search
 * @returns {string | undefined} the copy's own results, if it is a search that the server would have answered
 */
export function searchFor(url, sent) {
  const fields = sent ?? url.searchParams;
  const q = context.site.searches?.[url.origin + url.pathname]
    ?.map((name) => fields.get(name))
    .filter((value) => value && typeof value === 'string')
    .join(' ');
  const isSearch = q || (sent && q === '');
  return isSearch ? locateOwn(`search.htm?${new URLSearchParams({ q })}`) : undefined;
}

/** @type {(url: URL) => string} */
export const absentForm = (url) => locateOwn(`absent.htm#${new URLSearchParams({ form: url.href })}`);

let hasNoticed = false;

/**
 * Tells the reader, once on a page, that what they just did needs something which the copy lacks.
 * @param {URL} url
 */
export function noticeMiss(url) {
  const isTyping = document.activeElement?.matches('input'); // suggestions are expected to fail
  if (hasNoticed || isTyping || !navigator.userActivation?.isActive || !isOwnSite(url)) return;
  hasNoticed = true;
  const host = create('div', { style: 'all:initial;position:fixed;left:12px;bottom:12px;z-index:2147483647' });
  const notice = create('div', {
    role: 'status',
    style: 'font:13px/1.4 system-ui;max-width:22em;padding:8px 12px;border-radius:6px;background:#222;color:#fff',
  });
  const close = create('button', { 'aria-label': 'Dismiss', style: 'all:unset;cursor:pointer;margin-left:12px' });
  close.append('\u2715');
  notice.append(`Not in this saved copy: ${url.pathname.slice(-60)}`, close);
  host.attachShadow({ mode: 'closed' }).append(notice);
  document.documentElement.append(host);
  listen(close, 'click', () => host.remove());
  setTimeout(() => host.remove(), NOTICE_TIME);
}
