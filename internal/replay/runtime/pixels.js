// Lets scripts read pictures, films and sounds back. On file:// each file is of another origin, so WebGL, a canvas and
// Web Audio refuse it. A blob is of the page's own.

import { bodyOf } from './answer.js';
import { createObjectURL } from './blobs.js';
import { always, getAttribute, removeAttribute, selectAll, setAttribute } from './dom.js';
import { hookMethod, hookProperty } from './hook.js';
import { context, toLive } from './page.js';

/** @type {Map<string, string>} By answer. */
const addresses = new Map();
/**
 * @type {WeakMap<Element, Promise<unknown>>} The elements that have a src for scripts, and none yet for the browser.
 */
const waiting = new WeakMap();

/** @type {(tag: string) => boolean} */
const isRead = (tag) =>
  context.home.startsWith('file:') &&
  !context.pack &&
  Boolean(context.site.reads?.includes(tag === 'img' ? 'image' : /^(audio|video|source)$/.test(tag) ? 'media' : ''));

/**
 * @param {string} tag
 * @param {URL} url
 * @returns {string | Promise<unknown> | undefined} a blob's address, or what to wait for, unless the file will do
 */
export function readableAddress(tag, url) {
  const id = isRead(tag) && !context.archive.awaits({ url }) && context.archive.find({ url })?.answer;
  if (!id) return undefined;
  const known = addresses.get(id);
  if (known !== undefined) return known ? known + url.hash : undefined;
  return context.archive.load(id).then((answer) => {
    if (!addresses.has(id)) addresses.set(id, answer?.status === 200 ? createObjectURL(bodyOf(answer)) : '');
  });
}

/**
 * @param {Element} element
 * @param {Promise<unknown>} arrival settled once it has its src
 */
export function noteWaiting(element, arrival) {
  const owner = element.localName === 'source' ? (element.parentElement ?? element) : element;
  const done = arrival.then(() => {
    if (waiting.get(owner) === done) waiting.delete(owner);
    if (owner !== element && owner instanceof HTMLMediaElement && !owner.readyState) owner.load();
  });
  waiting.set(owner, done);
}

/** @param {Element} element from the page's own markup, which has not begun to load */
function makeReadable(element) {
  const file = getAttribute(element, 'src');
  const written = getAttribute(element, 'sk-src') ?? file;
  const url = file && !/^(blob|data):/.test(file) && toLive(written);
  if (!url || !readableAddress(element.localName, url)) return;
  setAttribute(element, 'sk-src', written);
  removeAttribute(element, 'src');
  element.setAttribute('src', written);
}

const observer = new MutationObserver((records) => {
  for (const node of records.flatMap((record) => [...record.addedNodes])) {
    if (!(node instanceof Element)) continue;
    for (const element of [node, ...selectAll(node, '[src]')]) makeReadable(element);
  }
});

export function hookPixels() {
  if (!isRead('img') && !isRead('video')) return;
  always(() => observer.observe(document, { childList: true, subtree: true }));
  hookProperty(HTMLImageElement.prototype, 'complete', { get: (self, get) => !waiting.has(self) && get() });
  /** @type {(call: () => Promise<void>, self: Element) => Promise<void>} */
  const onceArrived = (call, self) => waiting.get(self)?.then(() => onceArrived(call, self)) ?? call();
  hookMethod(HTMLImageElement.prototype, 'decode', onceArrived);
  hookMethod(HTMLMediaElement.prototype, 'play', onceArrived);
}
