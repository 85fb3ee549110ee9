// Knows what the page listens for, and where.

import './guard.js'; // first, so that our hook on addEventListener lies around the guard's
import { beforeSetting, intercept } from './base.js';
import { elementsBelow } from './names.js';

/**
 * @typedef {'click' | 'hover' | 'unhover' | 'dblclick' | 'contextmenu' | 'focus' | 'change' | 'type' | 'key' | 'drag' | 'scroll' |
 *   'route' | 'follow'} Gesture
 */

/** @type {Record<string, Gesture[]>} What a reader does to cause each event. */
const GESTURES = {
  click: ['click'], mousedown: ['click', 'drag'], pointerdown: ['click', 'drag'],
  mouseup: ['click'], pointerup: ['click'], toggle: ['click'],
  mouseover: ['hover'], mouseenter: ['hover'], mousemove: ['hover'], pointerover: ['hover'], pointerenter: ['hover'],
  mouseout: ['unhover'], mouseleave: ['unhover'],
  dblclick: ['dblclick'], contextmenu: ['contextmenu'], focus: ['focus'], focusin: ['focus'], change: ['change'],
  input: ['type'], keyup: ['type', 'key'], keydown: ['type', 'key'], keypress: ['type'],
  scroll: ['scroll'], wheel: ['scroll'], hashchange: ['route'], popstate: ['route'],
};
/** @type {Set<string>} The types of all events that anything listens for. */
export const listenedFor = new Set();
const INLINE_HANDLERS = Object.keys(GESTURES).map((type) => `[on${type}]`).join();

/** @type {Map<EventTarget, Map<Gesture, unknown[]>>} */
export const listeners = new Map();
/** @type {Set<EventTarget>} Those that have got a listener since controls were last looked for. */
export const newlyListening = new Set();

/**
 * @param {EventTarget} target
 * @param {string} type
 * @param {unknown} handler
 */
function noteListener(target, type, handler) {
  if (!handler) return;
  listenedFor.add(type);
  if (!Object.hasOwn(GESTURES, type) || !(target === window || target instanceof Node)) return;
  const gestures = listeners.get(target) ?? new Map();
  for (const gesture of GESTURES[type]) {
    const handlers = gestures.get(gesture) ?? [];
    if (handlers.includes(handler)) continue;
    listeners.set(target, gestures.set(gesture, handlers.concat(handler)));
    newlyListening.add(target);
  }
}

intercept(EventTarget.prototype, 'addEventListener', (listen, self, args) => {
  noteListener(self ?? window, args[0], args[1]);
  return listen.apply(self, args);
});
for (const owner of [HTMLElement.prototype, SVGElement.prototype, Document.prototype, window]) {
  for (const type of [...Object.keys(GESTURES), 'animationiteration', 'ended', 'timeupdate']) {
    beforeSetting(owner, `on${type}`, (self, handler) => noteListener(self ?? window, type, handler));
  }
}

/** @param {Element} root */
export function noteInlineHandlers(root) {
  const elements = [root, ...elementsBelow(root)];
  for (const element of elements.filter((e) => e.matches(INLINE_HANDLERS))) {
    for (const { name: attribute, value } of element.attributes) {
      if (attribute.startsWith('on')) noteListener(element, attribute.slice(2), value);
    }
  }
  for (const link of elements) {
    const href = link.getAttribute('href') ?? '';
    if (/^\s*javascript:/i.test(href)) noteListener(link, 'click', href);
  }
}

/**
 * Returns the source of a target's handlers. jQuery registers one function for
 * everything, so its own list of handlers and selectors is added.
 * @param {EventTarget} target
 * @param {Gesture} gesture
 * @returns {string}
 */
export function handlerSource(target, gesture) {
  let source = (listeners.get(target)?.get(gesture) ?? []).map((handler) => String(handler).slice(0, 4000)).join('\n');
  const { jQuery } = /** @type {any} */ (window);
  for (const [type, handlers] of Object.entries(jQuery?._data?.(target, 'events') ?? {})) {
    if (!GESTURES[type]?.includes(gesture) || !Array.isArray(handlers)) continue;
    for (const { selector, handler } of handlers) source += `\n${selector ?? ''} ${String(handler).slice(0, 4000)}`;
  }
  return source;
}
