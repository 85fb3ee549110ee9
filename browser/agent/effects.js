// Tells Go what is new in a page since it last asked.

import { termsOf } from '../../internal/terms/terms.js';
import { attempt, isInert, real } from './base.js';
import { activity } from './activity.js';
import { shadowRoots } from './shadows.js';
import { controls, findControls, offerLinks, releaseKind } from './controls.js';
import { noticesScrolling, scrolled } from './scrolling.js';
/** @import { Control } from './controls.js' */

const MAX_WORDS = 12;
const MAX_PICTURES = 4;

const shown = {
  /** @type {Set<string>} */
  words: new Set(),
  /** @type {Set<string>} */
  pictures: new Set(),
  /** What scrolling could reach when it was last tried. */
  reach: '',
};

/** @returns {string} */
export function visibleText() {
  let text = document.body?.innerText ?? '';
  for (const child of shadowRoots().flatMap((root) => real.arrayFrom(root.children))) {
    if (child instanceof HTMLElement && child.checkVisibility()) text += `\n${child.innerText}`;
  }
  return text;
}

/**
 * @param {HTMLImageElement} picture
 * @returns {string} its live address. In a sandboxed frame of a copy, no runtime is there to give that.
 */
function liveSourceOf(picture) {
  const written = isInert && picture.getAttribute('sk-src');
  if (!written) return picture.src;
  const base = document.querySelector('base')?.getAttribute('sk-href') ?? '';
  return attempt(() => new URL(written, new URL(base, parent.document.baseURI)).href) ?? picture.src;
}

/** @returns {string[]} the addresses of the pictures that have loaded */
export function loadedPictures() {
  const loaded = real.arrayFrom(document.images).filter((picture) => picture.naturalWidth);
  return loaded.map(liveSourceOf).filter((address) => address.startsWith('http'));
}

/**
 * @param {'words' | 'pictures'} kind
 * @param {string[]} now
 * @param {number} most
 * @returns {string[]} some of those that were not shown before, from first to last
 */
function newlyShown(kind, now, most) {
  const before = shown[kind];
  shown[kind] = new Set(now);
  const fresh = real.arrayFrom(shown[kind]).filter((item) => !before.has(item));
  return fresh.filter((_, i) => i % Math.ceil(fresh.length / most) === 0);
}

/**
 * @param {{text: boolean, controls: boolean, proven?: string[], routes?: string[]}} wanted as browser.wanted has it
 * @returns {{controls: Control[], words: string[], pictures: string[], mayScroll: boolean}}
 */
export function survey(wanted) {
  if (wanted.controls) {
    for (const kind of wanted.proven ?? []) releaseKind(kind);
    findControls();
    offerLinks(wanted.routes ?? []);
  }
  const reach = `${activity.watchedEver} ${document.scrollingElement?.scrollHeight}`;
  const mayScroll = wanted.controls && shown.reach !== '' && reach !== shown.reach && noticesScrolling();
  if (mayScroll && parseInt(reach, 10) > parseInt(shown.reach, 10)) scrolled.clear();
  if (wanted.controls) shown.reach = reach;
  const words = wanted.text ? newlyShown('words', termsOf(visibleText()), MAX_WORDS) : [];
  return {
    controls: controls.fresh.splice(0),
    words,
    pictures: newlyShown('pictures', loadedPictures(), MAX_PICTURES),
    mayScroll,
  };
}
