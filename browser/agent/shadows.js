// Finds a page's shadow trees, without a walk over a large page that has none.

import { intercept } from './base.js';
import { elementsBelow } from './names.js';

export let hasShadows = false;
intercept(Element.prototype, 'attachShadow', (attach, self, args) => {
  hasShadows = true;
  return attach.apply(self, args);
});

/** A page with fewer elements than this is walked whole. */
const SMALL_PAGE = 1000;
export const isSmall = () => document.getElementsByTagName('*').length < SMALL_PAGE;

/** @returns {ShadowRoot[]} */
export function shadowRoots() {
  return hasShadows || isSmall() ? elementsBelow(document).flatMap((element) => element.shadowRoot ?? []) : [];
}

/** Notes that the markup declares shadow trees, which no hook sees. */
export function expectShadows() {
  hasShadows = true;
}
