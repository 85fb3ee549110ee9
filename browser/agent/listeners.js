// Knows what the page listens for, and where.

import './guard.js'; // first, so that our hook on addEventListener lies around the guard's
import { beforeSetting, intercept, isScript } from './base.js';
import { hasShadows, isSmall } from './shadows.js';
import { elementsBelow } from './names.js';

/**
 * @typedef {'click' | 'hover' | 'unhover' | 'dblclick' | 'contextmenu' | 'focus' | 'change' | 'type' | 'key' | 'drag' |
 *   'scroll' |
 *   'route' | 'follow' | 'submit' | 'wait'} Gesture
 */

/** @type {Record<string, Gesture[]>} What a reader does to cause each event. */
const GESTURES = {
  click: ['click'],
  mousedown: ['click', 'drag'],
  pointerdown: ['click', 'drag'],
  mouseup: ['click'],
  pointerup: ['click'],
  toggle: ['click'],
  mouseover: ['hover'],
  mouseenter: ['hover'],
  mousemove: ['hover'],
  pointerover: ['hover'],
  pointerenter: ['hover'],
  mouseout: ['unhover'],
  mouseleave: ['unhover'],
  dblclick: ['dblclick'],
  contextmenu: ['contextmenu'],
  focus: ['focus'],
  focusin: ['focus'],
  change: ['change'],
  submit: ['submit'],
  input: ['type'],
  keyup: ['type', 'submit', 'key'],
  keydown: ['type', 'submit', 'key'],
  keypress: ['type', 'submit', 'key'],
  scroll: ['scroll'],
  wheel: ['scroll'],
  hashchange: ['route'],
  popstate: ['route'],
};
/** @type {Set<string>} The types of all events that anything listens for. */
export const listenedFor = new Set();
const INLINE_HANDLERS = Object.keys(GESTURES)
  .map((type) => `[on${type}]`)
  .join();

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

/** React listens for every event at its root, and keeps each element's handlers in that element's properties. */
let hasReact = false;

/** @type {(target: object, start: string) => string} React ends the names of its properties with a random text. */
const reactKey = (target, start) => Object.keys(target).find((key) => key.startsWith(start)) ?? '';

/** @param {any} element */
function noteReactHandlers(element) {
  for (const [name, handler] of Object.entries(element[reactKey(element, '__reactProps')] ?? {})) {
    if (!/^on[A-Z]/.test(name) || typeof handler !== 'function') continue;
    const type = name.slice(2).replace('Capture', '').replace('DoubleClick', 'dblclick').toLowerCase();
    noteListener(element, type, String(handler));
    if (type === 'change' && element.matches('input')) noteListener(element, 'input', String(handler));
  }
}

intercept(EventTarget.prototype, 'addEventListener', (listen, self, args) => {
  const isReactRoot = self && args[1]?.name?.startsWith?.('bound ') && reactKey(self, '_reactListening');
  if (isReactRoot) hasReact = true;
  else noteListener(self ?? window, args[0], args[1]);
  return listen.apply(self, args);
});
for (const owner of [HTMLElement.prototype, SVGElement.prototype, Document.prototype, window]) {
  for (const type of [...Object.keys(GESTURES), 'animationiteration', 'ended', 'timeupdate']) {
    beforeSetting(owner, `on${type}`, (self, handler) => noteListener(self ?? window, type, handler));
  }
}

/** @param {Element} root */
export function noteInlineHandlers(root) {
  if (hasReact) for (const element of [root, ...elementsBelow(root)]) noteReactHandlers(element);
  const scripted = `${INLINE_HANDLERS},[href*="javascript:" i],[action*="javascript:" i]`;
  const below = hasShadows || isSmall() ? elementsBelow(root) : root.querySelectorAll(scripted);
  for (const element of [root, ...below].filter((e) => e.matches(scripted))) {
    for (const { name, value } of element.attributes) {
      if (name.startsWith('on')) noteListener(element, name.slice(2), value);
      if (name === 'href' && isScript(value)) noteListener(element, 'click', value);
      if (name === 'action' && isScript(value)) noteListener(element, 'submit', value);
    }
  }
}

/** @type {(handler: any) => string} Vue registers a wrapper, which has the handler as its value. */
const sourceOf = (handler) => String(typeof handler.value === 'function' ? handler.value : handler).slice(0, 4000);

/**
 * Returns the source of a target's handlers. jQuery registers one function for
 * everything, so its own list of handlers and selectors is added.
 * @param {EventTarget} target
 * @param {Gesture} gesture
 * @returns {string}
 */
export function handlerSource(target, gesture) {
  let source = (listeners.get(target)?.get(gesture) ?? []).map(sourceOf).join('\n');
  const { jQuery } = /** @type {any} */ (window);
  for (const [type, handlers] of Object.entries(jQuery?._data?.(target, 'events') ?? {})) {
    if (!GESTURES[type]?.includes(gesture) || !Array.isArray(handlers)) continue;
    for (const { selector, handler } of handlers) source += `\n\`${selector ?? ''}\` ${sourceOf(handler)}`;
  }
  return source;
}
