// Says what each attribute's value becomes in the copy.

import { linkTarget, missing, toLocal, toLocalFrame, toLocalNow } from './address.js';
import { textOf } from './answer.js';
import { mapCode, restoreCode } from './code.js';
import { mapCSS, restoreCSS } from './css.js';
import { create, insertBefore } from './dom.js';
import { placeOf } from './keys.js';
import { mapDocument } from './markup.js';
import { moduleLoader } from './modules.js';
import { context, toLive } from './page.js';
import { readableAddress } from './pixels.js';
import { markupAt } from './blobs.js';

/** @typedef {'link' | 'embed' | 'srcset' | 'style' | 'code' | 'markup' | 'sprite' | 'drop'} Treatment */

/** @type {Map<string, Treatment>} By attribute, or by element and attribute. */
const TREATMENTS = new Map(
  Object.entries(
    /** @type {Record<string, Treatment>} */ ({
      'a href': 'link',
      'area href': 'link',
      'form action': 'link',
      formaction: 'link',
      'link href': 'embed',
      'image href': 'embed',
      'feImage href': 'embed',
      'script href': 'embed',
      'object data': 'embed',
      src: 'embed',
      poster: 'embed',
      background: 'embed',
      lowsrc: 'embed',
      srcset: 'srcset',
      imagesrcset: 'srcset',
      style: 'style',
      srcdoc: 'markup',
      'use href': 'sprite',
      integrity: 'drop',
      crossorigin: 'drop',
      ping: 'drop',
      'base href': 'drop',
    }),
  ),
);

/** @type {(attribute: string) => string} The attribute beside a rewritten one that holds what the site wrote. */
export const originalName = (attribute) => `sk-${attribute.replace(':', '-')}`;

/** @type {(attribute: string) => boolean} */
export const isOriginalName = (attribute) => attribute.startsWith('sk-');

/**
 * @param {string} tag
 * @param {string} attribute
 * @returns {Treatment | undefined}
 */
export function treatmentOf(tag, attribute) {
  if (attribute.startsWith('on') && attribute in HTMLBodyElement.prototype) return 'code';
  if (tag.includes('-') && attribute !== 'style') return undefined; // a custom element decides what its attributes mean
  const name = attribute === 'xlink:href' ? 'href' : attribute;
  return TREATMENTS.get(`${tag} ${name}`) ?? TREATMENTS.get(name);
}

/**
 * @type {(treatment: Treatment | undefined) => boolean} whether restore can undo it, so that no original need be kept
 */
export const isReversible = (treatment) => treatment === 'style' || treatment === 'code';

/**
 * @param {Treatment | undefined} treatment
 * @param {string} stored
 * @returns {string}
 */
export function restore(treatment, stored) {
  if (treatment === 'style') return restoreCSS(stored);
  return treatment ? restoreCode(stored) : stored;
}

/** @type {Set<string>} */
const inlinedSprites = new Set();

/**
 * Browsers refuse a sprite from another file on file://, so it is brought into the page.
 * @param {URL} url
 */
async function inlineSprite(url) {
  if (inlinedSprites.has(placeOf(url))) return;
  inlinedSprites.add(placeOf(url));
  const answer = await context.archive.later({ url });
  const holder = create('div', { style: 'position:absolute;width:0;height:0;overflow:hidden' });
  holder.innerHTML = answer ? textOf(answer) : '';
  insertBefore(document.documentElement, holder, null);
}

/**
 * @param {string} tag
 * @param {string} value
 * @param {(attribute: string) => string | null} other reads the element's other attributes
 * @returns {string | Promise<unknown>}
 */
function treatEmbed(tag, value, other) {
  const url = toLive(value);
  if (/^i?frame$/.test(tag)) {
    const isWritten = /^\s*javascript:/i.test(value) || markupAt(value); // by realms.js
    return isWritten ? 'about:blank' : toLocalFrame(value);
  }
  if (tag === 'script' && other('type') === 'module') return moduleLoader(value);
  if (tag !== 'link' || !url) return (url && readableAddress(tag, url)) || toLocal(value);
  const rel = other('rel') ?? '';
  if (/stylesheet|icon|^$/i.test(rel)) return toLocal(value);
  // A hint must load, since bundlers wait for it, but its file is asked for in earnest later.
  return /preload|prefetch/i.test(rel) ? 'data:text/javascript,' : missing(url);
}

/**
 * @param {Treatment} treatment
 * @param {string} tag
 * @param {string} value
 * @param {(attribute: string) => string | null} other reads the element's other attributes
 * @returns {string | null | Promise<unknown>} the value to store, null for none, or what to wait for before asking
 *   again
 */
export function treat(treatment, tag, value, other) {
  const url = () => (/^\s*(#|$)/.test(value) ? undefined : toLive(value));
  switch (treatment) {
    case 'link': {
      // one that is not in the page's tables is looked up when it is followed
      const to = url();
      return to
        ? linkTarget(to)
        : value.replace(/^(\s*javascript:)([^]*)/i, (_, scheme, code) => scheme + mapCode(code));
    }
    // an address runs to the next space, less its trailing commas; if it has none, a descriptor runs to the next comma
    case 'srcset':
      return value.replace(/([^\s,](?:\S*[^\s,])?)(,+|[^,]*)/g, (_, reference, rest) => toLocalNow(reference) + rest);
    case 'sprite': {
      const sprite = url();
      if (sprite) void inlineSprite(sprite);
      return sprite?.hash ?? value;
    }
    case 'drop':
      if (tag === 'base') context.page.base = toLive(value, context.address ?? context.page.url)?.href;
      return null;
    case 'style':
      return mapCSS(value);
    case 'code':
      return mapCode(value);
    case 'markup':
      return mapDocument(value);
    default:
      return treatEmbed(tag, value, other);
  }
}
