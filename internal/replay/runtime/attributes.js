// Stores local addresses in attributes, and shows scripts those that the site wrote.
// An observer would be too late: the request has gone by then.

import { attributesOf, getAttribute, removeAttribute, setAttribute, valueOf } from './dom.js';
import { hookConstructor, hookMethod, hookProperty } from './hook.js';
import { liveBase } from './page.js';
import { noteWaiting } from './pixels.js';
import { isOriginalName, isReversible, originalName, restore, treat, treatmentOf } from './treatment.js';

/** The properties that reflect an attribute with addresses, by the name of the interface between HTML and Element. */
const REFLECTED = {
  Anchor: ['href'],
  Area: ['href'],
  Link: ['href', 'integrity', 'crossOrigin', 'imageSrcset'],
  Base: ['href'],
  Form: ['action'],
  Image: ['src', 'srcset', 'lowsrc', 'crossOrigin'],
  Script: ['src', 'integrity', 'crossOrigin'],
  Source: ['src', 'srcset'],
  IFrame: ['src', 'srcdoc'],
  Frame: ['src'],
  Embed: ['src'],
  Object: ['data'],
  Param: ['value'],
  Input: ['src'],
  Track: ['src'],
  Media: ['src', 'crossOrigin'],
  Video: ['poster'],
  Body: ['background'],
};
export const URL_PARTS = ['protocol', 'host', 'hostname', 'port', 'pathname', 'search', 'hash', 'origin'];

/**
 * A document without a window, such as DOMParser's or a template's, loads nothing. Its nodes are mapped when they leave
 * it, since a router may have changed the base by then.
 * @type {(node: Node) => boolean}
 */
export const isInert = (node) => !(node.ownerDocument ?? /** @type {Document} */ (node)).defaultView;

/**
 * @param {Element} element
 * @param {string} attribute
 * @param {string | null} [stored]
 * @returns {string | null} as the site gave it
 */
export function attributeOf(element, attribute, stored = getAttribute(element, attribute)) {
  const original = getAttribute(element, originalName(attribute));
  return original ?? (stored === null ? null : restore(treatmentOf(element.localName, attribute), stored));
}

/**
 * @param {Element} element
 * @param {string} attribute
 * @returns {URL | undefined}
 */
export function addressOf(element, attribute) {
  const text = attributeOf(element, attribute);
  return (text !== null && URL.parse(text, liveBase())) || undefined;
}

/**
 * @param {Element} element
 * @param {string} attribute
 * @param {string} value
 * @param {(stored: string) => void} [store]
 */
export function setMapped(element, attribute, value, store = (stored) => setAttribute(element, attribute, stored)) {
  const treatment = treatmentOf(element.localName, attribute);
  const stored =
    treatment && !isInert(element)
      ? treat(treatment, element.localName, value, (name) => attributeOf(element, name))
      : value;
  if (stored !== value && !isReversible(treatment)) setAttribute(element, originalName(attribute), value);
  else if (treatment || attribute === 'type') removeAttribute(element, originalName(attribute));
  if (typeof stored === 'string') store(stored);
  if (!(stored instanceof Promise)) return;
  const setLater = () => attributeOf(element, attribute) === value && setMapped(element, attribute, value, store);
  noteWaiting(element, stored.then(setLater));
}

/** @param {Element} element from an inert document, or from markup whose addresses were still being looked up */
export function mapElement(element) {
  for (const attribute of [...attributesOf(element)]) {
    const { name } = attribute;
    const treatment = treatmentOf(element.localName, name);
    if (!treatment || getAttribute(element, originalName(name)) !== null) continue;
    const value = valueOf(attribute);
    const stored = treat(treatment, element.localName, value, (other) => attributeOf(element, other));
    if (stored === value) continue;
    if (!isReversible(treatment)) setAttribute(element, originalName(name), value);
    if (typeof stored === 'string') setAttribute(element, name, stored);
    else removeAttribute(element, name);
    if (stored instanceof Promise)
      void stored.then(() => attributeOf(element, name) === value && setMapped(element, name, value));
  }
}

function hookReflection() {
  for (const [kind, properties] of Object.entries(REFLECTED)) {
    for (const property of properties) {
      const attribute = property.toLowerCase();
      const isAddress = /^(href|action|src|lowsrc|data|poster)$/.test(attribute);
      hookProperty(/** @type {any} */ (window)[`HTML${kind}Element`]?.prototype, property, {
        get(self, get) {
          const text = attributeOf(self, attribute);
          if (isAddress && (text || attribute === 'href')) return addressOf(self, attribute)?.href ?? text ?? get();
          return attribute === 'action' ? liveBase() : (text ?? get());
        },
        set(self, value, set) {
          if (value === null && property === 'crossOrigin') self.removeAttribute(attribute);
          else setMapped(self, attribute, String(value), set);
        },
      });
    }
  }
  for (const kind of [HTMLImageElement, HTMLMediaElement]) {
    hookProperty(kind.prototype, 'currentSrc', {
      get: (self, get) => (get() && !self.srcset && addressOf(self, 'src')?.href) || get(),
    });
  }
  // What an address is treated as may be told only afterwards.
  for (const [kind, property, attribute] of /** @type {const} */ ([
    [HTMLScriptElement, 'type', 'src'],
    [HTMLLinkElement, 'rel', 'href'],
  ])) {
    hookProperty(kind.prototype, property, {
      get: (self, get) => getAttribute(self, originalName(property)) ?? get(),
      set: (self, value) => self.setAttribute(property, value),
    });
    hookMethod(kind.prototype, 'setAttribute', (set, self, args) => {
      set(...args);
      if (args[0] === property && self.hasAttribute(attribute))
        setMapped(self, attribute, attributeOf(self, attribute) ?? '');
    });
  }
  hookConstructor('Audio', (construct, args) => Object.assign(construct(), args.length ? { src: args[0] } : {}));
}

/** Scripts use links to take addresses apart. */
function hookLinkParts() {
  for (const owner of [HTMLAnchorElement.prototype, HTMLAreaElement.prototype]) {
    for (const part of URL_PARTS) {
      hookProperty(owner, part, {
        get: (self, get) => /** @type {any} */ (addressOf(self, 'href'))?.[part] ?? get(),
        set(self, value) {
          const url = addressOf(self, 'href');
          if (url) self.href = Object.assign(url, { [part]: value }).href;
        },
      });
    }
    hookMethod(owner, 'toString', (_, self) => self.href);
  }
}

function hookSVG() {
  /** @type {WeakMap<SVGAnimatedString, Element>} */
  const owners = new WeakMap();
  for (const kind of [SVGUseElement, SVGImageElement, SVGAElement, SVGScriptElement, SVGFEImageElement]) {
    hookProperty(kind.prototype, 'href', { get: (self, get) => owners.set(get(), self) && get() });
  }
  for (const name of ['baseVal', 'animVal']) {
    hookProperty(SVGAnimatedString.prototype, name, {
      get(self, get) {
        const owner = owners.get(self);
        return (owner && (attributeOf(owner, 'href') ?? attributeOf(owner, 'xlink:href'))) ?? get();
      },
      set(self, value, set) {
        const owner = owners.get(self);
        if (owner) setMapped(owner, 'href', String(value), set);
        else set(value);
      },
    });
  }
}

/**
 * @param {any} all
 * @returns {NamedNodeMap} the same without the attributes that hold originals
 */
function withoutOriginals(all) {
  const shown = () => [...all].filter((attribute) => !isOriginalName(attribute.name));
  return new Proxy(all, {
    get(_, key) {
      if (key === 'item') return (/** @type {number} */ i) => shown()[i] ?? null;
      if (key === Symbol.iterator) return () => shown()[Symbol.iterator]();
      if (key === 'length' || (typeof key === 'string' && /^\d+$/.test(key))) return /** @type {any} */ (shown())[key];
      return typeof all[key] === 'function' ? (/** @type {any[]} */ ...args) => all[key](...args) : all[key];
    },
  });
}

function hookElements() {
  const element = Element.prototype;
  /** @type {(name: unknown) => string} */
  const lower = (name) => String(name).toLowerCase();
  /** @type {(space: unknown, name: unknown) => string} */
  const qualified = (space, name) =>
    String(space).endsWith('/xlink') ? `xlink:${String(name).replace(/.*:/, '')}` : String(name);
  hookMethod(element, 'getAttribute', (get, self, [name]) => attributeOf(self, lower(name), get(name)));
  hookMethod(element, 'getAttributeNS', (get, self, [space, name]) =>
    attributeOf(self, qualified(space, name), get(space, name)),
  );
  hookMethod(element, 'hasAttribute', (has, _, [name]) => has(name) || has(originalName(lower(name))));
  hookMethod(element, 'setAttribute', (set, self, [name, value]) =>
    setMapped(self, lower(name), String(value), (text) => set(name, text)),
  );
  hookMethod(element, 'setAttributeNS', (set, self, [space, name, value]) => {
    setMapped(self, qualified(space, name), String(value), (text) => set(space, name, text));
  });
  hookMethod(element, 'removeAttribute', (drop, _, [name]) => {
    drop(originalName(lower(name)));
    drop(name);
  });
  hookMethod(element, 'getAttributeNames', (get) =>
    get().filter((/** @type {string} */ name) => !isOriginalName(name)),
  );
  hookProperty(element, 'attributes', {
    get(_, get) {
      const all = get();
      for (let i = all.length - 1; i >= 0; i--) if (isOriginalName(all[i].name)) return withoutOriginals(all);
      return all;
    },
  });
  hookProperty(Attr.prototype, 'value', {
    get: (self, get) => (self.ownerElement ? attributeOf(self.ownerElement, self.name, get()) : get()),
    set: (self, value, set) =>
      self.ownerElement ? setMapped(self.ownerElement, self.name, String(value), set) : set(value),
  });
}

export function hookAttributes() {
  hookElements();
  hookReflection();
  hookLinkParts();
  hookSVG();
}
