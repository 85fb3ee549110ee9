// Maps the addresses in style text, and the selectors that test addresses.

import { toLocalNow } from './address.js';

const ADDRESS = /(url\(\s*)(?:"([^"]*)"|'([^']*)'|([^)\s]*))|(@import\s*)(?:"([^"]*)"|'([^']*)')/gi;
const COMPARISON = /[~|^$*]?=\s*(?:"[^"]*"|'[^']*'|(?:\\.|[^\]"'])*)[\si]*/;
const TEST = new RegExp(
  `\\[\\s*(href|src|srcset|action|poster|data|background)\\s*((?:${COMPARISON.source})?)\\]`,
  'gi',
);
const MAPPED_TEST = /:is\(\[sk-\w+.*?\], ?(\[.*?\]):not\(:where\(\[sk-\w+\]\)\)\)/g;

/** @type {Map<string, string>} What the site wrote for each local reference. */
export const was = new Map();

/**
 * Makes a test such as [href^="/shop"] look at what the site wrote, with the same specificity.
 * @param {any} selector
 * @returns {any}
 */
export function mapSelector(selector) {
  if (typeof selector !== 'string' || !selector.includes('[')) return selector;
  return selector.replace(MAPPED_TEST, '$1').replace(TEST, ':is([sk-$1$2],$&:not(:where([sk-$1])))');
}

/**
 * @param {string} css
 * @param {(reference: string) => string} map
 * @returns {string}
 */
function replaceAddresses(css, map) {
  return css.replace(ADDRESS, (whole, opening, double, single, bare, rule, ruleDouble, ruleSingle) => {
    const reference = double ?? single ?? bare ?? ruleDouble ?? ruleSingle;
    const mapped = map(reference);
    const isSafe = mapped === reference || !/["'()\s]/.test(mapped);
    return isSafe ? whole.replace(reference, () => mapped) : `${opening ?? rule}"${mapped.replace(/"/g, '%22')}"`;
  });
}

/**
 * @param {any} css which is left alone unless it is a string
 * @param {string} [base]
 * @returns {any}
 */
export function mapCSS(css, base) {
  if (typeof css !== 'string' || !/url\(|@import|\[/i.test(css)) return css;
  return replaceAddresses(css.includes('{') ? mapSelector(css) : css, (reference) => {
    const local = toLocalNow(reference, base, true);
    if (local !== reference) was.set(local, reference);
    return local;
  });
}

/**
 * @param {any} css
 * @returns {any} as the site wrote it
 */
export function restoreCSS(css) {
  if (typeof css !== 'string' || !/url\(|@import|sk-/i.test(css)) return css;
  return replaceAddresses(css.replace(MAPPED_TEST, '$1'), (local) => was.get(local) ?? local);
}
