// Lets Go load a page again as another visitor would get it: with other random numbers, at another hour.

import { callerSite, intercept, shared, state, takeFromSession } from './base.js';

export const VARIANT = 'sitekeep-variant';

/** @type {Set<string>} The places in the page's code that drew a random number or read the hour while it loaded. */
export const chanceSites = new Set();
let draws = 0;

/**
 * Variants 0, 1, 2, 3 shift by 0, 1/2, 1/4, 3/4, and so on. The second already makes every choice
 * among two or more differently, and the first eight make each of eight. The copy's runtime does the same.
 */
const shift = (() => {
  if (window === top) shared.variant = Number(takeFromSession(VARIANT));
  let sum = 0;
  for (let n = shared.variant, part = 0.5; n; n >>= 1, part /= 2) sum += (n & 1) * part;
  return sum;
})();

function noteChance() {
  if (shared.exploring || draws++ > 20) return;
  chanceSites.add(callerSite());
}

// The same numbers on every load, so that a copy can ask for what its capture did.
let randomState = 0x2545f491;
intercept(Math, 'random', (random) => {
  if (state.hasOwnRandom) return random();
  noteChance();
  randomState = (Math.imul(randomState, 1664525) + 1013904223) >>> 0;
  return ((Math.imul(randomState ^ (randomState >>> 15), 0x2c1b3c6d) >>> 0) / 2 ** 32 + shift) % 1;
});
intercept(Date.prototype, 'getHours', (get, self) => {
  if (Math.abs(self - Date.now()) > 1000) return get.call(self);
  noteChance();
  return (get.call(self) + Math.floor(shift * 24)) % 24;
});
