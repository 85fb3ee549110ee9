// Lets the frames and popups of one site use each other's variables on file://, where every file is an origin of its
// own.
//
// A window shares its creator's origin only while it holds its first, blank document. So it is kept from loading its
// file, and is "filled" by writing the page's markup into it. For a second page, a frame is inserted anew, and a popup
// is cleared.

import { linkTarget } from './address.js';
import { addressOf } from './attributes.js';
import {
  always,
  closeDocument,
  insertBefore,
  isFrame,
  openDocument,
  remove,
  selectAll,
  windowOf,
  write,
} from './dom.js';
import { attempt, dispatch, listen } from './hook.js';
import { attributeText } from './markup.js';
import { steer } from './navigation.js';
import { context, liveAddress, toLive, withoutHash } from './page.js';
import { frameObserver } from './realms.js';
import { readSource } from './source.js';
import { trail } from './trail.js';

/** @type {Map<Element, object>} The frames that are being filled, each with a token for the latest request. */
const filling = new Map();
/** @type {WeakMap<Element, Window>} The window that each frame had when we last took it over. */
const claimed = new WeakMap();
/** Whether the page's load event waits for its frames. */
let isLoadHeld = false;

const fillsWindows = () => Boolean(context.site.talks) && context.home.startsWith('file:');

/** @returns {Element[]} */
export const ownFrames = () => selectAll(document, 'iframe,frame');

/** @type {(url: URL) => boolean} Pages of another live origin stay files, which cannot read this one. */
export const canFill = (url) =>
  fillsWindows() && url.origin === liveAddress().origin && Boolean(context.archive.findPage(url)?.runs);

/**
 * @param {any} view
 * @returns {{show: typeof show} | undefined} the runtime that must navigate a window, if the browser must not
 */
export function hostOf(view) {
  if (!fillsWindows()) return undefined;
  return attempt(() => (view.parent === view ? view.__sk.context.address && view.__sk : view.parent.__sk)) || undefined;
}

/**
 * @param {any} view
 * @param {URL} url
 * @param {() => boolean} isWanted asked once the markup has come
 * @returns {Promise<boolean>} whether the page was written, and not left to the browser
 */
async function fill(view, url, isWanted) {
  await context.archive.awaits({ url });
  const file = linkTarget(new URL(withoutHash(url)));
  const markup = canFill(url) && /\.html?($|[?&#])/i.test(file) && (await readSource(file));
  if (!isWanted()) return false;
  const target = markup && attempt(() => view.document);
  if (!target) {
    steer(view, linkTarget(url), true);
    return false;
  }
  view.__sk?.clear();
  openDocument(target);
  const opening = `<base${attributeText('href', file)}><script${attributeText('data-address', url.href)}`;
  write(
    target,
    markup.replace(/<script(?= src="[^"]*" data-page=)/, () => opening),
  );
  closeDocument(target);
  return true;
}

/**
 * @param {any} view a popup that is blank or was filled
 * @param {URL} url
 */
export async function fillPopup(view, url) {
  // A window cannot forget its top-level let and const. A page that declares one again is left to the browser.
  /** @param {ErrorEvent} event */
  const onError = (event) =>
    /already been declared|redeclaration/.test(event.message) && steer(view, linkTarget(url), true);
  if (await fill(view, url, () => !view.closed)) listen(view, 'error', onError);
}

/** @param {Element} frame which gets a new, blank window */
export function renew(frame) {
  const [parent, next] = [frame.parentNode, frame.nextSibling];
  remove(frame);
  insertBefore(parent, frame, next);
  frameObserver.takeRecords();
  // The browser now lists it last.
  const frames = new Proxy(
    {},
    {
      get: (_, name) =>
        /^\d+$/.test(String(name)) ? ownFrames().map(windowOf)[Number(name)] : /** @type {any} */ (window)[name],
    },
  );
  Object.defineProperty(window, 'frames', { value: frames, configurable: true, writable: true });
}

/**
 * @param {Element} frame
 * @param {URL} url
 */
export async function fillFrame(frame, url) {
  if (claimed.get(frame) === windowOf(frame) || !attempt(() => windowOf(frame).location.protocol === 'about:'))
    renew(frame);
  const [view, token] = [windowOf(frame), {}];
  view.stop();
  claimed.set(frame, view);
  filling.set(frame, token);
  // A script that writes to a frame ends its loading.
  const isWanted = () =>
    filling.get(frame) === token && frame.isConnected && !attempt(() => view.document.body?.firstChild);
  if (!(await fill(view, url, isWanted)) && filling.get(frame) === token) endFilling(frame, false);
}

/**
 * @param {Element} frame
 * @param {boolean} isLoaded
 */
function endFilling(frame, isLoaded) {
  filling.delete(frame);
  if (isLoaded) dispatch(frame, new Event('load'));
  if (!isLoadHeld || filling.size) return;
  isLoadHeld = false;
  dispatch(window, new Event('load'));
}

/** @param {Element} frame which has just been inserted, or given a src */
export function claimFrame(frame) {
  const own =
    fillsWindows() && frame.getAttribute('src') && !frame.hasAttribute('srcdoc')
      ? toLive(addressOf(frame, 'src'))
      : undefined;
  const isSandboxed = /^(?!.*allow-same-origin)/.test(frame.getAttribute('sandbox') ?? 'allow-same-origin');
  if (!own || own.origin !== liveAddress().origin || isSandboxed) return;
  const isNew = claimed.get(frame) !== windowOf(frame);
  const remembered = isNew ? trail().addressIn(frame) : trail().record(frame, own.href, false);
  void fillFrame(frame, remembered ? new URL(remembered) : own);
}

/**
 * Navigates one of this page's frames, or this window if it is a filled popup.
 * @param {any} view
 * @param {string} address
 * @param {boolean} [replace]
 */
export function show(view, address, replace) {
  const frame = ownFrames().find((element) => windowOf(element) === view);
  if (view === window) return void fillPopup(view, new URL(address));
  if (!frame) return steer(view, linkTarget(new URL(address)), replace);
  trail().record(frame, address, Boolean(replace));
  return void fillFrame(frame, new URL(address));
}

/** @param {Window} view a filled frame that has loaded, with all of its own frames */
export function frameLoaded(view) {
  const frame = ownFrames().find((element) => windowOf(element) === view);
  if (frame && filling.has(frame)) endFilling(frame, true);
}

/** @param {Event} event */
function onFrameLoad(event) {
  if (isFrame(event.target) && filling.has(/** @type {Element} */ (event.target))) event.stopImmediatePropagation();
}

/** @param {Event} event */
function onLoad(event) {
  isLoadHeld = filling.size > 0;
  if (isLoadHeld) return event.stopImmediatePropagation();
  if (!context.isFilled) return undefined;
  const { port1, port2 } = new MessageChannel(); // so that the page's own handlers come first
  void context.archive
    .track(
      new Promise((resolve) => {
        port1.onmessage = resolve;
      }),
    )
    .then(() => {
      const { hash } = new URL(context.address ?? '');
      if (hash && !location.hash) steer(window, withoutHash(location.href) + hash, true);
      attempt(() => /** @type {any} */ (window.parent).__sk.frameLoaded(window));
    });
  return port2.postMessage(0);
}

export function hookFrames() {
  if (!fillsWindows()) return;
  always(() => {
    listen(document, 'load', onFrameLoad, true);
    listen(window, 'load', onLoad, true);
  });
}
