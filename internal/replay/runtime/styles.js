// Hooks the CSS object model and the methods that take selectors.

import { textOf } from './answer.js';
import { addressOf } from './attributes.js';
import { mapCSS, mapSelector, restoreCSS } from './css.js';
import { borrow, hookConstructor, hookMethod, hookProperty } from './hook.js';
import { context } from './page.js';

const replaceSync = borrow(CSSStyleSheet.prototype, 'replaceSync');

/** @type {(args: any[]) => any[]} */
const mapAll = (args) => args.map((value) => mapCSS(value));

/** @type {WeakMap<object, object>} */
const styleProxies = new WeakMap();

/**
 * Chrome keeps CSS properties on each declaration and not on its prototype, so only a proxy sees them set.
 * @param {any} style
 * @returns {object}
 */
function styleProxy(style) {
  if (!styleProxies.has(style)) {
    styleProxies.set(
      style,
      new Proxy(style, {
        get(target, property) {
          const value = target[property];
          if (typeof value !== 'function' || property === 'constructor') return restoreCSS(value);
          return (/** @type {any[]} */ ...args) => restoreCSS(Reflect.apply(value, target, mapAll(args)));
        },
        set: (target, property, value) => Reflect.set(target, property, mapCSS(value)),
      }),
    );
  }
  return styleProxies.get(style) ?? style;
}

/** @type {WeakMap<CSSStyleSheet, CSSStyleSheet>} */
const readableSheets = new WeakMap();

/**
 * On file:// a script may not read a linked sheet. This puts one that it may read, and change, in its place.
 * @param {CSSStyleSheet} linked
 * @returns {CSSStyleSheet | undefined}
 */
function readableSheet(linked) {
  const url = linked.ownerNode instanceof Element ? addressOf(linked.ownerNode, 'href') : undefined;
  const answer = url && context.archive.answers.get(context.archive.find({ url })?.answer ?? '');
  if (answer && !readableSheets.has(linked)) {
    const sheet = new CSSStyleSheet({ media: linked.media.mediaText });
    replaceSync(sheet, mapCSS(textOf(answer), answer.url));
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
    linked.disabled = !/@import/i.test(textOf(answer)); // a constructed sheet has no imports
    readableSheets.set(linked, sheet);
  }
  return readableSheets.get(linked);
}

function hookSheets() {
  hookProperty(StyleSheet.prototype, 'href', {
    get: (self, get) =>
      (get() && self.ownerNode instanceof Element && addressOf(self.ownerNode, 'href')?.href) || get(),
  });
  for (const name of ['cssRules', 'rules']) {
    hookProperty(CSSStyleSheet.prototype, name, {
      get(self, get) {
        try {
          return get();
        } catch {
          return (readableSheet(self) ?? new CSSStyleSheet()).cssRules; // one that never loaded has none
        }
      },
    });
  }
  for (const name of ['insertRule', 'addRule', 'deleteRule', 'replace', 'replaceSync']) {
    const original = borrow(CSSStyleSheet.prototype, name);
    hookMethod(CSSStyleSheet.prototype, name, (_, self, args) =>
      original(readableSheets.get(self) ?? self, ...mapAll(args)),
    );
  }
  hookProperty(CSSRule.prototype, 'cssText', { get: (_, get) => restoreCSS(get()) });
  hookProperty(CSSStyleRule.prototype, 'selectorText', {
    get: (_, get) => restoreCSS(get()),
    set: (_, selector, set) => set(mapSelector(selector)),
  });
}

export function hookStyles() {
  hookSheets();
  for (const owner of [HTMLElement, SVGElement, CSSStyleRule]) {
    hookProperty(owner.prototype, 'style', {
      get: (_, get) => styleProxy(get()),
      set: (_, css, set) => set(mapCSS(css)),
    });
  }
  hookConstructor('FontFace', (construct, args) => construct(...mapAll(args)));
  for (const owner of [Document, DocumentFragment, Element]) {
    for (const name of ['querySelector', 'querySelectorAll', 'matches', 'webkitMatchesSelector', 'closest']) {
      hookMethod(owner.prototype, name, (call, _, args) => call(...args.map(mapSelector)));
    }
  }
}
