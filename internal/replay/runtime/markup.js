// Maps markup that scripts write, and restores markup that they read.

import { toLocalNow } from './address.js';
import { setMapped } from './attributes.js';
import { mapCode, restoreCode } from './code.js';
import { mapCSS, restoreCSS } from './css.js';
import { attributesOf, getAttribute, selectAll, setInnerHTML } from './dom.js';
import { locateOwn } from './files.js';
import { mapInlineModule, noteImportMap } from './modules.js';
import { context, liveAddress, liveBase } from './page.js';
import { isOriginalName, isReversible, originalName, restore, treat, treatmentOf } from './treatment.js';

/** @typedef {{whole: string, name: string, value: string}} Attribute as it is written, with its entities */

const RAW = String.raw`<(script|style|textarea)(?=[\s>])((?:"[^"]*"|'[^']*'|[^'">])*)>([^]*?)(?=<\/\1|$)`;
const MARKUP = new RegExp(String.raw`<!--[^]*?-->|${RAW}|<([a-z][^\s/>]*)((?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*)>`, 'gi');
const ATTRIBUTE = /\s*([^\s"'/=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?/g;
const entityDecoder = new DOMParser().parseFromString('<p>', 'text/html').body;

/**
 * @param {string} value
 * @returns {string}
 */
function decodeEntities(value) {
  if (!value.includes('&')) return value;
  setInnerHTML(entityDecoder, `<p title="${value.replace(/"/g, '&quot;')}">`);
  return getAttribute(entityDecoder.firstChild, 'title');
}

/** @type {(name: string, value: string) => string} */
export const attributeText = (name, value) => ` ${name}="${value.replace(/&/g, '&amp;').replace(/"/g, '&quot;')}"`;

/**
 * @param {string} markup
 * @param {(tag: string, attribute: Attribute, other: (name: string) => string | null) => string} changeAttribute
 * @param {(tag: string, text: string, type: string) => string} changeText of a script or style element
 * @returns {string}
 */
function changeMarkup(markup, changeAttribute, changeText) {
  return markup.replace(MARKUP, (whole, rawTag, rawAttributes, content, plainTag, plainAttributes) => {
    const [written, text] = [rawTag ?? plainTag, rawAttributes ?? plainAttributes];
    if (!written) return whole;
    const tag = written.toLowerCase();
    /** @type {(name: string) => string | null} */
    const other = (name) => {
      const found = [...text.matchAll(ATTRIBUTE)].find((match) => match[1].toLowerCase() === name);
      return found ? decodeEntities(found[2] ?? found[3] ?? found[4] ?? '') : null;
    };
    const changed = text.replace(ATTRIBUTE, (/** @type {string[]} */ ...[all, name, double, single, bare]) =>
      changeAttribute(tag, { whole: all, name: name.toLowerCase(), value: double ?? single ?? bare ?? '' }, other),
    );
    return `<${written}${changed}>${rawTag ? changeText(tag, content, other('type') ?? '') : ''}`;
  });
}

/** Gives the elements of written markup the addresses that have been looked up meanwhile. */
function fillWaiting() {
  for (const element of selectAll(
    document,
    '[sk-src]:not([src]),[sk-href]:not([href]),[sk-data]:not([data]),[sk-poster]:not([poster])',
  )) {
    for (const { name } of [...attributesOf(element)]) {
      const attribute = name.slice('sk-'.length);
      if (isOriginalName(name) && getAttribute(element, attribute) === null)
        setMapped(element, attribute, getAttribute(element, name));
    }
  }
}

/**
 * @param {string} tag of a script or style element
 * @param {string} text
 * @param {string} type its type attribute
 * @returns {string}
 */
export function mapText(tag, text, type) {
  if (tag === 'style') return mapCSS(text);
  if (tag !== 'script') return text;
  if (type === 'importmap') return noteImportMap(text);
  if (type === 'module') return mapInlineModule(text);
  return /^$|(java|ecma|j)script/i.test(type) ? mapCode(text) : text;
}

/** @type {(tag: string, text: string) => string} */
export const restoreText = (tag, text) => (tag === 'style' ? restoreCSS(text) : restoreCode(text));

/**
 * @param {unknown} markup
 * @returns {string}
 */
export function mapMarkup(markup) {
  return changeMarkup(
    String(markup),
    (tag, { whole, name, value: written }, other) => {
      const treatment = treatmentOf(tag, name);
      if (!treatment || other(originalName(name)) !== null) return whole;
      const value = decodeEntities(written);
      let stored = treat(treatment, tag, value, other);
      if (stored === value) return whole;
      // a written script runs at once or never
      if (stored instanceof Promise && tag === 'script') stored = toLocalNow(value);
      if (stored instanceof Promise) void stored.then(fillWaiting);
      const original = isReversible(treatment) ? '' : attributeText(originalName(name), value);
      return (typeof stored === 'string' ? attributeText(name, stored) : '') + original;
    },
    mapText,
  );
}

/**
 * @param {string} markup
 * @returns {string} as the site's own elements would give it
 */
export function restoreMarkup(markup) {
  if (!/ sk-|\/\*sk|url\(|@import|\[sk-/.test(markup)) return markup;
  return changeMarkup(
    markup,
    (tag, { whole, name, value }, other) => {
      if (isOriginalName(name)) return whole.replace('sk-', '').replace('xlink-', 'xlink:');
      if (other(originalName(name)) !== null) return '';
      const treatment = treatmentOf(tag, name);
      const [stored, restored] = treatment ? [decodeEntities(value), restore(treatment, decodeEntities(value))] : [];
      return restored === undefined || restored === stored ? whole : attributeText(name, restored);
    },
    restoreText,
  );
}

/**
 * @param {string} markup a whole document, which will have no file
 * @returns {string} mapped, and with the runtime before its own code
 */
export function mapDocument(markup) {
  const { base: own } = context.page;
  const mapped = mapMarkup(markup); // a <base> in it changes ours, and is to hold only for the new document
  const base = liveBase();
  context.page.base = own;
  const page = {
    ...context.page,
    url: liveAddress().href,
    base,
    importMaps: undefined,
    was: undefined,
    cookies: undefined,
  };
  const source = attributeText('src', locateOwn('script.js'));
  const runtime = `<script${source}${attributeText('data-page', JSON.stringify(page))}></script>`;
  return mapped.replace(/^(\s*<!doctype[^>]*>)?/i, (doctype) => doctype + runtime);
}
