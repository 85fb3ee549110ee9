// Hooks the ways in which markup, text and nodes get into the page, and come out of it.

import { isInert, mapElement } from './attributes.js';
import { getAttribute, getText, isFrame, listenAgain, selectAll, setText, write } from './dom.js';
import { hookMethod, hookProperty } from './hook.js';
import { mapMarkup, mapText, restoreMarkup, restoreText } from './markup.js';
import { adoptFrame } from './realms.js';

/** @type {(node: any) => boolean} */
const holdsCode = (node) => node?.localName === 'script' || node?.localName === 'style';

/** @type {(element: Element, text: string) => string} */
const mapOwnText = (element, text) => mapText(element.localName, text, getAttribute(element, 'type') ?? '');

/**
 * Maps a node that is about to enter the page. A script's text is mapped only now, when its type is known.
 * @param {any} node
 */
function prepare(node) {
  if (!node?.nodeType || (node.isConnected && !isInert(node))) return;
  const isForeign = isInert(node);
  for (const element of [node, ...(node.firstElementChild ? selectAll(node, isForeign ? '*' : 'script') : [])]) {
    if (isForeign && element.nodeType === 1) mapElement(element);
    if (!holdsCode(element) || (!isForeign && element.localName === 'style')) continue;
    const text = getText(element);
    const mapped = text && mapOwnText(element, text);
    if (mapped !== text) setText(element, mapped);
  }
}

/**
 * @param {(...args: any[]) => any} insert
 * @param {any} parent
 * @param {any[]} args
 * @param {number} [count] how many of the arguments are inserted
 * @returns {any}
 */
function inserting(insert, parent, args, count = args.length) {
  if (!parent || isInert(parent)) return insert(...args);
  const takesText = parent.localName === 'style' || (parent.localName === 'script' && parent.isConnected);
  for (let i = 0; i < count; i++) {
    if (!takesText) prepare(args[i]);
    else if (typeof args[i] === 'string') args[i] = mapOwnText(parent, args[i]);
    else if (args[i]?.nodeType === 3) setText(args[i], mapOwnText(parent, getText(args[i])));
  }
  const result = insert(...args);
  if (isFrame(args[0])) adoptFrame(args[0]);
  return result;
}

function hookInsertion() {
  for (const name of ['appendChild', 'insertBefore', 'replaceChild']) {
    hookMethod(Node.prototype, name, (call, self, args) => inserting(call, self, args, 1));
  }
  for (const { prototype } of [Element, DocumentFragment, CharacterData, Document]) {
    for (const name of ['append', 'prepend', 'replaceChildren']) hookMethod(prototype, name, inserting);
    for (const name of ['before', 'after', 'replaceWith']) {
      hookMethod(prototype, name, (call, self, args) => inserting(call, self.parentNode, args));
    }
  }
  hookMethod(Element.prototype, 'insertAdjacentElement', (call, self, [where, node]) =>
    inserting((n) => call(where, n), self, [node]),
  );
  hookMethod(Range.prototype, 'insertNode', (call, self, args) => inserting(call, self.startContainer, args));
  hookMethod(Document.prototype, 'adoptNode', (call, self, args) => inserting(call, self, args));
  hookMethod(Document.prototype, 'importNode', (call, self, [node, deep]) => {
    if (!node?.nodeType || !isInert(node) || isInert(self)) return call(node, deep);
    const copy = node.cloneNode(true); // the original stays as the site wrote it, as a template must
    prepare(copy);
    return call(copy, deep);
  });
  hookProperty(Document.prototype, 'body', { set: (self, body, set) => inserting(set, self, [body]) });
}

function hookText() {
  /** @type {Parameters<typeof hookProperty>[2]} */
  const ownText = {
    get(self, get) {
      const text = get();
      return text && restoreText(self.localName, text); // any element's text includes that of the scripts inside it
    },
    set(self, text, set) {
      const isMapped = holdsCode(self) && text && !isInert(self) && (self.localName === 'style' || self.isConnected);
      set(isMapped ? mapOwnText(self, String(text)) : text);
    },
  };
  for (const [owner, name] of /** @type {const} */ ([
    [Node, 'textContent'],
    [HTMLElement, 'innerText'],
    [HTMLScriptElement, 'textContent'],
    [HTMLScriptElement, 'innerText'],
    [HTMLScriptElement, 'text'],
  ]))
    hookProperty(owner.prototype, name, ownText);
  for (const [owner, name] of /** @type {const} */ ([
    [Element, 'innerHTML'],
    [Element, 'outerHTML'],
    [ShadowRoot, 'innerHTML'],
  ])) {
    /** @type {(self: any) => boolean} */
    const isText = (self) => name === 'innerHTML' && /^(script|style|textarea|title)$/.test(self.localName);
    hookProperty(owner.prototype, name, {
      get: (self, get) => (isText(self) ? ownText.get?.(self, get) : restoreMarkup(get())),
      set(self, markup, set) {
        if (isText(self)) ownText.set?.(self, markup, set);
        else
          set(
            markup === null || isInert(self) || (name === 'innerHTML' && self.localName === 'template')
              ? markup
              : mapMarkup(markup),
          );
      },
    });
  }
  hookMethod(XMLSerializer.prototype, 'serializeToString', (call, _, args) => restoreMarkup(call(...args)));
}

/** @type {WeakMap<Document, string>} The start of a tag or script that the next document.write will finish. */
const unfinished = new WeakMap();
const UNFINISHED =
  /<(?:a|img|script|link|i?frame|body|td|table|embed|object|input)\b[^<>]*$|<script\b(?![^]*<\/script)[^]*$/i;

function hookWriting() {
  hookMethod(Element.prototype, 'insertAdjacentHTML', (call, self, [where, text]) =>
    call(where, isInert(self) ? text : mapMarkup(text)),
  );
  for (const [owner, name] of /** @type {const} */ ([
    [Range, 'createContextualFragment'],
    [Element, 'setHTMLUnsafe'],
    [ShadowRoot, 'setHTMLUnsafe'],
  ]))
    hookMethod(owner.prototype, name, (call, _, [markup, ...rest]) => call(mapMarkup(markup), ...rest));
  for (const [name, ending] of [
    ['write', ''],
    ['writeln', '\n'],
  ]) {
    hookMethod(Document.prototype, name, (_, self, pieces) => {
      const markup = (unfinished.get(self) ?? '') + pieces.join('') + ending;
      const open = UNFINISHED.exec(markup);
      unfinished.set(self, open?.[0] ?? '');
      write(self, ''); // which may open the document anew, and our listeners must again be the first
      listenAgain();
      write(self, isInert(self) ? markup.slice(0, open?.index) : mapMarkup(markup.slice(0, open?.index)));
    });
  }
  hookMethod(Document.prototype, 'open', (open, _, args) => {
    if (args.length > 2) return window.open(...args); // as open(url, name, features) in an onclick attribute is
    const opened = open(...args);
    listenAgain();
    return opened;
  });
}

export function hookTree() {
  hookInsertion();
  hookText();
  hookWriting();
}
