// Helps Go to bring a page into a state for its picture.

import { nextFrame, real, shared } from './base.js';
import { describe, elementsBelow, hashOf } from './names.js';
import { beginEra } from './clock.js';
import { guard } from './guard.js';
import { elementAt } from './locators.js';
import { controls, findControls, releaseKind } from './controls.js';
import { agent } from './main.js';
import { everywhere } from './still.js';
import { shortName } from './blocks.js';
/** @import { Control } from './controls.js' */

/** An outline or a shadow lies outside its element's box. */
const SHADOW_ROOM = 16;

/** @type {Map<string, Control>} All that have been seen, since a dialog's buttons are there before it opens. */
const everOffered = new Map();

/** @type {(element: Element) => boolean} */
const isShown = (element) =>
  element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
  element.getBoundingClientRect().width > 0;

/**
 * @param {Control} control
 * @returns {boolean} whether it may open something, and not lead away or need a text
 */
function mayOpen({ gesture, href }) {
  const staysHere = !href || href.split('#')[0] === document.URL.split('#')[0];
  return /^(hover|focus|change|contextmenu|route)$/.test(gesture) || (gesture === 'click' && staysHere);
}

Object.assign(agent, {
  /**
   * @returns {Control[]} those that a reader can now see, in the document's order, each labelled with the text that it
   * shows
   */
  offers() {
    findControls();
    for (const kind of controls.kinds.keys()) releaseKind(kind);
    for (const control of controls.fresh.splice(0).filter(mayOpen)) {
      everOffered.set(`${control.gesture} ${control.locator} ${control.value}`, control);
    }
    const order = new Map(elementsBelow(document).map((element, i) => [element, i]));
    /**
     * @type {Map<Element, string>} A number among the elements that are alike does not depend on when their listeners
     * came.
     */
    const locators = new Map();
    /** @type {Map<string, number>} */
    const counts = new Map();
    const tags = new Set(real.arrayFrom(everOffered.values(), (control) => elementAt(control.locator)?.localName));
    for (const element of real.arrayFrom(order.keys()).filter(({ localName }) => tags.has(localName))) {
      const description = hashOf(describe(element)).toString(36);
      locators.set(element, `${description}/${counts.get(description) ?? 0}/${element.localName}`);
      counts.set(description, (counts.get(description) ?? 0) + 1);
    }
    const offers = real.arrayFrom(everOffered).flatMap(([id, control]) => {
      const element = /** @type {HTMLElement} */ (elementAt(control.locator));
      if (!order.has(element) || !isShown(element)) return [];
      const shows =
        element instanceof HTMLSelectElement ? element.options[Number(control.value)]?.text : element.innerText;
      const label = control.gesture === 'route' ? control.label : shows?.trim().split('\n')[0] || control.label;
      return [{ ...control, locator: locators.get(element) ?? '', label, id, place: order.get(element) ?? 0 }];
    });
    return offers.sort((a, b) => a.place - b.place || (a.id < b.id ? -1 : 1));
  },

  /**
   * Readies the page for real input on the first element that matches and is shown.
   * @param {string} selector
   * @param {boolean} focuses
   * @returns {{found: boolean, x?: number, y?: number, coveredBy?: string}}
   */
  aim(selector, focuses) {
    shared.exploring = true;
    guard.isChoosing = true; // so that a form which only reads is followed
    const element = selector ? everywhere(selector).find(isShown) : document.activeElement;
    if (element) beginEra();
    if (!element || !selector) return { found: Boolean(element) };
    element.scrollIntoViewIfNeeded();
    if (focuses) element.focus();
    const { left, top: upper, width, height } = element.getBoundingClientRect();
    const [x, y] = [
      Math.max(left, 0) + Math.min(width, innerWidth) / 2,
      Math.max(upper, 0) + Math.min(height, innerHeight) / 2,
    ];
    const hit = element.getRootNode().elementFromPoint(x, y);
    const isReached = !hit || element.contains(hit) || hit.closest('label')?.control === element;
    return { found: true, x, y, coveredBy: isReached ? '' : shortName(hit) };
  },

  /** @type {(selector: string) => void} */
  scrollToTop: (selector) =>
    everywhere(selector).find(isShown)?.scrollIntoView({ block: 'start', behavior: 'instant' }),

  /**
   * @param {string} selector or nothing, for the window
   * @returns {number[] | undefined} its box in the page
   */
  boxOf(selector) {
    const box = selector
      ? everywhere(selector).find(isShown)?.getBoundingClientRect()
      : new DOMRect(0, 0, innerWidth, innerHeight);
    return box && [box.left + scrollX, box.top + scrollY, box.right + scrollX, box.bottom + scrollY].map(Math.round);
  },

  /** @returns {number[]} the box around all that the body's containers hold, or that of the window if they are empty */
  boxOfContent() {
    const boxes = real.arrayFrom(document.body.children).flatMap((container) => {
      const contents = document.createRange();
      contents.selectNodeContents(container);
      const inner = elementsBelow(container).filter(isShown);
      return [contents, ...inner].map((part) => part.getBoundingClientRect()).filter((box) => box.width && box.height);
    });
    if (!boxes.length) return [0, 0, innerWidth, innerHeight];
    const edge = (/** @type {'left' | 'top' | 'right' | 'bottom'} */ side, /** @type {typeof Math.min} */ outermost) =>
      boxes.reduce((found, box) => outermost(found, box[side]), boxes[0][side]);
    return [
      edge('left', Math.min) + scrollX - SHADOW_ROOM,
      edge('top', Math.min) + scrollY - SHADOW_ROOM,
      edge('right', Math.max) + scrollX + SHADOW_ROOM,
      edge('bottom', Math.max) + scrollY + SHADOW_ROOM,
    ].map(Math.round);
  },

  /**
   * Replaces the page with a text in each of some fonts.
   * @param {string[]} families
   * @param {string} text
   * @returns {Promise<unknown>} settled once they are laid out
   */
  showFonts(families, text) {
    const samples = families.map((family) => {
      const sample = document.createElement('sitekeep-font');
      sample.style.setProperty('font-family', family, 'important');
      sample.append(text);
      return sample;
    });
    document.body.replaceChildren(...samples);
    return nextFrame();
  },
});
