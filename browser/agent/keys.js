// Presses keys, and finds those that a page listens for.

export const DIRECTIONS = ['Right', 'Down', 'Left', 'Up'];

/** @type {Record<string, number>} Delete and Backspace are left out: they do what they say. */
const CODES = {
  Enter: 13,
  Escape: 27,
  ' ': 32,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  F1: 112,
  F2: 113,
  F3: 114,
  '+': 187,
  ',': 188,
  '-': 189,
  '.': 190,
  '/': 191,
  '?': 191,
  '[': 219,
  ']': 221,
};
const MODIFIERS = { Control: /ctrlKey|metaKey/, Alt: /altKey/, Shift: /shiftKey/ };

/** @type {(code: number) => string[]} */
const keysWithCode = (code) =>
  /[0-9A-Z]/.test(String.fromCharCode(code))
    ? [String.fromCharCode(code).toLowerCase()]
    : Object.keys(CODES).filter((key) => CODES[key] === code);

/**
 * @param {string} source of the handlers
 * @returns {string[]} the keys that it names, each like "?" or "Control+k"
 */
export function shortcutsIn(source) {
  /** @type {string[]} */
  const keys = [];
  for (const [, quoted] of /\.(key|code)\b/.test(source) ? source.matchAll(/["'`](\w+|[^\w"'`\\])["'`]/g) : []) {
    const key = quoted.replace(/^Key([A-Z])$/, (_, letter) => letter.toLowerCase()).replace(/^Digit/, '');
    if (Object.hasOwn(CODES, key) || /^[a-z0-9]$/i.test(key)) keys.push(key);
  }
  const compared = /(?:==|case)\s*(\d{2,3})\b|\b(\d{2,3})\s*==/g;
  for (const [, after, before] of /keyCode|which/.test(source) ? source.matchAll(compared) : []) {
    keys.push(...keysWithCode(Number(after ?? before)));
  }
  const held = Object.entries(MODIFIERS)
    .filter(([, pattern]) => pattern.test(source))
    .map(([name]) => `${name}+`);
  return keys
    .filter((key, i) => keys.indexOf(key) === i && !key.startsWith('Arrow'))
    .flatMap((key) => ['', ...(key.length === 1 ? held : [])].map((modifier) => modifier + key));
}

/**
 * @param {Element} element
 * @param {string[]} types
 * @param {string} chord a key, such as "Enter" or "Control+k"
 * @returns {boolean} whether the page left the key its usual effect
 */
export function fireKey(element, types, chord) {
  const [, modifier, key] = /^(?:(Control|Alt|Shift)\+)?(.*)$/s.exec(chord) ?? [];
  const keyCode = CODES[key] ?? key.toUpperCase().charCodeAt(0);
  const code = key.replace(/^[a-z]$/i, (letter) => `Key${letter.toUpperCase()}`).replace(/^\d$/, 'Digit$&');
  const init = {
    bubbles: true,
    cancelable: true,
    composed: true,
    key,
    code,
    keyCode,
    ctrlKey: modifier === 'Control',
    altKey: modifier === 'Alt',
    shiftKey: modifier === 'Shift' || /^[A-Z?]$/.test(key),
  };
  return !types.map((type) => element.dispatchEvent(new KeyboardEvent(type, init))).includes(false);
}
