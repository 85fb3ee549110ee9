// Finds a banner that asks for consent to cookies. Which of its buttons to press is Go's to judge.

import { attempt, real } from './base.js';
import { locate } from './locators.js';
import { elementsBelow, labelOf } from './names.js';
import { shadowRoots } from './shadows.js';

const TOPIC = /cookie|ciasteczk|çerez|куки|クッキー|쿠키|eväste|kakor|süti/i;
const BUTTON = 'button,[role=button],input[type=button],input[type=submit],a:not([href]),a[href^="#"],a[onclick]';

/** @type {(element: Element) => boolean} */
const liesOnTop = (element) =>
  element.matches('dialog,[role$=dialog]') || /fixed|sticky/.test(getComputedStyle(element).position);

/** @returns {Element | undefined} */
function findBanner() {
  /** @type {Set<Element>} */
  const seen = new Set();
  for (const root of [document.body, ...shadowRoots()]) {
    if (!TOPIC.test(root?.textContent ?? '')) continue;
    for (const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT); walker.nextNode();) {
      let holder = TOPIC.test(walker.currentNode.nodeValue ?? '') ? walker.currentNode.parentElement : null;
      // A menu may have a link to a page about cookies.
      if (holder?.closest('a') || !holder?.checkVisibility({ visibilityProperty: true })) continue;
      for (; holder && !seen.has(holder); holder = holder.parentElement) {
        if (liesOnTop(holder) && !holder.querySelector('main,article')) return holder;
        seen.add(holder);
      }
    }
  }
  return undefined;
}

/** @type {(banner: Element) => string} */
const selectorOf = (banner) =>
  banner.id ? `#${CSS.escape(banner.id)}` : real.arrayFrom(banner.classList, (name) => `.${CSS.escape(name)}`).join('');

/** @returns {object | null} as browser.banner has it */
export function consentBanner() {
  const banner = findBanner();
  if (!banner) return null;
  const buttons = elementsBelow(banner).filter((element) => element.matches(BUTTON) && element.checkVisibility());
  const controls = buttons.map((button) => ({ gesture: 'click', locator: locate(button), label: labelOf(button) }));
  return { selector: selectorOf(banner), buttons: controls };
}

/** @returns {Record<string, string>} */
export const storedItems = () => attempt(() => Object.fromEntries(Object.entries(localStorage))) ?? {};
