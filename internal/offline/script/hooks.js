// Puts the mapping between scripts and the DOM. An observer would be too late: the request has gone by then.

/**
 * Replaces a method by one that is given the original.
 * @param {any} owner
 * @param {string} method
 * @param {(call: Function, self: any, args: any[]) => any} replacement
 */
function hookMethod(owner, method, replacement) {
  if (owner?.[method]) owner[method] = new Proxy(owner[method], { apply: replacement });
}

/**
 * Replaces either half of an accessor by one that is given the original.
 * @param {any} owner
 * @param {string} property
 * @param {{get?: (self: any, get: () => any) => any, set?: (self: any, value: any, set: (value: any) => void) => void}} hooks
 */
function hookProperty(owner, property, hooks) {
  const { get, set, configurable } = (owner && Object.getOwnPropertyDescriptor(owner, property)) ?? {};
  if (!get || !configurable) return;
  const { get: reads, set: writes } = hooks;
  Object.defineProperty(owner, property, {
    get: reads ? /** @this {any} */ function () { return reads(this, () => get.call(this)); } : get,
    set: writes && set ? /** @this {any} */ function (value) { writes(this, value, (stored) => set.call(this, stored)); } : set,
  });
}

/** The properties that reflect an attribute with addresses, by the name of the interface between HTML and Element. */
const REFLECTED = {
  Anchor: ['href'], Area: ['href'], Link: ['href', 'integrity', 'crossOrigin', 'imageSrcset'], Base: ['href'], Form: ['action'],
  Image: ['src', 'srcset', 'lowsrc', 'crossOrigin'], Script: ['src', 'integrity', 'crossOrigin'], Source: ['src', 'srcset'],
  IFrame: ['src', 'srcdoc'], Frame: ['src'], Embed: ['src'], Object: ['data'], Input: ['src'], Track: ['src'],
  Media: ['src', 'crossOrigin'], Video: ['poster'], Body: ['background'],
};
const URL_PARTS = ['protocol', 'host', 'hostname', 'port', 'pathname', 'search', 'hash', 'origin'];

/**
 * @param {Element} element
 * @param {string} attribute
 * @returns {string | null} as the site gave it
 */
function attributeOf(element, attribute) {
  const stored = native.getAttribute.call(element, attribute);
  return waitingValues.get(element)?.[attribute] ?? (stored === null ? null : untreat(treatmentOf(element.localName, attribute), stored));
}

/**
 * @param {Element} element
 * @param {string} attribute
 * @returns {URL | undefined}
 */
function addressOf(element, attribute) {
  const text = attributeOf(element, attribute);
  try {
    return text === null ? undefined : new URL(text, liveBase());
  } catch {
    return undefined;
  }
}

/** @param {any} view */
function hookAttributes(view) {
  for (const [kind, properties] of Object.entries(REFLECTED)) {
    for (const property of properties) {
      const attribute = property.toLowerCase();
      hookProperty(view[`HTML${kind}Element`]?.prototype, property, {
        get(self, get) {
          const isAddress = /link|embed/.test(treatmentOf(self.localName, attribute) ?? '') && attribute !== 'background';
          return (isAddress ? addressOf(self, attribute)?.href : attributeOf(self, attribute)) ?? get();
        },
        set: (self, value, set) => setMapped(self, attribute, String(value), set),
      });
    }
  }
  // Scripts use links to take addresses apart.
  for (const owner of [view.HTMLAnchorElement.prototype, view.HTMLAreaElement.prototype]) {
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
  hookProperty(view.HTMLScriptElement.prototype, 'type', {
    set(self, value, set) {
      set(value);
      if (value === 'module' && self.hasAttribute('src')) self.setAttribute('src', attributeOf(self, 'src'));
    },
  });
  const element = view.Element.prototype;
  hookMethod(element, 'getAttribute', (get, self, args) => (treatmentOf(self.localName, String(args[0]).toLowerCase()) ? attributeOf(self, String(args[0]).toLowerCase()) : get.apply(self, args)));
  hookMethod(element, 'setAttribute', (set, self, [attribute, value]) => setMapped(self, String(attribute).toLowerCase(), String(value), (stored) => set.call(self, attribute, stored)));
  hookMethod(element, 'setAttributeNS', (set, self, [space, attribute, value]) => setMapped(self, String(attribute), String(value), (stored) => set.call(self, space, attribute, stored)));
  view.Audio = new Proxy(view.Audio, { construct: (Target, args) => Object.assign(new Target(), args.length ? { src: args[0] } : {}) });
}

/** @type {WeakMap<Document, string>} The start of a tag that the next document.write will finish. */
const unfinished = new WeakMap();

/** @param {any} view */
function hookMarkup(view) {
  /** @type {(self: any, markup: any) => any} */
  const mapInner = (self, markup) => {
    if (markup === null || /^(script|textarea|title)$/.test(self.localName)) return markup;
    return self.localName === 'style' ? mapCSS(markup) : mapMarkup(markup);
  };
  for (const [owner, property] of [[view.Element, 'innerHTML'], [view.Element, 'outerHTML'], [view.ShadowRoot, 'innerHTML']]) {
    hookProperty(owner?.prototype, property, { set: (self, markup, set) => set(property === 'outerHTML' ? mapMarkup(markup) : mapInner(self, markup)) });
  }
  hookMethod(view.Element.prototype, 'insertAdjacentHTML', (insert, self, [where, markup]) => insert.call(self, where, mapMarkup(markup)));
  for (const [owner, method] of [[view.Range, 'createContextualFragment'], [view.Element, 'setHTMLUnsafe'], [view.ShadowRoot, 'setHTMLUnsafe']]) {
    hookMethod(owner?.prototype, method, (call, self, [markup, ...rest]) => call.call(self, mapMarkup(markup), ...rest));
  }
  hookMethod(view.DOMParser.prototype, 'parseFromString', (parse, self, [text, type]) => parse.call(self, type === 'text/html' ? mapMarkup(text) : text, type));
  const { write } = view.Document.prototype;
  for (const [method, ending] of [['write', ''], ['writeln', '\n']]) {
    hookMethod(view.Document.prototype, method, (_, self, pieces) => {
      const markup = (unfinished.get(self) ?? '') + pieces.join('') + ending;
      const open = /<(?:a|img|script|link|i?frame|body|td|table|embed|object|input)\b[^<>]*$/i.exec(markup);
      unfinished.set(self, open?.[0] ?? '');
      write.call(self, mapMarkup(markup.slice(0, open?.index)));
    });
  }
}

/** @type {WeakMap<object, object>} */
const styleProxies = new WeakMap();

/** @type {(value: any) => any} */
const mapIfCSS = (value) => (typeof value === 'string' && /url\(|@import/i.test(value) ? mapCSS(value) : value);

/**
 * Chrome keeps CSS properties on each declaration and not on its prototype, so only a proxy sees them set.
 * @param {any} style
 * @returns {object}
 */
function styleProxy(style) {
  if (!styleProxies.has(style)) {
    styleProxies.set(style, new Proxy(style, {
      get(target, property) {
        const value = target[property];
        if (typeof value === 'function' && property !== 'constructor') return (/** @type {any[]} */ ...args) => value.apply(target, args.map(mapIfCSS));
        return typeof value === 'string' && value.includes('url(') ? mapCSS(value, original) : value;
      },
      set: (target, property, value) => Reflect.set(target, property, mapIfCSS(value)),
    }));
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
  const answer = url && answers.get(lookUp(url)?.answer ?? '');
  if (answer && !readableSheets.has(linked)) {
    const text = answer.text ?? atob(answer.base64 ?? '');
    const sheet = new CSSStyleSheet({ media: linked.media.mediaText });
    sheet.replaceSync(mapCSS(text, (reference) => toLive(reference, answer.url)?.href ?? reference));
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
    linked.disabled = !/@import/i.test(text); // a constructed sheet has no imports
    readableSheets.set(linked, sheet);
  }
  return readableSheets.get(linked);
}

/** @param {any} view */
function hookStyles(view) {
  hookProperty(view.StyleSheet.prototype, 'href', { get: (self, get) => (get() && self.ownerNode ? addressOf(self.ownerNode, 'href')?.href ?? get() : get()) });
  for (const property of ['cssRules', 'rules']) {
    hookProperty(view.CSSStyleSheet.prototype, property, {
      get(self, get) {
        try {
          return get();
        } catch {
          return (readableSheet(self) ?? new CSSStyleSheet()).cssRules; // one that never loaded has none
        }
      },
    });
  }
  for (const owner of [view.HTMLElement, view.SVGElement, view.CSSStyleRule]) {
    hookProperty(owner.prototype, 'style', { get: (_, get) => styleProxy(get()), set: (_, css, set) => set(mapIfCSS(css)) });
  }
  for (const method of ['insertRule', 'addRule', 'deleteRule', 'replace', 'replaceSync']) {
    hookMethod(view.CSSStyleSheet.prototype, method, (call, self, args) => call.apply(readableSheets.get(self) ?? self, args.map(mapIfCSS)));
  }
  for (const [owner, property] of [[view.Node, 'textContent'], [view.HTMLElement, 'innerText']]) {
    hookProperty(owner.prototype, property, { set: (self, text, set) => set(self.localName === 'style' ? mapIfCSS(text) : text) });
  }
  for (const [owner, method] of [[view.Node, 'appendChild'], [view.Node, 'insertBefore'], [view.Element, 'append']]) {
    hookMethod(owner.prototype, method, (call, self, args) => {
      if (self.localName !== 'style') return call.apply(self, args);
      if (args[0]?.nodeType === Node.TEXT_NODE) args[0].data = mapIfCSS(args[0].data);
      return call.apply(self, args.map(mapIfCSS));
    });
  }
  if (view.FontFace) view.FontFace = new Proxy(view.FontFace, { construct: (Target, args) => new Target(...args.map(mapIfCSS)) });
}
