// Writes a document as it is shown, without its scripts.

import { drawImage, intercept, real, toDataURL } from './base.js';
import { listeners } from './listeners.js';
import { isPlayer } from './names.js';
import { hasShadows, isSmall } from './shadows.js';
/** @import { Destination } from './base.js' */

const VOID_ELEMENTS =
  /^(area|base|basefont|bgsound|br|col|embed|frame|hr|img|input|keygen|link|meta|param|source|track|wbr)$/;
const RAW_ELEMENTS = /^(style|xmp|noembed|noframes|plaintext)$/;
const HTML_NAMESPACE = 'http://www.w3.org/1999/xhtml';

/** @type {WeakMap<CSSStyleSheet, string[]>} Rules that scripts added, which the markup does not show. */
const insertedRules = new WeakMap();
for (const method of ['insertRule', 'addRule', 'deleteRule']) {
  intercept(CSSStyleSheet.prototype, method, (original, sheet, args) => {
    const rules = insertedRules.get(sheet) ?? [];
    if (method === 'insertRule') rules.push(args[0]);
    insertedRules.set(sheet, rules);
    return original.apply(sheet, args);
  });
}

/** @type {(text: string) => string} */
const escapeMarkup = (text) => text.replace(/[&<>"]/g, (c) => `&#${c.charCodeAt(0)};`);
/** @type {(css: string) => string} */
const escapeStyle = (css) => css.replace(/<\/(?=style|xmp|noembed|noframes)/gi, '<\\/');
/** @type {(sheet: CSSStyleSheet) => string} */
const textOfSheet = (sheet) => escapeStyle(real.arrayFrom(sheet.cssRules, (rule) => rule.cssText).join('\n'));

/**
 * @param {HTMLCanvasElement | HTMLImageElement} source
 * @returns {string} its pixels as a data: address, or "" if they belong to another site
 */
function pixelsOf(source) {
  try {
    if (source instanceof HTMLCanvasElement) return toDataURL.call(source);
    const canvas = Object.assign(document.createElement('canvas'), {
      width: source.naturalWidth,
      height: source.naturalHeight,
    });
    drawImage.call(canvas.getContext('2d'), source, 0, 0);
    return toDataURL.call(canvas);
  } catch {
    return '';
  }
}

/**
 * Returns the attributes that would give an element its present state; null removes one.
 * @param {any} element
 * @returns {Record<string, string | null> | undefined}
 */
function stateOf(element) {
  switch (element.localName) {
    case 'input':
      if (/^(checkbox|radio)$/.test(element.type)) return { checked: element.checked ? '' : null };
      return /^(password|file)$/.test(element.type) || element.value === element.defaultValue
        ? undefined
        : { value: element.value };
    case 'option':
      return { selected: element.selected ? '' : null };
    case 'a': // a query is encoded in the page's charset, which the frozen page does not keep
      return /\?.*[^ -~]/.test(element.getAttribute('href') ?? '') ? { href: String(element.href) } : undefined;
    case 'img':
      return element.src.startsWith('blob:') ? { src: pixelsOf(element) } : undefined;
    case 'canvas':
      return { style: `${element.getAttribute('style') ?? ''};background:url(${pixelsOf(element)}) 0 0/100% 100%` };
    case 'iframe':
    case 'frame': {
      const inner = element.contentDocument;
      if (inner?.URL.startsWith('http') && inner.URL !== document.URL)
        return inner.URL === element.src ? undefined : { src: inner.URL };
      return inner?.body?.hasChildNodes() ? { src: null, srcdoc: new Freezer(inner).text() } : undefined;
    }
    default:
      return undefined;
  }
}

/** What the browser's own serializer would get wrong, and what may turn out to be a script link. */
const NEEDS_CARE =
  'script,noscript,style,link,input,option,textarea,canvas,iframe,frame,template,button,img,head,body,' +
  '[role],[onclick],' +
  'a:not([href]),a[href="#"],[href*="javascript:" i],a[href*="?"]';

/**
 * @returns {Set<Node> | undefined} the elements to write one by one, since the rest are much faster left to the browser
 */
function elementsToWalk() {
  if (hasShadows || isSmall()) return undefined;
  const walked = new Set();
  for (const target of [...document.querySelectorAll(NEEDS_CARE), ...listeners.keys()]) {
    for (let node = /** @type {any} */ (target); node && !walked.has(node); node = node.parentNode) walked.add(node);
  }
  return walked;
}

/** A snapshot of a document, in which script links can still be made into ordinary ones. */
export class Freezer {
  /**
   * @param {Document} source
   * @param {boolean} [needsBase] whether its references are relative to another address than the one that it is saved
   *   under
   */
  constructor(source, needsBase) {
    /** @type {string[]} */
    this.parts = [];
    /** @type {Map<Element, [number, number]>} Where each element's start and end tags are among the parts. */
    this.tags = new Map();
    this.walked = source === document ? elementsToWalk() : undefined;
    this.base = needsBase ? `<base href="${escapeMarkup(source.baseURI)}">` : '';
    if (source.contentType !== 'text/html') {
      this.parts.push(new XMLSerializer().serializeToString(source));
      return;
    }
    if (source.doctype) this.parts.push(new XMLSerializer().serializeToString(source.doctype), '\n');
    if (source.documentElement) this.element(source.documentElement);
  }

  /** @param {Node} parent */
  children(parent) {
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      if (node.nodeType === Node.ELEMENT_NODE) this.element(/** @type {Element} */ (node));
      else if (node.nodeType === Node.TEXT_NODE) this.parts.push(escapeMarkup(node.nodeValue ?? ''));
    }
  }

  /** @param {DocumentOrShadowRoot} root */
  adoptedSheets(root) {
    for (const sheet of root.adoptedStyleSheets) this.parts.push(`<style>${textOfSheet(sheet)}</style>`);
  }

  /** @param {any} element */
  element(element) {
    if (this.walked && !this.walked.has(element)) {
      this.parts.push(element.outerHTML);
      return;
    }
    const tag = element.localName;
    if (tag === 'script' || tag === 'noscript' || (tag === 'link' && /preload|prefetch/.test(element.rel))) return;
    const changes = stateOf(element) ?? {};
    let start = `<${tag}`;
    for (const { name: attribute, value } of element.attributes) {
      if (!Object.hasOwn(changes, attribute) && !attribute.startsWith('on') && !/^\s*javascript:/i.test(value)) {
        start += ` ${attribute}="${escapeMarkup(value)}"`;
      }
    }
    for (const [attribute, value] of Object.entries(changes))
      if (value !== null) start += ` ${attribute}="${escapeMarkup(value)}"`;
    const first = this.parts.push(`${start}>`) - 1;
    const isVoid = VOID_ELEMENTS.test(tag) && element.namespaceURI === HTML_NAMESPACE;
    if (!isVoid) this.content(element);
    const inserted = tag === 'link' && insertedRules.get(element.sheet);
    const closing = inserted ? `<style>${escapeStyle(inserted.join('\n'))}</style>` : '';
    this.tags.set(element, [first, this.parts.push(isVoid ? closing : `</${tag}>`) - 1]);
  }

  /** @param {any} element */
  content(element) {
    const tag = element.localName;
    if (tag === 'head') this.parts.push(this.base);
    if (element.shadowRoot && !isPlayer(element)) {
      this.parts.push('<template shadowrootmode="open">');
      this.children(element.shadowRoot);
      this.adoptedSheets(element.shadowRoot);
      this.parts.push('</template>');
    }
    // The parser drops a line break that follows one of these start tags.
    if (tag === 'textarea' || (tag === 'pre' && element.firstChild?.nodeValue?.startsWith('\n'))) this.parts.push('\n');
    if (tag === 'style' && insertedRules.has(element.sheet)) this.parts.push(textOfSheet(element.sheet));
    else if (RAW_ELEMENTS.test(tag) && element.namespaceURI === HTML_NAMESPACE)
      this.parts.push(escapeStyle(element.textContent));
    else if (tag === 'textarea') this.parts.push(escapeMarkup(element.value));
    else if (tag !== 'iframe') this.children(tag === 'template' ? (element.content ?? element) : element);
    if (tag === 'body') this.adoptedSheets(element.ownerDocument);
  }

  /**
   * Makes an element an ordinary link to where using it led.
   * @param {Element} control
   * @param {Destination} destination
   */
  link(control, { url, popup }) {
    const element = control.closest('a,area') ?? control;
    const [first, last] = this.tags.get(element) ?? [];
    if (first === undefined || last === undefined || element.matches('html,body,select,form,tbody,tr')) return;
    this.tags.delete(element);
    const attributes = ` href="${escapeMarkup(url)}"${popup ? ' target="_blank"' : ''}`;
    const anchor = `<a${attributes} style="display:contents;color:inherit;text-decoration:inherit">`;
    if (element.matches('a,area')) {
      this.parts[first] = this.parts[first]
        .replace(popup ? / (href|target)="[^"]*"/g : / href="[^"]*"/, '')
        .replace(/>$/, () => `${attributes}>`);
    } else if (element.matches('td,th,li')) {
      this.parts[first] += anchor;
      this.parts[last] = `</a>${this.parts[last]}`;
    } else {
      this.parts[first] = anchor + this.parts[first];
      this.parts[last] += '</a>';
    }
  }

  /** @returns {string} */
  text() {
    return this.parts.join('').toWellFormed();
  }
}
