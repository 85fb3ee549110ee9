// Keeps what a page reveals as it comes into view, and hides again when it has left.

import { real } from './base.js';

/** @type {Map<Element, [string, string | null][]>} The attributes that each element had before it left the window. */
const former = new Map();

/** @type {(element: Element) => boolean} */
function isInWindow(element) {
  const box = element.getBoundingClientRect();
  return box.bottom > 0 && box.top < innerHeight;
}

/** @param {MutationRecord[]} records */
function noteChanges(records) {
  for (const { target, attributeName, oldValue } of records) {
    const element = /** @type {Element} */ (target);
    if (isInWindow(element)) former.delete(element);
    else former.set(element, [...(former.get(element) ?? []), [attributeName ?? '', oldValue]]);
  }
}

const observer = new MutationObserver(noteChanges);

/** Call it before the page is scrolled. */
export function watchRevealing() {
  observer.observe(document, { subtree: true, attributeOldValue: true });
}

/** @type {(element: Element) => boolean} */
function isBlank(element) {
  if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return true;
  const children = real.arrayFrom(element.children);
  const hasText = real.arrayFrom(element.childNodes).some((node) => node instanceof Text && node.data.trim());
  return !hasText && children.length > 0 && children.every(isBlank);
}

/**
 * @param {Element} element
 * @returns {boolean} false for a shut menu, which takes no room, and for a slide that has given way to another
 */
function leavesHole(element) {
  const box = element.getBoundingClientRect();
  const covers = (/** @type {Element} */ other) => {
    const { left, right, top: upper, bottom } = other.getBoundingClientRect();
    const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
    return left < x && x < right && upper < y && y < bottom && !isBlank(other);
  };
  const isInFlow = !/absolute|fixed/.test(getComputedStyle(element).position);
  const siblings = real.arrayFrom(element.parentElement?.children ?? []);
  return box.height > 0 && isInFlow && isBlank(element) && !siblings.some(covers);
}

/** @type {(element: Element, name: string, value: string | null) => void} */
const setAttribute = (element, name, value) =>
  value === null ? element.removeAttribute(name) : element.setAttribute(name, value);

/** Gives each element that went blank outside the window the attribute with which it was shown. */
export function revealAgain() {
  noteChanges(observer.takeRecords());
  observer.disconnect();
  for (const [element, attributes] of former) {
    for (const [name, value] of leavesHole(element) ? attributes : []) {
      const now = element.getAttribute(name);
      setAttribute(element, name, value);
      if (!isBlank(element)) break;
      setAttribute(element, name, now);
    }
  }
}
