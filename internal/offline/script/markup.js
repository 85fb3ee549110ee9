// Maps the addresses in attributes, and in markup that scripts write.

/** @typedef {'link' | 'embed' | 'srcset' | 'style' | 'markup' | 'sprite' | 'drop'} Treatment */

/** @type {Record<string, Treatment>} By attribute, or by element and attribute. */
const TREATMENTS = {
  'a href': 'link', 'area href': 'link', 'a xlink:href': 'link', 'form action': 'link', formaction: 'link',
  'link href': 'embed', 'image href': 'embed', 'image xlink:href': 'embed', 'object data': 'embed',
  src: 'embed', poster: 'embed', background: 'embed', lowsrc: 'embed',
  srcset: 'srcset', imagesrcset: 'srcset', style: 'style', srcdoc: 'markup',
  'use href': 'sprite', 'use xlink:href': 'sprite',
  integrity: 'drop', crossorigin: 'drop', ping: 'drop', 'base href': 'drop',
};
/** Stands in for an attribute whose address is still being looked up. */
const WAITING = 'data-sitekeep-waiting';

/**
 * @param {string} tag
 * @param {string} attribute
 * @returns {Treatment | undefined}
 */
function treatmentOf(tag, attribute) {
  if (tag.includes('-') && attribute !== 'style') return undefined; // a custom element decides what its attributes mean
  const key = [`${tag} ${attribute}`, attribute].find((k) => Object.prototype.hasOwnProperty.call(TREATMENTS, k));
  return key ? TREATMENTS[key] : undefined;
}

/** @type {Set<string>} */
const inlinedSprites = new Set();

/**
 * Browsers refuse a sprite from another file on file://, so it is brought into the page.
 * @param {string} reference
 * @returns {string}
 */
function inlineSprite(reference) {
  const url = was.has(reference) || reference.startsWith('#') ? undefined : toLive(reference);
  if (!url) return reference;
  was.set(url.hash, reference);
  if (!inlinedSprites.has(placeOf(url))) {
    inlinedSprites.add(placeOf(url));
    void answerFor(url, '').then(async (answer) => {
      if (!answer) return;
      const holder = native.createElement('div');
      native.setAttribute.call(holder, 'style', 'position:absolute;width:0;height:0;overflow:hidden');
      holder.innerHTML = await bodyOf(answer).text();
      document.documentElement.append(holder);
    });
  }
  return url.hash;
}

/**
 * @param {Treatment} treatment
 * @param {string} value
 * @returns {string | Promise<void>} the value to store, or what to wait for before asking again
 */
function treat(treatment, value) {
  switch (treatment) {
    case 'link': {
      // An address that is not in the page's tables is looked up when it is followed.
      const url = toLive(value);
      return index.shards && url && !was.has(value) && !isThisPage(url) && !value.startsWith('#') && value && !lookUp(url) ? keepLive(url, value) : toLocal(value, true);
    }
    case 'srcset': return mapSrcset(value);
    case 'style': return mapCSS(value);
    case 'markup': return mapMarkup(value);
    case 'sprite': return inlineSprite(value);
    default: return toLocal(value, false);
  }
}

/** @type {Map<string, string>} What the script wrote for each link that was left live. */
const liveLinks = new Map();

/**
 * @param {URL} url
 * @param {string} text
 * @returns {string}
 */
function keepLive(url, text) {
  liveLinks.set(url.href, text);
  return url.href;
}

/**
 * @param {Treatment | undefined} treatment
 * @param {string} stored
 * @returns {string} the value as the site's own markup or script gave it
 */
function untreat(treatment, stored) {
  if (treatment === 'srcset') return mapSrcset(stored, original);
  if (treatment === 'style') return mapCSS(stored, original);
  return treatment ? liveLinks.get(stored) ?? original(stored) : stored;
}

/** @type {WeakMap<Element, Record<string, string>>} Values that were set, and are still being looked up. */
const waitingValues = new WeakMap();

/**
 * @param {Element} element
 * @param {string} attribute
 * @param {string} value
 * @param {(stored: string) => void} store
 */
function setMapped(element, attribute, value, store) {
  const tag = element.localName;
  const treatment = treatmentOf(tag, attribute);
  if (tag === 'base' && treatment) page.base = toLive(value)?.href;
  if (treatment === 'drop') return;
  const isModule = treatment === 'embed' && (tag === 'script' ? /** @type {any} */ (element).type === 'module' : /** @type {any} */ (element).rel === 'modulepreload');
  const isHint = tag === 'link' && attribute === 'href' && /^(?!.*stylesheet).*(canonical|alternate|next|prev|preconnect|prefetch)/i.test(/** @type {any} */ (element).rel);
  let stored = value;
  if (isModule) stored = moduleLoader(value);
  else if (isHint) stored = keepLive(new URL(`${HOME}missing/${hashOf(value)}`), value);
  else if (treatment) {
    const treated = treat(treatment, value);
    if (typeof treated !== 'string') {
      waitingValues.set(element, { ...waitingValues.get(element), [attribute]: value });
      void treated.then(() => waitingValues.get(element)?.[attribute] === value && setMapped(element, attribute, value, store));
      return;
    }
    stored = treated;
  }
  delete waitingValues.get(element)?.[attribute];
  store(stored);
}

const MARKUP = /<!--[^]*?-->|<(script|style|textarea)\b((?:"[^"]*"|'[^']*'|[^'">])*)>([^]*?)(?=<\/\1|$)|<([a-z][^\s/>]*)((?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*)>/gi;
const ATTRIBUTE = /([^\s"'/=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?/g;
const entityDecoder = new DOMParser().parseFromString('<p>', 'text/html').body;
const setInnerHTML = /** @type {Function} */ (Object.getOwnPropertyDescriptor(Element.prototype, 'innerHTML')?.set);

/**
 * @param {string} value
 * @returns {string}
 */
function decodeEntities(value) {
  if (!value.includes('&')) return value;
  setInnerHTML.call(entityDecoder, `<p title="${value.replace(/"/g, '&quot;')}">`);
  return /** @type {HTMLElement} */ (entityDecoder.firstChild).title;
}

/** @type {(value: string) => string} */
const quoted = (value) => `"${value.replace(/&/g, '&amp;').replace(/"/g, '&quot;')}"`;

/** Gives the elements of written markup the addresses that have been looked up meanwhile. */
function fillWaiting() {
  for (const element of document.querySelectorAll(`[${WAITING}]`)) {
    const [attribute, value] = JSON.parse(element.getAttribute(WAITING) ?? '');
    element.removeAttribute(WAITING);
    element.setAttribute(attribute, value);
  }
}

/**
 * @param {string} tag
 * @param {string} attributes
 * @returns {string}
 */
function mapAttributes(tag, attributes) {
  return attributes.replace(ATTRIBUTE, (whole, attribute, double, single, bare) => {
    const treatment = treatmentOf(tag, attribute.toLowerCase());
    if (!treatment) return whole;
    if (treatment === 'drop') return '';
    const value = decodeEntities(double ?? single ?? bare ?? '');
    if (tag === 'script') return `${attribute}=${quoted(/type\s*=\s*["']?module/i.test(attributes) ? moduleLoader(value) : toLocalNow(value))}`;
    const stored = treat(treatment, value);
    if (typeof stored === 'string') return stored === value ? whole : `${attribute}=${quoted(stored)}`;
    void stored.then(fillWaiting);
    return `${WAITING}=${quoted(JSON.stringify([attribute, value]))}`;
  });
}

/**
 * @param {unknown} markup
 * @returns {string}
 */
function mapMarkup(markup) {
  return String(markup).replace(MARKUP, (whole, rawTag, rawAttributes, content, tag, attributes) => {
    if (rawTag) return `<${rawTag}${mapAttributes(rawTag.toLowerCase(), rawAttributes)}>${/style/i.test(rawTag) ? mapCSS(content) : content}`;
    return tag ? `<${tag}${mapAttributes(tag.toLowerCase(), attributes)}>` : whole;
  });
}
