// Finds another size of a picture whose address has its size in it. Capture saw only a few screens.

/** Such as w_640, width=640, 640w, 640x480, =s640, @2x and dpr=2. */
const SIZE = new RegExp(
  [
    String.raw`(?<=[/,?&;:_=-](?:w|h|s|width|height|size|sz|resize|fit|dpr|max-?[wh]|wid|hei)[_=:-]?)[\d.,x]*\d`,
    String.raw`(?<![a-z\d])\d+(?:x\d*|w|px)(?![a-z\d])`,
  ].join('|'),
  'gi',
);

/** @type {(address: string) => string} */
export const withoutSizes = (address) => address.replace(SIZE, '#');

/** @type {(address: string) => number} */
const sizeOf = (address) => parseFloat(address.match(SIZE)?.[0] ?? '');

/**
 * @param {string} wanted
 * @param {string[]} stored addresses that differ from it only in their sizes
 * @returns {string | undefined} the smallest that is as large, or else the largest
 */
export function nearestSize(wanted, stored) {
  const ascending = [...stored].sort((a, b) => sizeOf(a) - sizeOf(b));
  return ascending.find((address) => sizeOf(address) >= sizeOf(wanted)) ?? ascending.pop();
}
