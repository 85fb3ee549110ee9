// Notes what a page's scripts ask about the screen while it loads. On another screen they may load other files.

import { beforeReading, callerSite, intercept, shared } from './base.js';

/** @type {Record<string, string>} For "size", "density" and "scheme", the first place in the page's code that asked. */
export const screenReads = {};

/** @param {string} trait */
function note(trait) {
  if (!shared.exploring && !screenReads[trait]) screenReads[trait] = callerSite();
}

const TRAITS = {
  size: /width|height|orientation|aspect|hover|pointer/i,
  density: /resolution|pixel-ratio/i,
  scheme: /color-scheme/i,
};
intercept(window, 'matchMedia', (match, _, args) => {
  for (const [trait, pattern] of Object.entries(TRAITS)) if (pattern.test(args[0])) note(trait);
  return match.apply(window, args);
});
beforeReading(window, 'devicePixelRatio', () => note('density'));
beforeReading(window, 'innerWidth', () => note('size'));
beforeReading(Screen.prototype, 'width', () => note('size'));
beforeReading(Navigator.prototype, 'maxTouchPoints', () => note('size'));
beforeReading(Element.prototype, 'clientWidth', (self) => self.matches('html,body') && note('size'));
