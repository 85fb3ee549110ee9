// Tells which elements a listener on an ancestor may be meant for.

import { real } from './base.js';
import { shapeOf } from './names.js';

const INTERACTIVE = 'a[href],area,button,summary,label,img,input,select,[role],[tabindex]';
const LITERALS = [/(["'`])(?:\\.|(?!\1).)*\1/g, /\/(?:\\.|[^/\n])+\//g];

/**
 * @param {string} source of the handlers
 * @returns {Set<string>} the words by which they may know an element: those of their strings and regular expressions
 */
export function namesIn(source) {
  const literals = LITERALS.flatMap((pattern) => source.match(pattern) ?? []);
  return new Set(
    literals
      .join(' ')
      .replace(/\\b/g, ' ')
      .match(/[\w-]+/g),
  );
}

/**
 * A component's style is scoped by an empty attribute such as data-v-3fa9, which says nothing to a script.
 * @type {(element: Element, names: Set<string>) => boolean}
 */
const hasData = (element, names) =>
  real
    .arrayFrom(element.attributes)
    .some(
      ({ name, value }) => name.startsWith('data-') && (names.has(name) || !/^data-(v|astro-cid)-/.test(name) || value),
    );

/**
 * Whatever lies in a clickable element has its cursor too. Only the items of a list are controls of their own.
 * @param {Element} element
 * @returns {boolean}
 */
function hasOwnPointer(element) {
  const isPointer = (/** @type {Element | null} */ e) => e !== null && getComputedStyle(e).cursor === 'pointer';
  const { parentElement, nextElementSibling: next } = element;
  return isPointer(element) && (!isPointer(parentElement) || (next !== null && shapeOf(next) === shapeOf(element)));
}

/**
 * @param {Element} element
 * @param {Set<string>} names as namesIn gives them
 * @returns {boolean}
 */
export function isLikelyTarget(element, names) {
  if (element.matches(INTERACTIVE)) return true;
  if (real.arrayFrom(element.classList).some((word) => names.has(word))) return true;
  if (element.parentElement?.closest('a[href],button,summary')) return false; // a click on that is a click on this
  const isNamed = names.has(element.localName) || names.has(element.tagName);
  return isNamed || hasData(element, names) || hasOwnPointer(element);
}
