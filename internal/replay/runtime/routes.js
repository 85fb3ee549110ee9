// Keeps the routes of history.pushState, and gives each its own document when it is loaded anew.

import { fileAddress } from './address.js';
import { write } from './dom.js';
import { locateOwn } from './files.js';
import { hookMethod } from './hook.js';
import { steer } from './navigation.js';
import { context, liveAddress, ROUTE, toLive, withoutHash } from './page.js';

export function hookHistory() {
  for (const name of ['pushState', 'replaceState']) {
    hookMethod(History.prototype, name, (call, _, [state, title, reference]) => {
      const url = reference === undefined || reference === null ? undefined : toLive(reference);
      // a written document has no entries of its own
      if (context.address) return void (context.address = url?.href ?? context.address);
      if (!url) return call(state, title, reference);
      const own = new URL(context.page.url);
      const isOwn = url.pathname === own.pathname && (url.search || !own.search);
      const search = isOwn ? url.search : ROUTE + encodeURIComponent(url.pathname + url.search);
      const address = context.pack?.withQuery(location.href, search) ?? location.href.replace(/[?#].*/, '') + search;
      return call(state, title, address + url.hash);
    });
  }
}

/**
 * After a reload, or from a bookmark, the file is the one that the reader came from. If the route has its own, this
 * goes there before the page's markup is read. Otherwise this file is the app's shell, and its router finds the route
 * in its location.
 */
export function openRoute() {
  const { archive, page, pack } = context;
  const url = liveAddress();
  if (context.address || withoutHash(url) === page.url || document.contentType !== 'text/html') return;
  const { isSure } = archive.search({ url }) ?? {};
  if (!isSure && archive.shards && !archive.scripts.has(archive.shardOf(url))) {
    archive.scripts.set(archive.shardOf(url), undefined);
    write(document, `<script src="${locateOwn(archive.shardOf(url))}"></script><script>__sk.openRoute()</script>`);
    return;
  }
  const match = archive.findPage(url) ?? archive.findPage(new URL(url.pathname, url));
  const to = match?.file && /\.x?html?($|#)/i.test(match.file) && new URL(fileAddress(url, match));
  // A host may show x.html at /x, so the address does not say which file this is.
  const own = archive.find({ url: new URL(page.url) });
  if (!to || (to.pathname === location.pathname && !pack) || match.file === own?.file) return;
  write(document, '<plaintext hidden>');
  steer(window, to.href, true);
}
