// Says where the copy's files really are: in a folder, or all in one HTML file that package pack wrote.

import { attempt } from './hook.js';
import { context } from './page.js';

/** @typedef {import('../../pack/page/pack.js').Pack} Pack */

/** @returns {Pack | undefined} A document that was written into a frame or a popup has its creator's. */
export function findPack() {
  const { sitekeepPack, parent, opener } = /** @type {any} */ (window);
  return sitekeepPack ?? attempt(() => parent.__sk.context.pack) ?? attempt(() => opener.__sk.context.pack);
}

/**
 * @param {string} reference from the top of the copy, with any query and fragment
 * @param {boolean} [isLink] whether a window is to go there
 * @returns {string}
 */
export const locate = (reference, isLink) => context.pack?.locate(reference, isLink) ?? context.root + reference;

/** @type {(reference: string) => string} Is locate for one of the runtime's own files. */
export const locateOwn = (reference) => locate(context.home.slice(context.root.length) + reference);
