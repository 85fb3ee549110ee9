// Does to a page what a reader would.

import { nextTask, real, shared } from './base.js';
import { beginEra, clock, earliestTimer, lookFurtherAhead, runStandingTimers, turnStandingLoops } from './clock.js';
import { activity, mutations, noteMutations } from './activity.js';
import { expectQuestion } from './confirm.js';
import { guard } from './guard.js';
import { noteWhereWeAre } from './history.js';
import { DIRECTIONS, fireKey } from './keys.js';
import { elementAt } from './locators.js';
import { DISABLED, findControls, releaseKind } from './controls.js';
/** @import { Gesture } from './listeners.js' */
/** @import { Control } from './controls.js' */

/**
 * @param {Element} element
 * @param {string[]} types
 * @param {MouseEventInit} [init]
 */
function fireMouse(element, types, init) {
  const box = element.getBoundingClientRect();
  for (const type of types) {
    const Kind = type.startsWith('pointer') ? PointerEvent : MouseEvent;
    const bubbles = !/enter|leave/.test(type);
    const place = { clientX: box.left + box.width / 2, clientY: box.top + box.height / 2 };
    const mouse = { pointerId: 1, pointerType: 'mouse', isPrimary: true, buttons: Number(type.endsWith('down')) };
    const common = { bubbles, cancelable: true, composed: true, view: window };
    element.dispatchEvent(new Kind(type, { ...common, ...mouse, ...place, ...init }));
  }
}

/**
 * @param {Element} element
 * @param {string} name a direction, or a key such as Enter
 */
function press(element, name) {
  const key = DIRECTIONS.includes(name) ? `Arrow${name}` : name;
  const isUsual = fireKey(
    element,
    /^(Enter|.)$/.test(key) ? ['keydown', 'keypress', 'keyup'] : ['keydown', 'keyup'],
    key,
  );
  if (key !== 'Enter' || !isUsual || !(element instanceof HTMLInputElement)) return;
  fire(element, ['change']);
  // With a button, the browser clicks that, which is a step of its own.
  if (!element.form?.querySelector('[type=submit],button:not([type])')) element.form?.requestSubmit();
}

/**
 * @param {EventTarget} target
 * @param {string[]} types
 */
export function fire(target, types) {
  for (const type of types) target.dispatchEvent(new Event(type, { bubbles: type !== 'focus', composed: true }));
}

/** @type {(element: Element, spot: string) => MouseEventInit} */
function placeIn(element, spot) {
  const [x, y] = spot.split(',').map(Number);
  const box = element.getBoundingClientRect();
  return { clientX: box.left + (box.width * x) / 100, clientY: box.top + (box.height * y) / 100 };
}

/**
 * Clicks, and cancels an ordinary link's own action once the page's handlers have had their turn.
 * @param {Element} element
 * @param {string} [spot] such as "12,85", in hundredths of its width and height
 */
export function clickOn(element, spot) {
  const href = element.closest('a,area')?.getAttribute('href');
  const path = [];
  if (typeof href === 'string' && !/^\s*javascript:/i.test(href)) {
    for (let node = /** @type {Node | null} */ (element); node; node = node.parentNode) path.push(node);
    path.push(window);
  }
  const listening = new AbortController();
  /** @param {Event} event */
  const last = (event) => (event.cancelBubble || event.currentTarget === window) && event.preventDefault();
  for (const node of path) real.listen.call(node, 'click', last, { signal: listening.signal });
  const place = spot ? placeIn(element, spot) : {};
  if (spot) fireMouse(element, ['pointerenter', 'pointermove', 'mousemove'], place);
  fireMouse(element, ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'], { detail: 1, ...place });
  listening.abort();
}

/**
 * @param {HTMLSelectElement} menu
 * @param {number} index
 */
function choose(menu, index) {
  menu.selectedIndex = index;
  fire(menu, ['input', 'change']);
}

const setFieldValue = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value')?.set;

/**
 * @param {Element} field
 * @param {string} text
 */
function typeInto(field, text) {
  fire(field, ['focus', 'focusin']);
  fireKey(field, ['keydown', 'keypress'], text.slice(-1));
  if (field instanceof HTMLTextAreaElement) field.setRangeText(text, 0, field.value.length);
  else setFieldValue?.call(field, text); // past any setter of a framework's, which would hide the change from it
  fire(field, ['input']);
  fireKey(field, ['keyup'], text.slice(-1));
}

/**
 * @param {HTMLInputElement} field
 * @param {string} text
 */
function typeAndEnter(field, text) {
  typeInto(field, text);
  if (!fireKey(field, ['keydown', 'keypress', 'keyup'], 'Enter')) return;
  fire(field, ['change']);
  const button = field.form?.querySelector('[type=submit],[type=image],button:not([type])');
  if (button instanceof HTMLElement) button.click();
  else field.form?.requestSubmit();
}

/**
 * Some libraries learn of typing by reading the field on an interval, which began before this action.
 * @param {Element} field
 * @returns {Promise<boolean>} whether a timer read it
 */
async function runPollersOf(field) {
  let [reads, seen] = [0, 0];
  // the page may have put its own there
  const { get } = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value') ?? {};
  Object.defineProperty(HTMLInputElement.prototype, 'value', {
    get() {
      if (this === field) reads++;
      return get?.call(this);
    },
  });
  await runStandingTimers(() => {
    const hasRead = reads > seen;
    seen = reads;
    return hasRead;
  });
  Object.defineProperty(HTMLInputElement.prototype, 'value', { get });
  return seen > 0;
}

/**
 * @param {Element} element
 * @param {string} direction
 */
function drag(element, direction) {
  const { left, top: upper, width, height } = element.getBoundingClientRect();
  const [dx, dy] = { Right: [1, 0], Down: [0, 1], Left: [-1, 0] }[direction] ?? [0, -1];
  /** @type {(part: number) => PointerEventInit} */
  const at = (part) => ({
    clientX: left + width * (0.5 + dx * (part - 0.4)),
    clientY: upper + height * (0.5 + dy * (part - 0.4)),
    buttons: 1,
  });
  fireMouse(element, ['pointerdown', 'mousedown'], at(0));
  for (const part of [0.2, 0.5, 0.8]) fireMouse(element, ['pointermove', 'mousemove'], at(part));
  fireMouse(element, ['pointerup', 'mouseup'], { ...at(0.8), buttons: 0 });
}

/** @type {Record<Gesture, (element: any, value: string) => void>} */
const PERFORM = {
  click: clickOn,
  follow: (element) => element.click(),
  hover: (element) => fireMouse(element, ['pointerover', 'pointerenter', 'mouseover', 'mouseenter', 'mousemove']),
  unhover: (element) => fireMouse(element, ['mouseout', 'mouseleave']),
  dblclick: (element) => fireMouse(element, ['dblclick'], { detail: 2 }),
  contextmenu: (element) => fireMouse(element, ['mousedown', 'contextmenu'], { button: 2 }),
  focus: (element) => fire(element, ['focus', 'focusin']),
  change: (element, value) => (value ? choose(element, Number(value)) : element.click()),
  type: (element, value) =>
    element instanceof HTMLSelectElement ? choose(element, Number(value)) : typeInto(element, value),
  submit: typeAndEnter,
  key: press,
  wait() {},
  drag,
  route: (_, hash) => {
    location.hash = hash;
  },
  scroll() {},
};

/**
 * @param {Control} control
 * @returns {Element | undefined}
 */
export function elementOf({ gesture, locator, kind, value }) {
  if (gesture === 'follow') return real.arrayFrom(document.links).find((link) => link.href === value);
  if (gesture === 'route' || gesture === 'wait') return document.documentElement;
  if (!elementAt(locator)?.isConnected) releaseKind(kind); // it may be one that was held back
  const element = elementAt(locator);
  return element?.isConnected && !element.matches(DISABLED) ? element : undefined;
}

/**
 * @param {string[]} locators
 * @returns {Record<string, boolean>} for those that this document has had, whether they are still in it
 */
export function presence(locators) {
  return Object.fromEntries(
    locators.flatMap((locator) => {
      const element = elementAt(locator);
      return element ? [[locator, element.isConnected]] : [];
    }),
  );
}

/**
 * Uses a control.
 * @param {Control} control
 * @returns {Promise<'gone' | 'nothing' | 'something'>} what came of it
 */
export async function act(control) {
  if (activity.observed !== document) findControls(); // so that what it does is noticed
  const element = elementOf(control);
  if (!element) return 'gone';
  if (control.gesture === 'wait') {
    lookFurtherAhead();
    return 'something';
  }
  noteWhereWeAre();
  shared.exploring = true;
  guard.isChoosing = control.gesture === 'change';
  expectQuestion(element);
  beginEra();
  noteMutations(mutations.takeRecords());
  const before = shared.effects;
  PERFORM[control.gesture](element, control.value ?? '');
  await nextTask();
  if (element.closest('[href*="javascript:" i],[action*="javascript:" i]')) {
    // it runs a moment later
    await new Promise((resolve) => real.setTimeout(resolve, 2));
    await nextTask();
  }
  noteMutations(mutations.takeRecords());
  let didSomething = shared.effects !== before;
  // It may only have set a flag, for a timer that has run since the page loaded.
  const asked = activity.asked;
  if (control.gesture === 'click' || control.gesture === 'change') await runStandingTimers();
  clock.owesLoops = /click|change|key|drag/.test(control.gesture);
  if (!earliestTimer()) await turnStandingLoops(() => activity.asked !== asked);
  if (control.gesture === 'type' && (await runPollersOf(element))) didSomething = true;
  noteMutations(mutations.takeRecords());
  return didSomething || activity.asked !== asked ? 'something' : 'nothing';
}
