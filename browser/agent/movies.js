// Knows whether a page wants Flash, and how its movies fare in the player.

import { real } from './base.js';

const MOVIES =
  'embed[src*=".swf" i],object[data*=".swf" i],object>param[value*=".swf" i],' +
  ':is(embed,object)[type*=shockwave-flash i]';
const PLAYERS = 'ruffle-embed,ruffle-object';

let asksForFlash = false;
// A getter on the prototype hears of navigator.plugins['Shockwave Flash'], and changes no answer.
for (const [owner, name] of /** @type {const} */ ([
  [PluginArray.prototype, 'Shockwave Flash'],
  [MimeTypeArray.prototype, 'application/x-shockwave-flash'],
])) {
  Object.defineProperty(owner, name, { configurable: true, get: () => void (asksForFlash = true) });
}

/** @type {(element: Element) => boolean} A movie of a few dots only plays sounds, or uses the clipboard. */
const isForTheEye = (element) => element.getBoundingClientRect().width > 16 && element.checkVisibility();

/** @returns {object} as browser.flashUse has it */
export const flashUse = () => ({
  hasMovie: Boolean(document.querySelector(MOVIES)),
  asks: asksForFlash,
  hasSuccessor: asksForFlash && Boolean(document.querySelector('video,audio,canvas')),
  showsMovie: real.arrayFrom(document.querySelectorAll(PLAYERS)).some(isForTheEye),
});

/** @returns {{movies: number, unplayed: string[]}} with the address of each movie that has not begun, or has crashed */
export function movieStates() {
  const players = /** @type {any[]} */ (real.arrayFrom(document.querySelectorAll(PLAYERS)));
  const started = players.filter((player) => player.loadedConfig?.url && player.checkVisibility());
  const isPlaying = (/** @type {any} */ player) =>
    player.metadata?.width > 0 && !player.shadowRoot?.querySelector('#panic');
  const base = /** @type {any} */ (window).__sk?.address?.()?.href ?? document.baseURI;
  const unplayed = started.filter((player) => !isPlaying(player));
  return { movies: players.length, unplayed: unplayed.map((player) => new URL(player.loadedConfig.url, base).href) };
}
