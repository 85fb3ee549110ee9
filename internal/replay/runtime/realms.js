// Gives the runtime to frames and popups that load no file: blank ones, and those with a blob:, data: or javascript:
// address.

import { attributeOf } from './attributes.js';
import { markupAt, textAt } from './blobs.js';
import { always, getAttribute, isFrame, selectAll, windowOf } from './dom.js';
import { claimFrame } from './frames.js';
import { attempt, hookProperty, listen } from './hook.js';
import { context, liveAddress, liveBase } from './page.js';

/** @param {any} view a window, which is left alone unless it is blank and has no runtime */
export function adopt(view) {
  if (!attempt(() => !view.__sk && view.location.protocol === 'about:')) return;
  const address = liveAddress().href;
  const page = {
    ...context.page,
    url: address,
    base: liveBase(),
    importMaps: undefined,
    cookies: undefined,
    table: undefined,
  };
  // a sandbox may forbid it
  attempt(() => view.eval(`(${context.source})`)(context.site, { ...context, page, address, isFilled: false }));
}

/** @param {Element} frame which is adopted unless it is about to load a document of its own */
export function adoptFrame(frame) {
  const loadsNothing =
    /^\s*(about:blank)?\s*$/.test(getAttribute(frame, 'src') ?? '') && getAttribute(frame, 'srcdoc') === null;
  if (loadsNothing) adopt(windowOf(frame));
}

/**
 * @param {any} view
 * @param {unknown} markup which replaces its document, if it is a string
 */
function replaceDocument(view, markup) {
  if (typeof markup !== 'string') return;
  view.document.open();
  view.document.write(markup);
  view.document.close();
}

/**
 * Shows a blob: or data: page in a blank window. Loaded from its address, it could load no file of the copy.
 * @param {any} view
 * @param {string} address
 */
export function writeAt(view, address) {
  adopt(view);
  void context.archive.track(Promise.resolve(textAt(address))).then((markup) => replaceDocument(view, markup));
}

/**
 * @param {any} view
 * @param {string} address a javascript: one, whose scheme is a label to eval
 */
function runAt(view, address) {
  replaceDocument(view, view.__sk(view.eval)(attempt(() => decodeURIComponent(address)) ?? address));
}

/** @param {Element} frame which has just been inserted, or given a src */
function onFrame(frame) {
  const [view, src] = [windowOf(frame), attributeOf(frame, 'src') ?? ''];
  if (!view) return;
  adoptFrame(frame);
  const isOurs = getAttribute(frame, 'src') === 'about:blank' && attempt(() => view.__sk);
  if (isOurs && markupAt(src)) writeAt(view, src);
  else if (isOurs && /^\s*javascript:/i.test(src)) runAt(view, src);
  else claimFrame(frame);
}

/** Its callback comes before a new frame can have left its first, blank document. */
export const frameObserver = new MutationObserver((records) => {
  /** @type {Set<Element>} */
  const frames = new Set();
  for (const { type, target, addedNodes } of records) {
    for (const node of type === 'attributes' ? [target] : /** @type {any} */ (addedNodes)) {
      if (isFrame(node)) frames.add(node);
      else if (node.firstElementChild && type !== 'attributes')
        for (const frame of selectAll(node, 'iframe,frame')) frames.add(frame);
    }
  }
  for (const frame of frames) onFrame(frame);
});

/** @param {Event} event the load of a blank frame, which comes as it is inserted, before any script can write to it */
function onLoad({ target }) {
  if (isFrame(target)) adoptFrame(/** @type {Element} */ (target));
}

export function hookRealms() {
  for (const { prototype } of [HTMLIFrameElement, HTMLFrameElement]) {
    for (const name of ['contentWindow', 'contentDocument']) {
      hookProperty(prototype, name, {
        get(self, get) {
          adoptFrame(self);
          return get();
        },
      });
    }
  }
  always(() => {
    listen(document, 'load', onLoad, true);
    frameObserver.observe(document, { childList: true, subtree: true, attributeFilter: ['src'] });
  });
}
