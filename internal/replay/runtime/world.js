// Makes the date, the language and the first random numbers those of the capture, since they decide what a page asks
// for.

import { hookMethod, hookProperty, listen } from './hook.js';

/** @typedef {{day: number, language?: string, seeds?: number}} World */

const DAY = 86_400_000;

/** @param {number} day which the calendar is turned back to. The time of day stays the reader's own. */
function pinDate(day) {
  const { now } = Date;
  const shift = (day - Math.floor(now() / DAY)) * DAY;
  if (!shift) return;
  Date.now = () => now() + shift;
  const Shifted = new Proxy(Date, {
    construct: (Kind, args, subclass) => Reflect.construct(Kind, args.length ? args : [now() + shift], subclass),
    apply: (Kind) => String(new Kind(now() + shift)),
  });
  // oxlint-disable-next-line no-extend-native -- pages compare the two
  Object.defineProperty(Date.prototype, 'constructor', { value: Shifted });
  globalThis.Date = Shifted;
}

/**
 * @param {number} seeds how many variants were captured. The page gets one of them, until the reader does something.
 */
function pinRandom(seeds) {
  let [state, shift] = [0x2545f491, 0]; // as in the agent of package browser
  for (let n = Math.floor(Math.random() * seeds), part = 0.5; n; n >>= 1, part /= 2) shift += (n & 1) * part;
  let isPinned = true;
  for (const type of ['pointerdown', 'keydown'])
    listen(
      globalThis,
      type,
      () => {
        isPinned = false;
      },
      true,
    );
  hookMethod(Math, 'random', (random) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return isPinned ? ((Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) >>> 0) / 2 ** 32 + shift) % 1 : random();
  });
}

/** @param {World} world */
export function pinWorld({ day, language, seeds }) {
  pinDate(day);
  if (seeds) pinRandom(seeds);
  const languages = Object.freeze([language ?? 'en-US']);
  hookProperty(Object.getPrototypeOf(navigator), 'language', { get: () => languages[0] });
  hookProperty(Object.getPrototypeOf(navigator), 'languages', { get: () => languages });
}
