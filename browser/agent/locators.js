// Names an element by its role, label and place, so that it is found again after a redraw, after a reload, and in the
// copy.

import { describe, elementsLike, hashOf } from './names.js';

/** @type {Map<string, Element[]>} The elements that have had each description, in the order in which they were met. */
const located = new Map();

/**
 * @param {Element} element
 * @returns {string} its locator. Among elements of one description, it takes the number of one that a redraw removed.
 */
export function locate(element) {
  const description = hashOf(describe(element)).toString(36);
  const alike = located.get(description) ?? [];
  located.set(description, alike);
  let n = alike.indexOf(element);
  if (n < 0) n = alike.findIndex((other) => !other.isConnected);
  if (n < 0) n = alike.length;
  alike[n] = element;
  return `${description}/${n}`;
}

/**
 * @param {string} locator
 * @returns {Element | undefined} even if it has left the page
 */
export function elementAt(locator) {
  const [description, n, tag] = locator.split('/');
  if (tag) return elementsLike(tag, description)[Number(n)]; // a person's, who met the elements in no order
  return located.get(description)?.[Number(n)];
}
