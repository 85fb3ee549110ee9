// Gives the runtime to frames and popups that load no file: blank ones, and those with a blob:, data: or javascript:
// address.

import { attributeOf } from './attributes.js';
import { markupAt, textAt } from './blobs.js';
import { always, getAttribute, isFrame, selectAll, windowOf } from './dom.js';
import { claimFrame, renew } from './frames.js';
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

/**
 * @param {Element} frame
 * @param {boolean} isNew whether it has just been inserted, and not only given a src
 */
function onFrame(frame, isNew) {
  const src = attributeOf(frame, 'src') ?? '';
  if (!isNew && markupAt(src) && frame.isConnected) renew(frame); // or going to about:blank would undo our writing
  const view = windowOf(frame);
  if (!view) return;
  adoptFrame(frame);
  const isOurs = getAttribute(frame, 'src') === 'about:blank' && attempt(() => view.__sk);
  if (isOurs && markupAt(src)) writeAt(view, src);
  else if (isOurs && /^\s*javascript:/i.test(src)) runAt(view, src);
  else claimFrame(frame);
}

/** Its callback comes before a new frame can have left its first, blank document. */
export const frameObserver = new MutationObserver((records) => {
  /** @type {Map<Element, boolean>} */
  const frames = new Map();
  for (const { type, target, addedNodes } of records) {
    if (type === 'attributes' && isFrame(target)) frames.set(/** @type {Element} */ (target), false);
    for (const node of /** @type {any} */ (addedNodes)) {
      if (isFrame(node)) frames.set(node, true);
      else if (node.firstElementChild) for (const frame of selectAll(node, 'iframe,frame')) frames.set(frame, true);
    }
  }
  for (const [frame, isNew] of frames) onFrame(frame, isNew);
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
