// Tells where the values in a request came from: the clock, chance, the screen, or the reader.

import { selectAll } from './dom.js';
import { attempt, hookMethod } from './hook.js';

/** @import { Fields } from './keys.js' */

/** A request is made soon after its random numbers were drawn, and its clock was read. */
const [MAX_DRAWS, MAX_AGE_MS] = [100, 60_000];
/** Fewer digits than this may agree with a random number by chance. */
const LEAST_DIGITS = 6;
/** A scroll bar takes up to this many pixels of a window. */
const SCROLL_BAR = 20;
const SCREEN_NAME = /^[?:](.*[._-])?(.?[wh]|.*(width|height)|size|screen.*|viewport|res(olution)?|sr|vp)$/i;

/** @type {(number | string)[]} */
const draws = [];

export function watchChance() {
  /** @type {(draw: () => number | string) => number | string} */
  const remember = (draw) => {
    if (draws.push(draw()) > 2 * MAX_DRAWS) draws.splice(0, MAX_DRAWS);
    return draws[draws.length - 1];
  };
  hookMethod(Math, 'random', remember);
  hookMethod(Crypto.prototype, 'randomUUID', remember);
}

/** @type {(value: string) => boolean} as with Math.floor(Math.random() * 1e9) or Math.random().toString(36).slice(2) */
function isDrawn(value) {
  const starts = draws.flatMap((draw) =>
    typeof draw === 'string' ? draw : [10, 16, 36].map((radix) => draw.toString(radix).replace(/^0\.0*/, '')),
  );
  return starts.some((digits) => digits.length >= LEAST_DIGITS && value.includes(digits.slice(0, LEAST_DIGITS)));
}

/** @type {(value: string) => boolean} */
const isNow = (value) =>
  (value.match(/\d{10,13}/g) ?? []).some((n) =>
    [1, 1000].some((unit) => Math.abs(+n * unit - Date.now()) < MAX_AGE_MS),
  );

/** @type {(name: string, value: string) => boolean} */
function isScreenSize(name, value) {
  if (!/^\d+x\d+$/.test(value) && !(SCREEN_NAME.test(name) && /^\d+$/.test(value))) return false;
  const { innerWidth, innerHeight, screen, devicePixelRatio } = window;
  const lengths = [innerWidth, innerHeight, screen.width, screen.height];
  /** @type {(n: number) => boolean} */
  const isLength = (n) => lengths.some((length) => length >= n && length - n <= SCROLL_BAR);
  return value.split('x').every((n) => isLength(Number(n)) || isLength(Number(n) / devicePixelRatio));
}

/** @returns {string[]} what the reader has typed or chosen, in lower case */
const entries = () =>
  selectAll(document, 'input:not([type=hidden]),textarea,select')
    .filter((field) => field.value && field.value !== field.defaultValue)
    .map((field) => field.value.trim().toLowerCase());

/**
 * @param {URL} url
 * @param {Fields} fields with their values as they are sent
 * @returns {import('./match.js').Asking}
 */
export function describeAsking(url, fields) {
  const [names, entered] = [Object.keys(fields), entries()];
  /** @type {(name: string) => string} */
  const plain = (name) => attempt(() => decodeURIComponent(fields[name].replace(/\+/g, ' '))) ?? fields[name];
  return {
    free: names.filter((name) => isNow(plain(name)) || isDrawn(plain(name)) || isScreenSize(name, plain(name))),
    chosen: names.filter((name) => entered.includes(plain(name).trim().toLowerCase())),
    isFile: /\.(?!php|aspx?|jsp|cgi|pl|do|ashx|cfm|s?html?)[a-z\d]{2,5}$/i.test(url.pathname),
  };
}
